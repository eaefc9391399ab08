/**
 * The web platform is in parts, under web/. The image holds only these getters,
 * and each evaluates its part when a plugin first reads it.
 */
import { request } from "./bridge";
import { console } from "./console";
import { native } from "./native";
import { crypto } from "./random";
import { timerGlobals } from "./timers";
import type { Parts, Runtime } from "./web/runtime";

const GLOBALS: { [Name in keyof Parts]: (keyof Parts[Name])[] } = {
  blob: ["Blob", "File", "FormData"],
  clone: ["structuredClone"],
  events: ["AbortController", "AbortSignal", "CustomEvent", "Event", "EventTarget"],
  fetch: ["fetch", "Headers", "Request", "Response"],
  intl: ["Intl"],
  streams: ["ReadableStream"],
  subtle: ["CryptoKey", "SubtleCrypto"],
  url: ["URL", "URLSearchParams"],
};

const loaded: Partial<Parts> = Object.create(null);

function load<Name extends keyof Parts>(name: Name): Parts[Name] {
  const runtime: Runtime = { native, request, load, setTimeout: timerGlobals.setTimeout, logError: console.error };
  loaded[name] ??= native.compilePart(name)(runtime) as Parts[Name];
  return loaded[name] as Parts[Name];
}

/** Defines a property that becomes an ordinary one when it is first read or written. */
function defineLazily(owner: object, name: string, make: () => unknown): void {
  const set = (value: unknown): unknown => {
    Reflect.defineProperty(owner, name, { value, writable: true, configurable: true });
    return value;
  };
  Object.defineProperty(owner, name, { get: () => set(make()), set, configurable: true });
}

/** The engine's own methods ignore their locale and options. */
function replaceLocaleMethods(): void {
  const replace = (prototype: object, type: keyof Parts["intl"]["methods"], ...names: string[]): void => {
    for (const name of names) {
      function value(this: unknown, ...args: unknown[]): unknown {
        return Reflect.apply(Reflect.get(load("intl").methods[type], name), undefined, [this, ...args]);
      }
      Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
    }
  };
  replace(Date.prototype, "date", "toLocaleString", "toLocaleDateString", "toLocaleTimeString");
  replace(Number.prototype, "number", "toLocaleString");
  replace(BigInt.prototype, "number", "toLocaleString");
  replace(String.prototype, "string", "localeCompare", "toLocaleLowerCase", "toLocaleUpperCase");
  replace(Array.prototype, "list", "toLocaleString");
  replace(Object.getPrototypeOf(Uint8Array.prototype), "list", "toLocaleString");
}

declare const performance: { now(): number };

/** The engine's counts from when the image was made, and its origin is no date. */
function newPerformance(sinceImage: () => number): object {
  const origin = sinceImage();
  return { timeOrigin: Date.now(), now: () => sinceImage() - origin };
}

export function installWeb(): void {
  for (const [part, names] of Object.entries(GLOBALS)) {
    for (const name of names) defineLazily(globalThis, name, () => Reflect.get(load(part as keyof Parts), name));
  }
  defineLazily(crypto, "subtle", () => load("subtle").subtle);
  const { now } = performance;
  defineLazily(globalThis, "performance", () => newPerformance(now));
  replaceLocaleMethods();
}
