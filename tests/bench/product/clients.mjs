// Steps, as in `routes.mjs`, for the other ways in: the floor's socket, MCP, the command line and the page.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { BINARY, scratchFolder } from "../process.mjs";
import { watch } from "../viewer.mjs";
import { RECORDS, times, words } from "./prose.mjs";

const ticket = async (owner) => (await owner.post("/v1/me/floor/tickets")).url;

/** One for each installation. It waits for the floor to be still, since a busy one is batched. */
async function viewer(site) {
  const heard = (site.heard ??= new EventEmitter());
  site.socket ??= await watch(await ticket(site.owner), (message) => heard.emit(message.type));
  await sleep(150);
  return site;
}

export const SOCKET = {
  "socket: join, to the snapshot": async ({ owner }) => {
    const url = await ticket(owner);
    return async () => (await watch(url, () => {})).close();
  },
  "socket: a gateway's update, to a viewer": async (site) => {
    const { gateway, heard } = await viewer(site);
    const update = { type: "agent.update", id: "agent-1", patch: { role: words(2, 4) } };
    return () => Promise.all([once(heard, "agent.update"), gateway.send(update)]);
  },
  "socket: a viewer's chat, to the gateway": async (site) => {
    const { gateway, socket } = await viewer(site);
    const chat = JSON.stringify({ type: "chat", actionId: randomUUID(), agentId: "agent-1", text: words(3, 20) });
    return () => Promise.all([once(gateway.actions, "action"), socket.send(chat)]);
  },
};

const tool = (action, more) => ({ key }) => {
  const params = { name: "manage_office", arguments: { action, ...more?.() } };
  return async () => {
    const answer = await key.post("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params });
    if (answer.error || answer.result.isError) throw new Error(JSON.stringify(answer));
  };
};

export const MCP = {
  "MCP: tools/list": ({ key }) => () => key.post("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/list" }),
  "MCP: status": tool("status"),
  "MCP: list_memory": tool("list_memory"),
  "MCP: search_memory": tool("search_memory", () => ({ query: words(2, 12), limit: 10 })),
  "MCP: record_learning": tool("record_learning", () => ({ payload: RECORDS["memory/record_learning"]() })),
  "MCP: ask": tool("ask", () => ({ message: words(3, 20) })),
};

const HOME = scratchFolder();
const office = (flags) => ({ key }) => {
  const env = { HOME, DESKHAND_URL: key.url, DESKHAND_KEY: key.token, DESKHAND_ORG: key.organization };
  const line = ["office", ...flags()];
  return () => promisify(execFile)(BINARY, line, { env });
};

function notes(count) {
  const folder = scratchFolder();
  times(count, (at) => writeFileSync(join(folder, `${at}.md`), `# ${words(3, 9)}\n\n${words(100, 500)}\n`));
  return folder;
}

export const COMMAND = {
  "command: status": office(() => ["status"]),
  "command: memory list": office(() => ["memory", "list"]),
  "command: memory search": office(() => ["memory", "search", words(2, 12)]),
  "command: ask --stream": office(() => ["ask", "--stream", words(3, 20)]),
  "command: memory import, 50 notes": office(() => ["memory", "import", notes(50)]),
};

/** Runs in the page. Playwright's own waits look too seldom to time by. */
async function shown(selector) {
  while (!globalThis.document.querySelector(selector)) await new Promise((resolve) => setTimeout(resolve, 2));
}

/** From a blank tab with nothing cached to the first entry on show. The 3D scene has a benchmark of its own. */
export function pages(browser) {
  const visit = (path, entry) => async ({ owner }) => {
    for (const context of browser.contexts()) await context.close();
    const localStorage = ["token", "organization"].map((name) => ({ name: `deskhand/${name}`, value: owner[name] }));
    const page = await browser.newPage({ storageState: { cookies: [], origins: [{ origin: owner.url, localStorage }] } });
    return async () => {
      await page.goto(owner.url + path, { waitUntil: "commit" });
      await page.evaluate(shown, entry);
    };
  };
  return {
    "page: the crew": visit("/", ".member"),
    "page: memory": visit("/office/memory", ".item"),
    "page: decisions": visit("/office/decisions", ".item"),
    "page: the ledger": visit("/office/ledger", ".item"),
  };
}
