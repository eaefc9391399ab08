/** The ordered list of names and values behind URLSearchParams and FormData. */
export type Pair<Value> = [name: string, value: Value];

/** Reads a list of pairs, or an object's own members. */
export function pairsOf(init: object): [unknown, unknown][] {
  if (!(Symbol.iterator in init)) return Object.entries(init);
  return Array.from(init as Iterable<Iterable<unknown>>, (pair) => {
    const members = typeof pair === "object" ? [...pair] : [];
    if (members.length !== 2) throw new TypeError("each pair must be a name and a value");
    return members as [unknown, unknown];
  });
}

/** Puts a pair in the place of the first with its name, or last, and drops the others with that name. */
export function withPair<Value>(pairs: Pair<Value>[], pair: Pair<Value>): Pair<Value>[] {
  const first = pairs.findIndex(([name]) => name === pair[0]);
  const others = pairs.filter(([name]) => name !== pair[0]);
  return others.toSpliced(first < 0 ? others.length : first, 0, pair);
}

export function valuesOf<Value>(pairs: Pair<Value>[], wanted: string): Value[] {
  return pairs.filter(([name]) => name === wanted).map(([, value]) => value);
}

/** Iterates over a list that may change meanwhile. */
export function* live<Value>(current: () => Pair<Value>[]): Generator<Pair<Value>> {
  for (let at = 0; at < current().length; at++) yield [...(current()[at] as Pair<Value>)];
}

/** The ways to iterate that follow from entries(). */
export abstract class Pairs<Value> {
  abstract entries(): Generator<Pair<Value>>;

  *keys(): Generator<string> {
    for (const [name] of this.entries()) yield name;
  }

  *values(): Generator<Value> {
    for (const [, value] of this.entries()) yield value;
  }

  forEach(callback: (value: Value, name: string, owner: this) => void, thisArg?: unknown): void {
    for (const [name, value] of this.entries()) callback.call(thisArg, value, name, this);
  }

  [Symbol.iterator](): Generator<Pair<Value>> {
    return this.entries();
  }
}
