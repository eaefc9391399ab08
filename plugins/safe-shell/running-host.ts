import { type Call, has } from "./call";
import type { ShellCommand } from "./contracts";
import { checkEach, type Findings, objection } from "./finding";
import type { Rule } from "./rules";

/** The program or its service, but not a folder that has its name. */
const HOST = /(?:^|[/^])patchbay(?:-hook)?(?:$|[ .$])/i;
const PROGRAM_PATH = /(?:^|\/)patchbay(?:@[^/]*)?$/i;
const STOPS_SERVICE = /^(?:stop|kill|disable|mask|freeze|bootout|unload|remove)$/;
const STOPS_PROCESSES = new Set(["kill", "pkill", "killall", "systemctl", "launchctl"]);
/** These run none of their operands, or else the host lists what they run. */
const TAKES_TEXT = /^(?:echo|printf|[ef]?grep|rg|git|gh|man|which|type|ls|cat|cp|mv|mkdir|touch|make|npm|docker|kubectl)$/;

/** The commands that weaken a guard, or decide in the owner's place. Most demand a terminal, which an assistant can fake. */
const OWNERS_COMMANDS: [Rule, string, string[]][] = [
  ["patchbay-exceptions", "changes the exceptions to the guards' rules", ["allow", "pause", "resume", "exceptions remove"]],
  ["patchbay-answer", "answers for its owner", ["approve", "deny", "console", "job confirm"]],
  ["patchbay-undo", "takes back changes to the user's files", ["undo"]],
  ["patchbay-stop", "switches the guards off", ["hooks uninstall", "service uninstall", "stop"]],
  [
    "patchbay-weaken",
    "switches a guard off, or changes one",
    ["plugin accept", "plugin disable", "plugin grant", "plugin order", "plugin rollback", "plugin set"],
  ],
  ["policy-change", "changes the repository's policy", ["policy add", "policy init"]],
  ["policy-trust", "decides whether a repository's commands and plugins run", ["policy trust"]],
  ["patchbay-weaken", "trusts another board", ["board add", "board pair", "board trust"]],
  ["patchbay-weaken", "widens what may be done unasked", ["shell allow", "shell level", "access allow", "access on", "access unattended"]],
];
/** These wait for the owner, unless they have a terminal. Then they take whoever is at it for the owner. */
const ASK_AT_A_TERMINAL = ["approvals", "install", "delete", "run", "dev", "shell run", "plugin install", "plugin delete", "plugin update"];
const GIVES_A_TERMINAL = /^(?:script|expect|unbuffer|socat|screen|tmux|ssh|python[\d.]*)$/;
/** A source's press, which may approve this assistant's own question. The owner's keys run emit without a terminal. */
const PRESSES = /^emit \S+ boot\.double(?: |$)/i;

const OWNERS_CHOICE = "That is for the user to decide: tell them what is in your way.";

/** Whether checkHostControl may object to a command in a call that writes nothing. */
export function mayControlHost(command: ShellCommand): boolean {
  return STOPS_PROCESSES.has(command.program ?? "") || isHostByName(command) || wordsForHost(command) !== undefined;
}

export function checkHostControl(call: Call): Findings {
  const { commands, effects } = call;
  const first = commands.findIndex(({ program = "" }) => GIVES_A_TERMINAL.test(program));
  const copies = effects.filter(({ path, to }) => to !== undefined && PROGRAM_PATH.test(path)).map(({ to }) => to);
  return checkEach(commands, (command, index) => {
    if (!command.remote && stopsHost(command, commands)) {
      return objection("patchbay-stop", `This stops patchbay, which runs the guards. ${OWNERS_CHOICE}`);
    }
    // With --help=false, the command runs.
    if (command.options?.["--help"] === "") return;
    if (isHostByName(command) || (command.script !== undefined && copies.includes(command.script))) {
      const words = command.operands?.join(" ") ?? "";
      return checkOwnersCommand(words, command) ?? checkOtherCommand(words, command, first >= 0 && first < index);
    }
    const words = wordsForHost(command);
    if (words !== undefined) return checkOwnersCommand(words, command);
  });
}

/** It also knows a link to the program, and a word such as "$PATCHBAY". */
function isHostByName({ program, argv, script = "" }: ShellCommand): boolean {
  if (program === undefined) return /patchbay[\w)}`"]*$/i.test(argv[0].slice(-200));
  return PROGRAM_PATH.test(program) || PROGRAM_PATH.test(script);
}

/** What follows the program's name among another's operands, for a wrapper that the host does not know, such as go run. */
function wordsForHost({ program = "", operands = [] }: ShellCommand): string | undefined {
  const at = operands.findIndex((word) => PROGRAM_PATH.test(word));
  if (at >= 0 && !TAKES_TEXT.test(program)) return operands.slice(at + 1).join(" ");
}

const isOneOf = (words: string, names: string[]): boolean => names.some((name) => `${words} `.startsWith(`${name} `));

function checkOwnersCommand(words: string, command: ShellCommand): Findings {
  const denial = (rule: Rule, does: string) => objection(rule, `This ${does}. ${OWNERS_CHOICE}`);
  if (PRESSES.test(words)) return denial("patchbay-answer", "answers for its owner");
  if (isOneOf(words, ["plugin require"]) && has(command, "--off")) return denial("patchbay-weaken", "lets a guard fail unnoticed");
  if (isOneOf(words, ["setup"]) && has(command, "--policy")) return denial("policy-trust", "lets a repository's commands and plugins run");
  if (isOneOf(words, ["approve"]) && has(command, "--always")) {
    return [denial("patchbay-exceptions", "makes an exception to a guard's rule"), denial("patchbay-answer", "answers for its owner")];
  }
  const known = OWNERS_COMMANDS.find(([, , names]) => isOneOf(words, names));
  return known && denial(known[0], known[1]);
}

function checkOtherCommand(words: string, command: ShellCommand, hasTerminal: boolean): Findings {
  const all: Findings[] = [];
  const askIf = (holds: boolean, rule: Rule, reason: string) => holds && all.push(objection(rule, reason));
  askIf(
    hasTerminal && (isOneOf(words, ASK_AT_A_TERMINAL) || has(command, "--yes")),
    "patchbay-at-terminal",
    "At a terminal, patchbay takes this for the user's own decision. Run it without one, and it waits for the user.",
  );
  askIf(
    /^(?:exceptions |policy )?[$`]/.test(words),
    "patchbay-unknown-command",
    "Only running this would tell what it has patchbay do. Write it out.",
  );
  askIf(words.startsWith("emit "), "patchbay-emit", "This presses one of the user's buttons, which a plugin may act on.");
  askIf(
    words === "serve" && has(command, "--dev"),
    "patchbay-dev",
    "This runs a plugin that nobody has approved, perhaps in a guard's place.",
  );
  askIf(
    words === "hooks install" || words === "setup",
    "hook-settings-install",
    "This rewrites the assistants' hook settings. patchbay hooks status shows them without a change.",
  );
  return all;
}

function stopsHost(command: ShellCommand, all: ShellCommand[]): boolean {
  // People write grep '[p]atchbay', so that it does not find itself.
  const namesHost = ({ operands = [], options = {} }: ShellCommand) =>
    [...operands, ...Object.values(options)].some((word) => HOST.test(word.replace(/[[\]]/g, "")));
  const { program, operands = [], from = [] } = command;
  switch (program) {
    case "pkill":
    case "killall":
      return namesHost(command) && !has(command, "-0");
    case "kill":
      if (has(command, "-0")) return false;
      return operands.includes("-1") || from.some((index) => all[index].program === "patchbay" || namesHost(all[index]));
    case "systemctl":
    case "launchctl":
      return namesHost(command) && operands.some((word) => STOPS_SERVICE.test(word));
    default:
      return false;
  }
}
