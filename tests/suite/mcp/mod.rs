//! `POST /mcp`, by hand and through the official TypeScript SDK.

use functions::actions::ACTIONS;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::{
    harness::*,
    turns::{ModelServer, Script},
};

impl Actor {
    fn rpc(&self, method: &str, params: Value) -> RequestBuilder {
        let request = self.in_organization("").request("POST", "/mcp");
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        request.header("accept", "application/json, text/event-stream").json(&message)
    }

    fn tool_call(&self, arguments: Value) -> RequestBuilder {
        self.rpc("tools/call", json!({ "name": "manage_office", "arguments": arguments }))
    }

    /// The structured result, or an HTTP failure's body.
    pub async fn manage(&self, arguments: Value) -> Value {
        let mut body: Value = self.tool_call(arguments).send().await.unwrap().json().await.unwrap();
        let Some(result) = body.get_mut("result") else { return body };
        assert_eq!(result["isError"], result["structuredContent"]["error"].is_object(), "{result}");
        result["structuredContent"].take()
    }
}

#[tokio::test]
#[ignore = "needs the SDK, which scripts/test installs"]
async fn the_official_sdk_runs_every_action() {
    let app = App::start().await;
    let owner = app.newcomer().await;
    let (key, _) = owner.key(json!({})).await;
    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/mcp/every-action.mjs"));
    let ran = node.args([&app.url, &key.token, &owner.token, &owner.organization]).output().await.unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
}

/// Between them, these write under every prefix that the function's role allows but the proxy's inbox.
#[tokio::test]
async fn a_deployed_function_can_prepare_write_deny_and_ask() {
    let model = ModelServer::start_for_installation().await;
    let installation = Installation::any_with(&model.settings()).await;
    let (key, _) = installation.owner().await.key(json!({})).await;
    model.will([Script::saying("Hello.")]);
    assert_eq!(key.rpc("tools/list", json!({})).send().await.unwrap().status(), 200);
    assert_eq!(key.request("GET", "/mcp").send().await.unwrap().status(), 405);
    assert_eq!(key.manage(json!({ "action": "pause" })).await["state"], "awaiting_confirmation");
    let principle = json!({ "title": "Be brief", "applies_to": {}, "constraint_spec": {} });
    let id =
        key.manage(json!({ "action": "record_principle", "payload": principle })).await["decision"]["id"]
            .take();
    let denial =
        json!({ "action": "deny", "decision_source": "substrate", "decision_id": id, "reason": "No" });
    assert_eq!(key.manage(denial).await["status"], "denied");
    assert_eq!(
        key.manage(json!({ "action": "ask", "message": "Hi", "wait_ms": 25_000 })).await["output"],
        "Hello."
    );
}

#[tokio::test]
async fn every_action_refuses_whom_its_route_refuses() {
    let app = App::start().await;
    let (owner, outsider) = (app.owner().await, app.owner().await);
    let (revoked, id) = owner.key(json!({})).await;
    owner.call("DELETE", &format!("/v1/me/keys/{id}"), None).await.ok();
    let connector = text(&owner.post("/v1/me/connectors", json!({ "name": "laptop" })).await.ok()["key"]);
    let mut callers =
        vec![revoked, owner.with_token(&connector), owner.with_token("nonsense"), owner.clone()];
    callers.push(owner.invite("member").await.key(json!({})).await.0);
    callers.push(outsider.key(json!({})).await.0.in_organization(&owner.organization));
    for kind in [json!({ "managed": true }), json!({ "scopes": ["read"] }), json!({ "scopes": ["memory"] })] {
        callers.push(owner.key(kind).await.0);
    }
    for action in ACTIONS {
        let needed =
            action.fields().into_iter().filter(|field| field.required && field.name.ends_with("_id"));
        let mut arguments: wire::JsonObject = needed.map(|field| (field.name, json!(fresh()))).collect();
        action.make_key(&mut arguments);
        let call = action.call(arguments.clone()).unwrap();
        arguments
            .extend([("action".into(), json!(action.name)), ("org_id".into(), json!(owner.organization))]);
        for caller in &callers {
            let direct = caller.call(call.method.as_str(), &call.path, call.body.clone()).await;
            let through = caller.manage(arguments.clone().into()).await;
            assert_eq!(through["error"], direct.body["error"], "{}", action.command);
        }
    }
}

#[tokio::test]
async fn nothing_is_served_without_a_key_or_to_another_sites_page() {
    let app = App::start().await;
    let owner = app.owner().await;
    let client = json!({ "name": "test", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    for stranger in [app.stranger(), owner.with_token("nonsense")] {
        for request in [
            stranger.rpc("initialize", hello.clone()),
            stranger.rpc("tools/list", json!({})),
            stranger.tool_call(json!({ "action": "status" })),
            stranger.tool_call(json!({ "action": "dance" })),
        ] {
            let reply = stranger.send(request).await;
            assert_eq!(reply.headers["www-authenticate"], "Bearer");
            reply.refused(401, "unauthenticated");
        }
    }
    let elsewhere = Actor { origin: "https://elsewhere.example".into(), ..owner.clone() };
    owner.send(elsewhere.rpc("initialize", hello)).await.refused(403, "forbidden");
}

#[tokio::test]
async fn it_answers_at_a_public_name_and_under_a_prefix() {
    let app =
        App::with(&[("DESKHAND_PUBLIC_URL", "https://office.example/prod"), ("DESKHAND_SIGNUP", "open")])
            .await;
    let (key, _) = app.newcomer().await.key(json!({})).await;
    let key = Actor { origin: String::new(), ..key.at(&Site::new(&format!("{}/prod", app.url))) };
    let answer =
        key.tool_call(json!({ "action": "status" })).header("host", "office.example").send().await.unwrap();
    assert_eq!(answer.json::<Value>().await.unwrap()["result"]["isError"], false);
}

#[tokio::test]
async fn a_bad_argument_is_named() {
    let app = App::start().await;
    let owner = app.owner().await;
    let (key, _) = owner.key(json!({})).await;
    for (arguments, naming) in [
        (json!({}), "action"),
        (json!({ "action": "resolve" }), "action"),
        (json!({ "action": "get_principle" }), "principle_id"),
        (json!({ "action": "get_principle", "principle_id": 7 }), "principle_id"),
        (json!({ "action": "get_principle", "principle_id": "../memory?x=" }), "no such principle"),
        (json!({ "action": "list_memory", "limit": 0 }), "limit"),
        (json!({ "action": "list_memory", "colour": "red" }), "colour"),
        (json!({ "action": "list_memory", "org_id": "ours" }), "org_id"),
        (json!({ "action": "search_memory", "query": "語".repeat(9_000) }), "query"),
        (json!({ "action": "record_learning", "payload": { "title": "Alone" } }), "description"),
        (
            json!({ "action": "retire_principle", "principle_id": "1", "payload": { "principle_id": "2", "reason": "Old" } }),
            "principle_id",
        ),
        (
            json!({ "action": "ask", "message": { "$serde_json::private::RawValue": "\"Hi\"" } }),
            "reserved key",
        ),
        (json!({ "action": "ask", "message": "x".repeat(1 << 20) }), "body"),
    ] {
        let message = text(&key.manage(arguments).await["error"]["message"]);
        assert!(message.contains(naming), "{message} does not name {naming}");
    }
    assert_eq!(key.manage(json!({ "action": "list_memory", "cursor": null })).await["items"], json!([]));
    assert_eq!(
        owner.manage(json!({ "action": "status" })).await["error"]["code"],
        "organization_scope_required"
    );
}

#[tokio::test]
async fn a_large_result_still_fits_in_an_answer() {
    let app = App::start().await;
    let (key, _) = app.owner().await.key(json!({})).await;
    for _ in 0..3 {
        let payload = json!({ "title": "Long", "description": "\"".repeat(250_000) });
        assert!(
            key.manage(json!({ "action": "record_learning", "payload": payload })).await["result"]
                .is_object()
        );
    }
    let bytes =
        key.tool_call(json!({ "action": "list_memory" })).send().await.unwrap().bytes().await.unwrap();
    assert!(bytes.len() < 4_000_000, "{} bytes", bytes.len());
    let result = serde_json::from_slice::<Value>(&bytes).unwrap()["result"].take();
    assert_eq!(result["structuredContent"]["items"], key.get("~/memory").await.ok()["items"]);
}

#[tokio::test]
async fn a_call_takes_no_more_round_trips_than_its_route() {
    let app = App::start().await;
    let (key, _) = app.owner().await.key(json!({})).await;
    let direct = app.connector.record(key.status()).await;
    let through = app.connector.record(key.manage(json!({ "action": "status" }))).await;
    assert_eq!((through.0, through.1.len()), (direct.0, direct.1.len()));
}
