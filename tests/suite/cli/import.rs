//! `deskhand office memory import`.

use std::{fs, os::unix::fs::symlink};

use serde_json::{Value, json};

use super::{Shell, savings};
use crate::harness::*;

const IMPORT: &str = "office memory import";

/// The title and the text of each note that holds `word`, sorted.
async fn notes(owner: &Actor, word: &str) -> Value {
    let found = owner.all(&format!("~/memory/search?query={word}")).await;
    let mut notes: Vec<_> =
        found.iter().map(|note| [text(&note["title"]), text(&note["body_text"])]).collect();
    notes.sort();
    json!(notes)
}

async fn charges(owner: &Actor) -> usize {
    owner.all("/v1/me/usage").await.len()
}

#[tokio::test]
async fn running_it_again_changes_and_charges_only_what_changed() {
    let app = App::start().await;
    let owner = app.owner().await;
    let shell = Shell::of(&owner).await;
    shell.save("work/notes/todo.md", "Buy paper.");
    shell.save("home/notes/todo.md", "Buy milk.");
    shell.save("home/notes/old/Liste d’été.TXT", "---\ntags: [a]\n---\n\n# Summer\nBuy sand.");
    for other in ["home/notes/.obsidian/a.md", "home/notes/._todo.md", "home/notes/photo.png", "secret.md"] {
        shell.save(other, "Buy nothing.");
    }
    symlink(shell.path("secret.md"), shell.path("home/notes/link.md")).unwrap();
    symlink(shell.path("home"), shell.path("home/notes/loop")).unwrap();
    let both = format!("{IMPORT} work/notes home/notes");
    assert_eq!(shell.run(&both).await.ok(), "3 added, 0 updated, 0 unchanged, 3 not notes\n");

    symlink(shell.path("home/notes"), shell.path("shortcut")).unwrap();
    let elsewhere =
        format!("{IMPORT} ./work/ shortcut work/notes/todo.md '{}'", shell.path("home").display());
    shell.run(&elsewhere).await.prints(&["0 added, 0 updated, 3 unchanged"]);
    assert_eq!(charges(&owner).await, 3);

    // Going back to an earlier text is a change too.
    for (count, content) in ["Buy ink.", "Buy paper.", "Buy ink."].into_iter().enumerate() {
        shell.save("work/notes/todo.md", content);
        shell.run(&both).await.prints(&["0 added, 1 updated, 2 unchanged"]);
        assert_eq!(charges(&owner).await, 4 + count);
    }
    let summer = "---\ntags: [a]\n---\n\n# Summer\nBuy sand.";
    assert_eq!(
        notes(&owner, "buy").await,
        json!([["Summer", summer], ["todo", "Buy ink."], ["todo", "Buy milk."]])
    );
}

#[tokio::test]
async fn people_share_a_folder_only_by_naming_it() {
    let app = App::start().await;
    let owner = app.owner().await;
    let (ours, colleague) = (Shell::of(&owner).await, owner.invite("owner").await);
    ours.save("wiki/a.md", "Hello.");
    ours.run(&format!("{IMPORT} wiki")).await.prints(&["1 added"]);
    ours.run(&format!("{IMPORT} wiki --name handbook")).await.prints(&["1 added"]);

    let theirs = Shell::of(&colleague).await;
    theirs.run(&format!("{IMPORT} '{}'", ours.path("wiki").display())).await.prints(&["1 added"]);
    theirs.save("checkout/a.md", "Hello.");
    theirs.run(&format!("{IMPORT} checkout --name handbook")).await.prints(&["1 unchanged"]);
}

#[tokio::test]
async fn every_saving_of_a_note_is_the_same_note() {
    let app = App::start().await;
    let owner = app.owner().await;
    let (shell, content) = (Shell::of(&owner).await, "# Café 語\n\nÇa marche.\nDeux lignes.");
    for bytes in savings(&format!("{content}\n")) {
        shell.save("mes notes/à lire.md", bytes);
        shell.run(&format!("{IMPORT} 'mes notes'")).await.ok();
    }
    assert_eq!((notes(&owner, "marche").await, charges(&owner).await), (json!([["Café 語", content]]), 1));
}

#[tokio::test]
async fn a_bad_note_is_named_and_the_rest_go_in() {
    let app = App::start().await;
    let owner = app.owner().await;
    let shell = Shell::of(&owner).await;
    shell.save("notes/good.md", "Fine.");
    shell.save("notes/blank page.md", "\u{feff}\r\n");
    shell
        .run(&format!("{IMPORT} notes"))
        .await
        .exits(0, "notes/blank page.md: is empty")
        .prints(&["1 added"]);

    shell.save("notes/latin.txt", b"Caf\xe9");
    shell.save("notes/huge.md", "x".repeat(2 << 20));
    shell.save("notes/quoted.md", "\"".repeat(600_000));
    shell.save("notes/later.md", "Fine too.");
    let ran = shell.run(&format!("{IMPORT} notes --json")).await.exits(1, "notes/latin.txt: is not UTF-8");
    let ran =
        ran.exits(1, "notes/huge.md: is larger than").exits(1, "notes/quoted.md: body: must be at most");
    let summary: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(
        ["added", "unchanged", "empty", "failed"].map(|fate| summary[fate].clone()),
        [1, 1, 1, 3].map(Value::from)
    );
    shell.run(&format!("{IMPORT} notes gone")).await.exits(1, "gone: No such file");
}

#[tokio::test]
async fn a_note_that_waits_for_approval_is_proposed_once() {
    let app = App::start().await;
    let owner = app.owner().await;
    owner
        .adopt(json!({ "capability": "upsert_source_artifact" }), json!({ "type": "require_approval" }))
        .await;
    let shell = Shell::of(&owner).await;
    shell.save("a.md", "Hello.");
    for _ in 0..2 {
        shell.run(&format!("{IMPORT} a.md")).await.prints(&["1 awaiting approval"]);
    }
    let [decision] = &owner.all("~/decisions").await[..] else { panic!("not one decision") };
    owner.approve(&decision["ref"]).await;
    shell.run(&format!("{IMPORT} a.md")).await.prints(&["1 unchanged"]);
}

#[tokio::test]
async fn an_import_that_runs_out_of_credit_stops_and_goes_on_later() {
    let app = App::start().await;
    let owner = app.owner().await;
    let shell = Shell::of(&owner).await;
    fs::create_dir(shell.path("notes")).unwrap();
    (0..40).for_each(|number| shell.save(&format!("notes/{number}.md"), "Text."));
    owner.meter(0.005).await;
    let stopped = shell.run(&format!("{IMPORT} notes")).await.exits(1, "credits_required");
    assert!(stopped.out.starts_with(&format!("{} added", charges(&owner).await)), "{stopped:?}");
    assert_eq!(stopped.err.lines().count(), 1);
    owner.meter(1.0).await;
    shell.run(&format!("{IMPORT} notes")).await.ok();
    assert_eq!(charges(&owner).await, 40);
}
