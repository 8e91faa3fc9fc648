// A coding agent's run on the floor, fed by the real connector and hook commands in a temporary home folder.
import { execFile, spawn } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { openAgent, openTab, press, see, test } from "../harness/fixtures";
import { BINARY, PASSWORD } from "../harness/server";

test("the Connect page's commands bring a run in, which offers an approval and nothing that hooks cannot do", async ({
  owner,
  visit,
}) => {
  const env = { HOME: await mkdtemp(join(tmpdir(), "deskhand-")) };
  onTestFinished(() => rm(env.HOME, { recursive: true }));
  const run = (words: string[], input: string) => {
    const running = promisify(execFile)(BINARY, words, { env });
    running.child.stdin?.end(input);
    return running;
  };
  const page = await visit("/", { as: owner });
  await openTab(page, "Connect");
  const shown = async (start: string) =>
    (await page.getByText(start).first().innerText()).trim().split(" ").slice(1);
  await run([...(await shown("deskhand login")), "--email", owner.email], PASSWORD);
  const connector = spawn(BINARY, await shown("deskhand connect hooks"), { env });
  onTestFinished(() => void connector.kill("SIGKILL"));
  let printed = "";
  connector.stdout.on("data", (text: Buffer) => (printed += text.toString()));
  await expect.poll(() => printed).toContain("On the floor");

  const request = { hook_event_name: "PermissionRequest", session_id: "s", cwd: "/shop", tool_name: "Bash" };
  const tool_input = { command: "API_TOKEN=hunter2x make deploy" };
  const hook = run(["connect", "hook", "claude"], JSON.stringify({ ...request, tool_input }));
  await openTab(page, "Crew");
  await openAgent(page, "Claude 1");
  await see(page, /Project: shop.*API_TOKEN=●●●● make deploy/s);
  expect(await page.getByRole("button", { name: /Assign|Pause|Hand off|Send|standup/ }).count()).toBe(0);
  expect(await page.getByText("No messages yet.").count()).toBe(0);
  await press(page, "Approve");
  expect((await hook).stdout).toContain('"behavior":"allow"');
});
