// A viewer of the floor that `gateway.mjs` feeds.
import { once } from "node:events";
import { WebSocket } from "ws";

/** Resolves to the socket once a snapshot has come. `hear` is given each later message, whether or not it came in a batch. */
export async function watch(url, hear) {
  const socket = new WebSocket(url).on("error", () => {});
  await once(socket, "open");
  socket.send('{"type":"hello"}');
  let parts = "";
  await new Promise((resolve) =>
    socket.on("message", (text) => {
      const arrived = performance.now();
      let frame = JSON.parse(text);
      if (frame.type === "part") {
        parts = (frame.index === 0 ? "" : parts) + frame.data;
        if (frame.index + 1 < frame.count) return;
        frame = JSON.parse(parts);
      }
      for (const message of frame.messages ?? [frame]) {
        if (message.type !== "snapshot") hear(message, arrived);
        else if (message.agents[0]?.id === "agent-0") resolve();
      }
    }),
  );
  return socket;
}
