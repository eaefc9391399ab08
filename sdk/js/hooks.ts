import { bridgeOfEntry, call } from "./bridge";
import { type Answer, Call, isPromise } from "./calls";
import { console } from "./console";
import { BridgeError } from "./errors";
import { DONE, native, type Status } from "./native";
import { assemble, defineText } from "./pieces";
import { config, exported, role } from "./plugin";

/** How a hook is called and answered. The host derives it from the catalogue. */
export interface Hook {
  name: string;
  /** The member of the context that holds the message's body. */
  text?: string;
  /** What the host makes of the replies. Without it, they are ignored. */
  combine?: keyof typeof replies;
  /** Whether the context has send, for the board concerned. */
  send?: boolean;
  /** Whether returning an object in place of text is ignored, and not an error. */
  lenient?: boolean;
  /** Whether it may return an object in place of text, with more than the text. */
  advises?: boolean;
}

interface Command {
  name?: string;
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

/** Sends the text as the body, since a reply's JSON must be small. The host checks the rest. */
function textAndAdvice(value: { text?: unknown }): Answer {
  const { text, ...advice } = value;
  const hasAdvice = Object.values(advice).some((member) => member !== undefined);
  if (typeof text === "string" && text !== "") return { text: text.toWellFormed(), json: hasAdvice ? advice : undefined };
  return hasAdvice || text !== undefined ? { json: value } : {};
}

/** The host checks it. A false one is no answer, so that `condition && { … }` works. */
function asItIs(value: unknown): Answer {
  return value ? { json: value } : {};
}

/** The reply for what a hook returned, by how replies combine. */
const replies = {
  rewrite(value: unknown, hook: Hook): Answer {
    if (typeof value === "string") return { text: value.toWellFormed() };
    if (typeof value !== "object" || value === null || (hook.lenient && role.made)) return {};
    if (hook.advises) return textAndAdvice(value);
    const fault = `${hook.name} returned an object, and may only return a string; to stop something, deny it in onPrompt or onToolCall`;
    if (!hook.lenient) throw new TypeError(fault);
    console.warn(fault);
    return {};
  },
  verdict: asItIs,
  advice: asItIs,
  commands(value: unknown): Answer {
    const { commands } = Object(value);
    return Array.isArray(commands) ? { json: { commands: commands.filter(mayReturn) } } : {};
  },
  availability(value: unknown): Answer {
    const { available, reason } = Object(value);
    return { json: { available: available === true, reason: String(reason ?? "") } };
  },
};

function noReply(): Answer {
  return {};
}

function invoke(hook: Hook, argument: unknown): unknown {
  return (exported[hook.name] as (argument: unknown) => unknown)(argument);
}

/** Calls the script's function. Members becomes its context. */
function callHook(hook: Hook, members: Record<string, unknown>, body: unknown): unknown {
  if (hook.combine === "availability") {
    const returned = invoke(hook, config);
    return role.made && isPromise(returned) ? { reason: "probe returned a promise; make it synchronous" } : returned;
  }
  if (hook.text && typeof body !== "string") defineText(members, hook.text, body as Uint8Array);
  else if (hook.text) members[hook.text] = body;
  if (hook.send) members.send = sender(members.deviceId as string);
  members.config = config;
  members.bridge = bridgeOfEntry();
  return invoke(hook, members);
}

/** Runs any hook. A string that it returns is the body of the reply. */
export function runHook(hook: Hook, json: string, body: unknown): Status | string {
  const members = json[0] === "[" ? assemble(JSON.parse(json)) : JSON.parse(json);
  const callId: number = members.callId;
  delete members.callId;
  const returned = callHook(hook, members, body);
  const reply = hook.combine ? replies[hook.combine] : noReply;
  if (isPromise(returned)) {
    const pending = new Call(callId);
    pending.settle(returned, (value) => reply(value, hook));
    return pending.status;
  }
  const answer = reply(returned, hook);
  if (answer.json === undefined) return answer.text ?? DONE;
  native.reply(DONE, JSON.stringify(answer.json), answer.text);
  return DONE;
}
