import { native } from "./native";

/** An error as it crosses the ABI. */
export interface Failure {
  code: string;
  message: string;
  details?: object;
  nextAction?: string;
}

/** A refusal by the host. */
export class BridgeError extends Error {
  override name = "BridgeError";
  declare code: string;
  declare details?: Record<string, unknown>;
  declare nextAction?: string;

  constructor({ message, ...rest }: Failure) {
    super(message);
    Object.assign(this, rest);
  }
}

function frames(error: Error): string {
  return typeof error.stack === "string" ? native.locate(`\n${error.stack}`).trimEnd() : "";
}

function summary(error: Error & Partial<Failure>): string {
  const cause = error.cause instanceof Error && !String(error.message).includes(error.cause.message) ? `: ${error.cause.message}` : "";
  return error.nextAction ? `${error.message}${cause}; ${error.nextAction}` : `${error.message}${cause}`;
}

/** An error for a person to read, with the author's own files and lines. */
export function describe(error: Error): string {
  return `${error instanceof BridgeError ? error.code : error.name}: ${summary(error)}${frames(error)}`;
}

/**
 * Turns whatever was thrown into a failure. An operation's error with a code
 * is an answer to its caller, so it keeps its form and has no stack trace.
 */
export function failure(thrown: unknown, forCaller = false): Failure {
  const { code, message, details, nextAction }: Partial<Failure> = Object(thrown);
  const coded = typeof code === "string" && code !== "";
  if (coded && forCaller) {
    return {
      code,
      message: String(message),
      details: details?.constructor === Object ? details : undefined,
      nextAction: typeof nextAction === "string" ? nextAction : undefined,
    };
  }
  if (thrown instanceof Error) {
    return coded ? { code, message: summary(thrown) + frames(thrown) } : { code: "PROVIDER_FAILED", message: describe(thrown) };
  }
  return { code: coded ? code : "PROVIDER_FAILED", message: String(message ?? thrown) };
}
