//! What a turn costs, and what bounds an overdraft.

use futures::future::join_all;
use serde_json::{Value, json};

use super::{Script, assert_stopped, office, office_with};
use crate::harness::{Actor, text};

async fn balance(owner: &Actor) -> Value {
    owner.get("/v1/me/usage").await.ok()["balance_usd"].take()
}

#[tokio::test]
async fn a_turn_pays_its_fee_and_each_calls_tokens() {
    let (_app, owner, model) = office().await;
    owner.meter(1.0).await;
    // As OpenRouter reports it: with an unfinished choice, and cached tokens inside the prompt's.
    let usage = json!({ "prompt_tokens": 3_000, "completion_tokens": 10, "prompt_tokens_details": { "cached_tokens": 2_000 } });
    let last = json!({ "choices": [{ "index": 0, "delta": { "content": "Hi." } }], "usage": usage });
    model.will([
        Script::calling("read_floor", json!({})),
        Script::new().frame(last).bytes("data: [DONE]\n\n"),
    ]);
    let turn = owner.ask("Hi").await;

    let charges = owner.all("/v1/me/usage").await;
    assert_eq!(
        charges.iter().map(|charge| charge["usd"].clone()).collect::<Value>(),
        json!([0.00375, 0.0045, 0.001])
    );
    assert!(charges.iter().all(|charge| charge["turn_id"] == turn["turn_id"]));
    assert_eq!(
        (&charges[0]["tokens"]["input"], &charges[0]["tokens"]["cache_read"]),
        (&json!(1_000), &json!(2_000))
    );
    assert_eq!(balance(&owner).await, 0.99075);
}

#[tokio::test]
async fn a_turn_that_fails_pays_for_what_it_used() {
    let (_app, owner, model) = office().await;
    owner.meter(1.0).await;
    model.will([Script::refusing(400, "no"), Script::new().text("Cut off before the provider's count")]);
    owner.ask("Hi").await;
    assert_eq!(balance(&owner).await, 0.999);
    owner.ask("Hi").await;
    assert_eq!(owner.all("/v1/me/usage").await[0]["tokens"]["output"], 12);
}

#[tokio::test]
async fn the_last_credit_buys_one_model_call() {
    let (_app, owner, model) = office().await;
    owner.meter(0.001).await;
    model.will([Script::new().text("Looking.").call(0, "read_floor", "{}").done()]);
    let turn = owner.ask("Hi").await;
    assert_stopped(&turn, "blocked", "credits_required");
    assert_eq!((&turn["output"], balance(&owner).await), (&json!("Looking."), json!(-0.0045)));
    owner.try_ask(json!({})).await.refused(403, "credits_required");
}

#[tokio::test]
async fn a_metered_organization_runs_eight_turns_at_once() {
    let (app, owner, model) = office().await;
    owner.meter(1.0).await;
    let latch = super::Latch::new();
    model.will(vec![Script::new().hold(&latch).text("Done.").done(); 8]);
    let replies = join_all((0..20).map(|_| owner.try_ask(json!({})))).await;
    let (admitted, refused): (Vec<_>, Vec<_>) = replies.into_iter().partition(|reply| reply.status == 200);
    assert_eq!(admitted.len(), 8);
    assert!(refused.iter().all(|reply| reply.status == 429 && reply.headers.contains_key("retry-after")));
    latch.cancel();
    join_all(admitted.iter().map(|reply| owner.outcome(&reply.body))).await;

    // Turns whose workers have gone do not keep their seats.
    model.will(vec![Script::new().stall(); 8]);
    join_all((0..8).map(|_| owner.begin())).await;
    model.called(16).await;
    let later = app.another().await;
    later.advance(60);
    owner.at(&later).begin().await;
}

#[tokio::test]
async fn a_model_without_a_price_is_never_billed_as_free() {
    let (_app, owner, model) = office_with(&[("DESKHAND_MODEL", "acme-9")]).await;
    model.will([Script::saying("Hi.")]);
    owner.ask("Hi").await;
    let charge = &owner.all("/v1/me/usage").await[0];
    assert_eq!((&charge["usd"], &charge["tokens"]["input"]), (&Value::Null, &json!(1_000)));
    owner.meter(1.0).await;
    assert!(
        text(&owner.try_ask(json!({})).await.refused(503, "service_unavailable")["message"])
            .contains("DESKHAND_PRICES")
    );
    assert_eq!(balance(&owner).await, 1.0);

    let prices = r#"{"acme-9":{"input":1,"output":10}}"#;
    let (_app, owner, model) =
        office_with(&[("DESKHAND_MODEL", "acme-9"), ("DESKHAND_PRICES", prices)]).await;
    owner.meter(1.0).await;
    model.will([Script::saying("Hi.")]);
    owner.ask("Hi").await;
    assert_eq!(balance(&owner).await, 0.997);
}

#[tokio::test]
async fn spend_adds_up_turns_that_end_at_once_and_reads_one_row_for_them() {
    const TURNS: u64 = 24;
    let (app, owner, model) = office().await;
    let usage = json!({ "prompt_tokens": 100, "completion_tokens": 10 });
    let only = json!({ "choices": [{ "index": 0, "delta": { "content": "Hi." } }], "usage": usage });
    model.will((0..TURNS).map(|_| Script::new().frame(only.clone()).bytes("data: [DONE]\n\n")));
    app.connector.slow_down(5);
    join_all((0..TURNS).map(|_| owner.ask("Hi"))).await;

    let (report, calls) = app.connector.trace(owner.get("/v1/me/spend")).await;
    let rows = report.ok()["rows"].take();
    let rows = rows.as_array().unwrap();
    assert_eq!(rows.iter().map(|row| row["tokens"]["input"].as_u64().unwrap()).sum::<u64>(), 100 * TURNS);
    // One for each day, should the test cross midnight.
    assert_eq!(calls.last().unwrap().returned.len(), rows.len());
    assert_eq!(owner.all("/v1/me/usage").await.len() as u64, 2 * TURNS);
}
