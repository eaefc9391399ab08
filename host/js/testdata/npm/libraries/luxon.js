import { DateTime, Duration, Info, Interval } from "luxon";
import { each } from "../answers.js";

const at = (zone) => DateTime.fromISO("2026-03-07T12:30:00", { zone });
const PRESETS = Object.getOwnPropertyNames(DateTime).filter((name) => /^(DATE|TIME)/.test(name));

export default {
  zones: () =>
    each(["America/New_York", "Asia/Tokyo", "Europe/Berlin", "utc", "local", "Nope/Zone"], (zone) => {
      const next = at(zone).plus({ days: 1 });
      return [
        next.toISO(),
        next.zoneName,
        next.isInDST,
        next.startOf("day").toUTC().toISO(),
        next.toFormat("cccc d LLLL yyyy, h:mm a ZZZZ"),
        next.invalidReason,
      ];
    }),
  presets: () => each(PRESETS, (name) => at("America/Los_Angeles").toLocaleString(DateTime[name])),
  british: () => at("Europe/London").setLocale("en-GB").toFormat("DDDD t, LLL"),
  parsing: () => [
    DateTime.fromFormat("May 25, 1982 9:05 PM Asia/Tokyo", "LLLL d, yyyy h:mm a z").toISO(),
    DateTime.fromHTTP("Sun, 06 Nov 1994 08:49:37 GMT").toISO(),
  ],
  durations: () => [Duration.fromObject({ hours: 1, minutes: 5.5 }).toHuman(), Duration.fromMillis(3_725_000).toFormat("hh:mm:ss")],
  relative: () => [
    at("utc").toRelative({ base: at("utc").plus({ hours: 3 }) }),
    at("utc").toRelativeCalendar({ base: at("utc").minus({ days: 1 }) }),
  ],
  weeks: () => [
    at("utc").startOf("week", { useLocaleWeeks: true }).toISODate(),
    at("utc").localWeekNumber,
    Info.months("short"),
    Info.weekdays(),
  ],
  interval: () => Interval.after(at("America/New_York"), { days: 2 }).length("hours"),
};
