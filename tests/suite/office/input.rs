//! Awkward input comes back unchanged; bad input is named and stores nothing.

use serde_json::{Value, json};

use crate::harness::*;

fn nested(depth: usize) -> Value {
    (0..depth).fold(json!([0, "", null, 1e300, -0.1, u64::MAX, {}, "\u{0}"]), |inner, _| json!({ "": inner }))
}

/// Not on MiniStack, which measures a transaction after escaping it to ASCII.
#[tokio::test]
async fn large_and_awkward_values_come_back_unchanged() {
    let app = App::start().await;
    let owner = app.owner().await;
    let content = "é語🙂\"\\ x".repeat(900_000 / 13);
    let request = json!({ "payload": { "kind": "log", "title": "Large", "content": content }, "idempotency_key": "🙂".repeat(128) });
    assert!(request.to_string().len() > 900_000);
    let write = owner.post("~/memory/sources", request.clone()).await.ok();
    assert_eq!(owner.post("~/memory/sources", request).await.ok(), write);
    let artifact =
        owner.get(&format!("~/memory/sources/{}", text(&write["result"]["artifact_id"]))).await.ok();
    assert!(
        artifact["content"] == content && owner.all("~/actions").await[0]["payload"]["content"] == content
    );

    for depth in [40, 97] {
        let commitment =
            json!({ "description": "Deep", "status": "proposed", "amount": 1e300, "attrs": nested(depth) });
        owner.write("memory/record_commitment", commitment.clone()).await.ok();
        assert_eq!(owner.all("~/memory").await[0]["payload"], commitment);
        owner
            .write("entities", json!({ "type": "thing", "display_name": "Deep", "attrs": nested(depth) }))
            .await
            .ok();
        assert_eq!(owner.all("~/entities").await[0]["attrs"], nested(depth));
    }
}

#[tokio::test]
#[rustfmt::skip]
async fn bad_input_names_its_field_and_stores_nothing() {
    let app = Installation::any().await;
    let owner = app.owner().await;
    let unknown = uuid::Uuid::new_v4().to_string();
    let rule = |applies_to: Value, spec: Value| json!({ "title": "Rule", "applies_to": applies_to, "constraint_spec": spec });
    let logic = |logic: Value| rule(json!({}), json!({ "type": "rule", "params": { "logic": logic } }));
    let payloads = [
        ("record_learning", json!({ "title": "Only" }), "description"),
        ("record_learning", json!({ "title": " \n", "description": "Blank" }), "payload.title"),
        ("record_learning", json!({ "title": 7, "description": "Number" }), "payload.title"),
        ("record_learning", json!({ "title": "A", "description": "B", "colour": "red" }), "colour"),
        ("record_learning", json!(["A", "B"]), "payload"),
        ("record_learning", json!({ "title": "A", "description": "B", "related_decision_id": unknown }), "payload.related_decision_id"),
        ("record_learning", json!({ "title": "A", "description": "B", "source_artifact_id": "nonsense" }), "payload.source_artifact_id"),
        ("record_decision", json!({ "title": "A", "kind": "vision", "salience": "loud" }), "payload.salience"),
        ("record_decision", json!({ "title": "A", "kind": { "vision": null } }), "payload.kind"),
        ("record_commitment", json!({ "description": "A", "status": "proposed", "amount": "12" }), "payload.amount"),
        ("record_commitment", json!({ "description": "A", "status": "proposed", "due_at": "2027-02-30" }), "payload.due_at"),
        ("record_commitment", json!({ "description": "A", "status": "proposed", "attrs": [] }), "payload.attrs"),
        ("record_commitment", json!({ "description": "A", "status": "proposed", "attrs": nested(110) }), "payload"),
        ("record_commitment", json!({ "description": "A", "status": "proposed", "attrs": { "a": { "$serde_json::private::RawValue": "1" } } }), "reserved key"),
        ("record_commitment", json!({ "description": "A", "status": "proposed", "to_entity": unknown }), "payload.to_entity"),
        ("record_commitment", json!({ "description": "A", "status": "proposed", "due_at": "2027-03-31[Foo/Bar]" }), "payload.due_at"),
        ("update_commitment", json!({ "commitment_id": unknown, "status": "broken" }), "payload.commitment_id"),
        ("record_gossip", learning("A"), "kind"),
        ("record_principle", rule(json!({ "capability": "launch" }), json!({})), "applies_to.capability"),
        ("record_principle", rule(json!({ "capability": "retire_principle" }), json!({})), "applies_to.capability"),
        ("record_principle", rule(json!({ "status": ["proposed", "confirmd"] }), json!({})), "confirmd"),
        ("record_principle", rule(json!({ "amount": "500" }), json!({})), "applies_to.amount"),
        ("record_principle", rule(json!({ "kind": [] }), json!({})), "applies_to.kind"),
        ("record_principle", rule(json!({ "colour": "red" }), json!({})), "applies_to.colour"),
        ("record_principle", rule(json!({ "capability": "record_learning", "unit": "EUR" }), json!({})), "applies_to.unit"),
        ("record_principle", rule(json!({}), json!({ "type": "frown" })), "constraint_spec"),
        ("record_principle", rule(json!({}), json!({ "params": { "n": 2 } })), "type"),
        ("record_principle", rule(json!({}), json!({ "type": "forbid", "params": { "n": 2 } })), "constraint_spec"),
        ("record_principle", rule(json!({}), json!({ "type": "max_per_day", "n": 2 })), "constraint_spec"),
        ("record_principle", rule(json!({}), json!({ "type": "max_per_day", "params": { "n": -1 } })), "constraint_spec"),
        ("record_principle", rule(json!({ "capability": "record_learning" }), json!({ "type": "max_amount", "params": { "amount": 1 } })), "amount"),
        ("record_principle", logic(json!({ "and": [true, { "resembles": [1, 2] }] })), "resembles"),
    ];
    for (kind, payload, field) in payloads {
        owner.write(&format!("memory/{kind}"), payload).await.invalid(field);
    }
    let requests = [
        ("~/memory/record_learning", json!({ "payload": learning("A") }), "idempotency_key"),
        ("~/memory/record_learning", json!({ "payload": learning("A"), "idempotency_key": "🙂".repeat(128) + "x" }), "idempotency_key"),
        ("~/memory/record_learning", json!([]), "body"),
        ("~/confirmations", json!({ "action": "approve", "idempotency_key": "k" }), "decision"),
        ("~/confirmations", json!({ "action": "pause", "idempotency_key": "k", "decision": { "source": "office", "id": "x" } }), "decision"),
        ("~/principles/amend", json!({ "payload": { "principle_id": unknown, "reason": "Nothing" }, "idempotency_key": "k" }), "at least one"),
        ("~/memory/record_learning?dry_run=1", json!({ "payload": learning("A"), "idempotency_key": "k" }), "dry_run"),
        ("~/pause", json!({ "force": true }), "force"),
    ];
    for (path, body, field) in requests {
        owner.post(path, body).await.invalid(field);
    }
    let queries = [
        ("~/memory?limit=0", "limit"), ("~/memory?limit=101", "limit"), ("~/memory?limit=2.5", "limit"),
        ("~/memory?kind=source_artifact", "kind"), ("~/memory?cursor=nonsense", "cursor"), ("~/memory?page=2", "page"),
        ("~/decisions?status=open", "status"), ("~?verbose=1", "verbose"), (&format!("~/principles/{}", "x".repeat(257)), "id"),
    ];
    for (path, field) in queries {
        owner.get(path).await.invalid(field);
    }
    let raw = async |body: Vec<u8>| owner.send(owner.request("POST", "~/memory/record_learning").body(body)).await;
    for body in [&b""[..], b"{", b"{} {}", b"\xff\xfe{\0}\0", "[".repeat(100_000).as_bytes()] {
        raw(body.to_vec()).await.refused(400, "invalid_request");
    }
    let swelling = format!(r#"{{"description":"A","status":"proposed","attrs":{{"x":[{}0]}}}}"#, "1e15,".repeat(120_000));
    let request = owner.request("POST", "~/memory/record_commitment");
    owner.send(request.body(format!(r#"{{"idempotency_key":"k","payload":{swelling}}}"#))).await.invalid("payload: must be at most");
    for size in [(1 << 20) + 1, 8 << 20] {
        raw(vec![b' '; size]).await.refused(413, "invalid_request");
    }
    owner.get("~/nowhere").await.refused(404, "not_found");

    assert_eq!(owner.status().await["paused"], false);
    for list in ["~/actions", "~/memory", "/v1/me/usage"] {
        assert!(owner.all(list).await.is_empty(), "{list}");
    }
}

/// On AWS a gateway response does this, which MiniStack does not apply.
#[tokio::test]
async fn a_method_that_a_route_lacks_is_not_found() {
    App::start().await.stranger().call("DELETE", "~/memory", None).await.refused(404, "not_found");
}
