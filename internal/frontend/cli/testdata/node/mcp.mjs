// Drives `patchbay mcp` with the TypeScript SDK. Its argument is the folder of the
// plugin "late", whose install the owner must approve meanwhile.
import assert from "node:assert/strict";
import { connect } from "./connect.mjs";

const { list, call, announced, close } = await connect();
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

const arrived = announced((now) => now.late__echo);
assert.equal((await call("patchbay__plugins_install", { path: process.argv[2] })).structuredContent.pluginID, "late");
await arrived;
assert.deepEqual((await call("late__echo", { n: 1 })).structuredContent, { n: 1 });
const left = announced((now) => !now.late__echo);
await call("patchbay__plugins_delete", { id: "late" });
await left;
await close();
console.log("passed");
