import { call } from "./bridge";

const LONGEST_DELAY = 2 ** 31 - 1;

type Callback = (...args: unknown[]) => unknown;

const timers = new Map<number, Timeout>();

/** Node's handle of a timer. Nothing here keeps a process alive, so ref and unref do nothing. */
class Timeout {
  #id = 0;
  readonly #callback: () => unknown;
  readonly #schedule: { delayMs: number; repeat: boolean };

  constructor(callback: Callback, delay: unknown, args: unknown[], repeat: boolean) {
    if (typeof callback !== "function") throw new TypeError("a timer needs a function to call");
    this.#callback = () => callback(...args);
    this.#schedule = { delayMs: Math.min(Math.max(Math.ceil(Number(delay)) || 0, 0), LONGEST_DELAY), repeat };
    this.refresh();
  }

  static fire(id: number): unknown {
    const timer = timers.get(id);
    if (!timer) return undefined;
    if (!timer.#schedule.repeat) timers.delete(id);
    return timer.#callback();
  }

  refresh(): this {
    clear(this.#id);
    this.#id = call<{ id: number }>("timers.set", this.#schedule).id;
    timers.set(this.#id, this);
    return this;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  hasRef(): boolean {
    return true;
  }

  [Symbol.toPrimitive](): number {
    return this.#id;
  }
}

function clear(handle: unknown): void {
  const id = Number(handle);
  if (timers.delete(id)) call("timers.clear", { id });
}

export const onTimer: (id: number) => unknown = Timeout.fire;

export const timerGlobals = {
  setTimeout: (callback: Callback, delay?: number, ...args: unknown[]) => new Timeout(callback, delay, args, false),
  setInterval: (callback: Callback, delay?: number, ...args: unknown[]) => new Timeout(callback, delay, args, true),
  setImmediate: (callback: Callback, ...args: unknown[]) => new Timeout(callback, 0, args, false),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};
