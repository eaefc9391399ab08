import { Body, bodies, type Content, extract } from "./body";
import { Headers, receivedHeaders } from "./headers";
import { encode, load } from "./runtime";

export const NO_BODY_STATUSES = [101, 103, 204, 205, 304];
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: unknown;
}

interface Head extends Required<ResponseInit> {
  headers: Headers;
  type: "default" | "basic" | "error";
  url: string;
  redirected: boolean;
}

/** Makes a response with members that the constructor does not take. */
export let newResponse: (head: Partial<Head>, content: Content) => Response;

export class Response extends Body {
  readonly #head: Head;

  static {
    newResponse = (head, content) => {
      const response = new Response();
      Object.assign(response.#head, head);
      bodies.set(response, content);
      return response;
    };
  }

  constructor(body?: unknown, init?: ResponseInit | null) {
    super();
    const status = Math.trunc(init?.status ?? 200);
    if (!(status >= 200 && status <= 599)) throw new RangeError("a response's status is from 200 to 599");
    const headers = new Headers(init?.headers);
    this.#head = { status, statusText: `${init?.statusText ?? ""}`, headers, type: "default", url: "", redirected: false };
    const content = extract(body, headers);
    if (content && NO_BODY_STATUSES.includes(status)) throw new TypeError(`a response with the status ${status} has no body`);
    bodies.set(this, content);
  }

  static error(): Response {
    return newResponse({ type: "error", status: 0, headers: receivedHeaders([]) }, null);
  }

  static json(data: unknown, init?: ResponseInit): Response {
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError("the value has no JSON");
    const response = new Response(encode(text), init);
    if (!response.headers.has("content-type")) response.headers.set("content-type", "application/json");
    return response;
  }

  static redirect(url: unknown, status = 302): Response {
    if (!REDIRECT_STATUSES.includes(status)) throw new RangeError(`${status} is not the status of a redirect`);
    const { href } = new (load("url").URL)(url);
    return newResponse({ status, headers: receivedHeaders([["location", [href]]]) }, null);
  }

  get type(): string {
    return this.#head.type;
  }

  get url(): string {
    return this.#head.url;
  }

  get redirected(): boolean {
    return this.#head.redirected;
  }

  get status(): number {
    return this.#head.status;
  }

  get ok(): boolean {
    return this.status >= 200 && this.status <= 299;
  }

  get statusText(): string {
    return this.#head.statusText;
  }

  get headers(): Headers {
    return this.#head.headers;
  }

  clone(): Response {
    return newResponse({ ...this.#head, headers: new Headers(this.headers) }, bodies.copy(this));
  }
}
