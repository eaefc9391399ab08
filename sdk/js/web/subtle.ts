/** crypto.subtle's digests and HMAC, which the host computes. */
import { accepted, type Bytes, interfaces, native, viewOf } from "./runtime";

const BLOCK_BITS: Record<string, number> = { "SHA-1": 512, "SHA-256": 512, "SHA-384": 1024, "SHA-512": 1024 };
const MOST_GENERATED_BITS = 8 * 65_536;

type Algorithm = string | { name: string; hash?: Algorithm; length?: number };

interface HmacAlgorithm {
  name: "HMAC";
  hash: { name: string };
  length: number;
}

interface Jwk {
  kty?: string;
  k?: string;
  alg?: string;
  use?: string;
  ext?: boolean;
  key_ops?: string[];
}

function unsupported(what: string): never {
  throw new DOMException(`${what} is not supported in a plugin, whose crypto.subtle has only SHA digests and HMAC`, "NotSupportedError");
}

function nameOf(algorithm: Algorithm | undefined): string {
  const name = typeof algorithm === "string" ? algorithm : algorithm?.name;
  if (name === undefined) throw new TypeError('an algorithm needs a name, and HMAC needs a hash such as "SHA-256"');
  return `${name}`.toUpperCase();
}

function hashOf(algorithm: Algorithm | undefined): string {
  const name = nameOf(algorithm);
  return name in BLOCK_BITS ? name : unsupported(name);
}

function requireHmac(algorithm: Algorithm): { hash?: Algorithm; length?: number } {
  if (nameOf(algorithm) !== "HMAC") unsupported(nameOf(algorithm));
  return Object(algorithm);
}

function bytesOf(data: unknown): Bytes {
  const bytes = viewOf(data);
  if (!bytes) throw new TypeError("the data must be an ArrayBuffer or a view of one; encode text with TextEncoder");
  return bytes;
}

function jwkAlgorithm(hash: string): string {
  return hash.replace("SHA-", "HS");
}

function fromJwk(jwk: Jwk, hash: string, extractable: boolean, usages: string[]): Bytes {
  const refuse = (member: string): never => {
    throw new DOMException(`the JWK's "${member}" does not fit this HMAC key`, "DataError");
  };
  if (jwk.kty !== "oct") refuse("kty");
  if (jwk.alg !== undefined && jwk.alg !== jwkAlgorithm(hash)) refuse("alg");
  if (jwk.use !== undefined && jwk.use !== "sig") refuse("use");
  if (jwk.ext === false && extractable) refuse("ext");
  if (jwk.key_ops && !usages.every((usage) => jwk.key_ops?.includes(usage))) refuse("key_ops");
  return Uint8Array.fromBase64(jwk.k ?? refuse("k"), { alphabet: "base64url" });
}

/** Only this file can make a key, or read its bytes. */
const OWN = Symbol();
let secretOf: (key: CryptoKey) => Bytes;

class CryptoKey {
  readonly #secret: Bytes;
  readonly #hash: string;
  readonly #extractable: boolean;
  readonly #usages: string[];

  static {
    secretOf = (key) => key.#secret;
  }

  constructor(key: symbol, secret: Bytes, hash: string, extractable: boolean, usages: string[]) {
    if (key !== OWN) throw new TypeError("Illegal constructor");
    if (secret.length === 0) throw new DOMException("an HMAC key cannot be empty", "DataError");
    if (usages.length === 0 || usages.some((usage) => usage !== "sign" && usage !== "verify")) {
      throw new DOMException('the usages of an HMAC key are "sign", "verify" or both', "SyntaxError");
    }
    this.#secret = secret;
    this.#hash = hash;
    this.#extractable = Boolean(extractable);
    this.#usages = [...new Set(usages)];
  }

  get type(): string {
    return "secret";
  }

  get extractable(): boolean {
    return this.#extractable;
  }

  get algorithm(): HmacAlgorithm {
    return { name: "HMAC", hash: { name: this.#hash }, length: 8 * this.#secret.length };
  }

  get usages(): string[] {
    return [...this.#usages];
  }
}

function hmac(algorithm: Algorithm, key: CryptoKey, usage: string, data: unknown): Bytes {
  requireHmac(algorithm);
  const secret = secretOf(key);
  if (!key.usages.includes(usage)) throw new DOMException(`the key's usages lack "${usage}"`, "InvalidAccessError");
  return accepted<Bytes>(native.digest(key.algorithm.hash.name, bytesOf(data), secret));
}

class SubtleCrypto {
  static {
    for (const name of ["encrypt", "decrypt", "deriveBits", "deriveKey", "wrapKey", "unwrapKey"]) {
      Object.assign(SubtleCrypto.prototype, { [name]: async () => unsupported(name) });
    }
  }

  async digest(algorithm: Algorithm, data: unknown): Promise<ArrayBuffer> {
    return accepted<Bytes>(native.digest(hashOf(algorithm), bytesOf(data))).buffer;
  }

  async generateKey(algorithm: Algorithm, extractable: boolean, usages: string[]): Promise<CryptoKey> {
    const parameters = requireHmac(algorithm);
    const hash = hashOf(parameters.hash);
    const bits = parameters.length ?? BLOCK_BITS[hash] ?? 0;
    if (!(bits > 0 && bits <= MOST_GENERATED_BITS && bits % 8 === 0)) unsupported(`a key of ${bits} bits`);
    return new CryptoKey(OWN, native.random(bits / 8) as Bytes, hash, extractable, [...usages]);
  }

  async importKey(format: string, data: unknown, algorithm: Algorithm, extractable: boolean, usages: string[]): Promise<CryptoKey> {
    const parameters = requireHmac(algorithm);
    const hash = hashOf(parameters.hash);
    if (format !== "raw" && format !== "jwk") unsupported(`the format ${format}`);
    const secret = format === "raw" ? bytesOf(data).slice() : fromJwk(data as Jwk, hash, extractable, [...usages]);
    if (parameters.length !== undefined && parameters.length !== 8 * secret.length) {
      throw new DOMException(`the key has ${8 * secret.length} bits, not ${parameters.length}`, "DataError");
    }
    return new CryptoKey(OWN, secret, hash, extractable, [...usages]);
  }

  async exportKey(format: string, key: CryptoKey): Promise<ArrayBuffer | Jwk> {
    const secret = secretOf(key);
    if (!key.extractable) throw new DOMException("the key is not extractable", "InvalidAccessError");
    if (format === "raw") return secret.slice().buffer;
    if (format !== "jwk") unsupported(`the format ${format}`);
    const k = secret.toBase64({ alphabet: "base64url", omitPadding: true });
    return { key_ops: key.usages, ext: true, kty: "oct", k, alg: jwkAlgorithm(key.algorithm.hash.name) };
  }

  async sign(algorithm: Algorithm, key: CryptoKey, data: unknown): Promise<ArrayBuffer> {
    return hmac(algorithm, key, "sign", data).buffer;
  }

  async verify(algorithm: Algorithm, key: CryptoKey, signature: unknown, data: unknown): Promise<boolean> {
    const expected = hmac(algorithm, key, "verify", data);
    const given = bytesOf(signature);
    // Every byte is looked at, so the time does not tell how many were right.
    return expected.reduce((difference, byte, at) => difference | (byte ^ (given[at] ?? 0)), expected.length ^ given.length) === 0;
  }
}

export default { ...interfaces({ CryptoKey, SubtleCrypto }), subtle: new SubtleCrypto() };
