/** The locales that a plugin has. Their conventions are CLDR's, and a test compares them with Node's. */

export type Width = "narrow" | "short" | "long";

export interface Locale {
  hourCycle: "h12" | "h23";
  months: Record<Width, string[]>;
  weekdays: Record<Width, string[]>;
  dayPeriods: [string, string];
  decimalMark: string;
  /** Patterns by the fields that they have: E a weekday, y a year, M a month's number, N its name, d a day. Twice is two digits. */
  dates: Record<string, string>;
  /** Whether a month and a day may have different numbers of digits. Elsewhere that follows no rule. */
  mixesWidths: boolean;
  /** What dateStyle "short" asks for. */
  shortDate: Record<"year" | "month" | "day", string>;
  /** What comes between a date and a time: as a rule, and after a month's long name. */
  joints: [string, string];
  /** The zones whose abbreviation is in common use, by that of their standard time. */
  abbreviated: string[];
  week: { firstDay: number; weekend: number[]; minimalDays: number };
}

function names(long: string, short = long.replace(/(\S{3})\S*/g, "$1")): Record<Width, string[]> {
  return { long: long.split(" "), short: short.split(" "), narrow: long.split(" ").map((name) => name.charAt(0).toUpperCase()) };
}

const MONTHS = "January February March April May June July August September October November December";
const ALONE = { E: "E", y: "y", M: "M", N: "N", d: "d", yN: "N y" };

const american: Locale = {
  hourCycle: "h12",
  months: names(MONTHS),
  weekdays: names("Sunday Monday Tuesday Wednesday Thursday Friday Saturday"),
  dayPeriods: ["AM", "PM"],
  decimalMark: ".",
  dates: {
    ...ALONE,
    ...{ Ed: "d E", Md: "M/d", yM: "M/y", yMd: "M/d/y", EMd: "E, M/d", EyMd: "E, M/d/y" },
    ...{ Nd: "N d", yNd: "N d, y", ENd: "E, N d", EyNd: "E, N d, y" },
    ...{ yG: "y G", yMdG: "M/d/y G", yNG: "N y G", yNdG: "N d, y G", EyNdG: "E, N d, y G" },
  },
  mixesWidths: true,
  shortDate: { year: "2-digit", month: "numeric", day: "numeric" },
  joints: [", ", " at "],
  abbreviated: ["AST", "EST", "CST", "MST", "PST", "AKST", "HST"],
  week: { firstDay: 7, weekend: [6, 7], minimalDays: 1 },
};

const canadian: Locale = {
  ...american,
  dayPeriods: ["a.m.", "p.m."],
  dates: { ...american.dates, Ed: "E d", Md: "MM-dd", yM: "y-MM", yMd: "y-MM-dd", EMd: "E, MM-dd", EyMd: "E, y-MM-dd" },
  mixesWidths: false,
  shortDate: { year: "numeric", month: "2-digit", day: "2-digit" },
  abbreviated: [...american.abbreviated, "NST"],
};

const british: Locale = {
  ...canadian,
  hourCycle: "h23",
  months: names(MONTHS, "Jan Feb Mar Apr May Jun Jul Aug Sept Oct Nov Dec"),
  dayPeriods: ["am", "pm"],
  dates: {
    ...ALONE,
    ...{ Ed: "E d", Md: "dd/MM", yM: "MM/y", yMd: "dd/MM/y", EMd: "E dd/MM", EyMd: "E, dd/MM/y" },
    ...{ Nd: "d N", yNd: "d N y", ENd: "E d N", EyNd: "E, d N y" },
  },
  abbreviated: ["BST", "WET", "CET", "EET"],
  week: { firstDay: 1, weekend: [6, 7], minimalDays: 4 },
};

/** Programs use it for dates that read as ISO 8601's. */
const swedish: Locale = {
  ...british,
  months: names(
    "januari februari mars april maj juni juli augusti september oktober november december",
    "jan. feb. mars apr. maj juni juli aug. sep. okt. nov. dec.",
  ),
  weekdays: names("söndag måndag tisdag onsdag torsdag fredag lördag", "sön mån tis ons tors fre lör"),
  dayPeriods: ["fm", "em"],
  decimalMark: ",",
  dates: { ...british.dates, Md: "d/M", yM: "y-MM", yMd: "y-MM-dd", EMd: "E d/M", EyMd: "E, y-MM-dd", EyNd: "E d N y" },
  joints: [" ", " kl. "],
};

export const ENGLISH = ["en", "en-US", "en-CA", "en-GB"];

export const LOCALES: Record<string, Locale> = {
  en: american,
  "en-US": american,
  "en-CA": canadian,
  "en-GB": british,
  sv: swedish,
  "sv-SE": swedish,
};
