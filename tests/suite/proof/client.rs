//! One random operation, by one of the people of one organization.

use std::cell::{RefCell, RefMut};

use fastrand::Rng;
use futures::future::{join, join_all};
use serde_json::{Value, json};
use wire::Time;

use super::{
    invariant::holds,
    model::{Keyed, Model, Request, Role},
    world::{Answer, Organization, World, payload},
};
use crate::{
    harness::{Actor, decision_path, text},
    turns::conversation_path,
};

/// Clients that work at once.
pub const CLIENTS: usize = 8;
/// Clients choose among this many of the latest decisions, receipts or turns, so that they often meet on one.
const LATEST: usize = 3;
const ARTIFACTS: usize = 2;

/// What a client can be told when others act at the same time. Any other refusal is a fault.
const REFUSALS: [&str; 9] = [
    "owner_required",
    "last_owner",
    "paused_by_owner",
    "credits_required",
    "confirmation_changed",
    "confirmation_expired",
    "conversation_busy",
    "conversation_awaiting_approval",
    // With 429: a metered organization's turns are all taken.
    "service_unavailable",
];

struct Client<'a> {
    world: &'a World,
    organization: &'a Organization,
    person: usize,
    rng: RefCell<Rng>,
}

pub async fn operate(world: &World, rng: &mut Rng) {
    let organization = rng.choice(&world.organizations).unwrap();
    let person = rng.usize(..organization.people.len());
    let client = Client { world, organization, person, rng: RefCell::new(Rng::with_seed(rng.u64(..))) };
    // An operation gives `None` if there is nothing yet to do it to.
    while Box::pin(client.attempt()).await.is_none() {}
    world.count("operations");
}

impl Client<'_> {
    async fn attempt(&self) -> Option<()> {
        match self.below(100) {
            0..8 => self.write("record_learning").await,
            8..18 => self.write("record_decision").await,
            18..23 => self.write("record_commitment").await,
            23..27 => self.save_artifact().await,
            27..28 => self.amend().await,
            28..34 => self.ask().await,
            34..38 => self.repeat().await,
            38..49 => self.prepare().await,
            49..60 => self.resolve().await,
            60..62 => self.deny(self.recent_decision()?).await,
            62..66 => self.rule().await,
            66..69 => self.change_role().await,
            69..72 => self.grant().await,
            72..73 => self.change_plan().await,
            73..75 => self.switch().await,
            75..83 => self.read_decision().await,
            83..90 => self.read_turn().await,
            90..93 => self.search().await,
            _ => self.trespass().await,
        }
    }

    async fn write(&self, capability: &str) -> Option<()> {
        self.keyed(&format!("memory/{capability}"), |mark| json!({ "payload": payload(capability, mark) }))
            .await
    }

    async fn save_artifact(&self) -> Option<()> {
        let id = self.below(ARTIFACTS).to_string();
        let page = |mark: &str| json!({ "kind": "page", "title": mark, "content": "Text", "external_system": "wiki", "external_id": id });
        self.keyed("memory/sources", |mark| json!({ "payload": page(mark) })).await
    }

    /// Once approved, it makes every confirmation that was prepared under the old title fail.
    async fn amend(&self) -> Option<()> {
        let id = &self.organization.principle;
        let amendment =
            |mark: &str| json!({ "payload": { "principle_id": id, "reason": "Clearer", "title": mark } });
        self.keyed("principles/amend", amendment).await
    }

    async fn ask(&self) -> Option<()> {
        let tool = if self.one_in(2) { "record_learning" } else { "record_decision" };
        let own =
            self.model().turns.iter().rfind(|turn| turn.person == self.person).map(|turn| turn.shown.clone());
        let conversation = own.filter(|_| self.one_in(2)).map(|mut turn| turn["conversation_id"].take());
        let ask = |mark: &str| json!({ "message": format!("{tool} {mark}"), "conversation_id": conversation, "wait_ms": 0 });
        self.keyed("ask", ask).await
    }

    async fn prepare(&self) -> Option<()> {
        let decision = self.recent_decision()?;
        self.keyed("confirmations", |_| json!({ "action": "approve", "decision": decision })).await
    }

    /// The key is the request's number, which the same person also uses in the other organizations.
    async fn keyed(&self, route: &str, body: impl Fn(&str) -> Value) -> Option<()> {
        let index = self.model().keyed.len();
        let mark = format!("{}{index}", self.organization.name);
        let mut body = body(&mark);
        body["idempotency_key"] = index.to_string().into();
        let request =
            Request { by: self.credential(), ..self.as_owner(self.person, format!("~/{route}"), body) };
        self.model().keyed.push(Keyed {
            request,
            mark,
            answer: None,
            in_doubt: false,
            acknowledged_at: usize::MAX,
        });
        join_all(self.copies().map(|_| self.submit(index))).await;
        Some(())
    }

    async fn repeat(&self) -> Option<()> {
        let made = self.model().keyed.len();
        let index = self.rng.borrow_mut().choice(0..made)?;
        self.submit(index).await;
        Some(())
    }

    async fn submit(&self, index: usize) {
        let (request, acknowledged) = {
            let keyed = &self.model().keyed[index];
            (keyed.request.clone(), keyed.answer.is_some())
        };
        let Answer { reply, in_doubt } = self.send(&request).await;
        self.model().keyed[index].in_doubt |= in_doubt;
        match reply.code() {
            "ok" => self.model().acknowledge(index, reply.body),
            "owner_required" => {}
            code => {
                holds!(NothingAcknowledgedIsLost, !acknowledged, "a repeat of {} got {code}", request.path)
            }
        }
    }

    /// Sometimes with a double click, and sometimes while a colleague denies the decision.
    async fn resolve(&self) -> Option<()> {
        let index = self.recent(&self.model().confirmations, |confirmation| confirmation.end.is_none())?;
        let choice = if self.one_in(10) { "reject" } else { "confirm" };
        let (request, decision) = {
            let confirmation = &mut self.model().confirmations[index];
            let now = Time::now() + self.world.ahead.get();
            confirmation.confirmed |= choice == "confirm" && Some(now) < confirmation.expires_at;
            let path = format!("~/confirmations/{}/resolve", confirmation.id);
            (
                self.as_owner(confirmation.person, path, json!({ "decision": choice })),
                confirmation.decision.clone(),
            )
        };
        let clicks = join_all(self.copies().map(|_| self.granted(&request)));
        let (receipts, _) = join(clicks, join_all(self.one_in(4).then(|| self.deny(decision)))).await;
        for receipt in receipts.into_iter().flatten() {
            self.world.count(&format!("receipt {}", text(&receipt["state"])));
            self.model().see_receipt(index, &receipt);
        }
        Some(())
    }

    async fn deny(&self, decision: Value) -> Option<()> {
        let request = self.as_member("POST", format!("{}/deny", decision_path(&decision)));
        if let Some(denied) =
            self.granted(&Request { body: Some(json!({ "reason": "No" })), ..request }).await
        {
            holds!(NothingAcknowledgedIsLost, denied["status"] == "denied", "denying gave {denied}");
            self.model().see_decision(&text(&decision["id"]), "denied");
        }
        Some(())
    }

    async fn rule(&self) -> Option<()> {
        let (conflict, upheld) = {
            let Model { conflicts, overridden, .. } = &*self.model();
            (conflicts[self.recent(conflicts, |id| !overridden.contains(id))?].clone(), self.one_in(4))
        };
        if !upheld {
            self.model().overridden.insert(conflict.clone());
        }
        let ruling =
            json!({ "resolution": if upheld { "upheld" } else { "overridden" }, "reason": "Weighed" });
        let request = self.as_owner(self.person, format!("~/conflicts/{conflict}/resolve"), ruling);
        if self.granted(&request).await.is_some() && upheld {
            self.model().see_decision(conflict.split('.').next().unwrap(), "denied");
        }
        Some(())
    }

    async fn change_role(&self) -> Option<()> {
        let (whom, owner) = (self.below(self.organization.people.len()), !self.one_in(6));
        let before = self.model().roles[whom];
        let was_owner = before.owner?;
        self.model().roles[whom] = Role { owner: None, changes: before.changes + 1 };
        let user = &self.organization.people[whom].signed_in.user;
        let change = json!({ "role": if owner { "owner" } else { "member" } });
        let request = self.as_owner(self.person, format!("/v1/me/members/{user}"), change);
        let Answer { reply, in_doubt } = self.send(&Request { method: "PATCH", ..request }).await;
        let owner = match (reply.code(), in_doubt) {
            ("ok", _) => owner,
            (_, false) => was_owner,
            (_, true) => {
                let members = self.read("/v1/me/members".into()).await;
                let mut members = members["items"].as_array().unwrap().iter();
                members.any(|member| member["user_id"] == **user && member["role"] == "owner")
            }
        };
        self.model().roles[whom].owner = Some(owner);
        Some(())
    }

    /// About as much as the organization spends, so that its credit sometimes runs out.
    async fn grant(&self) -> Option<()> {
        let micros = 1 + self.below(55_000) as u64;
        self.model().granted_micros += micros;
        let grant =
            json!({ "usd": micros as f64 / 1e6, "idempotency_key": self.model().granted_micros.to_string() });
        let request = self.as_operator("POST", "/credits", grant);
        for answer in join_all(self.copies().map(|_| self.send(&request))).await {
            answer.reply.ok();
        }
        Some(())
    }

    async fn change_plan(&self) -> Option<()> {
        let plan = if self.one_in(4) { "unlimited" } else { "metered" };
        self.send(&self.as_operator("PATCH", "", json!({ "plan": plan }))).await.reply.ok();
        Some(())
    }

    async fn switch(&self) -> Option<()> {
        let path = if self.one_in(12) { "~/pause" } else { "~/resume" };
        self.send(&self.as_owner(self.person, path.into(), json!({}))).await;
        Some(())
    }

    async fn read_decision(&self) -> Option<()> {
        let decision = self.recent_decision()?;
        let id = text(&decision["id"]);
        let settled = self.model().settled.contains_key(&id);
        let status = text(&self.read(decision_path(&decision)).await["status"]);
        holds!(NothingAcknowledgedIsLost, !settled || status != "pending", "{id} is pending again");
        self.model().see_decision(&id, &status);
        Some(())
    }

    async fn read_turn(&self) -> Option<()> {
        let index = self.recent(&self.model().turns, |turn| turn.shown["state"] == "running")?;
        let (person, path) = {
            let turn = &self.model().turns[index];
            (turn.person, turn_path(&turn.shown))
        };
        let by = self.organization.people[person].key.clone();
        let detail = self.send(&Request { by, ..self.as_member("GET", path) }).await.reply.ok();
        self.model().see_turn(index, &detail);
        Some(())
    }

    async fn search(&self) -> Option<()> {
        let learned =
            |keyed: &&Keyed| keyed.answer.is_some() && keyed.request.path.ends_with("record_learning");
        let marks: Vec<_> =
            self.model().keyed.iter().filter(learned).map(|keyed| keyed.mark.clone()).collect();
        let mark = self.rng.borrow_mut().choice(marks)?;
        let found = self.read(format!("~/memory/search?query={mark}&limit=1")).await;
        holds!(
            NothingAcknowledgedIsLost,
            found["items"][0]["title"] == mark,
            "searching {mark} gave {found}"
        );
        Some(())
    }

    /// Names something of another organization, to which this person also belongs.
    async fn trespass(&self) -> Option<()> {
        let others = self.world.organizations.iter().filter(|other| other.id != self.organization.id);
        let other = self.rng.borrow_mut().choice(others.collect::<Vec<_>>())?;
        let decision = decision_path(other.model.borrow().decisions.last()?);
        let receipt = format!("~/confirmations/{}", other.model.borrow().confirmations.last()?.id);
        let turn = turn_path(&other.model.borrow().turns.last()?.shown);
        let key = self.organization.people[self.person].key.in_organization(&other.id);
        let denial = Some(json!({ "reason": "No" }));
        let (request, expected) = match self.below(5) {
            0 => (Request { by: key, ..self.as_member("GET", decision) }, "forbidden"),
            1 => {
                (Request { body: denial, ..self.as_member("POST", format!("{decision}/deny")) }, "not_found")
            }
            2 => (self.as_member("GET", decision), "not_found"),
            3 => (self.as_member("GET", receipt), "not_found"),
            _ => (self.as_member("GET", turn), "not_found"),
        };
        let reply = self.world.send(self.organization, &request).await.reply;
        holds!(NothingCrossesOrganizations, reply.code() == expected, "{} gave {}", request.path, reply.body);
        Some(())
    }

    async fn send(&self, request: &Request) -> Answer {
        let answer = self.world.send(self.organization, request).await;
        let code = answer.reply.code();
        assert!(code == "ok" || REFUSALS.contains(&code), "{} gave {}", request.path, answer.reply.body);
        answer
    }

    /// The answer, unless it was a refusal.
    async fn granted(&self, request: &Request) -> Option<Value> {
        Some(self.send(request).await.reply).filter(|reply| reply.status == 200).map(|reply| reply.body)
    }

    async fn read(&self, path: String) -> Value {
        self.send(&self.as_member("GET", path)).await.reply.ok()
    }

    fn as_member(&self, method: &'static str, path: String) -> Request {
        Request { by: self.credential(), needs_owner: None, method, path, body: None }
    }

    fn as_owner(&self, person: usize, path: String, body: Value) -> Request {
        let by = self.organization.people[person].signed_in.clone();
        Request { by, needs_owner: Some(person), method: "POST", path, body: Some(body) }
    }

    fn as_operator(&self, method: &'static str, rest: &str, body: Value) -> Request {
        let path = format!("/v1/admin/organizations/{}{rest}", self.organization.id);
        Request { by: self.credential().site.operator(), needs_owner: None, method, path, body: Some(body) }
    }

    fn credential(&self) -> Actor {
        let person = &self.organization.people[self.person];
        if self.one_in(2) { person.key.clone() } else { person.signed_in.clone() }
    }

    fn recent_decision(&self) -> Option<Value> {
        let Model { decisions, settled, .. } = &*self.model();
        Some(decisions[self.recent(decisions, |it| !settled.contains_key(&text(&it["id"])))?].clone())
    }

    /// The index of one of the latest items, and mostly of one that is still open.
    fn recent<T>(&self, items: &[T], is_open: impl Fn(&T) -> bool) -> Option<usize> {
        let any = self.one_in(5);
        let latest = (0..items.len()).rev().filter(|index| any || is_open(&items[*index])).take(LATEST);
        self.rng.borrow_mut().choice(latest.collect::<Vec<_>>())
    }

    /// An impatient client sends a request again before it has been answered.
    fn copies(&self) -> std::ops::Range<usize> {
        0..1 + usize::from(self.one_in(8))
    }

    fn one_in(&self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn below(&self, limit: usize) -> usize {
        self.rng.borrow_mut().usize(..limit)
    }

    fn model(&self) -> RefMut<'_, Model> {
        self.organization.model.borrow_mut()
    }
}

pub fn turn_path(turn: &Value) -> String {
    format!("{}?turn_id={}", conversation_path(turn), text(&turn["turn_id"]))
}
