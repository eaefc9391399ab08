import type { Call } from "./call";
import { checkEach, type Findings, objection } from "./finding";

const DOWNLOADERS = new Set(["curl", "wget", "wget2", "fetch", "http", "https", "xh", "aria2c", "nc", "ncat"]);
const DECODERS = new Set(["base64", "base32", "xxd"]);

export function checkDownloads({ commands, effects }: Call): Findings {
  const isAmong = (programs: Set<string>, index: number) => programs.has(commands[index].program ?? "");
  const downloads = (index: number) => [index, ...(commands[index].from ?? [])].some((source) => isAmong(DOWNLOADERS, source));
  const saved = effects.filter(({ command, do: does }) => does === "write" && command != null && downloads(command));

  return checkEach(commands, ({ codeFrom = [], script, remote }, index) => {
    const all: Findings[] = [];
    if (codeFrom.some((source) => isAmong(DOWNLOADERS, source))) {
      const reason = "This runs a download that nobody has read. Save it to a file and read that first, or use a package manager.";
      all.push(objection(remote ? "remote-download-run" : "download-run", reason));
    }
    if (codeFrom.some((source) => isAmong(DECODERS, source))) {
      all.push(objection("decoded-run", "This runs encoded text, which cannot be checked. Write the commands out."));
    }
    if (script !== undefined && saved.some(({ path, command }) => path === script && (command ?? index) < index)) {
      const reason = "This runs a file as soon as it is downloaded. Download it in one step, and read it before you run it in another.";
      all.push(objection("download-run-file", reason));
    }
    return all;
  });
}
