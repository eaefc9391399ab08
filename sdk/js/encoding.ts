import { native } from "./native";

export function encodeUtf8(text: string): Uint8Array {
  return native.encode(text.toWellFormed());
}

/** How many of the first bytes of some UTF-8 are whole characters. */
export function wholeLength(bytes: Uint8Array): number {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const byte = bytes[bytes.length - back] ?? 0;
    if ((byte & 0xc0) !== 0x80) return Math.clz32(~byte << 24) > back ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text = ""): Uint8Array {
    return encodeUtf8(String(text));
  }

  encodeInto(text: string, destination: Uint8Array): { read: number; written: number } {
    const room = this.encode(text).subarray(0, destination.length);
    const fitting = room.subarray(0, wholeLength(room));
    destination.set(fitting);
    return { read: native.decode(fitting).length, written: fitting.length };
  }
}

export class TextDecoder {
  readonly encoding = "utf-8";
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #unfinished: Uint8Array = new Uint8Array();
  #begun = false;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    if (!/^\s*utf-?8\s*$/i.test(label)) throw new RangeError(`TextDecoder reads only UTF-8, not ${label}; use Buffer's toString`);
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  decode(input: ArrayBuffer | ArrayBufferView = new Uint8Array(), { stream = false } = {}): string {
    const given = ArrayBuffer.isView(input) ? Buffer.from(input.buffer, input.byteOffset, input.byteLength) : Buffer.from(input);
    const all = Buffer.concat([this.#unfinished, given]);
    const bytes = all.subarray(0, stream ? wholeLength(all) : all.length);
    const text = native.decode(bytes);
    const first = !this.#begun;
    this.#unfinished = all.subarray(bytes.length);
    this.#begun = stream && (this.#begun || text !== "");
    if (this.fatal && text.includes("\uFFFD") && !Buffer.from(text).equals(bytes)) throw new TypeError("the data is not UTF-8");
    return first && !this.ignoreBOM && text[0] === "\uFEFF" ? text.slice(1) : text;
  }
}
