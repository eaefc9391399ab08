import type { Ran } from "./contracts";

// A reply has at most 1000 paths and 64 KiB, of which a failure's text needs some.
const MOST_PATHS = 1000;
const MOST_PATH_BYTES = 24_000;

/** The first paths that a reply has room for, from the workspace. */
export function pathsToSend(paths: string[], workspace = ""): string[] {
  const encoder = new TextEncoder();
  const sent: string[] = [];
  let bytes = 0;
  for (const path of paths.slice(0, MOST_PATHS)) {
    const name = path.startsWith(`${workspace}/`) ? path.slice(workspace.length + 1) : path;
    bytes += encoder.encode(JSON.stringify(name)).length;
    if (bytes > MOST_PATH_BYTES) break;
    sent.push(name);
  }
  return sent;
}

export function hasFailed(ran: Ran): boolean {
  return ran.exitCode !== 0 || ran.timedOut;
}

export function howItEnded(ran: Ran): string {
  return `the policy's command "${ran.name}" ${ran.timedOut ? "timed out" : `exited with ${ran.exitCode}`}`;
}
