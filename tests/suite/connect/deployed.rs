//! Two connectors on one floor, on any installation.

use serde_json::json;

use super::Laptop;
use crate::{
    floor::rig::*,
    harness::{Installation, text},
};

#[tokio::test]
async fn two_connectors_with_the_same_ids_share_a_floor_and_killing_one_greys_only_its_agents() {
    let installation = Installation::any().await;
    let _task = match &installation {
        Installation::Embedded(app) => Some(Task::holding(app).await),
        Installation::Deployed(_) => None,
    };
    let owner = installation.owner().await;
    let laptop = Laptop::of(&owner).await;
    let join = async |name: &str| {
        let mut gateway = Gateway::start().await;
        let mut connector = laptop.start(&["--gateway", &gateway.url, "--name", name]);
        let link = gateway.link(snapshot(&["ada"], &[])).await;
        connector.says("On the floor").await;
        (connector, link)
    };
    let ((north, mut north_link), (_south, mut south_link)) = (join("North").await, join("South").await);

    let mut viewer = owner.watch().await;
    let sources = viewer.first["sources"].as_array().unwrap().clone();
    let source = |name: &str| text(&sources.iter().find(|source| source["name"] == name).unwrap()["id"]);
    let [north_ada, south_ada] = ["North", "South"].map(|name| format!("{}:ada", source(name)));
    assert_eq!(ids(&viewer.first["agents"]), [&*north_ada, &*south_ada]);

    viewer.delivers(chat(&south_ada, "to the south")).await;
    viewer.delivers(chat(&north_ada, "to the north")).await;
    assert_eq!(north_link.expect(json!({})).await, chat("ada", "to the north"));
    assert_eq!(south_link.expect(json!({})).await, chat("ada", "to the south"));

    drop(north);
    viewer.expect(json!({"type": "link", "source": source("North"), "state": "down"})).await;
    let links =
        json!([{"name": "North", "link": {"state": "down"}}, {"name": "South", "link": {"state": "live"}}]);
    owner
        .until("/v1/me/floor", json!({"sources": links, "agents": [{"id": north_ada}, {"id": south_ada}]}))
        .await;
    viewer.is_refused(chat(&north_ada, "anyone there?"), "down").await;

    // Longer than a frame, so it comes in parts.
    let long = "word ".repeat(14_000);
    south_link.send(json!({"type": "chat.reply", "agentId": "ada", "message": {"text": long}}));
    viewer.expect(json!({"type": "chat.reply", "agentId": south_ada, "message": {"text": long}})).await;
    viewer.delivers(chat(&south_ada, "still here")).await;
    assert_eq!(south_link.expect(json!({})).await, chat("ada", "still here"));
}
