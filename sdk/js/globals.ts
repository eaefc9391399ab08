import { Buffer as NodeBuffer } from "./buffer";
import { console } from "./console";
import { correctedDate } from "./date";
import { TextDecoder, TextEncoder } from "./encoding";
import { installWeb } from "./parts";
import { crypto, random } from "./random";
import { timerGlobals } from "./timers";

declare global {
  const Buffer: typeof NodeBuffer;
}

/** Adds what plugins expect, and the engine lacks. */
export function installGlobals(): void {
  Object.assign(globalThis, timerGlobals, { Buffer: NodeBuffer, TextDecoder, TextEncoder, console, crypto, global: globalThis });
  Object.assign(globalThis, { self: globalThis });
  installWeb();
  Math.random = random;
  globalThis.Date = correctedDate();
}
