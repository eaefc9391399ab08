/**
 * The engine converts a local time with the offset that holds when UTC shows
 * that time, which is an hour out for some hours around each change of clocks.
 * This does every such conversion again, as ECMAScript defines it.
 */
const EngineDate = Date;
const { parse, UTC } = Date;
const DAY = 86_400_000;

/** The milliseconds from local time to UTC at an instant. */
function offsetAt(instant: number): number {
  return new EngineDate(instant).getTimezoneOffset() * 60_000;
}

/** A time that is skipped, or comes twice, takes the offset from before the change. */
function fromLocal(local: number): number {
  const before = offsetAt(local - DAY);
  if (offsetAt(local + before) === before) return local + before;
  const after = offsetAt(local + DAY);
  return local + (offsetAt(local + after) === after ? after : before);
}

const NOT_LOCAL = /^[+-]?\d{4,6}(-\d\d){0,2}$|:[\d.]+\s*[+-]\d|\dZ|\b(Z|GMT|UTC?|[A-Z]{1,3}[DES]T)\b/i;

function parseAnywhere(text: string): number {
  const asUTC = NOT_LOCAL.test(text) ? Number.NaN : parse(text + (/\dT\d/.test(text) ? "Z" : " GMT"));
  return Number.isNaN(asUTC) ? parse(text) : fromLocal(asUTC);
}

type Setter = (this: Date, ...parts: number[]) => number;

export function correctedDate(): DateConstructor {
  for (const part of ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"] as const) {
    const setUTC: Setter = EngineDate.prototype[`setUTC${part}`];
    const set: Setter = function (...parts) {
      const instant = this.getTime();
      return this.setTime(fromLocal(setUTC.apply(new EngineDate(instant - offsetAt(instant)), parts)));
    };
    EngineDate.prototype[`set${part}`] = set;
  }
  EngineDate.parse = parseAnywhere;
  const corrected = new Proxy(EngineDate, {
    construct(target, args, subclass): Date {
      const [first] = args;
      if (args.length > 1) return Reflect.construct(target, [fromLocal(Reflect.apply(UTC, null, args))], subclass);
      return Reflect.construct(target, typeof first === "string" ? [parseAnywhere(first)] : args, subclass);
    },
  });
  EngineDate.prototype.constructor = corrected;
  return corrected;
}
