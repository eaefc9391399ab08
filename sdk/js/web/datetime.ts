import { type Defaults, FIELDS, fieldsOf, layOut, type Slot } from "./layout";
import { LOCALES, type Locale, type Width } from "./locales";
import { choice, chooseLocale, fixed, joined, type Options, type Part, supportedOf, unsupported, withoutUndefined } from "./options";
import { type ZoneState, zoneAt, zoneName } from "./zones";

const ERAS = { narrow: ["B", "A"], short: ["BC", "AD"], long: ["Before Christ", "Anno Domini"] };

/** The Gregorian calendar repeats after this many years and milliseconds. */
const CYCLE_YEARS = 400;
const CYCLE_MS = 146_097 * 86_400_000;

function hourCycleOf(locale: Locale, options: Options): string {
  const asked = choice(options, "hourCycle", ["h11", "h12", "h23", "h24"]);
  if (options.hour12 === undefined) return asked ?? locale.hourCycle;
  return options.hour12 ? "h12" : "h23";
}

function digits(value: number, style: string): string {
  return style === "2-digit" ? String(value % 100).padStart(2, "0") : String(value);
}

export class DateTimeFormat {
  readonly #tag: string;
  readonly #locale: Locale;
  /** Undefined for the host's. */
  readonly #zone?: string;
  readonly #zoneName: string;
  readonly #hourCycle: string;
  readonly #styles: Options;
  readonly #slots: Slot[];

  constructor(locales?: unknown, options: Options = {}, defaults: Defaults = "format") {
    fixed(options, { calendar: "gregory", numberingSystem: "latn", dayPeriod: undefined });
    this.#tag = chooseLocale(locales, Object.keys(LOCALES));
    this.#locale = LOCALES[this.#tag] as Locale;
    this.#zone = options.timeZone === undefined ? undefined : String(options.timeZone);
    this.#zoneName = zoneAt(this.#zone, 0).name;
    this.#hourCycle = hourCycleOf(this.#locale, options);
    this.#styles = withoutUndefined({ dateStyle: options.dateStyle, timeStyle: options.timeStyle });
    this.#slots = layOut(this.#locale, fieldsOf(this.#locale, options, defaults), this.#twelveHours);
  }

  static supportedLocalesOf(locales: unknown): string[] {
    return supportedOf(locales, Object.keys(LOCALES));
  }

  get #twelveHours(): boolean {
    return this.#hourCycle === "h11" || this.#hourCycle === "h12";
  }

  /** It is bound, and has a plain space before AM where the parts have a narrow one, as in V8. */
  get format(): (date?: unknown) => string {
    return (date) => joined(this.formatToParts(date)).replace("\u202F", " ");
  }

  formatToParts(date: unknown = Date.now()): Part[] {
    const instant = new Date(Number(date)).getTime();
    if (Number.isNaN(instant)) throw new RangeError("Invalid time value");
    const zone = zoneAt(this.#zone, instant);
    // Whole cycles are set aside, or an offset could take a date past the last that there is.
    const cycles = Math.trunc(instant / CYCLE_MS);
    const local = new Date(instant - cycles * CYCLE_MS + zone.offset * 1000);
    const year = local.getUTCFullYear() + cycles * CYCLE_YEARS;
    return this.#slots.map((slot) => ({ type: slot.type, value: this.#write(slot, local, year, zone) ?? "" }));
  }

  #write({ type, style }: Slot, local: Date, year: number, zone: ZoneState): string | undefined {
    switch (type) {
      case "literal":
        return style;
      case "weekday":
        return this.#locale.weekdays[style as Width][local.getUTCDay()];
      case "era":
        return ERAS[style as Width][year > 0 ? 1 : 0];
      case "year":
        return digits(year > 0 ? year : 1 - year, style);
      case "month":
        return this.#locale.months[style as Width]?.[local.getUTCMonth()] ?? digits(local.getUTCMonth() + 1, style);
      case "day":
        return digits(local.getUTCDate(), style);
      case "hour": {
        const span = this.#twelveHours ? 12 : 24;
        const countsFromOne = this.#hourCycle === "h12" || this.#hourCycle === "h24";
        return digits(local.getUTCHours() % span || (countsFromOne ? span : 0), style);
      }
      case "minute":
        return digits(local.getUTCMinutes(), style);
      case "second":
        return digits(local.getUTCSeconds(), style);
      case "fractionalSecond":
        return String(local.getUTCMilliseconds()).padStart(3, "0").slice(0, Number(style));
      case "dayPeriod":
        return this.#locale.dayPeriods[local.getUTCHours() < 12 ? 0 : 1];
      case "timeZoneName":
        return zoneName(zone, style, this.#tag);
    }
  }

  formatRange(): never {
    return unsupported("a range of dates", "format each end");
  }

  formatRangeToParts(): never {
    return this.formatRange();
  }

  resolvedOptions(): Options {
    const styleOf = (type: string): string | undefined => this.#slots.find((slot) => slot.type === type)?.style;
    const fields = Object.keys(FIELDS).map((type) =>
      type === "fractionalSecond" ? ["fractionalSecondDigits", Number(styleOf(type)) || undefined] : [type, styleOf(type)],
    );
    return withoutUndefined({
      ...{ locale: this.#tag, calendar: "gregory", numberingSystem: "latn", timeZone: this.#zoneName || undefined },
      ...(styleOf("hour") && { hourCycle: this.#hourCycle, hour12: this.#twelveHours }),
      ...(Object.keys(this.#styles).length > 0 ? this.#styles : Object.fromEntries(fields)),
    });
  }
}
