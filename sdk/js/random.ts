import { native } from "./native";

const POOL_BYTES = 4096;
const MOST_BYTES = 65_536; // as on the web

let pool: Uint32Array = new Uint32Array();
let used = 0;

/** Replaces Math.random: instances start from one image, so the engine's seed is the same in all. */
export function random(): number {
  if (used === pool.length) {
    pool = new Uint32Array(native.random(POOL_BYTES).buffer);
    used = 0;
  }
  return (((pool[used++] ?? 0) >>> 11) * 2 ** 32 + (pool[used++] ?? 0)) / 2 ** 53;
}

export const crypto = {
  getRandomValues<T extends ArrayBufferView>(array: T): T {
    if (array.byteLength > MOST_BYTES) throw new RangeError(`getRandomValues fills at most ${MOST_BYTES} bytes`);
    new Uint8Array(array.buffer, array.byteOffset, array.byteLength).set(native.random(array.byteLength));
    return array;
  },

  randomUUID(): string {
    const bytes = native.random(16);
    bytes[6] = ((bytes[6] ?? 0) & 0x0f) | 0x40;
    bytes[8] = ((bytes[8] ?? 0) & 0x3f) | 0x80;
    return bytes.toHex().replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  },
};
