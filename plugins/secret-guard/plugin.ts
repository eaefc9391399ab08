import { objectionsToCheckpoints } from "./checkpoints";
import type { Plugin } from "./contracts";
import { objectionsToPrompt } from "./prompts";
import { objectionsToReads } from "./reads";
import { mayStore, objectionsToWrite } from "./writes";

export default {
  onPrompt({ bridge }) {
    const { attachments = [], found } = bridge.call("secrets.find", { by: ["value", "format", "name"] });
    const [first, ...also] = objectionsToPrompt(attachments, found);
    return first && { ...first, also };
  },

  onToolCall({ tool, bridge }) {
    const all = [...objectionsToReads(tool), ...objectionsToCheckpoints(tool)];
    if (mayStore(tool)) all.push(...objectionsToWrite(tool, bridge.call("secrets.find").found));
    const [first, ...also] = all;
    return first && { ...first, also };
  },

  // The host masks the result, so that megabytes of it need not pass through here.
  onToolResult({ bridge }) {
    bridge.call("secrets.mask");
  },
} satisfies Plugin;
