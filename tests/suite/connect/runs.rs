//! Coding agents' runs at their desks.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};
use tokio::process::Command;

use super::session::*;
use crate::{floor::rig::*, harness::text};

fn change(patch: Value) -> Value {
    json!({"type": "agent.update", "patch": patch})
}

#[tokio::test]
async fn a_run_takes_a_desk_shows_its_work_failures_and_tokens_and_leaves() {
    let mut hooked = Hooked::start(&[]).await;
    assert_eq!(hooked.viewer.first["sources"][0]["actions"], json!(["approval.resolve"]));
    let run = hooked.session("café shop");
    run.fires("SessionStart", json!({"source": "startup", "model": "claude-sonnet-4-6[1m]"})).await;
    let agent = json!({"name": "Claude 1", "role": "Claude Code on main", "room": "café shop (Mine)", "status": "idle", "model": "claude-sonnet-4-6"});
    let id = text(&hooked.viewer.expect(json!({"type": "agent.add", "agent": agent})).await["agent"]["id"]);
    hooked.viewer.is_refused(chat(&id, "hi"), "does not handle chat").await;

    run.fires("UserPromptSubmit", json!({"prompt": "Fix the till\nHere is the file: UNSENT"})).await;
    hooked.viewer.expect(change(json!({"status": "working", "task": {"title": "Fix the till…"}}))).await;
    let mut test = call("Bash", json!({"command": "cargo test"}));
    run.fires("PreToolUse", test.clone()).await;
    hooked.viewer.expect(change(json!({"activity": "Bash", "speech": {"text": "Bash: cargo test"}}))).await;
    test["error"] = "Exit code 101\nUNSENT".into();
    run.fires("PostToolUseFailure", test).await;
    let failure = json!({"status": "warn", "action": "Failed with exit code 101: Bash: cargo test"});
    hooked.viewer.expect(json!({"type": "event", "event": failure})).await;
    let mut write =
        call("Write", json!({"file_path": run.cwd.join("till.rs"), "content": "UNSENT".repeat(500_000)}));
    run.fires("PreToolUse", write.clone()).await;
    hooked.viewer.expect(change(json!({"speech": {"text": "Write: src/till.rs"}}))).await;
    write["tool_response"] = json!({"originalFile": "UNSENT"});
    run.fires("PostToolUse", write).await;

    run.fires("StopFailure", json!({"error": "rate_limit", "last_assistant_message": "UNSENT"})).await;
    let error = json!({"message": "The model's API failed: rate limit", "retryable": false});
    hooked.viewer.expect(change(json!({"status": "error", "error": error}))).await;
    run.fires("UserPromptSubmit", json!({"prompt": format!("Use {IN_ENVIRONMENT} and go on")})).await;
    hooked.viewer.expect(change(json!({"status": "working", "task": {"title": "Use ●●●● and go on"}}))).await;
    run.fires("Notification", json!({"notification_type": "elicitation_dialog", "message": "UNSENT"})).await;
    hooked.viewer.expect(change(json!({"status": "waiting"}))).await;
    let seen = hooked.owner.watch().await.first.to_string();
    assert!(seen.contains("till") && !seen.contains("UNSENT") && !seen.contains(IN_ENVIRONMENT), "{seen}");

    append(
        &run.transcript,
        &[
            reply("m1", 10, 1),
            reply("m1", 10, 200),
            json!({"type": "user", "message": {}}),
            reply("m2", 5, 7),
        ],
    );
    run.fires("SessionEnd", json!({"reason": "prompt_input_exit"})).await;
    hooked.viewer.expect(json!({"type": "agent.remove", "id": id})).await;
    let tokens = json!({"input": 15, "output": 207, "cache_read": 2_000, "cache_write": 200});
    let row = json!({"person": hooked.owner.email, "task_title": "Use ●●●● and go on", "tokens": tokens, "usd": 0.0045});
    hooked.owner.until("/v1/me/spend", json!({"rows": [row]})).await;
}

#[tokio::test]
async fn sub_agents_sit_in_their_runs_room_and_leave_with_their_own_spend_or_with_the_run() {
    let mut hooked = Hooked::start(&[]).await;
    let (run, other) = (hooked.session("shop"), hooked.session("blog"));
    let mut worktree = hooked.session("elsewhere");
    worktree.cwd = hooked.laptop.home().join("shop-fix");
    let git = hooked.laptop.home().join("shop/.git/worktrees/shop-fix");
    [&git, &worktree.cwd].into_iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    fs::write(git.join("HEAD"), "ref: refs/heads/fix/till\n").unwrap();
    fs::write(worktree.cwd.join(".git"), format!("gitdir: {}\n", git.display())).unwrap();

    run.fires(
        "PreToolUse",
        call("Agent", json!({"description": "Find the till", "prompt": "…", "subagent_type": "Explore"})),
    )
    .await;
    for id in ["a1", "a2"] {
        run.fires("SubagentStart", json!({"agent_id": id, "agent_type": "Explore"})).await;
    }
    other.fires("SessionStart", json!({"source": "startup"})).await;
    worktree.fires("SessionStart", json!({"source": "startup"})).await;
    hooked.viewer.expect(json!({"type": "agent.add", "agent": {"name": "Claude 3"}})).await;
    let seen = hooked.owner.watch().await.first;
    let crew = json!([
        {"name": "Claude 1", "room": "shop (Mine)"},
        {"name": "Explore 1", "room": "shop (Mine)", "task": {"title": "Find the till"}, "status": "working"},
        {"name": "Explore 2", "room": "shop (Mine)", "task": null},
        {"name": "Claude 2", "room": "blog (Mine)"},
        {"name": "Claude 3", "room": "shop (Mine)", "role": "Claude Code on fix/till"},
    ]);
    assert!(fits(&seen["agents"], &crew), "{seen}");
    let mut desks = seen["layout"]["furniture"].as_array().unwrap().clone();
    for agent in seen["agents"].as_array().unwrap() {
        desks.remove(desks.iter().position(|desk| fits(desk, &agent["desk"])).expect("a desk of its own"));
    }

    let own = hooked.laptop.home().join("a1.jsonl");
    append(&own, &[reply("m1", 40, 2)]);
    run.fires(
        "SubagentStop",
        json!({"agent_id": "a1", "agent_type": "Explore", "agent_transcript_path": own}),
    )
    .await;
    hooked
        .owner
        .until("/v1/me/spend", json!({"rows": [{"agent_name": "Explore 1", "tokens": {"input": 40}}]}))
        .await;
    run.fires("Stop", json!({"stop_hook_active": false, "background_tasks": []})).await;
    hooked
        .crew_is(
            json!([{"name": "Claude 1", "status": "waiting"}, {"name": "Claude 2"}, {"name": "Claude 3"}]),
        )
        .await;
}

#[tokio::test]
async fn a_run_that_is_resumed_under_a_new_id_or_killed_leaves_no_ghost_and_is_not_counted_twice() {
    let mut hooked = Hooked::start(&[]).await;
    let agent_process = || Command::new("sleep").arg("600").kill_on_drop(true).spawn().unwrap();
    let (mut first_process, second_process) = (agent_process(), agent_process());
    let [mut first, mut second, mut third, neighbour] = ["shop"; 4].map(|project| hooked.session(project));
    (first.process, second.process, third.process) =
        (first_process.id(), first_process.id(), second_process.id());
    let mut history = vec![reply("before", 7_000, 0), reply("m1", 100, 0)];
    history[0]["timestamp"] = "2020-01-01T00:00:00Z".into();

    let begin = async |session: &Session, source: &str, history: &[Value], task: &str| {
        session.fires("SessionStart", json!({ "source": source })).await;
        session.fires("UserPromptSubmit", json!({ "prompt": task })).await;
        append(&session.transcript, history);
    };
    begin(&first, "startup", &history, "First").await;
    begin(&neighbour, "startup", &[], "Next door").await;
    first.fires("SubagentStart", json!({"agent_id": "a1", "agent_type": "Explore"})).await;
    hooked.viewer.expect(change(json!({"usage": {"session": {"usage": {"input": 100}}}}))).await;

    // In the same process, and then in a new one after a kill. Neither old run says that it has ended.
    history.push(reply("m2", 20, 0));
    begin(&second, "resume", &history, "Second").await;
    hooked.crew_is(json!([{"task": {"title": "Next door"}}, {"task": {"title": "Second"}}])).await;
    first_process.kill().await.unwrap();
    history.push(reply("m3", 3, 0));
    begin(&third, "resume", &history, "Third").await;
    third.fires("SessionStart", json!({"source": "compact"})).await;
    hooked
        .crew_is(json!([{"task": {"title": "Next door"}}, {"task": {"title": "Third"}, "status": "working"}]))
        .await;
    let rows = [100, 20, 3].map(|input| json!({"tokens": {"input": input}}));
    hooked.owner.until("/v1/me/spend", json!({ "rows": rows })).await;
}

#[tokio::test]
async fn codex_reports_through_the_same_hooks() {
    let mut hooked = Hooked::start(&[]).await;
    let mut run = hooked.session("shop");
    run.settings = ".codex/hooks.json";
    run.fires("UserPromptSubmit", json!({"prompt": "Tidy up", "model": "gpt-5", "turn_id": "t1"})).await;
    let patch = "*** Begin Patch\n*** Update File: till.rs\n@@\n-UNSENT\n+UNSENT\n*** Delete File: old.rs\n*** End Patch";
    let hook = run.asks("apply_patch", json!({ "command": patch })).await;
    let card =
        hooked.viewer.card(json!({"title": "Change till.rs and 1 more", "agentName": "Codex 1"})).await;
    let detail = text(&card["detail"]);
    assert!(
        detail.contains("Update File: till.rs\nDelete File: old.rs") && !detail.contains("UNSENT"),
        "{detail}"
    );
    hooked.viewer.delivers(click(&card, "approved")).await;
    assert_eq!(hook.decision().await, Some(json!({"behavior": "allow"})));

    let count = |total: u64| {
        let last = json!({"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 9});
        let info = json!({"total_token_usage": {"total_tokens": total}, "last_token_usage": last});
        json!({"timestamp": wire::Time::now(), "type": "event_msg", "payload": {"type": "token_count", "info": info}})
    };
    append(&run.transcript, &[count(109), count(109), count(218)]);
    run.fires("Interrupt", json!({"turn_id": "t1"})).await;
    let spend = json!({"tokens": {"input": 80, "cache_read": 120, "output": 18}});
    hooked
        .crew_is(json!([{"role": "Codex on main", "status": "waiting", "model": "gpt-5", "spend": spend}]))
        .await;
}

#[tokio::test]
async fn the_socket_is_its_users_alone_and_bad_input_does_no_harm() {
    let hooked = Hooked::start(&[]).await;
    let files = walkdir::WalkDir::new(hooked.laptop.home()).into_iter().flatten();
    let socket = files.map(|file| file.into_path()).find(|path| path.ends_with("hooks/socket")).unwrap();
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(&*socket), mode(socket.parent().unwrap())], [0o600, 0o700]);
    let (status, complaint) = hooked.laptop.start(&["hooks"]).ends().await;
    assert!(status == Some(1) && complaint.contains("running already"), "{complaint}");

    let run = hooked.session("shop");
    for input in
        [&b""[..], b"{", b"[]", b"\xff\xfe", br#"{"hook_event_name":"Novel","session_id":"s","cwd":"/"}"#]
    {
        assert_eq!(run.start_hook_with("PermissionRequest", input).await.decision().await, None);
    }
    let cut = br#"{"hook_event_name":"UserPromptSubmit","session_id":"s","cwd":"/","transcript_path":null,"prompt":"Cut \ud83d"}"#;
    run.start_hook_with("UserPromptSubmit", cut).await.decision().await;
    hooked.crew_is(json!([{"task": {"title": "Cut \u{fffd}"}}])).await;
}

#[tokio::test]
async fn an_interrupt_a_resume_in_another_folder_and_a_late_event_leave_no_ghost() {
    let mut hooked = Hooked::start(&[]).await;
    let (old, new) = (hooked.session("shop"), hooked.session("blog"));
    let left = json!({"type": "agent.remove"});
    old.fires("SessionStart", json!({"source": "startup"})).await;
    old.fires("SubagentStart", json!({"agent_id": "a1", "agent_type": "Explore"})).await;
    old.fires("PostToolUseFailure", json!({"tool_name": "Agent", "error": "", "is_interrupt": true})).await;
    hooked.viewer.expect(left.clone()).await;
    new.fires("SessionStart", json!({"source": "resume"})).await;
    hooked.viewer.expect(left).await;
    old.fires("Notification", json!({"notification_type": "idle_prompt"})).await;
    new.fires("UserPromptSubmit", json!({"prompt": "Go on"})).await;
    hooked.viewer.expect(change(json!({"task": {"title": "Go on"}}))).await;
    assert!(fits(&hooked.owner.watch().await.first["agents"], &json!([{"room": "blog (Mine)"}])));
}
