import type { OnStopContext, Ran } from "./contracts";
import { hasFailed, howItEnded, pathsToSend } from "./runs";

const COMMAND = "test";
const MOST_SESSIONS = 1000;

/** The sessions whose tests passed when they last ran. */
const passed = new Set<string>();

type Reply = { run: string; paths?: string[] } | { decision: "continue"; reason: string } | undefined;

export function atStop({ session, round, changed, opaque, unchanged, ran, bridge }: OnStopContext): Reply {
  const key = `${session.assistant}/${session.id}`;
  if (ran) return judge(key, ran, round);
  if (changed.length === 0 && !opaque) return;
  if (unchanged && passed.has(key)) return;
  passed.delete(key);

  const command = bridge.call("project.commands").commands.find(({ name }) => name === COMMAND);
  if (!command) return;
  const paths = pathsToSend(changed, session.workspace);
  // Given paths, the host skips a command whose files none of them is. So it gets all of them, or none.
  const areAll = !opaque && paths.length === changed.length;
  return areAll || command.takesPaths ? { run: COMMAND, paths } : { run: COMMAND };
}

function judge(key: string, ran: Ran, round: number): Reply {
  if (!hasFailed(ran)) {
    if (passed.size >= MOST_SESSIONS) passed.clear();
    passed.add(key);
    return;
  }
  // The person is shown the first line when the rounds have run out.
  const headline = `The tests ${round > 0 ? "still fail" : "fail"}: ${howItEnded(ran)}.`;
  const advice = "Fix the cause. If it has nothing to do with your changes, say so and leave it.";
  return { decision: "continue", reason: `${headline}\n${advice}\n\n${ran.output}` };
}
