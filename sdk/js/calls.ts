import { call } from "./bridge";
import { failure } from "./errors";
import { DONE, FAILED, native, PENDING, type Status } from "./native";

/** A hook's answer: JSON, a new text, or both. With neither, nothing is replied. */
export interface Answer {
  json?: unknown;
  text?: string;
}

let entries = 0;

/** Marks the start of an entry. The script runs only within one. */
export function enter(): void {
  entries++;
}

/** A number that is the same throughout an entry. */
export function currentEntry(): number {
  return entries;
}

export function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

const open = new Map<number, Call>();

/** A message that may be answered after its entry has returned. */
export class Call {
  readonly #id: number;
  readonly #entry = entries;
  readonly #isOperation: boolean;
  readonly #onCancel: (() => void)[] = [];
  status: Status = PENDING;
  cancelled = false;

  constructor(id: number, isOperation = false) {
    this.#id = id;
    this.#isOperation = isOperation;
    open.set(id, this);
  }

  /** The caller has left. */
  static cancel(id: number): void {
    const left = open.get(id);
    if (!left) return;
    open.delete(id);
    left.cancelled = true;
    for (const listener of left.#onCancel) listener();
  }

  get isOpen(): boolean {
    return open.get(this.#id) === this;
  }

  onCancel(listener: () => void): void {
    if (this.cancelled) listener();
    else this.#onCancel.push(listener);
  }

  /** Answers with what a function returned, now or when its promise settles. */
  settle(returned: unknown, interpret: (value: unknown) => Answer): void {
    if (!isPromise(returned)) {
      this.finish(interpret(returned));
      return;
    }
    Promise.resolve(returned)
      .then((value) => this.finish(interpret(value)))
      .catch((error) => this.fail(error));
  }

  finish({ json, text }: Answer = {}): void {
    if (!this.isOpen) return;
    if (this.#entry === entries) native.reply(DONE, JSON.stringify(json), text);
    else this.#complete({ reply: text === undefined ? json : (json ?? {}) }, text); // a reply tells "" from no change
    this.#close(DONE);
  }

  fail(thrown: unknown): void {
    if (!this.isOpen) return;
    const error = failure(thrown, this.#isOperation);
    if (this.#entry === entries) native.reply(FAILED, JSON.stringify(error));
    else this.#complete({ error });
    this.#close(FAILED);
  }

  #close(status: Status): void {
    open.delete(this.#id);
    this.status = status;
  }

  #complete(members: object, body?: string): void {
    try {
      call("call.complete", { callId: this.#id, ...members }, body);
    } catch (error) {
      if (!isCancellation(error)) throw error;
    }
  }
}

/** Whether the host refused because a call's caller has left, before onCancel could say so. */
export function isCancellation(error: unknown): boolean {
  return Object(error).code === "CANCELLED";
}
