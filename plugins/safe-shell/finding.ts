import { RULES, type Rule } from "./rules";

/** What one rule has against a call. */
export interface Finding {
  decision: "ask" | "deny";
  reason: string;
  rule: Rule;
}

/** What a check makes of a call, or of a part of it. Undefined is no objection. */
export type Findings = Finding | undefined | Findings[];

export const objection = (rule: Rule, reason: string): Finding => ({ decision: RULES[rule], reason, rule });

/** Of the hook's 1500 ms. An overrun would deny without advice, and three would suspend the plugin. */
const PATIENCE_MS = 1000;
let deadline = 0;

/** Starts the time that checkEach has for one tool call. */
export function startClock(): void {
  deadline = Date.now() + PATIENCE_MS;
}

/** Goes on after a denial, since the owner may have made an exception to that rule alone. */
export function checkEach<T>(items: readonly T[], check: (item: T, index: number) => Findings): Findings {
  const all: Findings[] = [];
  for (const [index, item] of items.entries()) {
    if (Date.now() > deadline) return [all, objection("line-too-long", "This line is too long to check in time. Run it in smaller steps.")];
    const findings = check(item, index);
    if (findings) all.push(findings);
  }
  return all;
}

export function listed(findings: Findings): Finding[] {
  return ([findings] as unknown[]).flat(Infinity).filter(Boolean) as Finding[];
}

/** The first denial, or else the first question, with one finding for each other rule. */
export function replyOf(findings: Findings): (Finding & { also: Finding[] }) | undefined {
  const byRule = new Map<Rule, Finding>();
  for (const finding of listed(findings)) {
    if (!byRule.has(finding.rule)) byRule.set(finding.rule, finding);
  }
  const deciding = (decision: string) => [...byRule.values()].filter((finding) => finding.decision === decision);
  const [first, ...also] = [...deciding("deny"), ...deciding("ask")];
  return first && { ...first, also };
}

/** Keeps a long word from crowding the advice out of a reason. */
export const brief = (text: string): string => (text.length > 200 ? `${text.slice(0, 200).toWellFormed()}…` : text);
