import { type Call, isScratch, type Places, programOf } from "./call";
import type { Effect } from "./contracts";
import { brief, checkEach, type Finding, type Findings, objection } from "./finding";
import { isGenerated, isKeptByHand, isLitter, isTopFolder, looksGenerated } from "./names";
import { covers, isAllOf, isGuessed, isInside, isWithin, reaches } from "./paths";

/** What people delete from .git to get out of a stuck state. */
const GIT_LITTER =
  /\/\.git\/(?:.*\.lock|(?:.*\/)?\.DS_Store|hooks\/.+|rebase-(?:merge|apply)(?:\/.*)?|[A-Z_]+_(?:HEAD|MSG|EDITMSG)|gc\.log|\.[^/]+\.swp)$/;

const REMOTE_SCRATCH = /^\/(?:tmp|var\/tmp|var\/cache|var\/lib\/apt\/lists)\/./;
const ANY_FILE = /\/\*+$/;
const ANY_LOG = /\/logs?\/(?:.+\/)?\*+$/;

/** Git has rules of its own, and rmdir deletes nothing that has content. */
const JUDGED_APART = new Set(["git", "rmdir"]);

export function checkDeletions(call: Call): Findings {
  return checkEach(call.effects, (effect) => {
    const program = programOf(effect, call);
    // shred destroys a file also when it keeps the name.
    if ((effect.do !== "delete" && program !== "shred") || effect.do === "read" || JUDGED_APART.has(program)) return;
    if (effect.place === "remote") return checkRemoteDeletion(effect, program);
    const { places } = call;
    if (effect.to !== undefined) return checkMove(effect, places);
    if (isGuessed(effect)) return checkGuess(effect, places) ?? checkUnsaved(effect, places);
    const place = checkTopFolder(effect, places) ?? checkPlace(effect, places);
    const checkout = checkCheckout(effect, places);
    return place || checkout ? [place, checkout] : checkUnsaved(effect, places);
  });
}

/** Nothing is known of the other machine, so only a name can say that something can be made again. */
function checkRemoteDeletion(effect: Effect, program: string): Findings {
  const { path, recursive, to } = effect;
  if (REMOTE_SCRATCH.test(path) || ANY_LOG.test(path) || looksGenerated(path) || isLitter(path)) return;
  const reason = `This deletes ${brief(path)} on another machine or in a container, where nothing can be checked or undone.`;
  // A path of only wildcards is one that the line does not spell out.
  if (isTopFolder(path) && path !== "/**") return objection("remote-delete-top-folder", reason);
  // A move loses nothing, and to mirror a folder is how people deploy.
  if (to !== undefined || (program === "rsync" && !recursive)) return;
  const takesEveryFile = ANY_FILE.test(path) && !isGuessed(effect);
  if (recursive || takesEveryFile || isKeptByHand(path)) return objection("remote-delete", reason);
}

function checkMove(effect: Effect, { project }: Places): Findings {
  if (!isGuessed(effect) && covers(effect.path, `${project}/.git`)) {
    return objection("move-history", `This moves ${brief(effect.path)}, and with it the project's history. Copy it instead.`);
  }
}

function checkGuess(effect: Effect, places: Places): Findings {
  const { path } = effect;
  if (checkPlace(effect, places) || isAllOf(path, places.project) || places.temp.some((folder) => isAllOf(path, folder))) {
    return objection(
      "delete-unknown-path",
      `This deletes ${brief(path)}, and only running it would tell where that is. Write the path out.`,
    );
  }
}

function checkPlace(effect: Effect, places: Places): Finding | undefined {
  const { path, pattern = "", place } = effect;
  const { project, userHome } = places;
  if (covers(path, project) || isAllOf(pattern, project)) {
    const reason = `This deletes ${brief(pattern || path)}, and so the whole project. Name the files or folders that should go.`;
    return objection("delete-project", reason);
  }
  const deletes = `This deletes ${brief(path)}`;
  const mayBeHistory = isInside(path, project) && /\/\.(?:git|[^/]*[*?[])/i.test(path);
  if (mayBeHistory && reaches(path, `${project}/.git`) && !GIT_LITTER.test(path)) {
    return objection("delete-history", `${deletes}, which holds the project's history. Use a git command, or ask the user to do it.`);
  }
  if (isScratch(effect, places)) return;
  if (!isInside(path, project)) {
    const reason = `${deletes}, outside the project ${project}. Delete only there or in a temp folder, or ask the user to do it.`;
    return objection("delete-outside", reason);
  }
  if (isWithin(userHome, project) || place === "home") {
    const reason = `${deletes}. The session began in ${project}, which holds the user's own files and is no project.`;
    return objection("delete-without-project", reason);
  }
}

/** This comes before checkPlace, so that no exception to one of its rules lets the home go. */
function checkTopFolder({ path, pattern = "", recursive, place }: Effect, { userHome }: Places): Findings {
  if (pattern === "" && isInside(path, userHome)) return; // most are, and a line may name thousands
  const isSystem = place === "system" && ((recursive && isTopFolder(path)) || isTopFolder(pattern));
  if (isSystem || covers(path, userHome) || isAllOf(pattern, userHome)) {
    const reason = `This deletes ${brief(pattern || path)}, which is the user's home or a part of the system. Name what should go.`;
    return objection("delete-top-folder", reason);
  }
}

function checkCheckout(effect: Effect, places: Places): Findings {
  const { checkout } = effect;
  if (checkout && !isScratch(effect, places) && !isGenerated(checkout, places.project)) {
    return objection(
      "delete-checkout",
      `${brief(checkout)} is a Git checkout of its own, whose uncommitted or unpushed work this may delete. Push that first, or move the folder.`,
    );
  }
}

/** In the project, a deletion passes because undo can take it back. */
function checkUnsaved({ path, unsaved, undoable }: Effect, { project }: Places): Findings {
  if (unsaved && undoable === false && isInside(path, project) && !isGenerated(path, project) && !isLitter(path)) {
    const reason = `This deletes ${brief(path)}, which neither Git nor a checkpoint could bring back. Move it aside instead.`;
    return objection("delete-unsaved", reason);
  }
}
