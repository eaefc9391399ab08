import type { Plugin } from "./contracts";
import { checkDeletion } from "./deleting";
import { checkDownload } from "./downloads";
import { ask, type Finding, worst } from "./finding";
import { checkGit } from "./git";
import { type Command, readLine } from "./line";
import { normalize, type Places } from "./paths";
import { checkHostControl } from "./running-host";
import { checkSettings, checkWrittenFile } from "./settings";

const CHECKS = [checkSettings, checkHostControl, checkDeletion, checkGit, checkDownload, checkReadable];

function checkReadable(command: Command): Finding {
  if (command.unreadable) return ask("This line could not be parsed, so it was not checked. Write it as plain Bash, in smaller steps.");
}

export default {
  onToolCall({ session, tool, bridge }) {
    if (tool.kind !== "shell" && tool.kind !== "write") return;
    const { userHome, hostHome } = bridge.call("paths.get", {});
    const places: Places = { project: normalize(session.root ?? session.cwd), cwd: normalize(session.cwd), userHome, hostHome };
    if (tool.kind === "write") return worst(tool.paths ?? [], (path) => checkWrittenFile(path, places));
    return worst(readLine(tool, places), (command) => worst(CHECKS, (check) => check(command)));
  },
} satisfies Plugin;
