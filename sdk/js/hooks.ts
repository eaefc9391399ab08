import { bridge, call } from "./bridge";
import { type Answer, Call, isPromise } from "./calls";
import { BridgeError } from "./errors";
import { DONE, type Status } from "./native";
import { config, exported, role } from "./plugin";

interface Command {
  name?: string;
}

function invoke(hook: string, argument: unknown): unknown {
  return (exported[hook] as (argument: unknown) => unknown)(argument);
}

/** How every message begins. */
const CALL_ID = '{"callId":';

interface Turn {
  members: string;
  agentId?: string;
  status?: string;
}

let lastTurn: Turn = { members: "" };

/** What lies between a turn's callId and its job. That seldom changes, so it is seldom parsed. */
function turnOf(json: string): Turn {
  const members = json.slice(json.indexOf(",") + 1, json.indexOf(',"job":')); // -1 drops the brace
  if (members !== lastTurn.members) lastTurn = { ...JSON.parse(`{${members}}`), members };
  return lastTurn;
}

/**
 * Runs onTurnInput or onTurnOutput. Most hooks never read the job, which is
 * most of the message and comes last, so it is parsed only on request.
 */
export function runTurnHook(hook: string, member: string, json: string, text: string): Status | string {
  const { agentId, status } = turnOf(json);
  let job: unknown;
  const context: Record<string, unknown> = {
    [member]: text,
    agentId,
    config,
    bridge,
    get job(): unknown {
      job ??= JSON.parse(json).job;
      return job;
    },
  };
  if (status) context.status = status;

  const returned = invoke(hook, context);
  if (typeof returned === "string") return returned.toWellFormed();
  if (!isPromise(returned)) return DONE;
  const pending = new Call(Number.parseInt(json.slice(CALL_ID.length), 10));
  pending.settle(returned, (value) => (typeof value === "string" ? { text: value.toWellFormed() } : {}));
  return pending.status;
}

/** A made plugin may send anything through the bridge, but only its own commands otherwise. */
function mayReturn(command: Command | undefined): boolean {
  return !role.made || (exported.commands ?? []).includes(command?.name ?? "");
}

function sender(deviceId: string): (command: Command, audio?: unknown) => unknown {
  return (command, audio) => {
    if (!mayReturn(command)) {
      throw new BridgeError({
        code: "PERMISSION_DENIED",
        message: `plugin ${role.id} may not use ${command?.name}`,
        nextAction: "add it to the commands of its default export",
      });
    }
    return call("boards.send", { deviceId, command }, audio);
  };
}

function returnedCommands(value: unknown): Answer {
  const { commands } = Object(value);
  return Array.isArray(commands) ? { json: { commands: commands.filter(mayReturn) } } : {};
}

function verdict(value: unknown): Answer {
  const { available, reason } = Object(value);
  return { json: { available: available === true, reason: String(reason ?? "") } };
}

export function runHook(hook: string, json: string): Status {
  const { callId, ...context } = JSON.parse(json);
  let returned: unknown;
  let interpret = (_: unknown): Answer => ({});
  if (hook === "probe") {
    returned = invoke(hook, config);
    if (role.made && isPromise(returned)) returned = { reason: "probe returned a promise; make it synchronous" };
    interpret = verdict;
  } else {
    if (hook === "onConnect" || hook === "onEvent") context.send = sender(context.deviceId);
    if (hook === "onEvent") interpret = returnedCommands;
    returned = invoke(hook, Object.assign(context, { config, bridge }));
  }
  const pending = new Call(callId);
  try {
    pending.settle(returned, interpret);
  } catch (error) {
    pending.fail(error);
  }
  return pending.status;
}
