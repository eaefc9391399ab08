// What the tests of `patchbay mcp` share: the official client, and the owner of the test's host.
import { execFileSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

export async function connect(...flags) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: "patchbay", args: ["mcp", ...flags], env: process.env }));
  const list = async () => Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]));
  const call = (name, input, options) => client.callTool({ name, arguments: input }, undefined, options);
  // announced resolves with the first list that is wanted and that the server has told of.
  const announced = (wanted) =>
    new Promise((resolve) =>
      client.setNotificationHandler(ToolListChangedNotificationSchema, async () => {
        const tools = await list();
        if (wanted(tools)) resolve(tools);
      }),
    );
  return { list, call, announced, close: () => client.close() };
}

export const refusal = (result) => result.isError && JSON.parse(result.content[0].text);

export function owner(operation, input = {}) {
  const socket = `${process.env.PATCHBAY_HOME}/owner.sock`;
  const args = ["plugin", "send", "patchbay", operation, "--desktop", "--socket", socket, "--input", JSON.stringify(input)];
  return JSON.parse(execFileSync("patchbay", args));
}
