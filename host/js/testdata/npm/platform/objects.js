import { each, outcome } from "../answers.js";

const bytes = (text) => new TextEncoder().encode(text);
const HASHES = ["SHA-1", "sha-256", { name: "SHA-384" }, "SHA-512"];
const hmac = (hash) => ({ name: "HMAC", hash });

export default {
  cloneValues: () =>
    [
      undefined,
      1n,
      new Date(5),
      [1, undefined],
      new Map([[{ a: 1 }, new Set([2])]]),
      Object("s"),
      new Uint16Array([1, 2, 3]).subarray(1),
      Buffer.alloc(1),
    ]
      .concat(
        /a/gi,
        new RangeError("r"),
        new (class Point {
          x = 1;
        })(),
        JSON.parse('{"__proto__": 1}'),
        new DataView(new ArrayBuffer(2)),
        new Blob(["a"]),
      )
      .map((value) => structuredClone(value))
      .map((copy) => [copy?.constructor.name, copy instanceof Date || String(copy), copy instanceof Blob ? copy.size : copy]),
  cloneSharing() {
    const buffer = new ArrayBuffer(4);
    const value = {
      views: [new Uint8Array(buffer), new Int16Array(buffer, 2)],
      sparse: new Array(2),
      error: new Error("e", { cause: [1] }),
    };
    value.self = value;
    const copy = structuredClone(value, { transfer: [buffer] });
    const [first, second] = copy.views;
    return [
      copy.self === copy,
      copy !== value,
      first.buffer === second.buffer,
      first.length,
      buffer.byteLength,
      0 in copy.sparse,
      copy.error.cause,
    ];
  },
  cloneDepth: () => JSON.stringify(structuredClone(Array.from({ length: 500 }).reduce((inner) => [inner], []))).length,
  cloneRefusals: () =>
    [() => {}, Symbol("s"), { a: [() => {}] }, new WeakMap(), Promise.resolve()].map((value) => outcome(() => structuredClone(value))),

  events() {
    const [target, seen, controller] = [new EventTarget(), [], new AbortController()];
    const plain = (event) => seen.push(["plain", event.target === target, event.detail]);
    target.addEventListener("a", plain);
    target.addEventListener("a", plain);
    target.addEventListener("a", { handleEvent: (event) => event.preventDefault() }, { once: true });
    target.addEventListener("a", () => seen.push("until aborted"), { signal: controller.signal });
    seen.push(target.dispatchEvent(new CustomEvent("a", { cancelable: true, detail: 1 })));
    controller.abort();
    target.addEventListener("a", (event) => event.stopImmediatePropagation());
    target.addEventListener("a", () => seen.push("never"));
    seen.push(target.dispatchEvent(new Event("a", { cancelable: true })));
    target.removeEventListener("a", plain);
    return [seen, target.dispatchEvent(new Event("a")), seen.length];
  },
  async signals() {
    const [controller, seen] = [new AbortController(), []];
    const any = AbortSignal.any([new AbortController().signal, controller.signal]);
    controller.signal.onabort = (event) => seen.push(event.type);
    controller.abort();
    controller.abort("again");
    const { name, code, message } = any.reason;
    const timeout = AbortSignal.timeout(1);
    await new Promise((resolve) => setTimeout(resolve, 30));
    const thrown = [outcome(() => any.throwIfAborted()), outcome(() => new AbortSignal())];
    return [seen, name, code, message, any.reason instanceof Error, AbortSignal.abort(null).reason, timeout.reason.name, thrown];
  },

  digests: () =>
    Promise.all(
      HASHES.flatMap((hash) =>
        [bytes(""), bytes("xabc").subarray(1), new ArrayBuffer(600_000)].map((data) => crypto.subtle.digest(hash, data)),
      ),
    ),
  hmacs: () =>
    Promise.all(
      HASHES.map(async (hash) => {
        const key = await crypto.subtle.importKey("raw", bytes("key".repeat(50)), hmac(hash), true, ["sign", "verify"]);
        const jwk = await crypto.subtle.exportKey("jwk", key);
        const again = await crypto.subtle.importKey("jwk", jwk, hmac(hash), false, ["verify"]);
        const signature = await crypto.subtle.sign("HMAC", key, bytes("text"));
        const verdicts = [signature, signature.slice(1), new ArrayBuffer(0)].map((given) =>
          crypto.subtle.verify("HMAC", again, given, bytes("text")),
        );
        const generated = await crypto.subtle.generateKey(hmac(hash), true, ["sign"]);
        const { length } = generated.algorithm;
        return [
          signature,
          Object.entries(jwk).sort(),
          await Promise.all(verdicts),
          key.algorithm.hash,
          length,
          key instanceof CryptoKey,
          `${key}`,
        ];
      }),
    ),
  async keyRefusals() {
    const key = await crypto.subtle.importKey("raw", bytes("k"), hmac("SHA-256"), false, ["verify"]);
    const attempts = [
      () => crypto.subtle.sign("HMAC", key, bytes("")),
      () => crypto.subtle.digest("SHA-256", "text"),
      () => crypto.subtle.importKey("raw", bytes(""), hmac("SHA-256"), false, ["sign"]),
      () => crypto.subtle.importKey("raw", bytes("k"), hmac("SHA-256"), false, ["encrypt"]),
      () => crypto.subtle.importKey("jwk", { kty: "oct", k: "aw", alg: "HS512" }, hmac("SHA-256"), false, ["sign"]),
    ];
    return [await Promise.all(attempts.map(outcome)), await crypto.subtle.exportKey("raw", key).catch(() => "kept")];
  },

  async streams() {
    let next = 0;
    const counting = new ReadableStream({ pull: async (controller) => (next < 3 ? controller.enqueue(next++) : controller.close()) });
    const seen = [];
    for (const branch of counting.tee()) for await (const value of branch) seen.push(value);
    const endless = new ReadableStream({ pull: (controller) => controller.enqueue("x"), cancel: () => seen.push("cancelled") });
    for await (const _ of endless) break;
    const failing = new ReadableStream({ pull: () => Promise.reject(new RangeError()) });
    return [seen, counting.locked, endless.locked, await outcome(() => failing.getReader().read()), outcome(() => failing.getReader())];
  },
  async blobs() {
    const file = new File(["é", new Uint8Array([33]), new Blob(["z"])], "a.txt", { type: "Text/Plain", lastModified: 5 });
    return [file.size, file.type, file.name, file.lastModified, await file.text(), await file.slice(-2).arrayBuffer(), `${file}`];
  },
  base64: () => each(["aGk=", "aGk", " a G k ", "a", "é"], (text) => [atob(text), btoa(text)]),
  clock: () => [Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 60_000, typeof performance.now()],
};
