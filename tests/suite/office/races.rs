//! Many clients at once, on several instances, with overlapping transactions cancelled as DynamoDB cancels them.

use std::collections::HashSet;

use futures::future::{join, join_all};
use serde_json::{Value, json};

use crate::harness::*;

const RACERS: usize = 64;
/// Enough that no racer has to queue in its own, as none does on AWS.
const INSTANCES: usize = 8;

struct Track {
    apps: Vec<App>,
    owner: Actor,
}

impl Track {
    async fn new() -> Self {
        let app = App::start().await;
        let owner = app.owner().await;
        let mut apps = join_all((1..INSTANCES).map(|_| app.another())).await;
        apps.push(app);
        Self { apps, owner }
    }

    async fn race(&self, racer: impl AsyncFn(usize, Actor) -> Reply) -> Vec<Reply> {
        self.apps.iter().for_each(|app| app.connector.slow_down(20));
        let replies =
            join_all((0..RACERS).map(|at| racer(at, self.owner.at(&self.apps[at % INSTANCES])))).await;
        self.apps.iter().for_each(|app| app.connector.slow_down(0));
        assert!(self.apps.iter().any(|app| app.connector.conflicts() > 0), "no transactions overlapped");
        assert!(replies.iter().all(|reply| reply.status < 500), "{replies:?}");
        replies
    }
}

#[tokio::test]
async fn identical_keyed_requests_make_one_record_and_one_charge() {
    let track = Track::new().await;
    // The winner spends the last credit, which must not turn its twins away.
    track.owner.meter(0.001).await;
    let request = json!({ "payload": learning("Once"), "idempotency_key": "k" });
    let replies =
        track.race(async |_, owner| owner.post("~/memory/record_learning", request.clone()).await).await;

    let ids: HashSet<String> =
        replies.into_iter().map(|reply| text(&reply.ok()["result"]["learning_id"])).collect();
    assert_eq!(ids, track.owner.all("~/memory").await.iter().map(|record| text(&record["id"])).collect());
    let usage = track.owner.get("/v1/me/usage").await.ok();
    assert_eq!(
        (ids.len(), usage["items"].as_array().unwrap().len(), &usage["balance_usd"]),
        (1, 1, &json!(0.0))
    );
}

#[tokio::test]
async fn different_writes_all_succeed() {
    let track = Track::new().await;
    track.owner.meter(1.0).await;
    let replies = track
        .race(async |at, owner| owner.write("memory/record_learning", learning(&format!("Note {at}"))).await)
        .await;
    replies.into_iter().for_each(|reply| _ = reply.ok());
    assert_eq!(track.owner.all("~/memory").await.len(), RACERS);
    assert_eq!(track.owner.get("/v1/me/usage").await.ok()["balance_usd"], 0.936);
}

#[tokio::test]
async fn confirmations_and_denials_settle_a_decision_once() {
    // With few denials a confirmation tends to win, and with many a denial.
    for denier in [|at| at == RACERS - 1, |at| at % 2 == 0] as [fn(usize) -> bool; 2] {
        let track = Track::new().await;
        let owner = &track.owner;
        owner.adopt(json!({}), json!({ "type": "require_approval" })).await;
        let decision =
            owner.write("memory/record_learning", learning("Contested")).await.ok()["decision"].take();
        let receipts: Vec<Value> = join_all((0..8).map(async |_| owner.prepare(&decision).await.ok())).await;
        let deny = format!("{}/deny", decision_path(&decision));
        let replies = track
            .race(async |at, owner| match denier(at) {
                true => owner.post(&deny, json!({ "reason": format!("No {at}") })).await,
                false => owner.resolve(&receipts[at / 2 % 8], "confirm").await,
            })
            .await;

        let distinct = |key: &str, value: &str| -> HashSet<String> {
            replies
                .iter()
                .filter(|reply| reply.body[key] == value)
                .map(|reply| reply.body.to_string())
                .collect()
        };
        let (approvals, denials) = (distinct("state", "succeeded").len(), distinct("status", "denied").len());
        assert_eq!(approvals + denials, 1);
        assert_eq!(owner.all("~/memory").await.len(), approvals);
        assert_eq!(
            owner.get(&decision_path(&decision)).await.ok()["status"],
            ["denied", "executed"][approvals]
        );
        assert!(owner.all("~/decisions").await.is_empty());
    }
}

#[tokio::test]
async fn a_weekly_quota_of_two_runs_exactly_two() {
    let track = Track::new().await;
    track.owner.adopt(json!({}), json!({ "type": "max_per_week", "params": { "n": 2 } })).await;
    let replies = track
        .race(async |at, owner| owner.write("memory/record_learning", learning(&format!("Note {at}"))).await)
        .await;
    assert_eq!(replies.into_iter().map(Reply::ok).filter(|write| write.get("result").is_some()).count(), 2);
    assert_eq!(track.owner.all("~/memory").await.len(), 2);
    assert_eq!(track.owner.all("~/decisions").await.len(), RACERS - 2);
}

#[tokio::test]
async fn a_write_that_was_judged_before_a_principle_landed_is_judged_again() {
    let Track { apps, owner } = Track::new().await;
    let slow = &apps[0];
    // Its transaction is cancelled, as if crowded out, until the principle is in force.
    let (reached, mut waiting) = tokio::sync::mpsc::unbounded_channel();
    slow.connector.inject(move |call| {
        call.request.to_string().contains("Racing").then(|| reached.send(()).ok()).map(|_| Fault::Conflict)
    });
    let adopt = async {
        waiting.recv().await;
        owner.adopt(json!({}), json!({ "type": "forbid" })).await;
        slow.connector.heal();
    };
    let (write, ()) = join(owner.at(slow).write("memory/record_learning", learning("Racing")), adopt).await;
    assert_eq!(write.ok()["verdict"]["result"], "requires_approval");
    assert!(owner.all("~/memory").await.is_empty());
}

#[tokio::test]
async fn a_burst_of_writers_queues_up_and_loses_few_races() {
    const WRITERS: usize = 200;
    let app = App::start().await.another_without_worker().await;
    let owner = app.owner().await;
    let burst = (0..WRITERS).map(|_| owner.write("memory/record_learning", learning("Burst")));
    let (replies, calls) = app.connector.record(join_all(burst)).await;
    replies.into_iter().for_each(|reply| drop(reply.ok()));
    let commits = calls.iter().filter(|call| call.operation == "TransactWriteItems").count();
    assert!((WRITERS..WRITERS * 3 / 2).contains(&commits), "{commits} commits");
}
