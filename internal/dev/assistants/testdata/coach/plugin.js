// Each long text is nearly as long as the host lets it be. No word repeats, or Gemini CLI would take the model's echo for a loop.
const words = (from) => Array.from({ length: 880 }, (_, i) => from + i).join(" ");
const long = (name) => `${name} begins ${words(1000)} ${name} has a middle ${words(2000)} ${name} ends`;

export default {
  onSessionStart: ({ source }) => ({ context: long(`the ${source}`) }),
  onToolResult: () => ({ context: long("the note") }),
  onStop({ round, changed, usage }) {
    if (changed.length === 0) return;
    const facts = `round ${round} changed ${changed.map((path) => path.split("/").at(-1))} and wrote ${usage?.outputTokens} token`;
    return { decision: "continue", reason: `${facts}\n${long("the reason")}` };
  },
};
