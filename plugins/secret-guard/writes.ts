import type { Secret, Tool } from "./contracts";
import { type Objection, objection } from "./rules";

/** Whether a call may keep something that its input has. */
export function mayStore({ kind, opaque, effects }: Tool): boolean {
  return kind === "mcp" || opaque || effects.some((effect) => effect.do === "write");
}

/** What speaks against what a call would store, with the denial first. */
export function objectionsToWrite(tool: Tool, found: Secret[]): Objection[] {
  const all: Objection[] = [];
  const mask = found.find((secret) => secret.by === "mask" && (secret.in === "edit" || writesUnseen(tool)));
  if (mask) {
    const reason =
      `This would store a mask${mask.path ? ` in ${mask.path}` : ""}, where the real secret (${mask.kind}) should be. ` +
      "Change only the lines around it, copy the file with cp, or use the secret's variable. Ask the user to change the secret itself.";
    all.push(objection("write-mask", reason));
  }
  const key = found.find((secret) => secret.committable && isKey(secret));
  if (key) {
    const reason = `This writes a key (${key.kind}) into ${key.path}, which Git would commit. Put it in an ignored file, such as .env, and read it from there.`;
    all.push(objection("write-key", reason));
  }
  return all;
}

/** Whether a call may write text that is in none of its edits. */
function writesUnseen({ kind, opaque, effects, edits }: Tool): boolean {
  const spelledOut = new Set(edits.map(({ path }) => path));
  return kind === "mcp" || opaque || effects.some((effect) => effect.do === "write" && !spelledOut.has(effect.path));
}

/** Tests are full of passwords. */
const isKey = ({ by, kind }: Secret): boolean => by === "value" || (by !== "mask" && kind !== "password");
