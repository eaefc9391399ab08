import { live, type Pair, Pairs, pairsOf } from "./pairs";

export const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

function nameOf(name: unknown): string {
  if (!TOKEN.test(`${name}`)) throw new TypeError(`"${name}" is an invalid header name`);
  return `${name}`.toLowerCase();
}

function checkedValue(value: unknown): string {
  const trimmed = `${value}`.match(/[^\t\n\r ](?:.*[^\t\n\r ])?/s)?.[0] ?? "";
  if (/[\0\r\n\u0100-\uffff]/.test(trimmed)) throw new TypeError("a header's value must be one line of Latin-1");
  return trimmed;
}

/** Makes the headers of a response, which cannot be changed. The host has checked them. */
export let receivedHeaders: (values: Iterable<Pair<string[]>>) => Headers;

export class Headers extends Pairs<string> {
  #values = new Map<string, string[]>();
  #sorted?: Pair<string>[];
  #immutable = false;

  static {
    receivedHeaders = (values) => {
      const headers = new Headers();
      headers.#values = new Map(values);
      headers.#immutable = true;
      return headers;
    };
  }

  constructor(init: unknown = []) {
    super();
    if (typeof init !== "object" || init === null) throw new TypeError("headers are an object, or a list of pairs");
    if (init instanceof Headers) this.#values = new Map(init.#values);
    else for (const [name, value] of pairsOf(init)) this.append(name, value);
  }

  #writable(): Map<string, string[]> {
    if (this.#immutable) throw new TypeError("these headers are immutable; copy them with new Headers");
    this.#sorted = undefined;
    return this.#values;
  }

  append(name: unknown, value: unknown): void {
    const key = nameOf(name);
    this.#writable().set(key, [...(this.#values.get(key) ?? []), checkedValue(value)]);
  }

  delete(name: unknown): void {
    this.#writable().delete(nameOf(name));
  }

  get(name: unknown): string | null {
    const key = nameOf(name);
    return this.#values.get(key)?.join(key === "cookie" ? "; " : ", ") ?? null;
  }

  getSetCookie(): string[] {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  has(name: unknown): boolean {
    return this.#values.has(nameOf(name));
  }

  set(name: unknown, value: unknown): void {
    this.#writable().set(nameOf(name), [checkedValue(value)]);
  }

  entries(): Generator<Pair<string>> {
    const pairsNamed = (name: string): Pair<string>[] =>
      name === "set-cookie" ? this.getSetCookie().map((cookie) => [name, cookie]) : [[name, this.get(name) ?? ""]];
    return live(() => {
      this.#sorted ??= [...this.#values.keys()].sort().flatMap(pairsNamed);
      return this.#sorted;
    });
  }
}
