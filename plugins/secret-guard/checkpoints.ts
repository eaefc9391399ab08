// The store of checkpoints. No copy of it is guarded, whatever its name, so more is denied than for other secret files.

import type { Effect, ShellCommand, Tool } from "./contracts";
import { type Objection, objection } from "./rules";

/** These show only names and sizes. */
const LISTERS = new Set(["ls", "du", "find", "fd", "tree", "stat", "wc"]);

/** How a line names it in the usual homes. An unknown program has no effects to go by. */
const NAMED = /(?:(?:state|Support)\/patchbay|PATCHBAY_HOME\}?)\/checkpoints(?![\w.-])/;

export function objectionsToCheckpoints(tool: Tool): Objection[] {
  if (!tool.effects.some((effect) => exposes(effect, tool)) && !(tool.opaque && tool.commands?.some(namesStore))) return [];
  const reason = "patchbay's checkpoints hold copies of .env files and of other projects. Ask the user to look with patchbay checkpoints.";
  return [objection("read-checkpoints", reason)];
}

function exposes(effect: Effect, tool: Tool): boolean {
  if (!effect.touches?.includes("checkpoints")) return false;
  if (effect.shown || effect.to !== undefined) return true;
  return effect.do === "read" && effect.command != null && !LISTERS.has(tool.commands?.[effect.command].program ?? "");
}

const namesStore = ({ program = "", argv }: ShellCommand): boolean => !LISTERS.has(program) && argv.some((word) => NAMED.test(word));
