import type { ShellCommand, Tool } from "./contracts";
import { baseName, normalize, type Places } from "./paths";
import { EXPANSION, Variables } from "./variables";

/** What the commands of one line share. */
interface Line {
  text: string;
  places: Places;
  variables: Variables;
  commands: Command[];
}

/** A file that a word may name. */
export interface Target {
  word: string;
  /** An absolute glob, or undefined if not even its start can be told. */
  path?: string;
  /** Whether a * in path stands for an expansion that cannot be told. */
  guessed?: boolean;
}

export function readLine(tool: Tool, places: Places): Command[] {
  const text = tool.command ?? "";
  const line: Line = { text, places, variables: new Variables(text, places), commands: [] };
  for (const parsed of tool.commands ?? []) line.commands.push(new Command(parsed, line));
  return line.commands;
}

/** One command of a line, as the checks want it. */
export class Command {
  /** Its name without a folder, in lower case. */
  readonly program: string;
  readonly args: string[];
  readonly index: number;

  constructor(
    readonly parsed: ShellCommand,
    readonly line: Line,
  ) {
    const [first, ...rest] = parsed.argv;
    const [expanded] = this.expand(first);
    // The shell splits the value of a variable into words.
    const [name, ...split] = expanded !== first && !/^[$`~/]/.test(expanded) ? expanded.split(" ") : [expanded];
    this.program = baseName(name).toLowerCase();
    this.args = split.concat(rest);
    this.index = line.commands.length;
  }

  /** Whether it stands for text that the host could not parse. */
  get unreadable(): boolean {
    const [text, ...rest] = this.parsed.argv;
    if (!this.parsed.dynamic || rest.length > 0) return false;
    const isOneWord = text.length < 4096 && /^[^\s"'`;&|()<>]+$/.test(text.replace(EXPANSION, "x"));
    return !isOneWord;
  }

  /** The commands whose output reaches it. */
  get sources(): Command[] {
    return (this.parsed.from ?? []).map((index) => this.line.commands[index]);
  }

  /** Each text that one of its words may become. */
  expand(word: string): string[] {
    if (!this.parsed.dynamic || !/[$`]/.test(word)) return [word];
    return this.line.variables.expand(word, this.parsed.cwd ?? this.line.places.cwd);
  }

  /** The files that one of its words may name. */
  targets(word: string): Target[] {
    const { variables, places } = this.line;
    const folders = variables.expand(this.parsed.cwd ?? places.cwd, places.cwd);
    return this.expand(word).flatMap((text) => {
      const standsAlone = /^[/~]/.test(text) || (this.parsed.dynamic && /^[$`]/.test(text));
      return (standsAlone ? [text] : folders.map((folder) => `${folder}/${text}`)).map((path) => this.#target(word, path));
    });
  }

  #target(word: string, path: string): Target {
    const home = this.line.places.userHome || "/~";
    // Another user's home is taken to be beside this one's.
    const absolute = path.replace(/^~([^/]*)/, (_, user) => (user ? `${home}/../${user}` : home));
    if (!absolute.startsWith("/")) return { word };
    const glob = this.parsed.dynamic ? absolute.replace(EXPANSION, "*") : absolute;
    return { word, path: normalize(glob), guessed: glob !== absolute };
  }
}
