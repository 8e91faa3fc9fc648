//! Each command of `deskhand office`, what it prints, and how it exits.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};

use super::{
    relay::{Mishap, Relay},
    shell::*,
};
use crate::{floor::rig::Rig, harness::*};

const LEARN: &str =
    "office memory record-learning --title Backups --description 'Restores are tested on Fridays.'";

#[tokio::test]
async fn memory_is_written_listed_and_searched() {
    let app = App::start().await;
    let owner = app.owner().await;
    let shell = Shell::of(&owner).await;
    shell.run("office status").await.prints(&["activation_state: enabled", "work_allowed: yes"]);
    assert_eq!(shell.json("office status").await["organization_id"], owner.organization);
    shell.run("office memory list").await.prints(&["None."]);

    shell.run(LEARN).await.prints(&["learning_id: "]);
    let decision = shell.json("office memory record-decision --title 'Ship weekly' --kind operational").await;
    let promise = "office memory record-commitment --description '-10% for Acme' --status proposed";
    let promise = shell.json(&format!(r#"{promise} --amount -12.5 --attrs '{{"po": 7}}'"#)).await;
    let promise = text(&promise["result"]["commitment_id"]);
    shell
        .run(&format!("office memory update-commitment --commitment-id {promise} --status fulfilled"))
        .await
        .ok();
    let listed = shell.json("office memory list --kind commitment").await;
    assert_eq!(listed, owner.get("~/memory?kind=commitment").await.ok());
    let (status, payload) = (&listed["items"][0]["status"], &listed["items"][0]["payload"]);
    assert_eq!(
        json!([status, payload["amount"], payload["attrs"]]),
        json!(["fulfilled", -12.5, { "po": 7 }])
    );

    let old = text(&decision["result"]["decision_id"]);
    let supersede =
        format!("office memory supersede-decision --old-decision-id {old} --title Daily --kind operational");
    shell.run(&supersede).await.exits(0, "deskhand office approve");
    shell.run("office memory search 'restores & more?'").await.prints(&["ID", "KIND", "learning", "Backups"]);
    shell.run("office memory list --limit 1").await.exits(0, "--cursor ");
    let artifact = json!({ "kind": "page", "title": "Runbook", "content": "One.\nTwo." });
    let artifact = text(&owner.write("memory/sources", artifact).await.ok()["result"]["artifact_id"]);
    shell
        .run(&format!("office memory source {artifact}"))
        .await
        .prints(&["title: Runbook", "\n\nOne.\nTwo.\n"]);
}

#[tokio::test]
async fn all_reads_every_page() {
    let app = App::start().await;
    let owner = app.owner().await;
    for _ in 0..101 {
        owner.post("~/conversations", json!({ "idempotency_key": fresh() })).await.ok();
    }
    let all = Shell::of(&owner).await.json("office conversations list --all").await;
    assert_eq!(all, json!({ "items": owner.all("~/conversations").await, "next_cursor": null }));
}

#[tokio::test]
async fn principles_and_their_decisions_are_handled_by_id_alone() {
    let app = App::start().await;
    let owner = app.owner().await;
    let shell = Shell::of(&owner).await;
    let propose =
        r#"office principles record --title Careful --applies-to {} --constraint-spec {"type":"forbid"}"#;
    let decision = text(&shell.json(propose).await["decision"]["id"]);
    shell.run("office decisions list").await.prints(&[&decision, "pending", "Adopt a principle: Careful"]);
    shell
        .run(&format!("office decisions show {decision}"))
        .await
        .prints(&["source: substrate", "type: forbid"]);
    shell.run(&format!("office decisions context {decision}")).await.prints(&["- kind: action"]);
    shell
        .run(&format!("office decisions show {decision} --decision-source office"))
        .await
        .exits(1, "not_found");

    let receipt = shell.json(&format!("office approve {decision}")).await;
    let principle = text(&owner.resolve(&receipt, "confirm").await.ok()["outcome"]["result"]["principle_id"]);
    shell.run(&format!("office receipt {}", text(&receipt["confirmation_id"]))).await.prints(&["succeeded"]);
    shell.run("office principles list").await.prints(&[&principle, r#"{"type":"forbid"}"#]);
    shell.run(&format!("office principles show {principle}")).await.prints(&["revision: 1"]);
    shell.run(LEARN).await.exits(0, "waits for approval");

    for change in ["amend --title Gentle", "retire"] {
        let line = format!("office principles {change} --principle-id {principle} --reason Strict");
        let decision = text(&shell.json(&line).await["decision"]["id"]);
        shell.run(&format!("office deny {decision} --reason 'Not yet'")).await.prints(&["denied", "Not yet"]);
    }
    assert_eq!(
        shell.json("office decisions list --status resolved").await["items"].as_array().unwrap().len(),
        3
    );
}

#[tokio::test]
async fn a_confirmation_is_opened_and_waited_for() {
    let app = App::start().await;
    let owner = app.newcomer().await;
    let shell = Shell::of(&owner).await;
    for browser in ["xdg-open", "open"] {
        shell.save(browser, "#!/bin/sh\necho \"$@\" > \"$HOME/opened\"\n");
        fs::set_permissions(shell.path(browser), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let programs = shell.path("");
    let shell = shell.with("PATH", programs.to_str().unwrap());
    for (action, choice, code, saying) in
        [("enable", "confirm", 0, ""), ("pause", "reject", 1, "rejected"), ("pause", "confirm", 0, "")]
    {
        let mut waiting = shell.start(&format!("office {action} --wait --open"));
        let line = read_until(&mut waiting.stderr, "\n").await;
        let url = line.split_whitespace().last().unwrap();
        let opened =
            async || fs::read_to_string(shell.path("opened")).ok().filter(|opened| opened.contains(url));
        eventually("the browser", opened).await;
        owner.resolve(&json!({ "confirmation_id": url.rsplit('/').next() }), choice).await.ok();
        Ran::of(waiting).await.exits(code, saying);
    }
    assert_eq!(owner.status().await["paused"], true);

    let receipt = shell.json("office resume").await;
    app.advance(601);
    shell
        .run(&format!("office receipt {} --wait", text(&receipt["confirmation_id"])))
        .await
        .exits(1, "expired");
}

#[tokio::test]
async fn the_floor_is_a_table() {
    let rig = Rig::start().await;
    let shell = Shell::of(&rig.owner).await;
    let shown = async || shell.json("office floor").await["agents"].get(0).cloned();
    let agent = eventually("the floor's summary", shown).await;
    shell.run("office floor").await.prints(&["As of 2", "SOURCE", "live", "AGENT", &text(&agent["name"])]);
}

#[tokio::test]
async fn a_lost_answer_is_asked_for_again_under_the_same_key() {
    let app = App::start().await;
    let owner = app.owner().await;
    let relay =
        Relay::to(&app, "record_learning", &[Mishap::Status(502), Mishap::Broken, Mishap::Status(429)]).await;
    let written = Shell::of(&owner).await.with("DESKHAND_URL", &relay.url).json(LEARN).await;
    let keys: Vec<_> = relay.seen().into_iter().map(|(_, body)| body["idempotency_key"].clone()).collect();
    assert_eq!(keys, vec![written["idempotency_key"].clone(); 4]);
    assert_eq!(owner.all("~/memory").await.len(), 1);

    let relay = Relay::to(&app, "record_learning", &[Mishap::Status(504); 4]).await;
    let shell = Shell::of(&owner).await.with("DESKHAND_URL", &relay.url);
    let failed = shell.run(LEARN).await.exits(1, "504");
    shell.run(&format!("{LEARN} {}", failed.err.split_once(", add ").unwrap().1)).await.ok();
    assert_eq!(owner.all("~/memory").await.len(), 2);
}

#[tokio::test]
async fn a_request_without_a_key_is_sent_once() {
    let app = App::start().await;
    let relay = Relay::to(&app, "deny", &[Mishap::Status(502)]).await;
    let shell = Shell::of(&app.owner().await).await.with("DESKHAND_URL", &relay.url);
    shell.run("office deny 1 --reason No").await.exits(1, "502");
    assert_eq!(relay.seen().len(), 1);
}

#[tokio::test]
async fn a_refusal_exits_1_and_wrong_usage_2() {
    let app = App::start().await;
    let shell = Shell::of(&app.newcomer().await).await;
    let refused = shell.run(&format!("{LEARN} --json")).await.exits(1, "office_not_enabled");
    let refused: Value = serde_json::from_str(&refused.out).unwrap();
    assert_eq!(refused["error"]["code"], "office_not_enabled");
    assert!(refused["idempotency_key"].is_string());
    for id in ["..", "../../me", "a?b#c"] {
        shell.run(&format!("office principles show {id}")).await.exits(1, "not_found");
    }
    for (line, naming) in [
        ("office", "Usage"),
        ("office memory", "Usage"),
        ("office dance", "dance"),
        ("office deny 1", "--reason"),
        ("office memory list --limit 0", "--limit"),
        ("office memory record-learning --title Alone", "description"),
        ("office memory record-decision --title Ship --kind whim", "operational"),
        ("office memory record-commitment --attrs [1]", "--attrs"),
        ("office memory import", "PATH"),
        ("office ask Hello --stream --wait-ms 1", "--wait-ms"),
    ] {
        assert_eq!(shell.run(line).await.exits(2, naming).out, "");
    }
    let shell = shell.with("DESKHAND_ORG", &fresh());
    shell.run("office status").await.exits(1, "forbidden");
    shell.with("DESKHAND_URL", "localhost:4000").run("office status").await.exits(1, "DESKHAND_URL must be");
}

#[tokio::test]
async fn other_peoples_text_cannot_drive_the_terminal() {
    let app = App::start().await;
    let owner = app.owner().await;
    let title = "a\u{1b}[2Jb\u{9b}0mc\rd\u{202e}e\u{7}";
    let id = text(
        &owner
            .write(
                "memory/record_principle",
                json!({ "title": title, "applies_to": {}, "constraint_spec": {} }),
            )
            .await
            .ok()["decision"]["id"],
    );
    owner
        .write("memory/record_learning", json!({ "title": title, "description": format!("Backups {title}") }))
        .await
        .ok();
    let shell = Shell::of(&owner).await;
    for line in [
        "memory list",
        "memory list --json",
        "ask backups",
        "ask backups --stream",
        &format!("decisions show {id}"),
    ] {
        let shown = shell.run(&format!("office {line}")).await.prints(&[r"\u001b"]);
        assert!(!shown.contains(['\u{1b}', '\u{9b}', '\r', '\u{202e}', '\u{7}']), "{shown:?}");
    }
    assert_eq!(shell.json("office memory list").await["items"][0]["title"], title);
}

#[tokio::test]
async fn a_closed_pipe_is_quiet_and_hides_no_failure() {
    let app = App::start().await;
    let shell = Shell::of(&app.newcomer().await).await;
    for (line, code) in [("office status", 0), ("completions zsh", 0), ("office principles show 1 --json", 1)]
    {
        let mut child = shell.start(line);
        drop(child.stdout.take());
        assert_eq!(Ran::of(child).await.exits(code, "").err.lines().count(), code as usize);
    }
}

#[tokio::test]
async fn completions_know_the_commands_and_their_flags() {
    for name in ["bash", "zsh", "fish", "powershell"] {
        Shell::at("").run(&format!("completions {name}")).await.prints(&[
            "record-commitment",
            "wait-ms",
            "reindex",
        ]);
    }
}
