import type { Effect, Tool } from "./contracts";
import { LOGINS_ADVICE, type SecretFile, secretFile } from "./files";
import { type Objection, objection, type Rule } from "./rules";

/** These keep a file as it is, so only a name that invites reading it exposes it. */
const COPIERS = new Set(["cp", "mv", "install", "rsync", "scp", "git"]);
const READABLE_NAME = /\.(?:txt|md|log|json)$|^\/dev\//;

/** These show only the lines that match. */
const SEARCHES = /^(?:[efz]?grep|rg|ag|ack)$/;
const ANY_NAME = /\/\*(?:\.\*)?$/;

/** For each rule, the first secret file whose content a call would show, or put under a name that is not guarded. */
export function objectionsToReads(tool: Tool): Objection[] {
  const { effects } = tool;
  const shown = new Set(effects.filter((effect) => effect.shown).map(({ path }) => path));
  const byRule = new Map<Rule, Objection>();
  for (const effect of effects) {
    if (!effect.shown && effect.to === undefined) continue;
    const program = effect.command == null ? "" : (tool.commands?.[effect.command].program ?? "");
    const file = secretFileOf(effect, program);
    if (!file || byRule.has(file.rule)) continue;
    if (effect.shown || shown.has(effect.to ?? "") || losesItsGuard(effect, program)) {
      byRule.set(file.rule, objection(file.rule, `${file.name.slice(-200)} ${file.advice}`));
    }
  }
  return [...byRule.values()];
}

function secretFileOf({ path, via, pattern, touches }: Effect, program: string): SecretFile | undefined {
  // A search through every file is ordinary work, as grep -r is, and its result is masked.
  if (pattern && ANY_NAME.test(pattern) && SEARCHES.test(program)) return secretFile(pattern);
  if (touches?.includes("hostSecrets")) {
    return {
      rule: "read-patchbay-secrets",
      name: path,
      advice: "holds patchbay's secrets. patchbay plugin show says which of them are set.",
    };
  }
  if (touches?.includes("logins")) return { rule: "read-logins", name: path, advice: LOGINS_ADVICE };
  return secretFile(path) ?? (via === undefined ? undefined : secretFile(via));
}

const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

function losesItsGuard({ path, to = path }: Effect, program: string): boolean {
  if (secretFile(to) || baseName(to) === baseName(path)) return false;
  return !COPIERS.has(program) || READABLE_NAME.test(to);
}
