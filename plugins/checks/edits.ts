import type { OnToolResultContext, Tool } from "./contracts";
import { hasFailed, howItEnded, pathsToSend } from "./runs";

/** The commands that follow an edit, in order. */
const STEPS = ["format", "lint"];

function writtenBy(tool: Tool): string[] {
  const writes = (tool.effects ?? []).filter(
    (effect) => effect.do === "write" && effect.place === "workspace" && effect.sure && !effect.recursive,
  );
  return [...new Set(writes.map((effect) => effect.path))];
}

/** Reports the command that has just run, if it failed, and asks for the next. */
export function afterEdit({ session, tool, ran, bridge }: OnToolResultContext): { context?: string; run?: string; paths?: string[] } {
  const written = writtenBy(tool);
  if (written.length === 0) return {};
  const context = ran && hasFailed(ran) ? `After this edit, ${howItEnded(ran)}. Fix what it reports:\n${ran.output}`.trim() : undefined;

  const { commands } = bridge.call("project.commands");
  const later = STEPS.slice(ran ? STEPS.indexOf(ran.name) + 1 : 0);
  const run = later.find((step) => commands.some(({ name }) => name === step));
  return run ? { context, run, paths: pathsToSend(written, session.workspace) } : { context };
}
