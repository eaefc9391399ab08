// Drives `patchbay mcp` with the TypeScript SDK. Its argument is the folder of the
// plugin "late", whose install the owner must approve meanwhile.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command: "patchbay", args: ["mcp"], env: process.env }));
const list = async () => Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]));
const call = (name, input = {}) => client.callTool({ name, arguments: input });

const tools = await list();
assert.equal(tools.patchbay__jobs_list.annotations.readOnlyHint, true);
assert.equal(tools.patchbay__jobs_cancel.annotations.destructiveHint, true);
assert.deepEqual(tools.patchbay__jobs_create.inputSchema.required, ["instruction"]);
assert.deepEqual(tools.patchbay__jobs_create.outputSchema.required, ["job", "session"]);
assert.equal(tools.early__echo.annotations.readOnlyHint, false);
for (const name of ["patchbay__jobs_confirm", "patchbay__approvals_decide", "patchbay__plugins_enable", "late__echo"]) {
  assert.equal(tools[name], undefined, name);
  await assert.rejects(call(name));
}

assert.deepEqual((await call("early__echo", { word: "héllo" })).structuredContent, { word: "héllo" });
assert.deepEqual((await call("early__ticks", { count: 2 })).structuredContent, { ended: true, events: [{ sequence: 1 }, { sequence: 2 }] });
const endless = (await call("early__ticks", { everyMs: 10 })).structuredContent;
assert.equal(endless.ended, false);
const created = await call("patchbay__jobs_create", { instruction: "from MCP" });
assert.equal(created.structuredContent.job.status, "waiting_confirmation");
const refused = await call("patchbay__jobs_create", { instruction: 7 });
assert.equal(refused.isError, true);
assert.equal(JSON.parse(refused.content[0].text).code, "INVALID_INPUT");

const listedUntil = (wanted) =>
  new Promise((resolve) => client.setNotificationHandler(ToolListChangedNotificationSchema, async () => wanted(await list()) && resolve()));
const arrived = listedUntil((now) => now.late__echo);
assert.equal((await call("patchbay__plugins_install", { path: process.argv[2] })).structuredContent.pluginID, "late");
await arrived;
assert.deepEqual((await call("late__echo", { n: 1 })).structuredContent, { n: 1 });
const left = listedUntil((now) => !now.late__echo);
await call("patchbay__plugins_delete", { id: "late" });
await left;
await client.close();
console.log("passed");
