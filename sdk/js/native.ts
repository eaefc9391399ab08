/** The functions that host/js gives the runtime. Plugins never see them. */
interface Native {
  /** Runs a host operation. Its JSON comes behind "!" if it failed, and behind "+" if it has a body. */
  call(name: string, json: string, body?: Body): string;
  /** The body of the last call's result. */
  resultBody(): Uint8Array;
  /** Sets the answer of the current entry. */
  reply(status: Status, json?: string, body?: Body): void;
  /** Rewrites the places in a stack trace as the author's files and lines. */
  locate(text: string): string;
  encode(wellFormed: string): Uint8Array;
  decode(utf8: Uint8Array): string;
  random(length: number): Uint8Array;
}

export type Body = string | Uint8Array;

/** The ABI's statuses. */
export const DONE = 0;
export const PENDING = 1;
export const FAILED = 2;
export type Status = typeof DONE | typeof PENDING | typeof FAILED;

/** Removes a global that was set for the runtime's sake, and returns it. */
export function takeGlobal<T>(name: string): T {
  const value = Reflect.get(globalThis, name);
  Reflect.deleteProperty(globalThis, name);
  return value;
}

export const native: Native = takeGlobal("__patchbayNative");
