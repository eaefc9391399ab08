import { type Call, effectsOf, has } from "./call";
import type { Effect, ShellCommand } from "./contracts";
import { brief, checkEach, type Findings, listed, objection } from "./finding";
import { isEnvFile } from "./names";
import { covers } from "./paths";

const SHARED_BRANCH = /(?:^\+?|:)(?:refs\/heads\/)?(?:main|master|trunk|develop)$/;
const WHOLE_TREE = /^(?:\.\.?\/?|\.\/\*|\*|:\/?|:\(top\))$/;

const STASH_FIRST = "Run git stash first, which clears the changes and keeps them";
const NEW_BRANCH = "Use a new name, or first keep them on another branch.";
const LAST_COPY = "This erases the records from which lost commits are recovered. Plain git gc keeps the recent ones.";

/** One command of Git. Its operands are those after the subcommand. */
interface Git {
  command: ShellCommand;
  operands: string[];
  /** What it does to the files of the worktree. */
  files: Effect[];
  /** As the host says of any branch that it forces. */
  dropsCommits: boolean | undefined;
  project: string;
}

export const mayLoseGitWork = ({ program, operands = [] }: ShellCommand): boolean => program === "git" && SUBCOMMANDS.has(operands[0]);

export function checkGit(call: Call): Findings {
  return checkEach(call.commands, (command, index) => {
    const [subcommand, ...operands] = command.operands ?? [];
    const check = command.program === "git" && SUBCOMMANDS.get(subcommand);
    if (!check || has(command, "--help", "--dry-run")) return;
    const effects = effectsOf(index, call).filter((effect) => effect.do !== "read");
    const files = effects.filter((effect) => !isInHistory(effect));
    const answers = effects.flatMap(({ dropsCommits }) => dropsCommits ?? []);
    const dropsCommits = answers.length > 0 ? answers.includes(true) : undefined;
    const git = { command, operands, files, dropsCommits, project: call.places.project };
    const findings = [check(git), forcedBranch(git)];
    // Wherever a push comes from, it reaches a real repository.
    if (subcommand === "push") return findings;
    if (effects.length > 0 && effects.every((effect) => isInTemp(effect, call))) return;
    return command.remote ? onAnotherMachine(findings) : findings;
  });
}

/** On a server or in a container, a checkout is often only a copy, so a denial becomes a question. */
function onAnotherMachine(findings: Findings): Findings {
  return listed(findings).map((finding) => (finding.decision === "deny" ? objection("remote-git-discard", finding.reason) : finding));
}

const isInTemp = ({ place, path }: Effect, { places }: Call): boolean => place === "temp" && !covers(path, places.project);

const isInHistory = ({ path }: Effect): boolean => /\.git\/(?:.*\/)?\*\*$/.test(path);

const SUBCOMMANDS = new Map<string, (git: Git) => Findings>([
  ["branch", branch],
  ["checkout", checkout],
  ["checkout-index", overwrite],
  ["clean", clean],
  ["fetch", () => undefined], // only forcedBranch is about it
  ["filter-branch", rewriteAll],
  ["filter-repo", rewriteAll],
  ["gc", gc],
  ["push", push],
  ["read-tree", overwrite],
  ["reflog", reflog],
  ["reset", reset],
  ["restore", restore],
  ["rm", remove],
  ["stash", stash],
  ["switch", switchBranch],
  ["update-ref", updateRef],
  ["worktree", worktree],
]);

/** The files whose changes are lost, and those of which Git has not said, unless a checkpoint holds them. A .env file always counts. */
const atRisk = ({ files }: Git): Effect[] =>
  files.filter(({ path, unsaved, undoable }) => unsaved !== false && (!undoable || isEnvFile(path)));

function namesWholeTree({ operands, files, project }: Git): boolean {
  return operands.some((word) => WHOLE_TREE.test(word)) || files.some(({ path, recursive }) => recursive && path === project);
}

function overwrite(git: Git): Findings {
  if (git.files.length > 0 && namesWholeTree(git))
    return objection("git-discard-all", `This discards every uncommitted change. ${STASH_FIRST}.`);
  const paths = [...new Set(atRisk(git).map(({ path }) => path.replace(`${git.project}/`, "")))];
  if (paths.length > 0) {
    return objection(
      "git-discard-files",
      `This discards any uncommitted changes to ${brief(paths.join(", "))}. git stash push -- PATH clears them and keeps them.`,
    );
  }
}

function reset({ command, files }: Git): Findings {
  if (has(command, "--hard")) {
    return objection(
      "git-reset-hard",
      `git reset --hard discards uncommitted work. ${STASH_FIRST}, and move the branch with git reset --keep.`,
    );
  }
  // A checkpoint does not excuse this one, whose loss nobody expects and so nobody undoes.
  if (has(command, "--merge") && files.some(({ unsaved }) => unsaved !== false)) {
    const reason =
      "git reset --merge discards staged changes. Leave a merge with git merge --abort, or move the branch with git reset --keep.";
    return objection("git-reset-merge", reason);
  }
}

function clean(git: Git): Findings {
  if (has(git.command, "--interactive")) return;
  const reason = "git clean deletes files that Git cannot bring back. List them with git clean -n, and delete the right ones by name.";
  // Git does not count ignored files as work, but .env is one.
  const takesIgnored = has(git.command, "-x", "-X");
  if (git.operands.length === 0 || namesWholeTree(git)) return objection(takesIgnored ? "git-clean-all-ignored" : "git-clean-all", reason);
  if (takesIgnored) return objection("git-clean-ignored", reason);
  if (atRisk(git).length > 0) return objection("git-clean-files", reason);
}

function checkout(git: Git): Findings {
  const namesOnlyFiles = git.files.length > 0 && git.files.every(({ recursive }) => !recursive);
  if (has(git.command, "--force") && !namesOnlyFiles) {
    return objection("git-discard-all", `git checkout --force discards uncommitted work. ${STASH_FIRST}.`);
  }
  return restore(git);
}

function restore(git: Git): Findings {
  if (!has(git.command, "--ours", "--theirs", "--patch")) return overwrite(git);
}

/** Without --force, Git refuses to remove a file that has changes. */
function remove(git: Git): Findings {
  if (has(git.command, "--force")) return overwrite(git);
}

function switchBranch({ command }: Git): Findings {
  if (has(command, "--force")) return objection("git-discard-all", `This discards uncommitted work. ${STASH_FIRST}.`);
}

function updateRef({ command }: Git): Findings {
  if (has(command, "-d")) {
    const reason = "This deletes a ref even if its commits are nowhere else. git branch -d deletes only a merged branch.";
    return objection("git-branch-delete", reason);
  }
}

function stash({ operands: [action] }: Git): Findings {
  if (action === "clear")
    return objection("git-stash-clear", "git stash clear deletes every stash, the user's too. Leave them, or ask the user to do it.");
  if (action === "drop")
    return objection("git-stash-drop", "git stash drop deletes work that may be nowhere else. git stash pop drops it once it is applied.");
}

function branch({ command, operands, dropsCommits }: Git): Findings {
  if (has(command, "-D") || (has(command, "--delete") && has(command, "--force"))) {
    return objection(
      "git-branch-delete",
      "This deletes a branch even if its commits are nowhere else. git branch -d deletes only a merged one.",
    );
  }
  if (!has(command, "--force") || has(command, "--move", "--copy") || operands.length === 0) return;
  if (SHARED_BRANCH.test(operands[0]) || dropsCommits === undefined) {
    return objection("git-branch-move", `This moves a branch, even away from commits that are nowhere else. ${NEW_BRANCH}`);
  }
}

/** This is for every subcommand: checkout -B, switch -C, branch -M, update-ref and their like. */
function forcedBranch({ dropsCommits }: Git): Findings {
  if (dropsCommits) return objection("git-branch-move", `This moves a branch away from commits that are nowhere else. ${NEW_BRANCH}`);
}

function push({ command, operands }: Git): Findings {
  const refspecs = operands.slice(1);
  const isShared = (refspec: string) => SHARED_BRANCH.test(refspec) || refspec.includes("*");
  const forced = has(command, "--force") ? refspecs : operands.filter((word) => word.startsWith("+"));
  const deleted = has(command, "--delete") ? refspecs : refspecs.filter((refspec) => /^:./.test(refspec));
  const all: Findings[] = [];
  if (has(command, "--force", "--mirror") || forced.length > 0) {
    const rule = has(command, "--mirror", "--all", "--branches") || forced.some(isShared) ? "git-push-force-shared" : "git-push-force";
    const reason =
      "A forced push can erase other people's commits. Pull and push again, or use --force-with-lease on a branch of your own.";
    all.push(objection(rule, reason));
  }
  if (has(command, "--force-with-lease") && refspecs.some(isShared)) {
    const reason = "This rewrites the history of a shared branch. Push a new commit instead, such as one from git revert.";
    all.push(objection("git-push-lease-shared", reason));
  }
  if (has(command, "--delete", "--prune") || deleted.length > 0) {
    const rule = has(command, "--prune") || deleted.some(isShared) ? "git-push-delete-shared" : "git-push-delete";
    all.push(objection(rule, "This deletes a branch or tag on the remote, where its commits may be the only copy."));
  }
  return all;
}

function worktree({ command, operands }: Git): Findings {
  if (operands[0] === "remove" && has(command, "--force")) {
    return objection(
      "git-worktree-remove",
      "This discards the worktree's uncommitted work. Without --force, Git removes only a clean one.",
    );
  }
}

function reflog({ operands: [action] }: Git): Findings {
  if (action === "expire" || action === "delete") return objection("git-expire", LAST_COPY);
}

function gc({ command }: Git): Findings {
  if (/^(?:now|all)$/.test(command.options?.["--prune"] ?? "")) return objection("git-expire", LAST_COPY);
}

function rewriteAll({ command }: Git): Findings {
  if (!has(command, "--analyze", "--version"))
    return objection("git-rewrite-history", "This rewrites the whole history. Do it in a fresh clone.");
}
