/** Intl.NumberFormat, in English. */
import { ENGLISH } from "./locales";
import {
  choice,
  chooseLocale,
  fixed,
  integer,
  joined,
  type Options,
  type Part,
  supportedOf,
  unsupported,
  withoutUndefined,
} from "./options";

/** A currency's sign in American English, and its decimals. */
const CURRENCIES: Record<string, [string, number]> = {
  ...{ USD: ["$", 2], EUR: ["€", 2], GBP: ["£", 2], INR: ["₹", 2], CNY: ["CN¥", 2] },
  ...{ CAD: ["CA$", 2], AUD: ["A$", 2], JPY: ["¥", 0], KRW: ["₩", 0] },
};
const UNITS = ["year", "month", "week", "day", "hour", "minute", "second", "millisecond"];
const THOUSANDS = ["", "K", "M", "B", "T"];

/** A number as digits times a power of ten, so that it is rounded as it is written. */
interface Decimal {
  negative: boolean;
  digits: bigint;
  exponent: number;
}

function decimalOf(value: number | bigint): Decimal {
  const [, whole = "0", fraction = "", power = "0"] = String(value).match(/(\d+)(?:\.(\d+))?(?:e(.+))?/) ?? [];
  return { negative: value < 0, digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length };
}

/** How many digits stand before the point. */
function magnitude({ digits, exponent }: Decimal): number {
  return digits === 0n ? 1 : String(digits).length + exponent;
}

const ROUNDING_MODES = ["ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfExpand", "halfTrunc", "halfEven"];

function rounded(value: Decimal, decimals: number, mode: string): Decimal {
  const dropped = -decimals - value.exponent;
  if (dropped <= 0) return value;
  const unit = 10n ** BigInt(dropped);
  const { negative } = value;
  const kept = value.digits / unit;
  const rest = value.digits % unit;
  const directions = { ceil: !negative, floor: negative, expand: true, trunc: false, even: kept % 2n === 1n };
  const leansAway = directions[mode.replace("half", "").toLowerCase() as keyof typeof directions];
  const goesToNearest = mode.startsWith("half") && 2n * rest !== unit;
  const goesAway = goesToNearest ? 2n * rest > unit : rest > 0n && leansAway;
  return { negative, digits: goesAway ? kept + 1n : kept, exponent: -decimals };
}

function wholeAndFraction({ digits, exponent }: Decimal): [string, string] {
  if (exponent >= 0) return [String(digits * 10n ** BigInt(exponent)), ""];
  const text = String(digits).padStart(1 - exponent, "0");
  return [text.slice(0, exponent), text.slice(exponent).replace(/0+$/, "")];
}

/** Reads a minimum and a maximum, either of which moves the other's default. */
function range(options: Options, name: string, lowest: number, highest: number, [least, most]: [number, number]): [number, number] {
  const minimum = integer(options, `minimum${name}`, lowest, highest);
  const maximum = integer(options, `maximum${name}`, minimum ?? lowest, highest) ?? Math.max(minimum ?? least, most);
  return [minimum ?? Math.min(least, maximum), maximum];
}

export class NumberFormat {
  readonly #locale: string;
  readonly #style: string;
  readonly #currency?: string;
  readonly #unit?: string;
  readonly #compact: boolean;
  readonly #signDisplay: string;
  readonly #roundingMode: string;
  readonly #grouping: boolean;
  readonly #integerDigits: number;
  /** With neither, a compact number is whole, or has two digits. */
  readonly #fraction?: [number, number];
  readonly #significant?: [number, number];

  constructor(locales?: unknown, options: Options = {}) {
    fixed(options, { numberingSystem: "latn", currencyDisplay: "symbol", currencySign: "standard", compactDisplay: "short" });
    fixed(options, { roundingPriority: "auto", roundingIncrement: 1, trailingZeroDisplay: "auto" });
    this.#style = choice(options, "style", ["decimal", "percent", "currency", "unit"]) ?? "decimal";
    this.#compact = choice(options, "notation", this.#style === "decimal" ? ["standard", "compact"] : ["standard"]) === "compact";
    this.#locale = chooseLocale(locales, this.#style === "currency" || this.#compact ? ["en", "en-US"] : ENGLISH);
    if (this.#style === "currency")
      this.#currency = choice({ currency: `${options.currency}`.toUpperCase() }, "currency", Object.keys(CURRENCIES));
    if (this.#style === "unit") this.#unit = choice({ unit: `${options.unit}` }, "unit", UNITS);
    if (this.#unit) choice({ unitDisplay: options.unitDisplay ?? "short" }, "unitDisplay", ["long"]);
    this.#signDisplay = choice(options, "signDisplay", ["auto", "never", "always", "exceptZero", "negative"]) ?? "auto";
    this.#roundingMode = choice(options, "roundingMode", ROUNDING_MODES) ?? "halfExpand";
    this.#grouping = choice(options, "useGrouping", ["true", "false", "auto", "always"]) !== "false";
    this.#integerDigits = integer(options, "minimumIntegerDigits", 1, 21) ?? 1;

    const has = (name: string): boolean => (options[`minimum${name}`] ?? options[`maximum${name}`]) !== undefined;
    const decimals = this.#style === "percent" ? 0 : CURRENCIES[this.#currency ?? ""]?.[1];
    if (has("SignificantDigits")) this.#significant = range(options, "SignificantDigits", 1, 21, [1, 21]);
    else if (has("FractionDigits") || !this.#compact)
      this.#fraction = range(options, "FractionDigits", 0, 100, [decimals ?? 0, decimals ?? 3]);
  }

  static supportedLocalesOf(locales: unknown): string[] {
    return supportedOf(locales, ENGLISH);
  }

  get format(): (value: unknown) => string {
    return (value) => joined(this.formatToParts(value));
  }

  formatToParts(given: unknown): Part[] {
    if (typeof given === "string" && given.replace(/\D/g, "").length > 15) unsupported("a string of over 15 digits", "pass a BigInt");
    const value = typeof given === "bigint" ? given : Number(given);
    const hasDigits = typeof value === "bigint" || Number.isFinite(value);
    const number = hasDigits ? this.#digitParts(decimalOf(value)) : [Number.isNaN(value) ? part("nan", "NaN") : part("infinity", "∞")];
    const parts = this.#signParts(value < 0 || Object.is(value, -0), !/[1-9∞]/.test(joined(number)));
    if (this.#currency) parts.push(part("currency", CURRENCIES[this.#currency]?.[0] ?? ""));
    parts.push(...number);
    if (this.#style === "percent") parts.push(part("percentSign", "%"));
    if (this.#unit) parts.push(part("literal", " "), part("unit", /^0*1$/.test(joined(number)) ? this.#unit : `${this.#unit}s`));
    return parts;
  }

  #signParts(negative: boolean, zero: boolean): Part[] {
    const shown = { auto: negative, never: false, always: true, exceptZero: !zero, negative: negative && !zero }[this.#signDisplay];
    if (!shown) return [];
    return [negative ? part("minusSign", "-") : part("plusSign", "+")];
  }

  #round(value: Decimal): Decimal {
    if (this.#significant) return rounded(value, this.#significant[1] - magnitude(value), this.#roundingMode);
    return rounded(value, this.#fraction?.[1] ?? Math.max(2 - magnitude(value), 0), this.#roundingMode);
  }

  #digitParts(exact: Decimal): Part[] {
    const scaled = (power: number): Decimal => this.#round({ ...exact, exponent: exact.exponent + power });
    let thousands = 0;
    while (this.#compact && thousands < THOUSANDS.length - 1 && magnitude(scaled(-3 * thousands)) > 3) thousands++;
    const value = scaled(this.#style === "percent" ? 2 : -3 * thousands);
    const [whole, someDecimals] = wholeAndFraction(value);
    const fraction = someDecimals.padEnd(this.#significant ? this.#significant[0] - magnitude(value) : (this.#fraction?.[0] ?? 0), "0");

    const padded = whole.padStart(this.#integerDigits, "0");
    const isGrouped = this.#grouping && padded.length > (this.#compact ? 4 : 3);
    const groups = isGrouped ? padded.split(/(?=(?:\d{3})+$)/) : [padded];
    const parts = groups.flatMap((group) => [part("group", ","), part("integer", group)]).slice(1);
    if (fraction) parts.push(part("decimal", "."), part("fraction", fraction));
    if (thousands > 0) parts.push(part("compact", THOUSANDS[thousands] ?? ""));
    return parts;
  }

  resolvedOptions(): Options {
    return withoutUndefined({
      ...{ locale: this.#locale, numberingSystem: "latn", style: this.#style, currency: this.#currency, unit: this.#unit },
      ...{
        minimumIntegerDigits: this.#integerDigits,
        minimumFractionDigits: this.#fraction?.[0],
        maximumFractionDigits: this.#fraction?.[1],
      },
      ...{ minimumSignificantDigits: this.#significant?.[0], maximumSignificantDigits: this.#significant?.[1] },
      ...{ useGrouping: this.#grouping && "auto", notation: this.#compact ? "compact" : "standard", signDisplay: this.#signDisplay },
      roundingMode: this.#roundingMode,
    });
  }
}

function part(type: string, value: string): Part {
  return { type, value };
}
