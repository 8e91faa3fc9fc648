// A gateway with a crew of any size, which sends four patches to each event at an even pace.
import { EventEmitter, once } from "node:events";
import { WebSocketServer } from "ws";

const STATUSES = ["working", "reviewing", "shipping", "planning"];

function agent(n) {
  const desk = { x: 1 + (n % 10) * 2, y: 1 + Math.floor(n / 10) * 2 };
  const appearance = { skin: "#b98860", hair: "#30201a", top: "#5577aa", hat: "none", glasses: n % 2 === 0 };
  const work = { status: "working", activity: "working", progress: 0, task: { id: `t-${n}`, title: `Task ${n}` } };
  return { id: `agent-${n}`, name: `Agent ${n}`, role: "Engineer", model: "claude-sonnet-4-6", desk, appearance, ...work };
}

function message(n, agents) {
  const who = (n + Math.floor(n / agents)) % agents;
  const id = `agent-${who}`;
  const patch = (patch) => ({ type: "agent.update", id, patch });
  const tokens = { usage: { input: n, output: n >> 2, cacheRead: n * 9, cacheWrite: n >> 3 }, usd: null };
  switch (n % 5) {
    case 0:
      return patch({ progress: n % 101 });
    case 1:
      return patch({ progress: n % 101, activity: "walking", target: { x: n % 23, y: n % 11 } });
    case 2:
      return patch({ status: STATUSES[n % 4], speech: { text: `Looking at item ${n}`, until: Date.now() + 4000 } });
    case 3:
      return patch(n % 50 === 3 ? { usage: { session: tokens } } : { activity: "working", seated: true });
    default: {
      const event = { id: `e-${n}`, ts: Date.now(), agentId: id, agentName: `Agent ${who}`, status: "ok" };
      return { type: "event", event: { ...event, action: `Completed step ${n} of the current task` } };
    }
  }
}

export async function startGateway(agents) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  const crew = Array.from({ length: agents }, (_, n) => agent(n));
  const snapshot = JSON.stringify({ type: "snapshot", layout: { cols: 24, rows: 12 }, agents: crew });
  const actions = new EventEmitter();
  server.on("connection", (socket) => {
    socket.on("error", () => {}).send(snapshot);
    socket.on("message", (text) => actions.emit("action", JSON.parse(text)));
  });
  await once(server, "listening");

  let sent = 0;
  const send = (message) => {
    const text = JSON.stringify(message);
    for (const socket of server.clients) socket.send(text);
  };
  return {
    url: `ws://127.0.0.1:${server.address().port}`,
    links: () => server.clients.size,
    send,
    actions,
    /** Sends `rate * seconds` messages, and resolves to the number of events among them. */
    async flood(rate, seconds) {
      const [start, first] = [performance.now(), sent];
      while (sent - first < rate * seconds) {
        const due = Math.min(((performance.now() - start) / 1000) * rate, rate * seconds);
        while (sent - first < due) send(message(sent++, agents));
        await new Promise((resolve) => setTimeout(resolve, 1));
      }
      return (sent - first) / 5;
    },
    close() {
      for (const socket of server.clients) socket.terminate();
      server.close();
    },
  };
}
