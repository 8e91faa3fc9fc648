//! `deskhand office ask`, waited for and streamed.

use serde_json::{Value, json};

use super::{
    relay::{Mishap, Relay},
    shell::*,
    utf16,
};
use crate::{
    harness::*,
    turns::{Latch, Script, office},
};

#[tokio::test]
async fn only_the_answer_goes_to_the_pipe() {
    let (_app, owner, model) = office().await;
    let shell = Shell::of(&owner).await;
    model.will(["On Fridays.", "At noon.", "Yes."].map(Script::saying));
    let conversation = text(&shell.json("office conversations create --title Backups").await["id"]);
    let ask = format!("office ask --conversation-id {conversation}");
    assert_eq!(shell.run(&format!("{ask} When?")).await.ok(), "On Fridays.\n");
    assert_eq!(shell.pipe("What time?\n", &ask).await.ok(), "At noon.\n");
    shell.save("my question.txt", utf16("Sûr ?\nReally?\n"));
    assert_eq!(shell.json(&format!("{ask} --file 'my question.txt'")).await["output"], "Yes.");
    assert_eq!(model.last_request().said_by("user"), ["When?", "What time?", "Sûr ?\nReally?"]);

    shell.run("office conversations list").await.prints(&[&conversation, "Backups"]);
    let show = format!("office conversations show {conversation}");
    shell.run(&show).await.prints(&["user: When?\n\nassistant: On Fridays.", "state: completed"]);
}

#[tokio::test]
async fn the_exit_status_follows_the_turn() {
    let (_app, owner, model) = office().await;
    let shell = Shell::of(&owner).await;
    let principle = json!({ "title": "Be brief", "applies_to": {}, "constraint_spec": {} });
    for flag in ["", "--stream"] {
        model.will([Script::refusing(400, "No."), Script::calling("record_principle", principle.clone())]);
        shell.run(&format!("office ask Hello {flag}")).await.exits(1, "execution_failed");
        shell.run(&format!("office ask Hello {flag}")).await.exits(0, "deskhand office approve");
    }
    model.will([Script::new().stall()]);
    shell.run("office ask Hello --wait-ms 0").await.exits(0, "Still running");
}

#[tokio::test]
async fn a_dropped_stream_is_resumed_with_nothing_lost_or_repeated() {
    let (app, owner, model) = office().await;
    let latches = [Latch::new(), Latch::new()];
    model.will([Script::new()
        .text("One")
        .hold(&latches[0])
        .text(", two")
        .hold(&latches[1])
        .text(", three")
        .done()]);
    let relay = Relay::to(&app, "/events", &[Mishap::Dropped, Mishap::Status(503), Mishap::Dropped]).await;
    let shell = Shell::of(&owner).await.with("DESKHAND_URL", &relay.url);

    let mut asking = shell.start("office ask Count --stream");
    for (piece, latch) in ["One", ", two"].into_iter().zip(&latches) {
        assert_eq!(read_until(&mut asking.stdout, piece).await, piece);
        latch.cancel();
    }
    assert_eq!(Ran::of(asking).await.ok(), ", three\n");
    let resumed: Vec<_> =
        relay.seen().into_iter().map(|(path, _)| path.rsplit('=').next().unwrap().to_owned()).collect();
    assert_eq!(resumed, ["0", "2", "2", "3"]);
    assert_eq!(model.requests().len(), 1);
}

#[tokio::test]
async fn a_turn_that_outlasts_one_wait_is_waited_for_again() {
    let (app, owner, model) = office().await;
    let latch = Latch::new();
    model.will([Script::new().hold(&latch).text("At last.").done()]);
    let relay = Relay::to(&app, "/ask", &[Mishap::Hurried; 2]).await;
    let shell = Shell::of(&owner).await.with("DESKHAND_URL", &relay.url);
    let asking = shell.start("office ask Hello");
    eventually("a third wait", async || (relay.seen().len() >= 3).then(|| latch.cancel())).await;
    assert_eq!(Ran::of(asking).await.ok(), "At last.\n");
    assert_eq!(model.requests().len(), 1);
}

#[tokio::test]
async fn an_answer_that_is_taken_back_begins_again_below() {
    let (_app, owner, model) = office().await;
    let (shell, latch) = (Shell::of(&owner).await, Latch::new());
    model.will([Script::new().text("musing").hold(&latch).text("</think>Plain.").done()]);
    let mut asking = shell.start("office ask Hello --stream");
    read_until(&mut asking.stdout, "musing").await;
    latch.cancel();
    assert_eq!(Ran::of(asking).await.ok(), "\n\nPlain.\n");
}

#[tokio::test]
async fn the_answer_comes_even_where_no_stream_can() {
    let (app, owner, model) = office().await;
    model.will([Script::saying("Still here.")]);
    let relay = Relay::to(&app, "/events", &[Mishap::Status(502); 9]).await;
    let shell = Shell::of(&owner).await.with("DESKHAND_URL", &relay.url);
    assert_eq!(shell.run("office ask Hello --stream").await.ok(), "Still here.\n");
}

#[tokio::test]
async fn a_stream_as_json_is_its_events_and_then_the_turn() {
    let (_app, owner, model) = office().await;
    model.will([Script::saying("Hello.")]);
    let printed = Shell::of(&owner).await.run("office ask Hello --stream --json").await.ok();
    let mut lines: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let turn = lines.pop().unwrap();
    assert_eq!((&turn["state"], &turn["output"]), (&json!("completed"), &json!("Hello.")));
    assert_eq!(lines, owner.replay(&turn).await);
}
