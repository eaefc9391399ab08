/** Sweeps over formats, some of which a plugin refuses. */
import { combinations, each } from "../answers.js";

const LOCALES = ["en-US", "en-GB", "en-CA", "sv-SE"];
const DIGITS = [undefined, "numeric", "2-digit"];
const STYLES = [undefined, "full", "long", "medium", "short"];
const DATE = new Date("2003-09-05T04:06:07.089Z");
const ZONES = [
  ...[
    "UTC",
    "America/Los_Angeles",
    "America/Phoenix",
    "America/Chicago",
    "America/Toronto",
    "America/Halifax",
    "America/St_Johns",
    "America/Anchorage",
  ],
  ...[
    "America/Havana",
    "America/Whitehorse",
    "America/Mexico_City",
    "America/Sao_Paulo",
    "Pacific/Honolulu",
    "Europe/London",
    "Europe/Dublin",
    "Europe/Lisbon",
    "Europe/Berlin",
  ],
  ...[
    "Europe/Kyiv",
    "Europe/Moscow",
    "Africa/Abidjan",
    "Africa/Cairo",
    "Asia/Jerusalem",
    "Asia/Dubai",
    "Asia/Kolkata",
    "Asia/Shanghai",
    "Asia/Hong_Kong",
  ],
  ...[
    "Asia/Manila",
    "Asia/Seoul",
    "Asia/Tokyo",
    "Australia/Perth",
    "Australia/Adelaide",
    "Australia/Sydney",
    "Pacific/Auckland",
    "Etc/GMT-3",
  ],
];

const sweep = (members) =>
  each(combinations({ locale: LOCALES, ...members }), (o) => new Intl.DateTimeFormat(o.locale, { timeZone: "UTC", ...o }).format(DATE));

export default {
  dates: () => sweep({ weekday: [undefined, "short", "long"], year: DIGITS, month: [...DIGITS, "narrow", "short", "long"], day: DIGITS }),
  eras: () => sweep({ era: ["short", "long"], year: DIGITS, month: [undefined, "numeric", "long"], day: [undefined, "numeric"] }),
  times: () => sweep({ hour: DIGITS, minute: DIGITS, second: DIGITS, hourCycle: ["h12", "h23"], timeZoneName: [undefined, "short"] }),
  fractions: () =>
    sweep({ hour: DIGITS, minute: ["2-digit"], second: ["2-digit"], fractionalSecondDigits: [1, 3], timeZoneName: [undefined, "short"] }),
  both: () =>
    sweep({
      weekday: [undefined, "long"],
      month: [undefined, "2-digit", "short", "long"],
      day: [undefined, "numeric"],
      hour: DIGITS,
      minute: [undefined, "2-digit"],
    }),
  styles: () => sweep({ dateStyle: STYLES, timeStyle: STYLES, hourCycle: [undefined, "h12", "h23"] }),
  zoneNames: () =>
    each(
      combinations({ locale: LOCALES.slice(0, 3), timeZone: ZONES, timeZoneName: ["short", "long", "longOffset"], month: [0, 6] }),
      ({ month, ...o }) => new Intl.DateTimeFormat(o.locale, o).formatToParts(Date.UTC(2025, month)).at(-1),
    ),
};
