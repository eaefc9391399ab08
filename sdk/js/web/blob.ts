/** Blob, File and FormData. */
import { live, type Pair, Pairs, valuesOf, withPair } from "./pairs";
import { type Bytes, concat, decode, encode, interfaces, load, native, toText, viewOf } from "./runtime";
import type { ReadableStream } from "./streams";

let contentOf: (blob: Blob) => Bytes;

class Blob {
  readonly #content: Bytes;
  readonly #type: string;

  static {
    contentOf = (blob) => blob.#content;
  }

  constructor(parts: Iterable<unknown> = [], options?: { type?: string }) {
    if (typeof parts !== "object") throw new TypeError("a Blob is made from a list of parts");
    this.#content = concat(Array.from(parts, (part) => (part instanceof Blob ? part.#content : (viewOf(part) ?? encode(part)))));
    const type = `${options?.type ?? ""}`;
    this.#type = /^[ -~]*$/.test(type) ? type.toLowerCase() : "";
  }

  get size(): number {
    return this.#content.length;
  }

  get type(): string {
    return this.#type;
  }

  slice(start?: number, end?: number, type?: string): Blob {
    return new Blob([this.#content.subarray(start, end)], { type });
  }

  stream(): ReadableStream<Uint8Array> {
    return load("streams").streamOf(this.#content);
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this.#content.slice().buffer;
  }

  async bytes(): Promise<Bytes> {
    return this.#content.slice();
  }

  async text(): Promise<string> {
    return decode(this.#content);
  }
}

class File extends Blob {
  readonly #name: string;
  readonly #lastModified: number;

  constructor(parts: Iterable<unknown>, name: string, options?: { type?: string; lastModified?: number }) {
    super(parts, options);
    this.#name = toText(name);
    this.#lastModified = Number(options?.lastModified ?? Date.now());
  }

  get name(): string {
    return this.#name;
  }

  get lastModified(): number {
    return this.#lastModified;
  }
}

type Field = string | File;

function fieldOf(value: unknown, filename?: string): Field {
  if (!(value instanceof Blob)) return toText(value);
  return value instanceof File && filename === undefined ? value : new File([value], filename ?? "blob", value);
}

class FormData extends Pairs<Field> {
  #pairs: Pair<Field>[] = [];

  append(name: string, value: unknown, filename?: string): void {
    this.#pairs.push([toText(name), fieldOf(value, filename)]);
  }

  delete(name: string): void {
    this.#pairs = this.#pairs.filter((pair) => pair[0] !== toText(name));
  }

  get(name: string): Field | null {
    return this.getAll(name)[0] ?? null;
  }

  getAll(name: string): Field[] {
    return valuesOf(this.#pairs, toText(name));
  }

  has(name: string): boolean {
    return this.getAll(name).length > 0;
  }

  set(name: string, value: unknown, filename?: string): void {
    this.#pairs = withPair(this.#pairs, [toText(name), fieldOf(value, filename)]);
  }

  entries(): Generator<Pair<Field>> {
    return live(() => this.#pairs);
  }
}

/** A form as a multipart body, whose type names the boundary. */
function multipart(form: FormData): Blob {
  const boundary = `----formdata-${native.random(16).toHex()}`;
  const crlf = (text: string): string => text.replace(/\r\n?|\n/g, "\r\n");
  const quote = (text: string): string => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = [...form].flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quote(crlf(name))}`;
    if (typeof value === "string") return [`${head}\r\n\r\n${crlf(value)}\r\n`];
    return [`${head}; filename=${quote(value.name)}\r\nContent-Type: ${value.type || "application/octet-stream"}\r\n\r\n`, value, "\r\n"];
  });
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

export type { Blob, FormData };
export default { ...interfaces({ Blob, File, FormData }), contentOf: (blob: Blob) => contentOf(blob), multipart };
