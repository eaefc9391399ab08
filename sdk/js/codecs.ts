import { encodeUtf8 } from "./encoding";
import { native } from "./native";

/** One of Buffer's encodings. */
interface Codec {
  encode(text: string): Uint8Array;
  decode(bytes: Uint8Array): string;
}

function fromUnits(units: Uint8Array | Uint16Array): string {
  const CHUNK = 8192; // of arguments to one call
  let text = "";
  for (let at = 0; at < units.length; at += CHUNK) text += Reflect.apply(String.fromCharCode, null, units.subarray(at, at + CHUNK));
  return text;
}

function toUnits<T extends Uint8Array | Uint16Array>(text: string, units: T): T {
  for (let at = 0; at < text.length; at++) units[at] = text.charCodeAt(at);
  return units;
}

/** Like Node, it takes either alphabet, skips what is in neither, and needs no padding. */
function fromBase64(text: string): Uint8Array {
  const digits = text
    .replace(/=.*|[^\w+/=-]/gs, "")
    .replaceAll("-", "+")
    .replaceAll("_", "/");
  return Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
}

export const utf8: Codec = { encode: encodeUtf8, decode: (bytes) => native.decode(bytes) };
const latin1: Codec = { encode: (text) => toUnits(text, new Uint8Array(text.length)), decode: fromUnits };
const utf16le: Codec = {
  encode: (text) => new Uint8Array(toUnits(text, new Uint16Array(text.length)).buffer),
  decode: (bytes) => fromUnits(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1)),
};

const codecs = new Map<string, Codec>(
  Object.entries({
    utf8,
    latin1,
    utf16le,
    binary: latin1,
    ucs2: utf16le,
    ascii: { encode: latin1.encode, decode: (bytes) => fromUnits(bytes.map((byte) => byte & 0x7f)) },
    base64: { encode: fromBase64, decode: (bytes) => bytes.toBase64() },
    base64url: { encode: fromBase64, decode: (bytes) => bytes.toBase64({ alphabet: "base64url", omitPadding: true }) },
    hex: {
      encode: (text) => Uint8Array.fromHex(text.slice(0, text.search(/[^\da-f]|$/i) & ~1)),
      decode: (bytes) => bytes.toHex(),
    },
  } satisfies Record<string, Codec>),
);

export function codec(encoding = "utf8"): Codec {
  const found = codecs.get(String(encoding).toLowerCase().replace("-", ""));
  if (!found) throw new TypeError(`Unknown encoding: ${encoding}`);
  return found;
}
