import { describe } from "./errors";
import { native } from "./native";

const DEPTH = 4;
const ITEMS = 100;
/** The host cuts a line shorter still; this keeps a huge one within a message. */
const LINE_UNITS = 65_536;

function list<T>(items: Iterable<T>, show: (item: T) => string): string {
  const shown: string[] = [];
  for (const item of items) {
    if (shown.length === ITEMS) return ` ${shown.join(", ")}, … `;
    shown.push(show(item));
  }
  return shown.length > 0 ? ` ${shown.join(", ")} ` : "";
}

function inspect(value: unknown, parents: unknown[] = []): string {
  if (typeof value === "string") return parents.length > 0 ? JSON.stringify(value) : value;
  if (typeof value === "function") return `[Function ${value.name || "(anonymous)"}]`;
  if (typeof value !== "object" || value === null || value instanceof RegExp) return String(value);
  if (value instanceof Error) return describe(value);
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
  if (parents.includes(value)) return "[Circular]";
  if (parents.length > DEPTH) return "[…]";

  const inner = (item: unknown): string => inspect(item, [...parents, value]);
  if (Array.isArray(value)) return `[${list(value, inner)}]`;
  if (value instanceof Uint8Array) return `${value.constructor.name}(${value.length}) [${list(value, String)}]`;
  if (value instanceof Set) return `Set {${list(value, inner)}}`;
  if (value instanceof Map) return `Map {${list(value, ([key, item]) => `${inner(key)} => ${inner(item)}`)}}`;
  return `{${list(Object.entries(value), ([key, item]) => `${key}: ${inner(item)}`)}}`;
}

function substitute(directive: string, value: unknown): string {
  if (directive === "c") return "";
  if (directive === "j") return JSON.stringify(value);
  if (directive === "i") return String(Math.trunc(Number(value)));
  return directive === "d" || directive === "f" ? String(Number(value)) : inspect(value);
}

function format(values: unknown[]): string {
  const [first, ...rest] = values;
  if (typeof first !== "string" || rest.length === 0) return values.map((value) => inspect(value)).join(" ");
  const head = first.replace(/%([sdifjoOc%])/g, (whole, directive: string) => {
    if (directive === "%") return "%";
    return rest.length > 0 ? substitute(directive, rest.shift()) : whole;
  });
  return [head, ...rest.map((value) => inspect(value))].join(" ");
}

function writer(level: string): (...values: unknown[]) => void {
  return (...values) => {
    // A line over the rate limit is dropped and counted. Logging never throws.
    native.call("log", JSON.stringify({ level, text: native.locate(format(values).slice(0, LINE_UNITS).toWellFormed()) }));
  };
}

const [debug, info, warn, error] = [writer("debug"), writer("info"), writer("warn"), writer("error")];

export const console = {
  debug,
  info,
  warn,
  error,
  log: info,
  dir: info,
  table: info,
  trace: (...values: unknown[]): void => debug(Object.assign(new Error(format(values)), { name: "Trace" })),
  assert: (holds: unknown, ...values: unknown[]): void => {
    if (!holds) error("Assertion failed:", ...values);
  },
};
