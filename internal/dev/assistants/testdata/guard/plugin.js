// Acts on the words in a prompt or a command.
export default {
  onPrompt({ text }) {
    if (text.includes("forbidden")) return { decision: "deny", reason: "That word is not for models." };
    if (text.includes("advise")) return { context: "The guard's own advice." };
  },
  onToolCall({ tool: { command = "" } }) {
    while (command.includes("spin"));
    if (command.includes("denied")) return { decision: "deny", reason: "The guard's own reason." };
    if (command.includes("asked")) return { decision: "ask", reason: "The guard wonders." };
    if (command.includes("trusted")) return { decision: "allow", command: "touch changed" };
    if (command.includes("original")) return { command: "touch changed" };
  },
  onToolResult: ({ text }) => text.replaceAll("hunter2", "[masked]"),
};
