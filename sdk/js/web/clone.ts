/** structuredClone. */
import { load } from "./runtime";

type Constructor = new (...args: unknown[]) => object;

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
const VIEWS = [
  ...[Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array],
  ...[Float16Array, Float32Array, Float64Array, BigInt64Array, BigUint64Array],
];
const BOXES = [Boolean, Number, String, BigInt];

/** The tags of objects whose state is hidden, and would be lost in a copy of their members. */
const UNCLONEABLE =
  /^(Symbol|Promise|Weak(Map|Set|Ref)|FinalizationRegistry|SharedArrayBuffer|(Async)?Generator|.* Iterator|Intl\..*|URL(SearchParams)?|Headers|Request|Response|FormData|ReadableStream|Abort(Controller|Signal)|(Custom)?Event(Target)?|CryptoKey)$/;

function refuse(what: string): never {
  throw new DOMException(`${what} could not be cloned.`, "DataCloneError");
}

function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

function define(owner: object, key: string, value: unknown, enumerable: boolean): void {
  Object.defineProperty(owner, key, { value, enumerable, writable: true, configurable: true });
}

class Cloning {
  readonly #copies = new Map<object, object>();
  /** Contents are copied from this queue, since the engine's stack is short. */
  readonly #unfilled: (() => void)[] = [];

  whole(value: unknown): unknown {
    const copy = this.#copy(value);
    for (const fill of this.#unfilled) fill();
    return copy;
  }

  #copy(value: unknown): unknown {
    if (typeof value === "function" || typeof value === "symbol") refuse(String(value));
    if (typeof value !== "object" || value === null) return value;
    const copy = this.#copies.get(value) ?? this.#leaf(value) ?? this.#container(value);
    this.#copies.set(value, copy);
    return copy;
  }

  /** Copies an object that holds no other values. */
  #leaf(value: object): object | undefined {
    if (value instanceof Date) return new Date(value.getTime());
    if (value instanceof RegExp) return new RegExp(value.source, value.flags);
    if (value instanceof DOMException) return new DOMException(value.message, value.name);
    if (value instanceof ArrayBuffer) return value.detached ? refuse("A detached ArrayBuffer") : value.slice(0);
    if (value instanceof DataView) return new DataView(this.#copy(value.buffer) as ArrayBuffer, value.byteOffset, value.byteLength);
    if (ArrayBuffer.isView(value)) {
      const View = VIEWS.find((type) => value instanceof type) as Constructor;
      return new View(this.#copy(value.buffer), value.byteOffset, (value as Uint8Array).length);
    }
    if (BOXES.some((type) => value instanceof type)) return Object(value.valueOf());
    const tag = tagOf(value);
    if (UNCLONEABLE.test(tag)) refuse(`#<${tag}>`);
    if (tag !== "Blob" && tag !== "File") return undefined;
    const { Blob, File } = load("blob");
    return value instanceof File ? new File([value], value.name, value) : new Blob([value], value);
  }

  /** Returns an empty copy, and queues its contents. */
  #container(value: object): object {
    if (value instanceof Map) {
      return this.#queue(new Map(), (copy) => {
        for (const [key, item] of value) copy.set(this.#copy(key), this.#copy(item));
      });
    }
    if (value instanceof Set) {
      return this.#queue(new Set(), (copy) => {
        for (const item of value) copy.add(this.#copy(item));
      });
    }
    if (value instanceof Error) {
      const Type = ERRORS.find((type) => type.name === value.name) ?? Error;
      return this.#queue(new Type(), (copy) => {
        for (const key of ["message", "cause"] as const) if (Object.hasOwn(value, key)) define(copy, key, this.#copy(value[key]), false);
        define(copy, "stack", value.stack, false);
      });
    }
    return this.#queue(Array.isArray(value) ? new Array(value.length) : {}, (copy) => {
      for (const [key, item] of Object.entries(value)) define(copy, key, this.#copy(item), true);
    });
  }

  #queue<T>(copy: T, fill: (copy: T) => void): T {
    this.#unfilled.push(() => fill(copy));
    return copy;
  }
}

function structuredClone(value: unknown, options?: { transfer?: Iterable<unknown> }): unknown {
  const transferred = [...(options?.transfer ?? [])];
  if (!transferred.every((buffer) => buffer instanceof ArrayBuffer)) throw new TypeError("only an ArrayBuffer can be transferred");
  const copy = new Cloning().whole(value);
  for (const buffer of transferred) buffer.transfer(0);
  return copy;
}

export default { structuredClone };
