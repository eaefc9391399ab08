/** Turns the options of a DateTimeFormat into the fields and the text between them. */
import type { Locale } from "./locales";
import { choice, integer, type Options, unsupported, withoutUndefined } from "./options";
import { ZONE_STYLES } from "./zones";

const DIGITS = ["numeric", "2-digit"];
const WIDTHS = ["narrow", "short", "long"];
const STYLES = ["full", "long", "medium", "short"];

/** In the order of resolvedOptions. */
export const FIELDS = {
  weekday: WIDTHS,
  era: WIDTHS,
  year: DIGITS,
  month: [...DIGITS, ...WIDTHS],
  day: DIGITS,
  hour: DIGITS,
  minute: DIGITS,
  second: DIGITS,
  fractionalSecond: [],
  timeZoneName: ZONE_STYLES,
};

type Field = keyof typeof FIELDS;
type Fields = Partial<Record<Field, string>>;

/** A field and how it is written, or a literal and its text. */
export interface Slot {
  type: Field | "dayPeriod" | "literal";
  style: string;
}

/** Which fields make the defaults needless, and which are the defaults. */
export type Defaults = "format" | "date" | "time" | "both";

const LETTERS: Record<string, Slot["type"]> = {
  ...{ E: "weekday", G: "era", y: "year", M: "month", N: "month", d: "day" },
  ...{ h: "hour", m: "minute", s: "second", S: "fractionalSecond", a: "dayPeriod", z: "timeZoneName" },
};

function styledFields(locale: Locale, dateStyle?: string, timeStyle?: string): Fields {
  const dates: Record<string, Fields> = {
    full: { weekday: "long", year: "numeric", month: "long", day: "numeric" },
    long: { year: "numeric", month: "long", day: "numeric" },
    medium: { year: "numeric", month: "short", day: "numeric" },
    short: locale.shortDate,
  };
  const short = { hour: locale.hourCycle === "h23" ? "2-digit" : "numeric", minute: "2-digit" };
  const medium = { ...short, second: "2-digit" };
  const times: Record<string, Fields> = {
    short,
    medium,
    long: { ...medium, timeZoneName: "short" },
    full: { ...medium, timeZoneName: "long" },
  };
  return { ...dates[dateStyle ?? ""], ...times[timeStyle ?? ""] };
}

export function fieldsOf(locale: Locale, options: Options, defaults: Defaults): Fields {
  const chosen = Object.entries(FIELDS).map(([name, allowed]) => [name, choice(options, name, allowed)]);
  const fractionalSecond = integer(options, "fractionalSecondDigits", 1, 3)?.toString();
  const fields: Fields = withoutUndefined({ ...Object.fromEntries(chosen), fractionalSecond });
  const dateStyle = choice(options, "dateStyle", STYLES);
  const timeStyle = choice(options, "timeStyle", STYLES);
  if (dateStyle || timeStyle) {
    if (Object.keys(fields).length > 0) throw new TypeError(`dateStyle and timeStyle cannot go with ${Object.keys(fields)[0]}`);
    if (defaults === (dateStyle && "time") || defaults === (timeStyle && "date"))
      throw new TypeError("for both styles, use toLocaleString");
    return styledFields(locale, dateStyle, timeStyle);
  }
  const hasDate = fields.weekday ?? fields.year ?? fields.month ?? fields.day;
  const hasTime = fields.hour ?? fields.minute ?? fields.second ?? fields.fractionalSecond;
  if ((hasDate && defaults !== "time") || (hasTime && defaults !== "date")) return fields;
  if (defaults !== "time") Object.assign(fields, { year: "numeric", month: "numeric", day: "numeric" });
  if (defaults === "time" || defaults === "both") Object.assign(fields, { hour: "numeric", minute: "numeric", second: "numeric" });
  return fields;
}

function refuse(fields: Fields): never {
  return unsupported(`a format of just ${Object.keys(fields).join(", ")}`, "ask for the fields between them too, or use formatToParts");
}

function datePattern(locale: Locale, fields: Fields): string {
  const letters = [..."Ey", DIGITS.includes(fields.month ?? "") ? "M" : "N", ..."dG"];
  const key = letters.filter((letter) => fields[LETTERS[letter] as Field]).join("");
  if (key.includes("Md") && fields.month !== fields.day && !locale.mixesWidths) {
    unsupported("a month and a day of different widths in this locale", 'make both "numeric" or both "2-digit"');
  }
  return key && (locale.dates[key] ?? refuse(fields));
}

/** Whether a 24-hour clock shows 04. CLDR has these exceptions, for the locales that use one. */
function padsHour(locale: Locale, { hour, minute, second, timeZoneName, weekday, day }: Fields): boolean {
  if (locale.hourCycle === "h12" || hour === "2-digit" || (weekday && !day)) return true;
  return timeZoneName ? !second : minute !== "2-digit" || second === "numeric";
}

function timePattern(locale: Locale, fields: Fields, twelveHours: boolean): string {
  const { hour, minute, second, fractionalSecond, timeZoneName } = fields;
  if ((hour && second && !minute) || (fractionalSecond && !second && (hour || minute))) refuse(fields);
  if (hour && !minute && !twelveHours && (timeZoneName || (fields.weekday && !fields.day))) refuse(fields);
  const clock = [
    hour && (!twelveHours && padsHour(locale, fields) ? "hh" : "h"),
    minute && (hour || second ? "mm" : "m"),
    second && (minute ? "ss" : "s"),
  ];
  const fraction = fractionalSecond ? `${second ? locale.decimalMark : ""}S` : "";
  const period = hour && twelveHours ? "\u202Fa" : "";
  return [clock.filter(Boolean).join(":") + fraction + period, timeZoneName && "z"].filter(Boolean).join(" ");
}

function slotsOf(pattern: string, fields: Fields): Slot[] {
  return (pattern.match(/([a-z])\1?|[^a-z]+/gi) ?? []).map((piece) => {
    const type = LETTERS[piece.charAt(0)];
    if (!type) return { type: "literal", style: piece };
    if (piece.length === 2) return { type, style: "2-digit" };
    return { type, style: type === "minute" || type === "second" ? "numeric" : (fields[type as Field] ?? "") };
  });
}

export function layOut(locale: Locale, fields: Fields, twelveHours: boolean): Slot[] {
  const datePart = datePattern(locale, fields);
  const date = slotsOf(datePart, fields);
  const time = slotsOf(timePattern(locale, fields, twelveHours), fields);
  if (date.length === 0 || time.length === 0) return [...date, ...time];
  const joint = datePart === "E" && fields.hour ? " " : locale.joints[fields.month === "long" ? 1 : 0];
  return [...date, { type: "literal", style: joint }, ...time];
}
