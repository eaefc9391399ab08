// With the argument "prepare", copies the plugin "awkward" and gives each operation its input's schema for its output too.
// Without, checks what is listed of it, and calls it.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import { connect, refusal } from "./connect.mjs";

const source = `${process.env.REPO}/internal/frontend/mcp/testdata/awkward`;
const manifest = JSON.parse(readFileSync(`${source}/plugin.json`));
if (process.argv[2] === "prepare") {
  cpSync(source, "awkward", { recursive: true });
  const operations = manifest.operations.map((op) => ({ ...op, outputSchema: op.inputSchema }));
  writeFileSync("awkward/plugin.json", JSON.stringify({ ...manifest, operations }));
  process.exit();
}

// These rules are from the public reports of what models' APIs refuse.
const taken = /^(type|description|enum|properties|required|additionalProperties|items|anyOf|m(in|ax)(imum|Length|Items))$/;
function checkLevel(schema) {
  assert.equal(typeof schema, "object");
  for (const keyword of Object.keys(schema)) assert.match(keyword, taken);
  assert.ok(!Array.isArray(schema.type));
  assert.ok(schema.type !== "array" || schema.items);
  assert.ok(schema.type !== "object" || schema.properties);
  for (const value of schema.enum ?? []) assert.equal(typeof value, "string");
  for (const name of schema.required ?? []) assert.ok(Object.hasOwn(schema.properties, name));
  const children = [...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), schema.items, schema.additionalProperties];
  children.filter(Boolean).forEach(checkLevel);
}

const { list, call, close } = await connect();
const tools = await list();
const ajv = new Ajv({ strict: false });
for (const { name, inputSchema } of Object.values(tools)) {
  assert.match(`mcp__patchbay__${name}`, /^[\w-]{1,64}$/);
  assert.ok(ajv.validateSchema(inputSchema) && !inputSchema.anyOf && !inputSchema.enum, name);
  for (const parameter of Object.keys(inputSchema.properties)) assert.match(parameter, /^[\w.-]{1,64}$/);
  checkLevel(inputSchema);
}

for (const { id, inputSchema } of manifest.operations.filter((op) => op.inputSchema)) {
  const name = `awkward__${id}`;
  for (const example of inputSchema.examples) {
    assert.ok(ajv.validate(tools[name].inputSchema, example), `${name}: ${ajv.errorsText()}`);
    const result = await call(name, example);
    assert.deepEqual(result.structuredContent, example, `${name}: ${result.content[0].text}`);
  }
  for (const example of inputSchema.counterexamples) assert.equal(refusal(await call(name, example))?.code, "INVALID_INPUT", name);
}
assert.ok(tools.awkward__tuple.outputSchema.properties.at);

const long = "awkward__a_name_that_fitted_until_a_client_put_its_prefix_on";
const short = Object.keys(tools).find((name) => name.endsWith("_prefix_on"));
assert.notEqual(short, long);
for (const name of [short, long]) assert.deepEqual((await call(name, { a: 1 })).structuredContent, { a: 1 });
await close();
console.log("passed");
