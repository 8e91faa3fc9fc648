//! The limits in `docs/limits.md` that no other module's story reaches.

use std::iter::repeat_with;

use futures::future::join_all;
use office::{access::Bearer, gateway::sources};
use serde_json::{Value, json};
use store::{Key, Txn, keys};
use wire::{KeyId, OrganizationId, PrincipleId, accounts::Credential};

use crate::{
    harness::*,
    turns::{Script, office_with},
};

/// Changes a row as many requests would have.
async fn rewrite(app: &App, key: Key, change: impl FnOnce(&mut Value)) {
    let (mut row, mut txn) = (app.office.table.get::<Value>(&key).await.unwrap().unwrap(), Txn::new());
    change(&mut row.value);
    txn.update(&row.version, &row.value);
    app.office.table.commit(txn).await.unwrap();
}

async fn store_all(app: &App, rows: Vec<(Key, Value)>) {
    for rows in rows.chunks(100) {
        let mut txn = Txn::new();
        rows.iter().for_each(|(key, value)| _ = txn.set(key.clone(), value));
        app.office.table.commit(txn).await.unwrap();
    }
}

#[track_caller]
fn assert_throttled(reply: Reply, limit: &str) {
    assert!(reply.headers.contains_key("retry-after"), "{reply:?}");
    let error = reply.refused(429, "service_unavailable");
    assert!(text(&error["message"]).contains(limit), "{error}");
}

#[tokio::test]
async fn a_users_keys_that_act_too_fast_hold_up_neither_reads_nor_the_person() {
    let app = App::start().await;
    let owner = app.owner().await;
    let (key, id) = owner.key(json!({})).await;
    let strict = app.another_with(&[("DESKHAND_ACTIONS_PER_SECOND", "1")]).await;
    let (owner, key) = (owner.at(&strict), key.at(&strict));
    let replies = join_all((0..30).map(|_| key.write("memory/record_learning", learning("Note")))).await;
    let (written, refused): (Vec<_>, Vec<_>) = replies.into_iter().partition(|reply| reply.status == 200);
    assert!(!refused.is_empty());
    refused.into_iter().for_each(|reply| assert_throttled(reply, "1 actions a second"));
    assert_eq!(key.all("~/memory").await.len(), written.len());
    strict.advance(1);
    key.write("memory/record_learning", learning("Note")).await.ok();
    owner.call("DELETE", &format!("/v1/me/keys/{id}"), None).await.ok();
}

#[tokio::test]
async fn a_user_has_only_so_many_event_streams_open() {
    let (app, owner, model) = office_with(&[("DESKHAND_STREAMS_PER_USER", "2")]).await;
    model.will([Script::new().text("Thinking").stall(), Script::new().text("Thinking").stall()]);
    let (turn, other) = (owner.begin().await, app.owner().await);
    let (first, _second) = (owner.listen(&turn, 0).await, owner.listen(&turn, 0).await);
    let path =
        format!("~/conversations/{}/turns/{}/events", text(&turn["conversation_id"]), text(&turn["turn_id"]));
    assert_throttled(owner.get(&path).await, "2 open event streams");
    other.listen(&other.begin().await, 0).await;
    drop(first);
    let reopened = async || owner.request("GET", &path).send().await.unwrap().error_for_status().ok();
    eventually("a closed stream to make room", reopened).await;
}

#[tokio::test]
async fn open_signups_are_limited_across_processes_and_invitations_still_work() {
    let app = App::with(&[("DESKHAND_SIGNUPS_PER_HOUR", "3")]).await;
    let (owner, other) = (app.newcomer().await, app.another().await);
    let sign_up = async |site: &App| {
        let request = json!({ "email": format!("{}@example.com", fresh()), "password": PASSWORD });
        site.stranger().post("/v1/auth/signup", request).await
    };
    let replies = join_all([&app, &other, &app, &other].map(sign_up)).await;
    let refused: Vec<_> = replies.into_iter().filter(|reply| reply.status != 200).collect();
    assert_eq!(refused.len(), 2);
    refused.into_iter().for_each(|reply| assert_throttled(reply, "3 signups an hour"));
    owner.invite("member").await;
    app.advance(3_600);
    sign_up(&app).await.ok();
}

#[tokio::test]
async fn invitations_members_and_memberships_are_limited() {
    let app = App::start().await;
    let (owner, late) = (app.owner().await, app.newcomer().await);
    let organization: OrganizationId = owner.organization.parse().unwrap();
    let invite = async || owner.post("/v1/me/invitations", json!({ "role": "member" })).await;
    let member = owner.invite("member").await;
    rewrite(&app, keys::accounts::invitation_count(organization), |row| row["count"] = json!(1_999)).await;
    let code = json!({ "code": invite().await.ok()["code"] });
    assert_throttled(invite().await, "2000 invitations a day");
    app.advance(86_400);
    invite().await.ok();

    let accept = async || late.post("/v1/me/invitations/accept", code.clone()).await;
    rewrite(&app, keys::accounts::organization(organization), |row| {
        assert_eq!(std::mem::replace(&mut row["members"], json!(5_000)), 2);
    })
    .await;
    accept().await.invalid("at most 5000 members");
    owner.call("DELETE", &format!("/v1/me/members/{}", member.user), None).await.ok();
    let belongs_to = async |count: usize| {
        let organizations: Vec<_> = repeat_with(OrganizationId::mint).take(count).collect();
        let user = keys::accounts::user(late.user.parse().unwrap());
        rewrite(&app, user, |row| row["organizations"] = json!(organizations)).await;
    };
    belongs_to(50).await;
    accept().await.invalid("at most 50 organizations");
    belongs_to(49).await;
    accept().await.ok();
}

#[tokio::test]
async fn a_members_keys_are_limited_exactly_and_revoking_one_makes_room() {
    let app = App::start().await;
    let owner = app.owner().await;
    let (organization, (_, id)) = (owner.organization.parse().unwrap(), owner.key(json!({})).await);
    let key =
        app.office.table.get::<Value>(&keys::accounts::api_key(organization, id.parse().unwrap())).await;
    let membership = text(&key.unwrap().unwrap()["membership"]).parse().unwrap();
    rewrite(&app, keys::accounts::key_count(organization, membership), |row| row["count"] = json!(998)).await;
    let issue = async |kind: &str| owner.post(&format!("/v1/me/{kind}"), json!({ "name": "More" })).await;
    let replies = join_all(["keys", "connectors", "keys", "connectors"].map(issue)).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 200).count(), 2);
    for _ in 0..2 {
        owner.call("DELETE", &format!("/v1/me/keys/{id}"), None).await.ok();
    }
    issue("keys").await.ok();
    assert!(text(&issue("keys").await.refused(403, "forbidden")["message"]).contains("1000 keys"));
}

#[tokio::test]
async fn a_floor_takes_only_so_many_connectors_and_all_can_die_at_once() {
    let app = App::start().await;
    let (owner, office) = (app.owner().await, &app.office);
    let (organization, user) = (owner.organization.parse().unwrap(), owner.user.parse().unwrap());
    let connector = async || {
        let id: KeyId =
            text(&owner.post("/v1/me/connectors", json!({ "name": "A" })).await.ok()["id"]).parse().unwrap();
        (id, Bearer { organization, user, credential: Credential::Key(id) })
    };
    let ((id, first), (_, last), (_, late)) = (connector().await, connector().await, connector().await);
    sources::enlist(office, &first).await.unwrap();
    let row =
        office.table.get::<Value>(&keys::floor::connector(organization, id)).await.unwrap().unwrap().value;
    let copies = repeat_with(|| (keys::floor::connector(organization, KeyId::mint()), row.clone()));
    store_all(&app, copies.take(498).collect()).await;
    for _ in 0..2 {
        sources::enlist(office, &last).await.unwrap();
    }
    assert!(sources::enlist(office, &late).await.unwrap_err().to_string().contains("500 connectors"));
    owner.call("DELETE", &format!("/v1/me/keys/{id}"), None).await.ok();
    assert_eq!(sources::in_force(office, organization).await.unwrap().identities().len(), 1);
}

#[tokio::test]
async fn principles_are_limited_in_number_and_size_and_one_can_always_be_retired() {
    let app = App::start().await;
    for (copies, bytes, limit) in
        [(499, 100, "at most 500 active principles"), (4, 999_900, "at most 4000000 bytes")]
    {
        let owner = app.owner().await;
        let (organization, id) =
            (owner.organization.parse().unwrap(), owner.adopt(json!({}), json!({})).await);
        let rule =
            app.office.table.get::<Value>(&keys::office::rule(organization, id.parse().unwrap())).await;
        let mut rule = rule.unwrap().unwrap().value;
        let copy = |id: PrincipleId| {
            (rule["id"], rule["bytes"]) = (json!(id), json!(bytes));
            (keys::office::rule(organization, id), rule.clone())
        };
        store_all(&app, repeat_with(PrincipleId::mint).take(copies).map(copy).collect()).await;
        let more = json!({ "title": "More", "applies_to": {}, "constraint_spec": {} });
        owner.write("memory/record_principle", more).await.invalid(limit);
        owner.write("principles/retire", json!({ "principle_id": id, "reason": "Room" })).await.ok();
    }
}

#[tokio::test]
async fn text_is_taken_up_to_its_length_and_no_further() {
    let app = App::start().await;
    let owner = app.owner().await;
    let principle = json!({ "title": "Rule", "applies_to": {}, "constraint_spec": {} });
    let denial =
        decision_path(&owner.write("memory/record_principle", principle).await.ok()["decision"]) + "/deny";
    let fields = [
        ("/v1/me/keys", "name", 200, json!({})),
        (&denial, "reason", 4_000, json!({})),
        ("~/ask", "message", 100_000, json!({ "idempotency_key": "k", "wait_ms": 0 })),
        ("/v1/auth/signup", "password", 1_024, json!({ "email": "long@example.com" })),
    ];
    for (path, field, most, mut body) in fields {
        body[field] = json!("é".repeat(most + 1));
        owner.post(path, body.clone()).await.invalid(field);
        body[field] = json!("é".repeat(most));
        owner.post(path, body).await.ok();
    }
}

#[tokio::test]
async fn every_route_refuses_a_query_key_that_it_does_not_know() {
    let app = App::start().await;
    let owner = app.owner().await;
    for (path, operations) in
        document()["paths"].as_object().unwrap().iter().filter(|(path, _)| path.starts_with("/v1/"))
    {
        let actor = if path.starts_with("/v1/admin/") { app.operator() } else { owner.clone() };
        let path = format!("{}?stray=1", path.replace("{source}", "office").replace(['{', '}'], ""));
        for method in operations.as_object().unwrap().keys() {
            actor.call(&method.to_uppercase(), &path, None).await.invalid("stray");
        }
    }
    app.stranger().get("/v1/me?stray=1").await.refused(401, "unauthenticated");
    app.stranger().get("/health?probe=1").await.ok();
}
