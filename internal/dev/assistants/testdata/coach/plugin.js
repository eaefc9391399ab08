// Each long text is nearly as long as the host lets it be.
const long = (name) => `${name} begins ${"word ".repeat(880)}${name} has a middle ${"word ".repeat(880)}${name} ends`;

export default {
  onSessionStart: ({ source }) => ({ context: long(`the ${source}`) }),
  onToolResult: () => ({ context: long("the note") }),
  onStop({ round, changed, usage }) {
    if (changed.length === 0) return;
    const facts = `round ${round} changed ${changed.map((path) => path.split("/").at(-1))} and wrote ${usage?.outputTokens} token`;
    return { decision: "continue", reason: `${facts}\n${long("the reason")}` };
  },
};
