//! Every secret is a canary, used well and badly on the real command. None may turn up in anything that it gives out.

use std::fs::{self, File};

use office::settings::{SEALING_KEY, SIGNING_KEY};
use serde_json::json;
use tokio::io::AsyncWriteExt;

use super::watch::Watch;
use crate::{
    cli::Shell,
    floor::rig::{Gateway, PRIVATE, Socket, TOKEN, patch, report, request, snapshot},
    harness::{ADMIN_TOKEN, Actor, Binary, PASSWORD, Site, decision_path, fresh, text},
    turns::{ModelServer, Script, stream::events_path},
};

/// Base64, as Bedrock's keys are, which JSON and URLs can each write in another way.
const MODEL_KEY: &str = "canary0model0key0head/canary0model0key0tail+=";
const SETTINGS: [(&str, &str); 5] = [
    ("RUST_LOG", "trace"),
    ("DESKHAND_MODEL_KEY", MODEL_KEY),
    (SIGNING_KEY, "canary0signing0key"),
    (SEALING_KEY, "canary0sealing0key"),
    PRIVATE,
];

/// Returns the owner, and an actor for each other kind of credential.
async fn use_accounts(watch: &mut Watch, site: &Site) -> Vec<Actor> {
    let (stranger, operator, email) = (site.stranger(), site.operator(), "owner@example.com");
    let [first, second, wrong] = ["first", "second", "wrong"]
        .map(|which| watch.plant("a password", &format!("canary {which} password")));
    let code = watch.issue(&operator, "/v1/admin/invitations", json!({ "plan": "unlimited" }), "code").await;
    let signup = json!({ "email": email, "password": first, "code": code });
    let ended =
        stranger.with_token(&watch.issue(&stranger, "/v1/auth/signup", signup.clone(), "token").await);
    assert_ne!(watch.post(&stranger, "/v1/auth/signup", signup).await, 200);
    assert_eq!(
        watch.post(&stranger, "/v1/auth/login", json!({ "email": email, "password": wrong })).await,
        401
    );
    assert_eq!(
        watch.post(&ended, "/v1/auth/password", json!({ "current": wrong, "password": second })).await,
        403
    );
    assert_eq!(
        watch.post(&ended, "/v1/auth/password", json!({ "current": first, "password": second })).await,
        200
    );
    assert_eq!(
        watch
            .post(&operator, "/v1/admin/password-resets", json!({ "email": email, "password": first }))
            .await,
        200
    );

    let token =
        watch.issue(&stranger, "/v1/auth/login", json!({ "email": email, "password": first }), "token").await;
    let owner = stranger.with_token(&token);
    let owner = owner.in_organization(&text(&owner.get("/v1/me").await.ok()["organizations"][0]["id"]));
    owner.post("~/enable", json!({})).await.ok();
    let code = watch.issue(&owner, "/v1/me/invitations", json!({ "role": "member" }), "code").await;
    assert_eq!(watch.call(&stranger, "GET", &format!("/join/{code}"), None).await, 200);
    let member = site.newcomer().await.in_organization(&owner.organization);
    watch.plant("a member's JWT", &member.token);
    for _ in 0..2 {
        watch.post(&member, "/v1/me/invitations/accept", json!({ "code": code })).await;
    }
    let key = owner.with_token(&watch.issue(&owner, "/v1/me/keys", json!({ "name": "Script" }), "key").await);
    let connector = watch.issue(&owner, "/v1/me/connectors", json!({ "name": "Laptop" }), "key").await;
    vec![owner.clone(), owner.with_token(&connector), key, member, operator, ended]
}

/// The mistakes of someone who builds a request by hand.
async fn misuse(watch: &mut Watch, owner: &Actor, key: &str, gateway: &str) {
    let digits: u64 = watch.plant("a password of digits", "8675309086753090").parse().unwrap();
    let (email, long) = ("new@example.com", PASSWORD.repeat(100));
    let mistakes = [
        ("POST", "/v1/auth/login", json!({ "email": email, "password": digits })),
        ("POST", "/v1/auth/login", json!({ "email": PASSWORD, "password": email })),
        ("POST", "/v1/auth/login", json!(json!({ "email": email, "password": PASSWORD }).to_string())),
        ("POST", "/v1/auth/signup", json!({ "email": email, "password": digits })),
        ("POST", "/v1/auth/signup", json!({ "email": email, "password": long })),
        ("POST", "/v1/auth/signup", json!({ "email": email, "passwrod": PASSWORD })),
        ("PUT", "/v1/me/gateway", json!({ "url": gateway, "token": digits })),
        ("PUT", "/v1/me/gateway", json!({ "url": TOKEN, "token": gateway })),
        ("PUT", "/v1/me/gateway", json!({ "url": format!("{gateway}&token={TOKEN}"), "token": TOKEN })),
        ("PUT", "/v1/me/gateway", json!({ "url": gateway, "token": format!("{TOKEN}é") })),
    ];
    for (method, path, body) in mistakes {
        assert_eq!(watch.call(owner, method, path, Some(body.clone())).await, 400, "{body}");
    }
    assert_eq!(watch.call(&owner.with_token(&format!("{key}x")), "GET", "~", None).await, 401);
    assert_eq!(watch.call(&owner.in_organization(key), "GET", "~", None).await, 400);
    assert_eq!(watch.call(owner, "GET", &format!("~/memory?api_key={key}"), None).await, 400);
}

async fn meet_an_echoing_gateway(watch: &mut Watch, owner: &Actor, connector: &Actor, gateway: &mut Gateway) {
    let saving = json!({ "url": gateway.url, "token": TOKEN });
    assert_eq!(watch.call(owner, "PUT", "/v1/me/gateway", Some(saving)).await, 200);
    let refusal =
        format!("HTTP/1.1 500 {TOKEN}\r\nx-token: {TOKEN}\r\ncontent-length: {}\r\n\r\n{TOKEN}", TOKEN.len());
    let mut dial = gateway.dialled().await;
    dial.readable().await.unwrap();
    dial.write_all(refusal.as_bytes()).await.unwrap();
    watch.saw("the link", owner.link_reads("down").await.to_string());

    let link = gateway.link(snapshot(&["ada"], &[])).await;
    owner.link_reads("live").await;
    let ticket = watch.issue(owner, "/v1/me/floor/tickets", json!({}), "url").await;
    let mut viewer = Socket::dial(&ticket).await.unwrap();
    viewer.send(json!({ "type": "hello" }));
    viewer.expect(json!({ "type": "snapshot" })).await;
    let echo = format!("Refused Authorization: Bearer {TOKEN}");
    link.send(patch(
        "ada",
        json!({ "status": "error", "error": { "message": echo }, "task": echo, TOKEN: echo }),
    ));
    link.send(patch("ada", json!({ "progress": echo })));
    link.send(patch(TOKEN, json!({})));
    link.send_text(format!("Traceback: {echo}"));
    link.send_text(
        json!({ "type": "event", "event": { "text": echo } }).to_string().replace('\'', "\\u0027"),
    );
    link.send(report(request(TOKEN, "high")));
    let card = viewer.expect(json!({ "type": "approval.update" })).await;
    watch.saw("a viewer", card.to_string());
    owner.until("/v1/me/floor", json!({ "agents": [{ "status": "error" }] })).await;
    let context = format!("{}/context", decision_path(&card["approval"]["decision"]));
    assert_eq!(watch.call(owner, "GET", &context, None).await, 200);
    watch.read_everything(std::slice::from_ref(owner)).await;

    let ticket = watch.issue(connector, "/v1/me/floor/tickets", json!({}), "url").await;
    let laptop = Socket::dial(&ticket).await.unwrap();
    laptop.send(json!({ "type": "batch", "seq": 1, "messages": [snapshot(&["bo"], &[])] }));
    watch.saw(
        "a viewer",
        json!(viewer.until(json!({ "type": "snapshot", "agents": [{}, {}] })).await).to_string(),
    );
    assert!(Socket::dial(&ticket).await.is_err());
}

async fn meet_an_echoing_model(watch: &mut Watch, owner: &Actor, model: &ModelServer) {
    let echo = format!("Incorrect API key provided: {MODEL_KEY}");
    let error = json!({ "error": { "message": echo } });
    // Text comes first, so that the call is not tried again.
    let midway = || Script::new().text("Well");
    let replies = [
        Script::refusing(400, &echo),
        Script::refusing(400, &echo.replace('/', "%2F")),
        Script::refusing(500, &echo).retry_after(600),
        midway().frame(error.clone()),
        midway().bytes(format!("data: {}\n\n", error.to_string().replace('/', "\\/"))),
        midway().bytes(format!("data: {echo}\n\n")),
        Script::refusing(401, &echo),
    ];
    for reply in replies {
        model.will([reply]);
        let turn = owner.ask("Who is stuck?").await;
        assert!(turn["error"].is_object(), "{turn}");
        watch.saw("a turn", owner.detail(&turn).await.to_string());
        assert_eq!(watch.call(owner, "GET", &events_path(&turn), None).await, 200);
    }
    assert_eq!(model.last_request().headers["authorization"], format!("Bearer {MODEL_KEY}"));
}

/// The command as a client, with a key that works and with one that does not, and the same over MCP.
async fn use_clients(watch: &mut Watch, key: &Actor) {
    let shell = || Shell::at(&key.site.url).with("RUST_LOG", "trace");
    let login = shell().pipe(PASSWORD, &format!("login --email {}", key.site.newcomer().await.email)).await;
    watch.saw("login", login.err.clone() + &login.ok());
    for token in [key.token.clone(), format!("{}x", key.token)] {
        let shell = shell().with("DESKHAND_KEY", &token).with("OFFICE_TOKEN", TOKEN);
        for line in
            ["office status", "admin organizations", "office --help", "admin --help", "demo-gateway --help"]
        {
            let ran = shell.run(line).await;
            watch.saw(line, ran.out + &ran.err);
        }
        let params = json!({ "name": "manage_office", "arguments": { "action": "status" } });
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        let request = key.with_token(&token).request("POST", "/mcp").json(&call);
        let response = request.header("accept", "application/json, text/event-stream").send().await.unwrap();
        assert_eq!(response.status() == 200, token == key.token);
        watch.saw("MCP", response.text().await.unwrap());
    }
}

#[tokio::test]
async fn no_secret_turns_up_in_a_log_a_response_or_the_table() {
    let (mut watch, mut gateway, model) =
        (Watch::default(), Gateway::start().await, ModelServer::start().await);
    let given = [("the admin token", ADMIN_TOKEN), ("a password", PASSWORD), ("the gateway's token", TOKEN)];
    let halves = MODEL_KEY.trim_end_matches(['+', '=']).split('/').map(|half| ("the model's key", half));
    for (what, secret) in given.into_iter().chain(halves).chain(SETTINGS[2..4].iter().copied()) {
        watch.plant(what, secret);
    }
    let data = tempfile::tempdir().unwrap();
    let mut serving = Binary::serving(data.path(), &[&SETTINGS[..], &model.settings()].concat());
    let mut server = Binary::start(serving.stderr(File::create(data.path().join("log")).unwrap())).await;

    let actors = use_accounts(&mut watch, &server.site).await;
    let [owner, connector, key, ..] = &actors[..] else { unreachable!() };
    let harmless = fresh();
    key.write("memory/record_learning", json!({ "title": harmless, "description": "No secret" })).await.ok();
    misuse(&mut watch, owner, &key.token, &gateway.url).await;
    Box::pin(meet_an_echoing_gateway(&mut watch, owner, connector, &mut gateway)).await;
    Box::pin(meet_an_echoing_model(&mut watch, owner, &model)).await;
    Box::pin(use_clients(&mut watch, key)).await;
    watch.read_everything(&actors).await;
    assert_eq!(watch.post(owner, "/v1/auth/logout", json!({})).await, 200);

    // Killed, so that the journal still holds the earlier versions of each row.
    server.process.kill().await.unwrap();
    while let Some(line) = server.output.next_line().await.unwrap() {
        watch.saw("standard output", line);
    }
    for file in fs::read_dir(data.path()).unwrap().map(Result::unwrap) {
        watch.saw(&format!("the file {}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    let leaks = watch.leaks();
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
    // The places that were searched do show what is put there.
    assert!(watch.has_seen("table.db", &harmless) && watch.has_seen("/memory", &harmless));
    assert!(watch.has_seen("the file log", "TRACE") && watch.has_seen("the file log", "Incorrect API key"));
    assert!(watch.has_seen("a viewer", "Bearer [redacted]"));
}
