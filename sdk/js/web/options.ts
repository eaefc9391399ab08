/** Reads the arguments of Intl's constructors. What would be ignored is refused. */

export type Options = Record<string, unknown>;

const DEFAULT_LOCALE = "en-US";

/** The extensions of a tag that ask for what it has anyway. */
const NEEDLESS_EXTENSIONS = /-u(-ca-gregory|-nu-latn)+$/;

export function unsupported(what: string, instead = "leave it out"): never {
  throw new RangeError(`${what} is not supported in a plugin; ${instead}`);
}

function tagsOf(locales: unknown): string[] {
  if (locales === null) throw new TypeError("a locale cannot be null");
  return Array.isArray(locales) ? locales.map(String) : locales === undefined ? [] : [String(locales)];
}

function find(tag: string, supported: string[]): string | undefined {
  const wanted = tag.toLowerCase().replace(NEEDLESS_EXTENSIONS, "");
  return wanted === "default" ? DEFAULT_LOCALE : supported.find((known) => known.toLowerCase() === wanted);
}

export function supportedOf(locales: unknown, supported: string[]): string[] {
  return tagsOf(locales).flatMap((tag) => find(tag, supported) ?? []);
}

/** The first of the locales that is supported. A list names its own fallbacks, and there is no other. */
export function chooseLocale(locales: unknown, supported: string[]): string {
  const tags = tagsOf(locales);
  if (tags.length === 0) return DEFAULT_LOCALE;
  return supportedOf(tags, supported)[0] ?? unsupported(`the locale ${tags[0]}`, `use one of ${supported.join(", ")}`);
}

/** An option that is one of some strings, or absent. */
export function choice<const T extends string>(options: Options, name: string, allowed: readonly T[]): T | undefined {
  if (options[name] === undefined) return undefined;
  const value = String(options[name]) as T;
  return allowed.includes(value) ? value : unsupported(`${name}: "${value}"`, `use ${allowed.join(", ") || "none"}`);
}

export function integer(options: Options, name: string, least: number, most: number): number | undefined {
  if (options[name] === undefined) return undefined;
  const value = Number(options[name]);
  if (!(value >= least && value <= most)) throw new RangeError(`${name} must be from ${least} to ${most}`);
  return Math.floor(value);
}

/** Refuses options that have any value but the one that is always in force, which may be none. */
export function fixed(options: Options, values: Options): void {
  for (const [name, value] of Object.entries(values)) {
    if (options[name] !== undefined && options[name] !== value) unsupported(`${name}: ${JSON.stringify(options[name])}`);
  }
}

export function withoutUndefined(members: object): Options {
  return Object.fromEntries(Object.entries(members).filter(([, value]) => value !== undefined));
}

export interface Part {
  type: string;
  value: string;
}

export function joined(parts: Part[]): string {
  return parts.map((part) => part.value).join("");
}
