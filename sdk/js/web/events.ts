/** EventTarget and AbortController. There is no tree of targets, so nothing bubbles. */
import { interfaces, logError, setTimeout } from "./runtime";

interface EventInit {
  bubbles?: boolean;
  cancelable?: boolean;
  composed?: boolean;
}

/** What a target writes to an event, and reads back, while it dispatches it. */
interface Dispatch {
  target: EventTarget | null;
  active: boolean;
  stopped: boolean;
}

let dispatchOf: (event: Event) => Dispatch;

class Event {
  readonly #dispatch: Dispatch = { target: null, active: false, stopped: false };
  #defaultPrevented = false;
  readonly type: string;
  readonly bubbles: boolean;
  readonly cancelable: boolean;
  readonly composed: boolean;
  readonly isTrusted = false;
  readonly timeStamp = performance.now();

  static {
    dispatchOf = (event) => event.#dispatch;
  }

  constructor(type: string, init?: EventInit) {
    if (type === undefined) throw new TypeError("an event needs a type");
    this.type = `${type}`;
    this.bubbles = Boolean(init?.bubbles);
    this.cancelable = Boolean(init?.cancelable);
    this.composed = Boolean(init?.composed);
  }

  get target(): EventTarget | null {
    return this.#dispatch.target;
  }

  get currentTarget(): EventTarget | null {
    return this.#dispatch.active ? this.target : null;
  }

  get eventPhase(): number {
    return this.#dispatch.active ? 2 : 0; // at the target, or none
  }

  get defaultPrevented(): boolean {
    return this.#defaultPrevented;
  }

  composedPath(): EventTarget[] {
    return this.currentTarget ? [this.currentTarget] : [];
  }

  preventDefault(): void {
    this.#defaultPrevented = this.cancelable;
  }

  stopPropagation(): void {}

  stopImmediatePropagation(): void {
    this.#dispatch.stopped = true;
  }
}

declare const performance: { now(): number };

class CustomEvent extends Event {
  readonly detail: unknown;

  constructor(type: string, init?: EventInit & { detail?: unknown }) {
    super(type, init);
    this.detail = init?.detail ?? null;
  }
}

type Callback = ((event: Event) => unknown) | { handleEvent(event: Event): unknown };
type ListenerOptions = { capture?: boolean; once?: boolean; signal?: AbortSignal };

interface Listener {
  type: string;
  callback: Callback;
  capture: boolean;
  once: boolean;
}

function optionsOf(options?: ListenerOptions | boolean): ListenerOptions {
  return typeof options === "boolean" ? { capture: options } : (options ?? {});
}

class EventTarget {
  readonly #listeners = new Set<Listener>();

  #find(type: string, callback: Callback | null, capture: unknown): Listener | undefined {
    return this.#listeners.values().find((l) => l.type === `${type}` && l.callback === callback && l.capture === Boolean(capture));
  }

  addEventListener(type: string, callback: Callback | null, options?: ListenerOptions | boolean): void {
    const { capture, once, signal } = optionsOf(options);
    if (!callback || signal?.aborted || this.#find(type, callback, capture)) return;
    const listener = { type: `${type}`, callback, capture: Boolean(capture), once: Boolean(once) };
    this.#listeners.add(listener);
    signal?.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  removeEventListener(type: string, callback: Callback | null, options?: ListenerOptions | boolean): void {
    const listener = this.#find(type, callback, optionsOf(options).capture);
    if (listener) this.#listeners.delete(listener);
  }

  dispatchEvent(event: Event): boolean {
    const dispatch = dispatchOf(event);
    if (dispatch.active) throw new DOMException("the event is already being dispatched", "InvalidStateError");
    Object.assign(dispatch, { target: this, active: true });
    for (const listener of [...this.#listeners]) {
      if (dispatch.stopped || listener.type !== event.type || !this.#listeners.has(listener)) continue;
      if (listener.once) this.#listeners.delete(listener);
      try {
        if (typeof listener.callback === "function") listener.callback.call(this, event);
        else listener.callback.handleEvent(event);
      } catch (error) {
        logError("Uncaught in a listener:", error);
      }
    }
    Object.assign(dispatch, { active: false, stopped: false });
    return !event.defaultPrevented;
  }
}

/** Only this file can make a signal, or abort one. */
const OWN = Symbol();
let abort: (signal: AbortSignal, reason: unknown) => void;

class AbortSignal extends EventTarget {
  /** Undefined until it is aborted. */
  #reason: unknown;
  #onabort: ((event: Event) => unknown) | null = null;
  readonly #callOnabort = (event: Event): unknown => this.#onabort?.(event);

  static {
    abort = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      if (signal.aborted) return;
      signal.#reason = reason;
      signal.dispatchEvent(new Event("abort"));
    };
  }

  constructor(key: symbol) {
    super();
    if (key !== OWN) throw new TypeError("Illegal constructor");
  }

  static abort(reason?: unknown): AbortSignal {
    const signal = new AbortSignal(OWN);
    abort(signal, reason);
    return signal;
  }

  static timeout(delay: number): AbortSignal {
    const signal = new AbortSignal(OWN);
    setTimeout(() => abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError")), delay);
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const sources = [...signals];
    const first = sources.find((source) => source.aborted);
    if (first) return AbortSignal.abort(first.reason);
    const signal = new AbortSignal(OWN);
    for (const source of sources) source.addEventListener("abort", () => abort(signal, source.reason), { signal });
    return signal;
  }

  get aborted(): boolean {
    return this.#reason !== undefined;
  }

  get reason(): unknown {
    return this.#reason;
  }

  get onabort(): ((event: Event) => unknown) | null {
    return this.#onabort;
  }

  set onabort(handler: ((event: Event) => unknown) | null) {
    this.#onabort = handler ?? null;
    this.addEventListener("abort", this.#callOnabort);
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.#reason;
  }
}

class AbortController {
  readonly #signal = new AbortSignal(OWN);

  get signal(): AbortSignal {
    return this.#signal;
  }

  abort(reason?: unknown): void {
    abort(this.#signal, reason);
  }
}

export type { AbortSignal };
export default interfaces({ AbortController, AbortSignal, CustomEvent, Event, EventTarget });
