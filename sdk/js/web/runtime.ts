/** What every part shares. Each part is bundled alone, with a copy of this file, so it holds no state. */
import type { Native, Refusal } from "../native";

export interface Parts {
  blob: typeof import("./blob").default;
  clone: typeof import("./clone").default;
  events: typeof import("./events").default;
  fetch: typeof import("./fetch").default;
  intl: typeof import("./intl").default;
  streams: typeof import("./streams").default;
  subtle: typeof import("./subtle").default;
  url: typeof import("./url").default;
}

export interface Runtime {
  native: Native;
  request(name: string, input?: unknown, body?: unknown): Promise<unknown>;
  /** Gives another part. Importing its file would make a second copy of its classes. */
  load<Name extends keyof Parts>(name: Name): Parts[Name];
  setTimeout(callback: () => void, delay: number): unknown;
  logError(...values: unknown[]): void;
}

/** The parameter of the function that host/js wraps a part in. */
declare const runtime: Runtime;

export const { native, request, load, setTimeout, logError }: Runtime = runtime;

declare global {
  /** The engine has it. */
  class DOMException extends Error {
    constructor(message?: string, name?: string);
  }
}

export type Bytes = Uint8Array<ArrayBuffer>;

/** Throws a native's refusal, and passes on any other result. */
export function accepted<T>(result: T | Refusal): T {
  if (typeof result === "string" && result[0] === "!") throw new RangeError(result.slice(1));
  return result as T;
}

/** A value as text with no lone surrogate. */
export function toText(value: unknown): string {
  return `${value}`.toWellFormed();
}

export function encode(value: unknown): Bytes {
  return native.encode(toText(value)) as Bytes;
}

/** A view of binary data, or undefined for anything else. */
export function viewOf(data: unknown): Bytes | undefined {
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  return ArrayBuffer.isView(data) ? new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength) : undefined;
}

export function concat(chunks: Uint8Array[]): Bytes {
  const whole = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}

/** Decodes UTF-8, without its byte-order mark. */
export function decode(bytes: Uint8Array): string {
  const text = native.decode(bytes);
  return text[0] === "\uFEFF" ? text.slice(1) : text;
}

/** Gives classes the name, tag and enumerable members of the web's, by which libraries know them. */
export function interfaces<T extends Record<string, { prototype: object }>>(classes: T): T {
  for (const [name, type] of Object.entries(classes)) {
    Object.defineProperty(type, "name", { value: name });
    for (const member of Object.getOwnPropertyNames(type.prototype)) {
      Object.defineProperty(type.prototype, member, { enumerable: member !== "constructor" });
    }
    Object.defineProperty(type.prototype, Symbol.toStringTag, { value: name, configurable: true });
  }
  return classes;
}
