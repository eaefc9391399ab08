/** What a check makes of a command. Undefined is no objection. */
export type Finding = { decision: "ask" | "deny"; reason: string } | undefined;

export const deny = (reason: string): Finding => ({ decision: "deny", reason });
export const ask = (reason: string): Finding => ({ decision: "ask", reason });

/** The first denial among the items, or else the first question. */
export function worst<T>(items: readonly T[], check: (item: T) => Finding): Finding {
  let question: Finding;
  for (const item of items) {
    const finding = check(item);
    if (finding?.decision === "deny") return finding;
    question ??= finding;
  }
  return question;
}

/** Keeps a long word from crowding the advice out of a reason. */
export const brief = (text: string): string => (text.length > 200 ? `${text.slice(0, 200).toWellFormed()}…` : text);
