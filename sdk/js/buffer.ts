import { codec, utf8 } from "./codecs";
import { wholeLength } from "./encoding";

type Content = string | number | Uint8Array;

/** Node's Buffer, as far as building and reading binary data needs. */
export class Buffer extends Uint8Array {
  static alloc(size: number, fill?: Content, encoding?: string): Buffer {
    const buffer = new Buffer(size);
    return fill === undefined ? buffer : buffer.fill(fill, 0, size, encoding);
  }

  static allocUnsafe(size: number): Buffer {
    return new Buffer(size);
  }

  static override from(source: unknown, encodingOrOffset?: unknown, length?: number): Buffer {
    if (typeof source === "string") return new Buffer(codec(encodingOrOffset as string).encode(source).buffer as ArrayBuffer);
    if (source instanceof ArrayBuffer) return new Buffer(source, encodingOrOffset as number, length);
    if (typeof source !== "object" || source === null) throw new TypeError("Buffer.from takes a string, an array or an ArrayBuffer");
    return new Buffer(("data" in source ? source.data : source) as number[]); // data is from toJSON
  }

  static concat(parts: readonly Uint8Array[], length = parts.reduce((sum, part) => sum + part.length, 0)): Buffer {
    const whole = new Buffer(length);
    let at = 0;
    for (const part of parts) {
      const fitting = part.subarray(0, length - at);
      whole.set(fitting, at);
      at += fitting.length;
    }
    return whole;
  }

  static byteLength(content: string | ArrayBuffer | ArrayBufferView, encoding?: string): number {
    return (typeof content === "string" ? codec(encoding).encode(content) : content).byteLength;
  }

  static isBuffer(value: unknown): value is Buffer {
    return value instanceof Buffer;
  }

  static compare(a: Uint8Array, b: Uint8Array): number {
    const at = a.findIndex((byte, i) => byte !== b[i]);
    return Math.sign(at < 0 ? a.length - b.length : (a[at] ?? 0) - (b[at] ?? -1));
  }

  compare(other: Uint8Array): number {
    return Buffer.compare(this, other);
  }

  equals(other: Uint8Array): boolean {
    return this.compare(other) === 0;
  }

  /** As in Node, the encoding may take the place of any number. */
  write(text: string, ...rest: (number | string | undefined)[]): number {
    const [offset = 0, length = this.length] = rest.filter((arg) => typeof arg === "number");
    const chosen = codec(rest.find((arg) => typeof arg === "string"));
    checkSpan(this, offset, 0);
    const room = chosen.encode(text).subarray(0, Math.min(length, this.length - offset));
    const fitting = chosen === utf8 ? room.subarray(0, wholeLength(room)) : room;
    this.set(fitting, offset);
    return fitting.length;
  }

  override fill(content: Content, ...rest: (number | string | undefined)[]): this {
    const [start = 0, end = this.length] = rest.filter((arg) => typeof arg === "number");
    if (typeof content === "number") return super.fill(content, start, end);
    const pattern = bytesOf(content, rest);
    for (let at = start; at < end; at++) this[at] = pattern[(at - start) % pattern.length] ?? 0;
    return this;
  }

  override indexOf(content: Content, ...rest: (number | string | undefined)[]): number {
    const from = rest.find((arg) => typeof arg === "number") ?? 0;
    if (typeof content === "number") return super.indexOf(content, from);
    const { decode } = codec("latin1");
    return decode(this).indexOf(decode(bytesOf(content, rest)), from < 0 ? this.length + from : from);
  }

  override includes(content: Content, ...rest: (number | string | undefined)[]): boolean {
    return this.indexOf(content, ...rest) >= 0;
  }

  copy(target: Uint8Array, targetStart = 0, start = 0, end = this.length): number {
    const fitting = this.subarray(start, end).subarray(0, Math.max(target.length - targetStart, 0));
    if (fitting.length > 0) target.set(fitting, targetStart);
    return fitting.length;
  }

  /** Unlike an array's, it shares its memory. */
  override slice(start?: number, end?: number): Buffer {
    return this.subarray(start, end) as Buffer;
  }

  override toString(encoding?: string, start?: number, end?: number): string {
    return codec(encoding).decode(this.subarray(start, end));
  }

  toJSON(): { type: "Buffer"; data: number[] } {
    return { type: "Buffer", data: [...this] };
  }
}

function bytesOf(content: string | Uint8Array, rest: unknown[]): Uint8Array {
  return typeof content === "string" ? codec(rest.find((arg) => typeof arg === "string")).encode(content) : content;
}

function outOfRange(message: string): RangeError {
  return Object.assign(new RangeError(message), { code: "ERR_OUT_OF_RANGE" });
}

function checkSpan(buffer: Buffer, offset: number, size: number): void {
  if (offset >>> 0 !== offset || offset + size > buffer.length) {
    throw outOfRange(`${size} bytes at offset ${offset} do not fit in a buffer of ${buffer.length}`);
  }
}

function define(name: string, value: unknown): void {
  for (const alias of [name, name.replace("UInt", "Uint")]) {
    Object.defineProperty(Buffer.prototype, alias, { value, writable: true, configurable: true });
  }
}

/** Integers go byte by byte, with no DataView and no loop, since a clip is written in a hundred thousand calls. */
function defineInteger(name: string, size: number, signed: boolean, little: boolean): void {
  const span = 2 ** (8 * size);
  const least = signed ? -span / 2 : 0;
  const most = least + span - 1;
  const [first, step] = little ? [0, 1] : [size - 1, -1];
  define(`write${name}`, function (this: Buffer, value: number, offset = 0): number {
    if (value < least || value > most) throw outOfRange(`the value ${value} is not between ${least} and ${most}`);
    const end = offset + size;
    if (offset < 0 || this[end - 1] === undefined) checkSpan(this, offset, size);
    const at = offset + first;
    this[at] = value;
    if (size > 1) this[at + step] = value >> 8;
    if (size > 2) {
      this[at + 2 * step] = value >> 16;
      this[at + 3 * step] = value >> 24;
    }
    return end;
  });
  define(`read${name}`, function (this: Buffer, offset = 0): number {
    checkSpan(this, offset, size);
    let value = 0;
    for (let i = size - 1; i >= 0; i--) value = value * 256 + (this[offset + first + step * i] ?? 0);
    return value > most ? value - span : value;
  });
}

function defineViewed(name: string, type: "Float32" | "Float64" | "BigInt64" | "BigUint64", size: number, little: boolean): void {
  const view = (buffer: Buffer, offset: number): DataView => {
    checkSpan(buffer, offset, size);
    return new DataView(buffer.buffer, buffer.byteOffset + offset, size);
  };
  define(`write${name}`, function (this: Buffer, value: never, offset = 0): number {
    view(this, offset)[`set${type}`](0, value, little);
    return offset + size;
  });
  define(`read${name}`, function (this: Buffer, offset = 0): number | bigint {
    return view(this, offset)[`get${type}`](0, little);
  });
}

defineInteger("Int8", 1, true, true);
defineInteger("UInt8", 1, false, true);
for (const order of ["LE", "BE"]) {
  const little = order === "LE";
  for (const size of [2, 4]) {
    defineInteger(`Int${8 * size}${order}`, size, true, little);
    defineInteger(`UInt${8 * size}${order}`, size, false, little);
  }
  defineViewed(`Float${order}`, "Float32", 4, little);
  defineViewed(`Double${order}`, "Float64", 8, little);
  defineViewed(`BigInt64${order}`, "BigInt64", 8, little);
  defineViewed(`BigUInt64${order}`, "BigUint64", 8, little);
}
