// Runs each action of manage_office through the official SDK. The Rust suite starts it, with a new organization.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

const [url, key, token, organization] = process.argv.slice(2);

const client = new Client({ name: "test", version: "1" });
const transportErrors = [];
client.onerror = (error) => transportErrors.push(error);
const requestInit = { headers: { authorization: `Bearer ${key}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));

const { tools } = await client.listTools();
assert.deepEqual(
  tools.map((tool) => tool.name),
  ["manage_office"],
);
const [{ inputSchema }] = tools;
const validate = new AjvJsonSchemaValidator().getValidator({ ...inputSchema, additionalProperties: false });
const untried = new Set(inputSchema.properties.action.enum);

async function call(action, fields) {
  const input = { action, ...fields };
  assert.equal(validate(input).errorMessage, undefined);
  const result = await client.callTool({ name: "manage_office", arguments: input });
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  return result;
}

async function act(action, fields = {}) {
  const { isError, structuredContent } = await call(action, fields);
  assert.equal(isError, false, `${action}: ${JSON.stringify(structuredContent)}`);
  untried.delete(action);
  return structuredContent;
}

async function asOwner(path, body) {
  const headers = { authorization: `Bearer ${token}`, "x-organization-id": organization, origin: url };
  const response = await fetch(`${url}/v1/me/office/${path}`, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
  });
  assert.equal(response.status, 200);
  return response.json();
}

/** Prepares a change, has the owner confirm it, and gives its outcome. */
async function confirmed(action, fields) {
  const { state, confirmation_id } = await act(action, fields);
  assert.equal(state, "awaiting_confirmation");
  await asOwner(`confirmations/${confirmation_id}/resolve`, { decision: "confirm" });
  const receipt = await act("status", { confirmation_id });
  assert.equal(receipt.state, "succeeded");
  return receipt.outcome;
}

const named = ({ decision }) => ({ decision_id: decision.id, decision_source: decision.source });

const learning = { title: "Backups", description: "Restores are tested on Fridays." };
const early = await call("record_learning", { payload: learning });
assert.equal(early.isError, true);
assert.equal(early.structuredContent.error.code, "office_not_enabled");

await confirmed("enable");
await confirmed("pause");
assert.equal((await act("status")).paused, true);
await confirmed("resume");
assert.equal((await act("status", { org_id: organization })).work_allowed, true);

const retry = { payload: learning, idempotency_key: early.structuredContent.idempotency_key };
const learned = await act("record_learning", retry);
assert.deepEqual(await act("record_learning", retry), learned);
const decided = await act("record_decision", { payload: { title: "Ship weekly", kind: "operational" } });
const promise = { description: "Pay Acme", status: "confirmed", amount: 12.5, attrs: { po: 7 } };
const { commitment_id } = (await act("record_commitment", { payload: promise })).result;
await act("update_commitment", { payload: { commitment_id, status: "fulfilled" } });
const [kept] = (await act("list_memory", { kind: "commitment" })).items;
assert.deepEqual([kept.status, kept.payload], ["fulfilled", promise]);
const page = await act("list_memory", { limit: 2 });
assert.equal((await act("list_memory", { limit: 2, cursor: page.next_cursor })).items.length, 1);
assert.equal(
  (await act("search_memory", { query: "restores & more" })).items[0].id,
  learned.result.learning_id,
);

const artifact = { kind: "page", title: "Runbook", content: "Step one." };
const { artifact_id } = (await asOwner("memory/sources", { payload: artifact, idempotency_key: "1" })).result;
assert.deepEqual(await act("get_source_artifact", { source_artifact_id: artifact_id }), {
  id: artifact_id,
  ...artifact,
});

const daily = { old_decision_id: decided.result.decision_id, title: "Ship daily", kind: "operational" };
const supersede = named(await act("supersede_decision", { payload: daily }));
assert.equal((await act("list_decisions", { status: "pending" })).items[0].ref.id, supersede.decision_id);
assert.equal((await act("get_decision", supersede)).preview.payload.title, "Ship daily");
assert.deepEqual((await act("get_decision_context", supersede)).policy.conflicts, []);
assert.equal((await act("deny", { ...supersede, reason: "Too often" })).status, "denied");

const rule = { title: "Be brief", applies_to: {}, constraint_spec: {} };
const { principle_id } = (await confirmed("approve", named(await act("record_principle", { payload: rule }))))
  .result;
const amendment = { principle_id, reason: "Kinder", title: "Be kind" };
await confirmed("approve", named(await act("amend_principle", { payload: amendment })));
assert.equal((await act("list_principles")).items[0].title, "Be kind");
await confirmed(
  "approve",
  named(await act("retire_principle", { principle_id, payload: { reason: "Done" } })),
);
assert.equal((await act("get_principle", { principle_id })).status, "expired");

const { id: conversation_id } = await act("create_conversation", { title: "Backups" });
const turn = await act("ask", { conversation_id, message: "When are restores tested?", wait_ms: 25_000 });
assert.match(turn.output, /Fridays/);
assert.equal((await act("list_conversations")).items[0].id, conversation_id);
const detail = await act("get_conversation", { conversation_id, turn_id: turn.turn_id, after_sequence: 1 });
assert.deepEqual([detail.turn.output, detail.events[0].sequence], [turn.output, 2]);

assert.deepEqual((await act("read_floor")).agents, []);

assert.deepEqual([...untried], []);
assert.deepEqual(transportErrors, []);
await client.close();
