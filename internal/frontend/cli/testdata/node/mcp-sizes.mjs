// An answer whose length the caller left open is bounded by size. The host has the plugin "wordy".
import assert from "node:assert/strict";
import { connect, refusal } from "./connect.mjs";

const { list, call, close } = await connect();
await list(); // so that the client checks each answer against its schema
async function bounded(name, input) {
  const { content, structuredContent } = await call(name, input);
  assert.ok(Buffer.byteLength(content[0].text) < 33000, `${name} gave ${content[0].text.length} characters`);
  assert.ok(structuredContent._truncated, name);
  return structuredContent;
}

const newestFirst = [];
for (let i = 0; i < 12; i++) {
  newestFirst.unshift((await call("patchbay__jobs_create", { instruction: "글".repeat(1500) })).structuredContent.job.id);
}
const paged = (await bounded("patchbay__jobs_list")).jobs.map((job) => job.id);
assert.equal(paged.length, 6);
paged.push(...(await call("patchbay__jobs_list", { before: paged.at(-1) })).structuredContent.jobs.map((job) => job.id));
assert.deepEqual(paged, newestFirst);
assert.equal((await call("patchbay__jobs_list", { limit: 12 })).structuredContent.jobs.length, 12);
await bounded("wordy__jobs");

await call("wordy__log");
assert.match(JSON.stringify((await bounded("patchbay__logs_list", { plugin: "wordy" })).lines.at(-1)), /line 49 /);
const stream = await bounded("wordy__stream");
assert.deepEqual([stream.events.length, stream.ended], [3, false]);

// What may write is never repeated, and what ignores its limit stays whole.
assert.equal((await call("wordy__write")).structuredContent.calls, 1);
assert.equal((await call("wordy__deaf")).structuredContent.items.length, 5);

// One value comes whole, for as long as the client would not hang up.
const text = (length) => call("wordy__text", { length });
assert.equal(JSON.parse((await text(1e6)).content[0].text).text.length, 1e6);
assert.equal((await text(6e6)).structuredContent.text.length, 6e6);
assert.match(refusal(await text(11e6)).message, /succeeded, but .* too large/);
await close();
console.log("passed");
