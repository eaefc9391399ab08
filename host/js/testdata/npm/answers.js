/** Shows what JSON would lose. */
function visible(_key, value) {
  if (value === undefined || typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return `<${value}>`;
  if (value instanceof Map || value instanceof Set) return { [value.constructor.name]: [...value] };
  if (value instanceof ArrayBuffer) return Buffer.from(value).toString("hex");
  return value;
}

/** The result of a function, or the name of its error. A refusal to support something is told apart. */
export function outcome(compute) {
  const failed = (error) => (/not supported in a plugin/.test(error.message) ? "unsupported" : `throws ${error.name}`);
  try {
    const result = compute();
    return result instanceof Promise ? result.catch(failed) : result;
  } catch (error) {
    return failed(error);
  }
}

/** Runs a suite's cases in order. A case gives one answer, or a Map of many. None may throw. */
export async function answers(cases, server) {
  const all = {};
  for (const [name, compute] of Object.entries(cases)) {
    const result = await compute(server);
    for (const [key, value] of result instanceof Map ? result : [["", result]]) all[`${name} ${key}`] = JSON.stringify(value, visible);
  }
  return all;
}

/** An answer for each input. */
export function each(inputs, compute) {
  return new Map(inputs.map((input) => [JSON.stringify(input, visible), outcome(() => compute(input))]));
}

/** Every object that has one of the values of each member. */
export function combinations(members) {
  return Object.entries(members).reduce(
    (all, [name, values]) => all.flatMap((rest) => values.map((value) => ({ ...rest, [name]: value }))),
    [{}],
  );
}
