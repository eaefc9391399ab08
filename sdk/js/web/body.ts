import type { Blob, FormData } from "./blob";
import type { Headers } from "./headers";
import { type Bytes, concat, decode, encode, load, viewOf } from "./runtime";
import type { ReadableStream } from "./streams";

/** Bytes become a stream only when a plugin asks for one. */
export type Content = Bytes | ReadableStream<Uint8Array> | null;

const FORM_TYPE = "application/x-www-form-urlencoded";

function contentAndType(body: unknown): [Content, string?] {
  if (body === undefined || body === null) return [null];
  const bytes = viewOf(body);
  if (bytes) return [bytes.slice()];
  if (typeof body === "object") {
    if (body instanceof load("url").URLSearchParams) return [encode(body), `${FORM_TYPE};charset=UTF-8`];
    if (body instanceof load("streams").ReadableStream) return [body];
    const { Blob, FormData, contentOf, multipart } = load("blob");
    const blob = body instanceof FormData ? multipart(body) : body;
    if (blob instanceof Blob) return [contentOf(blob), blob.type];
  }
  return [encode(body), "text/plain;charset=UTF-8"];
}

/** Reads what a plugin gives as a body, and gives headers its type unless they have one. */
export function extract(body: unknown, headers: Headers): Content {
  const [content, type] = contentAndType(body);
  if (type && !headers.has("content-type")) headers.set("content-type", type);
  return content;
}

export async function readAll(content: Content): Promise<Bytes> {
  if (content === null || content instanceof Uint8Array) return content ?? new Uint8Array();
  const chunks = await Array.fromAsync(content);
  if (!chunks.every((chunk) => chunk instanceof Uint8Array)) throw new TypeError("the chunks of a body must be Uint8Arrays");
  return concat(chunks);
}

/** What the files of this part may do to a body, and a plugin may not. */
export let bodies: {
  set(body: Body, content: Content): void;
  /** Uses the body up. */
  take(body: Body): Content;
  /** Leaves the body unused. */
  copy(body: Body): Content;
};

/** What Request and Response share. */
export abstract class Body {
  #content: Content = null;
  #taken = false;

  static {
    bodies = {
      set(body, content) {
        body.#content = content;
      },
      take(body) {
        const content = body.#unused();
        body.#taken = content !== null;
        return content;
      },
      copy(body) {
        const content = body.#unused();
        if (content === null || content instanceof Uint8Array) return content;
        const [kept, copy] = content.tee();
        body.#content = kept;
        return copy;
      },
    };
  }

  abstract get headers(): Headers;

  get #stream(): ReadableStream<Uint8Array> | null {
    return this.#content instanceof Uint8Array ? null : this.#content;
  }

  #unused(): Content {
    if (this.bodyUsed || this.#stream?.locked) throw new TypeError("Body is unusable: Body has already been read");
    return this.#content;
  }

  get body(): ReadableStream<Uint8Array> | null {
    if (this.#content instanceof Uint8Array) {
      this.#content = load("streams").streamOf(this.#content);
      if (this.#taken) this.#content.getReader();
    }
    return this.#content;
  }

  get bodyUsed(): boolean {
    return this.#taken || (this.#stream !== null && load("streams").isDisturbed(this.#stream));
  }

  async #read(): Promise<Bytes> {
    return readAll(bodies.take(this));
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.#read()).slice().buffer;
  }

  async bytes(): Promise<Bytes> {
    return (await this.#read()).slice();
  }

  async text(): Promise<string> {
    return decode(await this.#read());
  }

  async json(): Promise<unknown> {
    return JSON.parse(decode(await this.#read()));
  }

  async blob(): Promise<Blob> {
    const { Blob } = load("blob");
    return new Blob([await this.#read()], { type: this.headers.get("content-type")?.replaceAll("; ", ";") });
  }

  async formData(): Promise<FormData> {
    if (!this.headers.get("content-type")?.toLowerCase().startsWith(FORM_TYPE)) {
      throw new TypeError(`in a plugin, formData() reads only ${FORM_TYPE}`);
    }
    const form = new (load("blob").FormData)();
    for (const [name, value] of new (load("url").URLSearchParams)(decode(await this.#read()))) form.append(name, value);
    return form;
  }
}
