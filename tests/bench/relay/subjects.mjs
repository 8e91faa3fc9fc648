// The two programs under test.
import { fileURLToPath } from "node:url";
import { launch, serve } from "../process.mjs";
import { watch } from "../viewer.mjs";

export async function startRelay(gatewayUrl) {
  const relay = await launch(process.execPath, [fileURLToPath(new URL("node-relay.mjs", import.meta.url)), gatewayUrl]);
  return { ...relay, watch: (hear) => watch(relay.url, hear) };
}

export async function startDeskhand(gatewayUrl) {
  const server = await serve();
  const call = async (method, path, headers, body) => {
    const request = { method, headers: { ...headers, "content-type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(server.url + path, request);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  };

  let accounts = 0;
  const signUp = (code) =>
    call("POST", "/v1/auth/signup", {}, { email: `user${accounts++}@example.com`, password: "a benchmark password", code });

  /** A new organization with the gateway saved. Resolves to functions that add a viewer: its owner, or a new member. */
  async function addFloor() {
    const { token, organization } = await signUp();
    const as = (token) => ({ authorization: `Bearer ${token}`, "x-organization-id": organization.id });
    await call("PUT", "/v1/me/gateway", as(token), { url: gatewayUrl, token: "benchmark-token" });
    const seat = async (token, hear) => watch((await call("POST", "/v1/me/floor/tickets", as(token), {})).url, hear);
    return {
      watchAsOwner: (hear) => seat(token, hear),
      async watch(hear) {
        const { code } = await call("POST", "/v1/me/invitations", as(token), { role: "member" });
        await seat((await signUp(code)).token, hear);
      },
    };
  }
  return { ...server, addFloor, ...(await addFloor()) };
}
