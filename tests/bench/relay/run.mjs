// Measures the built binary beside a plain Node relay. Linux only.
//
//   node run.mjs [cpu] [latency] [memory]      all three by default; DESKHAND_BIN names the binary
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { startGateway } from "../gateway.mjs";
import { report, until } from "../report.mjs";
import { startDeskhand, startRelay } from "./subjects.mjs";

const SUBJECTS = { deskhand: startDeskhand, node: startRelay };
const AGENTS = 50;
const SECONDS = 24;

/** CPU time to carry the load until every viewer has every event, as a percentage of one core. */
async function cpuShare(start, viewers, rate) {
  const gateway = await startGateway(AGENTS);
  const subject = await start(gateway.url);
  let [heard, owed] = [0, 0];
  for (let n = 0; n < viewers; n++) await subject.watch((message) => (heard += message.type === "event"));
  const carry = async (seconds) => {
    owed += viewers * (await gateway.flood(rate, seconds));
    await until(() => heard === owed, "every event");
  };
  await carry(3); // Lets V8 compile.
  const before = subject.cpuMs();
  await carry(SECONDS);
  const used = subject.cpuMs() - before;
  await subject.stop();
  gateway.close();
  return used / SECONDS / 10;
}

async function cpu() {
  for (const [viewers, rate, wanted] of [[1, 5000, 5], [50, 500, 25]]) {
    const [ours, theirs] = [await cpuShare(SUBJECTS.deskhand, viewers, rate), await cpuShare(SUBJECTS.node, viewers, rate)];
    const shares = `deskhand ${ours.toFixed(2)}% of a core, node ${theirs.toFixed(1)}%`;
    report(`${viewers} watching ${rate}/s: ${shares}, ${(theirs / ours).toFixed(1)}x (wanted ${wanted}x)`, theirs / ours >= wanted);
  }
}

/** Single patches on a still floor, through each subject in turn so that both meet the same noise. */
async function latency() {
  const lanes = [];
  for (const start of Object.values(SUBJECTS)) {
    const gateway = await startGateway(AGENTS);
    const lane = { gateway, subject: await start(gateway.url), delays: [] };
    await lane.subject.watch((message, arrived) => message.patch?.probe && lane.delays.push(arrived - message.patch.probe));
    await gateway.flood(2000, 2);
    lanes.push(lane);
  }
  for (let round = 0; round < 150; round++) {
    for (const { gateway } of lanes) {
      await sleep(100);
      gateway.send({ type: "agent.update", id: "agent-0", patch: { progress: round % 100, probe: performance.now() } });
    }
  }
  await sleep(200);
  const [ours, theirs] = lanes.map(({ delays }) => delays.sort((a, b) => a - b)[delays.length >> 1]);
  report(`still floor, p50: deskhand ${ours.toFixed(3)} ms, node ${theirs.toFixed(3)} ms`, ours <= theirs);
  for (const { gateway, subject } of lanes) await subject.stop().then(gateway.close);
}

async function memory() {
  const [links, viewersEach] = [1000, 2];
  const gateway = await startGateway(8);
  const deskhand = await SUBJECTS.deskhand(gateway.url);
  const floors = [deskhand];
  while (floors.length < links) floors.push(await deskhand.addFloor());
  const beating = new Set();
  for (let n = 0; n < links * viewersEach; n++) await floors[n % links].watchAsOwner((message) => message.type === "heartbeat" && beating.add(n));
  beating.clear();
  const [before, since] = [deskhand.cpuMs(), performance.now()];
  await sleep(20_000);
  await until(() => beating.size === links * viewersEach && gateway.links() === links, "a heartbeat at every viewer");
  const share = ((deskhand.cpuMs() - before) / (performance.now() - since)) * 100;
  const [now, peak] = [deskhand.megabytes("VmRSS"), deskhand.megabytes("VmHWM")];
  const figures = `${now.toFixed(0)} MB resident, ${peak.toFixed(0)} MB at peak (wanted under 256), ${share.toFixed(1)}% of a core`;
  report(`${links} links and ${links * viewersEach} viewers: ${figures}`, peak < 256);
  await deskhand.stop().then(gateway.close);
}

const PARTS = { cpu, latency, memory };
console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();
process.exit();
