import type { Plugin } from "./contracts";

export default {
  onPrompt({ text }) {
    if (/release/i.test(text)) return { context: "Releases are published by CI, from a tag." };
  },

  onToolCall({ tool }) {
    // Each command of a shell line, wherever in the line it stands.
    for (const { argv } of tool.commands ?? []) {
      if (argv[0] === "npm" && argv.includes("publish")) {
        return { decision: "deny", reason: "CI publishes. Push a tag instead." };
      }
    }
    if (tool.kind === "write" && tool.paths?.some((path) => path.endsWith("/production.yaml"))) {
      return { decision: "ask", reason: "This changes production." };
    }
  },
} satisfies Plugin;
