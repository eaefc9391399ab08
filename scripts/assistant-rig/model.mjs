// A scripted stand-in for a language model, in the wire formats of Claude Code, Codex and Gemini CLI.
// A prompt with a line "RUN: command" makes it call the assistant's shell tool once, and one with
// "CALL: tool {json}" any tool; it then answers "tool said: …". Any other prompt gets "you said: …".
// Each request's body is appended to $RIG/requests.jsonl.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";

const textOf = (value) => (typeof value === "string" ? value : Array.isArray(value) ? value.map(textOf).join("\n") : (value?.text ?? ""));

// steps are {said} for a user's text and {result} for a tool's, oldest first.
function decide(steps, shell, key) {
  const prompts = steps.filter((step) => step.said && !step.said.trimStart().startsWith("<"));
  const asking = prompts.findLast((step) => /^(RUN|CALL): /m.test(step.said));
  const result = steps.slice(steps.indexOf(asking) + 1).findLast((step) => "result" in step);
  if (asking && result) return { text: `tool said: ${result.result}` };
  if (!asking) return { text: `you said: ${prompts.at(-1)?.said}` };
  const [, command, name, json] = asking.said.match(/^(?:RUN: (.*)|CALL: (\S+) (.*))$/m);
  return name ? { name, input: JSON.parse(json) } : { name: shell, input: { [key]: command } };
}

function anthropic(body) {
  const blocks = body.messages.filter((m) => m.role === "user").flatMap((m) => m.content);
  const next = decide(
    blocks.map((b) => (b.type === "tool_result" ? { result: textOf(b.content) } : { said: textOf(b) })),
    "Bash",
    "command",
  );
  const call = body.tools?.some((tool) => tool.name === next.name);
  const usage = { input_tokens: 1, output_tokens: 1 };
  return [
    {
      type: "message_start",
      message: { id: `msg_${Date.now()}`, type: "message", role: "assistant", model: body.model, content: [], usage },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: call ? { type: "tool_use", id: `toolu_${Date.now()}`, name: next.name, input: {} } : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: call
        ? { type: "input_json_delta", partial_json: JSON.stringify(next.input) }
        : { type: "text_delta", text: next.text ?? "ok" },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openai(body) {
  const next = decide(
    body.input.map((item) =>
      item.type === "function_call_output" ? { result: textOf(item.output) } : { said: item.role === "user" && textOf(item.content) },
    ),
    "exec_command",
    "cmd",
  );
  // Codex puts an MCP server's tools in a namespace.
  const [, namespace, name = next.name] = next.name?.match(/^(mcp__.+?)__(.+)$/) ?? [];
  const item = next.name
    ? { type: "function_call", call_id: `call_${Date.now()}`, namespace, name, arguments: JSON.stringify(next.input) }
    : { type: "message", id: `msg_${Date.now()}`, role: "assistant", content: [{ type: "output_text", text: next.text }] };
  const response = { id: `resp_${Date.now()}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
  return [
    { type: "response.created", response },
    { type: "response.output_item.done", item },
    { type: "response.completed", response },
  ];
}

function google(body) {
  const parts = body.contents.filter((c) => c.role === "user").flatMap((c) => c.parts);
  const next = decide(
    parts.map((p) => (p.functionResponse ? { result: JSON.stringify(p.functionResponse.response) } : { said: p.text })),
    "run_shell_command",
    "command",
  );
  const part = next.name ? { functionCall: { name: next.name, args: next.input } } : { text: next.text };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata: { totalTokenCount: 2 } }];
}

createServer(async (request, reply) => {
  const text = Buffer.concat(await request.toArray()).toString();
  const path = new URL(request.url, "http://127.0.0.1").pathname;
  const speak = path.endsWith("/messages")
    ? anthropic
    : path.endsWith("/responses")
      ? openai
      : path.endsWith(":streamGenerateContent")
        ? google
        : null;
  if (!speak) return reply.writeHead(404).end("{}");
  appendFileSync(`${process.env.RIG}/requests.jsonl`, `${text}\n`);
  reply.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of speak(JSON.parse(text)))
    reply.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  reply.end();
}).listen(18080, "127.0.0.1", () => appendFileSync(`${process.env.RIG}/ready`, ""));
