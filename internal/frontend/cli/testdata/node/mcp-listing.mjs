// The list follows what can work, and the flags narrow it. The host has a virtual USB device, and the plugins "notes" and "other".
import assert from "node:assert/strict";
import { connect, owner, refusal } from "./connect.mjs";

const { list, call, announced, close } = await connect();
const named = (tools, pattern) => Object.keys(tools).filter((name) => pattern.test(name));
const usb = /__(device|files|favorites|transfer|operation)_[a-z]+$/;
const change = (operation, input, wanted) => {
  const told = announced(wanted);
  owner(operation, input);
  return told;
};

let tools = await list();
assert.deepEqual(named(tools, usb), []);
assert.deepEqual(named(tools, /boards_|shell|targets_watch|installSteps|^call$/), ["patchbay__boards_list"]);
assert.deepEqual(named(tools, /^notes/), ["notes__echo", "notes__jobs"]);
// What is not listed still answers, with what it lacks.
assert.match(refusal(await call("patchbay__files_list")).nextAction, /patchbay access on/);
assert.equal(refusal(await call("patchbay__shell_execute", { command: "true" })).code, "PERMISSION_DENIED");

// A plugin's word counts, unless the host answers for it.
assert.equal(tools.notes__echo.annotations.readOnlyHint, true);
assert.equal(tools.notes__jobs.annotations.readOnlyHint, false);
assert.equal(tools.other__echo.annotations.destructiveHint, true);

tools = await change("access.change", { enabled: true, allow: { actions: ["device.status", "files.list"] } }, (now) => now.notes__files);
const onDevice = named(tools, /__mtp__files__/);
assert.deepEqual(onDevice.map((name) => [name.split("__").at(-1), tools[name].annotations.readOnlyHint]).sort(), [
  ["device_status", true],
  ["files_list", true],
]);
assert.deepEqual(named(tools, /^patchbay/).filter(usb.test, usb), ["patchbay__device_status", "patchbay__files_list"]);
tools = await change("devices.release", {}, (now) => !now.patchbay__files_list);
assert.deepEqual(named(tools, usb), ["patchbay__device_status"]);
await change("access.change", { enabled: false }, (now) => !now.patchbay__device_status);
await change("shell.configure", { caller: "cli", level: "commandApproval" }, (now) => now.patchbay__shell_execute && !now.notes__shell);
await change("shell.configure", { caller: "notes", level: "commandApproval" }, (now) => now.notes__shell);

// A client that gives up after 5 s of silence outlasts an approval that takes longer.
const progress = [];
const onprogress = (report) => {
  if (progress.push(report) === 3) owner("approvals.decide", { id: owner("approvals.list").approvals[0].id, approve: true });
};
const approved = await call(
  "patchbay__shell_execute",
  { command: "echo ran" },
  { onprogress, timeout: 5000, resetTimeoutOnProgress: true },
);
assert.equal(approved.structuredContent.stdout, "ran\n");
assert.match(progress[1].message, /patchbay approvals/);
assert.ok(progress[0].progress < progress[1].progress);
await close();

const only = await connect("--only", "NOTES, other", "--except", "other", "--only", "nots");
assert.deepEqual(Object.keys(await only.list()), ["notes__echo", "notes__jobs", "notes__shell"]);
await assert.rejects(only.call("patchbay__jobs_list"), /unknown tool/);
assert.equal(refusal(await only.call("call", { name: "other__echo" })).code, "OPERATION_NOT_FOUND");
await only.close();

const compact = await connect("--compact", "--except", "other");
const answer = async (tool, input) => (await compact.call(tool, input)).structuredContent;
const found = async (query) => (await answer("search", { query })).operations;
assert.deepEqual(
  Object.values(await compact.list()).map((tool) => [tool.name, tool.annotations.readOnlyHint]),
  [
    ["call", false],
    ["describe", true],
    ["read", true],
    ["search", true],
  ],
);
assert.equal((await found("Cancel a job"))[0].name, "patchbay__jobs_cancel");
assert.deepEqual(await found("echo"), [{ name: "notes__echo", effect: "read" }]);
assert.match((await found("transfer.plan"))[0].unavailableReason, /Agent Access/);
assert.ok((await found()).every((entry) => !entry.unavailableReason));
assert.deepEqual((await answer("describe", { name: "patchbay__jobs_create" })).inputSchema.required, ["instruction"]);
assert.deepEqual(await answer("read", { name: "notes__echo", input: { a: 1 } }), { a: 1 });
assert.deepEqual(await answer("notes__echo", { a: 2 }), { a: 2 });
const create = { name: "patchbay__jobs_create", input: { instruction: "compact" } };
assert.match(refusal(await compact.call("read", create)).message, /more than read/);
assert.deepEqual((await answer("read", { name: "patchbay__jobs_list" })).jobs, []);
assert.equal((await answer("call", create)).job.status, "waiting_confirmation");
assert.match(refusal(await compact.call("call", { name: "patchbay__jobs_cancel", id: "beside input" })).message, /unknown field "id"/);
for (const name of ["other__echo", "patchbay__jobs_confirm", "patchbay__guard_status"]) {
  assert.equal(refusal(await compact.call("call", { name })).code, "OPERATION_NOT_FOUND");
}
await compact.close();
console.log("passed");
