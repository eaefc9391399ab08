/** ReadableStream with its default reader, which is what libraries read a body through. */
import { interfaces } from "./runtime";

interface Controller<T> {
  readonly desiredSize: number | null;
  enqueue(chunk: T): void;
  close(): void;
  error(reason?: unknown): void;
}

interface Source<T> {
  type?: string;
  start?(controller: Controller<T>): unknown;
  pull?(controller: Controller<T>): unknown;
  cancel?(reason: unknown): unknown;
}

interface Strategy<T> {
  highWaterMark?: number;
  size?(chunk: T): number;
}

type Read<T> = { value: T; done: false } | { value: undefined; done: true };

interface Reader<T> {
  readonly closed: Promise<void>;
  read(): Promise<Read<T>>;
  cancel(reason?: unknown): Promise<void>;
  releaseLock(): void;
}

/** The chunks between a source and a reader. The source sees it as its controller. */
class Queue<T> implements Controller<T> {
  readonly #source: Source<T>;
  readonly #strategy: Strategy<T>;
  readonly #reads: PromiseWithResolvers<Read<T>>[] = [];
  readonly #end = Promise.withResolvers<void>();
  #chunks: { chunk: T; size: number }[] = [];
  #size = 0;
  #state: "open" | "closed" | "failed" = "open";
  /** Whether start or pull has yet to settle, and whether a pull is wanted after that. */
  #busy = true;
  #pullAgain = true;

  constructor(source: Source<T>, strategy: Strategy<T>) {
    this.#source = source;
    this.#strategy = strategy;
    this.#end.promise.catch(() => {}); // a failure that nobody awaits is no unhandled rejection
    this.#await(source.start?.(this));
  }

  get ended(): Promise<void> {
    return this.#end.promise;
  }

  get desiredSize(): number | null {
    if (this.#state === "failed") return null;
    return this.#state === "closed" ? 0 : (this.#strategy.highWaterMark ?? 1) - this.#size;
  }

  enqueue(chunk: T): void {
    if (this.#state !== "open") throw new TypeError("the stream is closed");
    const size = this.#strategy.size?.(chunk) ?? 1;
    this.#chunks.push({ chunk, size });
    this.#size += size;
    this.#deliver();
  }

  close(): void {
    if (this.#state !== "open") throw new TypeError("the stream is closed");
    this.#state = "closed";
    this.#deliver();
  }

  error(reason?: unknown): void {
    if (this.#state !== "open" && this.#chunks.length === 0) return;
    this.#state = "failed";
    this.#chunks = [];
    this.#end.reject(reason);
    this.rejectReads(reason);
  }

  rejectReads(reason: unknown): void {
    for (const read of this.#reads.splice(0)) read.reject(reason);
  }

  async read(): Promise<Read<T>> {
    if (this.#state === "failed") await this.ended;
    const read = Promise.withResolvers<Read<T>>();
    this.#reads.push(read);
    this.#deliver();
    return read.promise;
  }

  async cancel(reason: unknown): Promise<void> {
    if (this.#state !== "open" && this.#chunks.length === 0) return this.ended;
    this.#state = "closed";
    this.#chunks = [];
    this.#deliver();
    await this.#source.cancel?.(reason);
  }

  #deliver(): void {
    for (const { chunk, size } of this.#chunks.splice(0, this.#reads.length)) {
      this.#size -= size;
      this.#reads.shift()?.resolve({ value: chunk, done: false });
    }
    if (this.#state === "closed" && this.#chunks.length === 0) {
      for (const read of this.#reads.splice(0)) read.resolve({ value: undefined, done: true });
      this.#end.resolve();
    }
    this.#pull();
  }

  #pull(): void {
    if (this.#state !== "open" || (this.#reads.length === 0 && Number(this.desiredSize) <= 0)) return;
    this.#pullAgain = this.#busy;
    if (this.#busy) return;
    this.#busy = true;
    this.#await(new Promise((resolve) => resolve(this.#source.pull?.(this))));
  }

  #await(step: unknown): void {
    const resume = (): void => {
      this.#busy = false;
      if (this.#pullAgain) this.#pull();
    };
    Promise.resolve(step).then(resume, (reason) => this.error(reason));
  }
}

/** Whether a stream has been read from or cancelled, which uses up a body. */
let isDisturbed: (stream: ReadableStream<Uint8Array>) => boolean;

class ReadableStream<T> {
  readonly #queue: Queue<T>;
  #reader?: Reader<T>;
  #disturbed = false;

  static {
    isDisturbed = (stream) => stream.#disturbed;
  }

  constructor(source: Source<T> = {}, strategy: Strategy<T> = {}) {
    this.#queue = new Queue(source, strategy);
  }

  get locked(): boolean {
    return this.#reader !== undefined;
  }

  async cancel(reason?: unknown): Promise<void> {
    const reader = this.getReader();
    const cancelled = reader.cancel(reason);
    reader.releaseLock();
    return cancelled;
  }

  getReader(options?: { mode?: string }): Reader<T> {
    if (options?.mode !== undefined) throw new TypeError(`a reader of the mode "${options.mode}" is not supported in a plugin`);
    if (this.locked) throw new TypeError("the stream is locked to a reader");
    const use = (): Queue<T> => {
      if (this.#reader !== reader) throw new TypeError("the reader has been released");
      this.#disturbed = true;
      return this.#queue;
    };
    const reader: Reader<T> = {
      closed: this.#queue.ended,
      read: async () => use().read(),
      cancel: async (reason) => use().cancel(reason),
      releaseLock: () => {
        if (this.#reader !== reader) return;
        this.#reader = undefined;
        this.#queue.rejectReads(new TypeError("the reader has been released"));
      },
    };
    this.#reader = reader;
    return reader;
  }

  tee(): [ReadableStream<T>, ReadableStream<T>] {
    const reader = this.getReader();
    const open = new Set<Controller<T>>();
    const pull = async (): Promise<void> => {
      const read = await reader.read();
      for (const branch of open) read.done ? branch.close() : branch.enqueue(read.value);
      if (read.done) open.clear();
    };
    const newBranch = (): ReadableStream<T> => {
      let own: Controller<T>;
      const start = (controller: Controller<T>): void => {
        own = controller;
        open.add(own);
      };
      const cancel = async (reason: unknown): Promise<void> => {
        open.delete(own);
        if (open.size === 0) await reader.cancel(reason);
      };
      return new ReadableStream({ start, pull, cancel });
    };
    return [newBranch(), newBranch()];
  }

  pipeTo(): never {
    throw new TypeError("piping is not supported in a plugin; read the stream with for await");
  }

  pipeThrough(): never {
    return this.pipeTo();
  }

  async *values({ preventCancel = false } = {}): AsyncGenerator<T> {
    const reader = this.getReader();
    try {
      for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
    } finally {
      if (!preventCancel) await reader.cancel();
      reader.releaseLock();
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<T> {
    return this.values();
  }
}

function streamOf(bytes: Uint8Array): ReadableStream<Uint8Array> {
  return new ReadableStream({
    start(controller) {
      if (bytes.length > 0) controller.enqueue(bytes.slice());
      controller.close();
    },
  });
}

export type { ReadableStream };
export default { ...interfaces({ ReadableStream }), isDisturbed: (stream: ReadableStream<Uint8Array>) => isDisturbed(stream), streamOf };
