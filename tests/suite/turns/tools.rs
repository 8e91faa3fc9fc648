//! What the model is told, and what its tools do.

use serde_json::{Value, json};

use super::{Latch, Script, assert_stopped, office};
use crate::harness::{learning, text};

#[tokio::test]
async fn the_model_is_told_the_date_the_principles_and_its_tools() {
    let (app, owner, model) = office().await;
    let principle =
        json!({ "title": "Answer in haiku", "applies_to": {}, "constraint_spec": {}, "rationale": "Calm." });
    owner.enact("memory/record_principle", principle).await;
    model.will([Script::saying("Yes.")]);
    let before = app.office.now().to_string();
    owner.ask("Hi").await;

    let request = model.last_request();
    let told = request.said_by("system").concat();
    assert!([before, app.office.now().to_string()].iter().any(|time| told.contains(&time[..10])), "{told}");
    assert!(told.contains("Answer in haiku") && told.contains("Calm."));
    let tools: Vec<&Value> =
        request.body["tools"].as_array().unwrap().iter().map(|tool| &tool["function"]).collect();
    assert_eq!(
        tools.iter().map(|tool| text(&tool["name"])).collect::<Vec<_>>().join(" "),
        "search_memory get_source_artifact read_floor record_decision record_commitment record_learning \
         update_commitment upsert_source_artifact upsert_entity record_principle amend_principle retire_principle \
         supersede_decision erase_record assign_task"
    );
    for (name, field) in tools.iter().flat_map(|tool| tool["parameters"]["properties"].as_object().unwrap()) {
        assert!(field["type"].is_string() && !field.to_string().contains("$ref"), "{name}: {field}");
    }
    assert_eq!(tools[4]["parameters"]["properties"]["status"]["enum"][0], "proposed");
}

#[tokio::test]
async fn several_calls_at_once_run_in_order_with_their_arguments_put_together() {
    let (_app, owner, model) = office().await;
    let lesson = json!({ "title": "Café 東京", "description": "A \"quoted\" private\nargument" });
    // Some servers number their calls from 1.
    for first in [0, 1] {
        let calls = Script::new()
            .text("Noting.")
            .call(first, "record_learning", &lesson.to_string())
            .call(first + 1, "search_memory", r#"{"query":"cafe"}"#)
            .call(first + 2, "read_floor", "");
        model.will([calls.done(), Script::saying("Noted.")]);
        let turn = owner.ask("Remember this").await;
        assert_eq!(turn["output"], "Noting.\n\nNoted.");
        assert!(!owner.detail(&turn).await.to_string().contains("private"));

        let records = owner.all("~/memory").await;
        assert_eq!((records.len(), &records[0]["payload"]), (first + 1, &lesson));
        let [written, found, floor] = &model.last_request().tool_results()[..] else {
            panic!("three results")
        };
        assert_eq!(written["done"]["learning_id"], records[0]["id"]);
        assert_eq!(found["records"][0]["cite"], format!("[learning {}]", text(&records[0]["id"])));
        assert!(
            floor["floor"]["agents"] == json!([]) && floor["spent_today"]["usd"].as_f64() > Some(0.0),
            "{floor}"
        );
    }
    assert_eq!(owner.all("~/actions").await[0]["proposed_by"]["kind"], "agent");
}

#[tokio::test]
async fn an_invalid_call_is_explained_and_can_be_tried_again() {
    let (_app, owner, model) = office().await;
    let invalid = [
        ("record_learning", r#"{"title":"Cut"#, "valid JSON"),
        ("record_learning", r#"{"title":"No description"}"#, "description"),
        ("update_commitment", r#"{"commitment_id":"none","status":"broken"}"#, "commitment_id"),
        ("get_source_artifact", r#"{"id":"none"}"#, "no such artifact"),
        ("approve", "{}", "no such tool"),
        ("gateway_approval", "{}", "no such tool"),
    ];
    model.will(invalid.map(|(tool, arguments, _)| Script::new().call(0, tool, arguments).done()));
    model.will([Script::calling("record_learning", learning("Right")), Script::saying("Done.")]);
    assert_eq!(owner.ask("Remember this").await["output"], "Done.");
    for ((.., why), result) in invalid.iter().zip(model.last_request().tool_results()) {
        assert!(text(&result["error"]).contains(why), "{result}");
    }
    assert_eq!(owner.all("~/actions").await.len(), 1);
}

#[tokio::test]
async fn a_long_artifact_is_read_in_parts() {
    let (_app, owner, model) = office().await;
    let artifact = json!({ "kind": "contract", "title": "Lease", "content": "条".repeat(10_000) });
    let id = owner.write("memory/sources", artifact.clone()).await.ok()["result"]["artifact_id"].take();
    let parts = [json!({ "id": id }), json!({ "id": id, "offset": 19_998 })];
    model.will(parts.map(|part| Script::calling("get_source_artifact", part)));
    model.will([Script::saying("Read.")]);
    owner.ask("Read the lease").await;
    let parts = model.last_request().tool_results();
    assert_eq!((&parts[0]["next_offset"], &parts[1]["next_offset"]), (&json!(19_998), &Value::Null));
    assert!(text(&parts[0]["content"]) + &text(&parts[1]["content"]) == artifact["content"]);
}

#[tokio::test]
async fn tool_rounds_are_capped() {
    let (_app, owner, model) = office().await;
    model.will(vec![Script::calling("search_memory", json!({ "query": "again" })); 20]);
    assert_stopped(&owner.ask("Hi").await, "failed", "execution_failed");
    assert_eq!(model.requests().len(), 13);
    assert!(model.last_request().tool_results()[11]["notice"].is_string());
}

#[tokio::test]
async fn the_agent_has_only_the_rights_of_the_key_that_asked() {
    let (_app, owner, model) = office().await;
    let (key, id) = owner.key(json!({ "scopes": ["ask"] })).await;
    model.will([Script::calling("record_learning", learning("A")), Script::saying("I cannot.")]);
    key.ask("Remember this").await;
    assert!(text(&model.last_request().tool_results()[0]["error"]).contains("memory scope"));

    let latch = Latch::new();
    model.will([Script::new().hold(&latch).call(0, "search_memory", r#"{"query":"a"}"#).done()]);
    let turn = key.begin().await;
    model.called(3).await;
    owner.call("DELETE", &format!("/v1/me/keys/{id}"), None).await.ok();
    latch.cancel();
    assert_stopped(&owner.outcome(&turn).await, "interrupted", "turn_interrupted");
    assert!(owner.all("~/actions").await.is_empty());
}

#[tokio::test]
async fn every_provider_of_chat_completions_is_read_alike() {
    let usage = json!({ "prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 17 });
    for (name, counted) in [
        ("groq::a", json!({ "x_groq": { "usage": usage } })),
        ("xai::a", json!({ "usage": usage })),
        ("deepseek::a", json!({ "usage": usage })),
    ] {
        let (_app, owner, model) = super::office_with(&[("DESKHAND_MODEL", name)]).await;
        let answer = Script::new().text("None.").frame(counted).bytes("data: [DONE]\n\n");
        model.will([Script::new().call(4_000_000_000, "read_floor", "{}").done(), answer]);
        assert_eq!(owner.ask("Hi").await["output"], "None.", "{name}");
        assert_eq!(model.last_request().tool_results().len(), 1, "{name}");
        assert_eq!(owner.all("/v1/me/usage").await[0]["tokens"]["output"], 7, "{name}");
    }
}

#[tokio::test]
async fn calls_are_understood_however_a_server_numbers_and_ends_them() {
    let (_app, owner, model) = office().await;
    let finish = json!({ "choices": [{ "delta": {}, "finish_reason": "stop" }] });
    let habits = [
        (json!(null), [json!("a"), json!("b")]),
        (json!(null), [json!(null), json!(null)]),
        (json!(0), [json!("a"), json!("b")]),
        (json!(4_000_000_000_u32), [json!("a"), json!("b")]),
    ];
    for (index, ids) in habits {
        let calls = ids.iter().fold(Script::new(), |script, id| {
            let start = json!({ "index": index, "id": id, "function": { "name": "search_memory", "arguments": "{\"query\":" } });
            let rest = json!({ "index": index, "function": { "arguments": "\"a\"}" } });
            script.delta(json!({ "tool_calls": [start] })).delta(json!({ "tool_calls": [rest] }))
        });
        model.will([calls.frame(finish.clone()), Script::new().text("None.").frame(finish.clone())]);
        let turn = owner.ask("Hi").await;
        assert_eq!((&turn["state"], &turn["output"]), (&json!("completed"), &json!("None.")), "{index}");
        assert_eq!(model.last_request().tool_results(), vec![json!({ "records": [] }); 2], "{index}");
    }
}

#[tokio::test]
async fn a_turn_that_never_answers_or_floods_calls_fails() {
    let (_app, owner, model) = office().await;
    let flood: Value =
        (0..2_000).map(|index| json!({ "index": index, "function": { "name": "read_floor" } })).collect();
    model.will([Script::calling("read_floor", json!({})), Script::new().done()]);
    model.will([Script::new().delta(json!({ "tool_calls": flood })).done()]);
    for calls in [2, 3] {
        assert_stopped(&owner.ask("Hi").await, "failed", "execution_failed");
        assert_eq!(model.requests().len(), calls);
    }
}
