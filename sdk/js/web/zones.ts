/** Time zones. The host has their offsets and abbreviations, but not their names. */
import { ENGLISH, LOCALES } from "./locales";
import { unsupported } from "./options";
import { native } from "./runtime";

export interface ZoneState {
  /** Empty if the host does not know what its own is called. */
  name: string;
  abbreviation: string;
  /** Seconds east of UTC. */
  offset: number;
}

export const ZONE_STYLES = ["short", "long", "shortOffset", "longOffset"] as const;

const UTC_NAMES = /^(Etc\/)?(UTC|UCT|GMT([+-]?0)?|Greenwich|Universal|Zulu)$/i;

/** A zone's state at an instant. Without a name it is the host's zone. */
export function zoneAt(name: string | undefined, instant: number): ZoneState {
  const [, sign, hours, minutes = "00"] = name?.match(/^([+-])([01]\d|2[0-3])(?::?([0-5]\d))?$/) ?? [];
  if (sign)
    return { name: `${sign}${hours}:${minutes}`, abbreviation: "", offset: Number(`${sign}60`) * (60 * Number(hours) + Number(minutes)) };
  const found = native.zoneAt(name, String(Math.floor(instant / 1000)));
  if (!found) throw new RangeError(`Invalid time zone specified: ${name}`);
  const state: ZoneState = JSON.parse(found);
  return UTC_NAMES.test(state.name) ? { name: "UTC", abbreviation: "UTC", offset: 0 } : state;
}

/** The hours from UTC of standard time, its abbreviation and that of summer time, and the English name. */
const NAMED: [number, string, string, string][] = [
  [-10, "HST", "HDT", "Hawaii-Aleutian Standard"],
  [-9, "AKST", "AKDT", "Alaska Standard"],
  [-8, "PST", "PDT", "Pacific Standard"],
  [-7, "MST", "MDT", "Mountain Standard"],
  [-6, "CST", "CDT", "Central Standard"],
  [-5, "EST", "EDT", "Eastern Standard"],
  [-4, "AST", "ADT", "Atlantic Standard"],
  [-3.5, "NST", "NDT", "Newfoundland Standard"],
  [0, "WET", "WEST", "Western European Standard"],
  [1, "CET", "CEST", "Central European Standard"],
  [2, "EET", "EEST", "Eastern European Standard"],
  [5.5, "IST", "", "India Standard"],
  [8, "HKT", "", "Hong Kong Standard"],
  [9, "JST", "", "Japan Standard"],
  [9, "KST", "", "Korean Standard"],
  [8, "AWST", "AWDT", "Australian Western Standard"],
  [9.5, "ACST", "ACDT", "Australian Central Standard"],
  [10, "AEST", "AEDT", "Australian Eastern Standard"],
  [12, "NZST", "NZDT", "New Zealand Standard"],
];

/** Zones that the abbreviation does not tell from others. */
const NAMED_ALONE: Record<string, string> = {
  "UTC UTC": "Coordinated Universal Time",
  "Europe/London BST": "British Summer Time",
  "Asia/Shanghai CST": "China Standard Time",
};

/** They write MST, and do not call it Mountain Time. */
const NOT_MOUNTAIN = /^America\/(Dawson|Whitehorse|Hermosillo|Mazatlan)$/;

function namedZone({ name, abbreviation, offset }: ZoneState): (typeof NAMED)[number] | undefined {
  if (NOT_MOUNTAIN.test(name)) return undefined;
  return NAMED.find(
    ([hours, standard, summer]) => abbreviation === (offset === hours * 3600 ? standard : offset === (hours + 1) * 3600 && summer),
  );
}

function longName(state: ZoneState): string | undefined {
  if (state.abbreviation === "GMT") return "Greenwich Mean Time";
  const [, standard, , name] = namedZone(state) ?? [];
  if (!name || !state.abbreviation) return NAMED_ALONE[`${state.name} ${state.abbreviation}`];
  if (state.abbreviation === standard) return `${name} Time`;
  return `${name.replace("Standard", name.includes("European") ? "Summer" : "Daylight")} Time`;
}

function offsetName(offset: number, long: boolean): string {
  const clock = new Date(Math.abs(offset) * 1000).toISOString().slice(11, 19).replace(/:00$/, "");
  return `GMT${offset < 0 ? "-" : "+"}${long ? clock : clock.replace(/^0|:00$/g, "")}`;
}

function shortName(state: ZoneState, locale: string): string {
  const { abbreviation, name, offset } = state;
  if (locale === "en-GB" && /^Asia\/(Dubai|Muscat)$/.test(name)) return "GST";
  const standard = name === "Europe/London" ? "BST" : namedZone(state)?.[1];
  const isKnown = abbreviation === "UTC" || abbreviation === "GMT" || LOCALES[locale]?.abbreviated.includes(standard ?? "");
  return isKnown ? abbreviation : offsetName(offset, false);
}

export function zoneName(state: ZoneState, style: string, locale: string): string {
  if (!ENGLISH.includes(locale)) unsupported(`a time zone's name in ${locale}`);
  if (style === "short") return shortName(state, locale);
  if (style !== "long") return offsetName(state.offset, style === "longOffset");
  return longName(state) ?? unsupported(`the long name of ${state.name}`, 'use timeZoneName: "short" or "longOffset"');
}
