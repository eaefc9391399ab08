/** URL and URLSearchParams. The host parses URLs. */
import { live, type Pair, Pairs, pairsOf, valuesOf, withPair } from "./pairs";
import { accepted, interfaces, native, toText } from "./runtime";

function formDecode(text: string): string {
  return text.replaceAll("+", " ").replace(/(?:%[\da-f]{2})+/gi, (run) => native.decode(Uint8Array.fromHex(run.replaceAll("%", ""))));
}

function formEncode(text: string): string {
  const percent = (mark: string): string => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(text)
    .replace(/[!'()~]/g, percent)
    .replaceAll("%20", "+");
}

function parseQuery(search: string): Pair<string>[] {
  const fields = search.replace(/^\?/, "").split("&");
  return fields.filter(Boolean).map((field) => {
    const [name = "", ...value] = field.split("=");
    return [formDecode(name), formDecode(value.join("="))];
  });
}

/** Makes params those of a URL: they take its query, and report each change. */
let attach: (params: URLSearchParams, search: string, onChange: () => void) => void;

class URLSearchParams extends Pairs<string> {
  #pairs: Pair<string>[];
  #onChange?: () => void;

  static {
    attach = (params, search, onChange) => {
      params.#pairs = parseQuery(search);
      params.#onChange = onChange;
    };
  }

  constructor(init: unknown = "") {
    super();
    if (typeof init === "object") this.#pairs = pairsOf(init ?? []).map(([name, value]) => [toText(name), toText(value)]);
    else this.#pairs = parseQuery(toText(init));
  }

  #replace(pairs: Pair<string>[]): void {
    this.#pairs = pairs;
    this.#onChange?.();
  }

  get size(): number {
    return this.#pairs.length;
  }

  append(name: unknown, value: unknown): void {
    this.#pairs.push([toText(name), toText(value)]);
    this.#onChange?.();
  }

  delete(name: unknown, value?: unknown): void {
    const matches = (pair: Pair<string>): boolean => pair[0] === toText(name) && (value === undefined || pair[1] === toText(value));
    this.#replace(this.#pairs.filter((pair) => !matches(pair)));
  }

  get(name: unknown): string | null {
    return valuesOf(this.#pairs, toText(name))[0] ?? null;
  }

  getAll(name: unknown): string[] {
    return valuesOf(this.#pairs, toText(name));
  }

  has(name: unknown, value?: unknown): boolean {
    const values = valuesOf(this.#pairs, toText(name));
    return value === undefined ? values.length > 0 : values.includes(toText(value));
  }

  set(name: unknown, value: unknown): void {
    this.#replace(withPair(this.#pairs, [toText(name), toText(value)]));
  }

  sort(): void {
    this.#replace(this.#pairs.toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
  }

  entries(): Generator<Pair<string>> {
    return live(() => this.#pairs);
  }

  override toString(): string {
    return this.#pairs.map(([name, value]) => `${formEncode(name)}=${formEncode(value)}`).join("&");
  }
}

const SETTABLE = ["protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"] as const;
const SCHEMES_WITH_ORIGIN = ["http:", "https:", "ws:", "wss:", "ftp:"];

type Members = Record<(typeof SETTABLE)[number] | "href", string>;

function parse(url: unknown, base?: unknown): Members | undefined {
  const members = accepted(native.parseURL(toText(url), base === undefined ? undefined : toText(base)));
  return members && JSON.parse(members);
}

function mustParse(url: unknown, base?: unknown): Members {
  const members = parse(url, base);
  if (!members) throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input: `${url}` });
  return members;
}

class URL {
  #members: Members;
  #params?: URLSearchParams;
  /** The query is written when it is next read, or each append would cost a parse of the whole. */
  #paramsChanged = false;

  declare protocol: string;
  declare username: string;
  declare password: string;
  declare hash: string;

  static {
    for (const member of SETTABLE) {
      Object.defineProperty(URL.prototype, member, {
        configurable: true,
        get(this: URL): string {
          return this.#current()[member];
        },
        set(this: URL, value: unknown): void {
          this.#change(this.#current().href, member, toText(value));
          if (member === "search") this.#attach();
        },
      });
    }
  }

  constructor(url: unknown, base?: unknown) {
    this.#members = mustParse(url, base);
  }

  static canParse(url: unknown, base?: unknown): boolean {
    return parse(url, base) !== undefined;
  }

  static parse(url: unknown, base?: unknown): URL | null {
    return URL.canParse(url, base) ? new URL(url, base) : null;
  }

  #change(href: string, member: string, value: string): void {
    const members = accepted(native.changeURL(href, member, value));
    if (members) this.#members = JSON.parse(members);
  }

  #current(): Members {
    if (this.#paramsChanged) this.#change(this.#members.href, "search", `${this.#params}`);
    this.#paramsChanged = false;
    return this.#members;
  }

  #attach(): void {
    this.#paramsChanged = false;
    if (!this.#params) return;
    attach(this.#params, this.#members.search, () => {
      this.#paramsChanged = true;
    });
  }

  get href(): string {
    return this.#current().href;
  }

  set href(url: unknown) {
    this.#members = mustParse(url);
    this.#attach();
  }

  get origin(): string {
    const { protocol, host, pathname } = this.#members;
    if (protocol === "blob:" && /^https?:/i.test(pathname)) return URL.parse(pathname)?.origin ?? "null";
    return SCHEMES_WITH_ORIGIN.includes(protocol) ? `${protocol}//${host}` : "null";
  }

  get searchParams(): URLSearchParams {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#attach();
    }
    return this.#params;
  }

  toString(): string {
    return this.href;
  }

  toJSON(): string {
    return this.href;
  }
}

export default interfaces({ URL, URLSearchParams });
