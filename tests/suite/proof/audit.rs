//! Holds all that an installation has stored to what its clients were told, once nothing is running.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;
use store::{Table, keys};
use wire::Time;

use super::{
    client::turn_path,
    invariant::holds,
    model::{Keyed, Model},
    world::{Organization, QUOTA, World},
};
use crate::{
    harness::{Actor, Site, text},
    turns::ModelServer,
};

const DAY_MS: i64 = 86_400_000;

/// One organization, as its owner can read it.
struct Books {
    actions: Vec<Value>,
    records: Vec<Value>,
    pending: Vec<Value>,
    charges: Vec<Value>,
    balance_usd: f64,
    /// The mark of each question in any conversation.
    questions: Vec<String>,
    artifacts: Vec<Value>,
    revision: Value,
}

/// Returns how many changes to records each organization's logs should hold.
pub async fn audit(world: &World, site: &Site, model_server: &ModelServer) -> Vec<usize> {
    let mut changes = Vec::new();
    for organization in &world.organizations {
        let owner = check_roles(organization, site).await;
        read_again(organization, site).await;
        let books = Books::read(world, organization, &owner).await;
        let model = organization.model.borrow();
        books.check_requests(&model);
        books.check_approvals(&model);
        books.check_effects(&model);
        books.check_turns(&model);
        books.check_money(&model);
        changes.push(books.records.len() + books.executed("upsert_source_artifact").count());
    }
    let requests = model_server.requests();
    let openings = requests.iter().filter(|request| request.said_by("tool").is_empty());
    for (question, times) in counts(openings.map(|request| request.said_by("user").pop().unwrap().to_owned()))
    {
        holds!(NothingRunsTwice, times == 1, "the model was asked {question:?} {times} times");
    }
    changes
}

/// The logs that search follows have no route of their own.
pub async fn audit_change_logs(world: &World, table: &Table, expected: &[usize]) {
    for (organization, expected) in world.organizations.iter().zip(expected) {
        let id = organization.id.parse().unwrap();
        let heads = table.heads::<Value>(id).await.unwrap().0.0;
        for (index, head) in heads.iter().enumerate() {
            let log = table.query_all::<Value>(keys::office::changes(id, index).first(1_000)).await.unwrap();
            let numbers: Vec<u64> = log.iter().map(|row| row.version.key().sort().parse().unwrap()).collect();
            holds!(
                SequencesHaveNoGaps,
                numbers.iter().copied().eq(1..=head.sequence),
                "{head:?} has {numbers:?}"
            );
        }
        let logged: u64 = heads.iter().map(|head| head.sequence).sum();
        holds!(SequencesHaveNoGaps, logged == *expected as u64, "{logged} of {expected} changes are logged");
    }
}

/// Returns an owner.
async fn check_roles(organization: &Organization, site: &Site) -> Actor {
    let members = organization.people[0].signed_in.at(site).all("/v1/me/members").await;
    let mut owner = None;
    for (person, role) in organization.people.iter().zip(&organization.model.borrow().roles) {
        let member = members.iter().find(|member| member["user_id"] == person.signed_in.user).unwrap();
        holds!(NothingAcknowledgedIsLost, role.owner == Some(member["role"] == "owner"), "{member}");
        owner = owner.or((member["role"] == "owner").then(|| person.signed_in.at(site)));
    }
    holds!(RolesHold, owner.is_some(), "no owner is left among {members:?}");
    owner.unwrap()
}

/// Every receipt and turn that was acknowledged.
async fn read_again(organization: &Organization, site: &Site) {
    let model = &organization.model;
    let read = async |person: usize, path: &str| {
        let reply = organization.people[person].signed_in.at(site).get(path).await;
        holds!(NothingAcknowledgedIsLost, reply.status == 200, "{path} gives {}", reply.body);
        reply.body
    };
    let receipts: Vec<_> =
        model.borrow().confirmations.iter().map(|it| (it.person, it.id.clone(), it.end.clone())).collect();
    for (index, (person, id, end)) in receipts.into_iter().enumerate() {
        let receipt = read(person, &format!("~/confirmations/{id}")).await;
        holds!(
            NothingAcknowledgedIsLost,
            end.as_ref().is_none_or(|end| receipt["state"] == **end),
            "{end:?} is {receipt}"
        );
        model.borrow_mut().see_receipt(index, &receipt);
    }
    let turns: Vec<_> =
        model.borrow().turns.iter().map(|turn| (turn.person, turn_path(&turn.shown))).collect();
    for (index, (person, path)) in turns.into_iter().enumerate() {
        let detail = read(person, &path).await;
        model.borrow_mut().see_turn(index, &detail);
    }
}

impl Books {
    async fn read(world: &World, organization: &Organization, owner: &Actor) -> Self {
        let list = async |by: &Actor, path: &str| {
            let items = by.all(&format!("{path}?limit=100")).await;
            items.iter().for_each(|item| world.check_is_own(organization, item));
            items
        };
        let mut questions = Vec::new();
        for person in organization.people.iter().map(|person| person.key.at(&owner.site)) {
            for conversation in list(&person, "~/conversations").await {
                let detail = person
                    .get(&format!("~/conversations/{}?limit=100", text(&conversation["id"])))
                    .await
                    .ok();
                let asked =
                    detail["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "user");
                questions.extend(
                    asked.map(|message| text(&message["content"]).split(' ').next_back().unwrap().to_owned()),
                );
            }
        }
        let actions = list(owner, "~/actions").await;
        let mut artifacts = Vec::new();
        let saved = actions.iter().filter_map(|action| action["outcome"]["result"].get("artifact_id"));
        for id in counts(saved.map(text)).keys() {
            artifacts.push(owner.get(&format!("~/memory/sources/{id}")).await.ok());
        }
        Self {
            actions,
            records: list(owner, "~/memory").await,
            pending: list(owner, "~/decisions").await,
            charges: list(owner, "/v1/me/usage").await,
            balance_usd: owner.get("/v1/me/usage?limit=1").await.ok()["balance_usd"].as_f64().unwrap(),
            questions,
            artifacts,
            revision: owner.get(&format!("~/principles/{}", organization.principle)).await.ok()["revision"]
                .take(),
        }
    }

    /// What was acknowledged is there once, what was refused is not there, and what is in doubt is there at most once.
    fn check_requests(&self, model: &Model) {
        let actions = counts(self.actions.iter().map(|action| mark(&action["payload"])));
        let questions = counts(self.questions.iter().cloned());
        let ids: HashMap<_, _> =
            self.actions.iter().map(|action| (mark(&action["payload"]), &action["id"])).collect();
        for keyed in model.keyed.iter().filter(|keyed| keyed.request.path != "~/confirmations") {
            let (mark, asks) = (&keyed.mark, keyed.request.path == "~/ask");
            let [actions, questions] =
                [&actions, &questions].map(|found| found.get(mark).copied().unwrap_or(0));
            holds!(
                NothingRunsTwice,
                actions.max(questions) <= 1,
                "{mark}: {actions} actions, {questions} questions"
            );
            if let Some(id) = keyed.made() {
                let there = if asks { questions == 1 } else { ids.get(mark) == Some(&id) };
                holds!(NothingAcknowledgedIsLost, there, "{mark} made {id}, which is not there");
            } else {
                holds!(
                    NothingRunsWithoutApproval,
                    keyed.in_doubt || actions + questions == 0,
                    "{mark} was refused"
                );
            }
        }
    }

    fn check_approvals(&self, model: &Model) {
        let succeeded = model.confirmations.iter().filter(|it| it.end.as_deref() == Some("succeeded"));
        let approvals = counts(succeeded.map(|confirmation| text(&confirmation.decision["id"])));
        for action in self.actions.iter().filter(|action| action["capability"] != "record_principle") {
            let (id, conflicts) = (text(&action["id"]), action["verdict"]["conflicts"].as_array().unwrap());
            let settled = model.settled.get(&id);
            holds!(
                NothingAcknowledgedIsLost,
                settled.is_none_or(|it| action["status"] == **it),
                "{settled:?}: {action}"
            );
            let approvals = approvals.get(&id).copied().unwrap_or(0);
            holds!(NothingRunsTwice, approvals <= 1, "{approvals} receipts succeeded for {action}");
            let guarded =
                action["capability"] == "record_decision" || action["capability"] == "amend_principle";
            if action["status"] == "executed" && (guarded || !conflicts.is_empty()) {
                let overridden =
                    conflicts.iter().all(|conflict| model.overridden.contains(&text(&conflict["id"])));
                holds!(NothingRunsWithoutApproval, approvals == 1 && overridden, "{action}");
            }
        }
        let unopposed = self.executed("record_commitment").filter(|action| action["decision"].is_null());
        let at = |action: &Value| serde_json::from_value::<Time>(action["created_at"].clone()).unwrap().0;
        let mut times: Vec<_> = unopposed.map(at).collect();
        times.sort();
        for run in times.windows(QUOTA + 1) {
            holds!(NothingRunsWithoutApproval, run[QUOTA] - run[0] >= DAY_MS, "over the quota at {run:?}");
        }
        let waiting = self.actions.iter().filter(|action| action["status"] == "pending");
        let waiting = counts(waiting.map(|action| text(&action["id"])));
        let listed = counts(self.pending.iter().map(|decision| text(&decision["ref"]["id"])));
        holds!(NothingAcknowledgedIsLost, waiting == listed, "{waiting:?} wait, and {listed:?} are listed");
    }

    /// Memory holds the work of the actions that ran, and of no others.
    fn check_effects(&self, model: &Model) {
        let recording =
            ["record_learning", "record_decision", "record_commitment"].map(|kind| self.executed(kind));
        let ran = counts(recording.into_iter().flatten().map(|action| mark(&action["payload"])));
        let stored = counts(self.records.iter().map(|record| mark(&record["payload"])));
        for (mark, times) in &stored {
            holds!(NothingRunsTwice, *times == 1, "{mark} is recorded {times} times");
            holds!(NothingRunsWithoutApproval, ran.contains_key(mark), "{mark} is recorded, and never ran");
        }
        holds!(NothingAcknowledgedIsLost, ran == stored, "{ran:?} ran, and {stored:?} are recorded");

        for artifact in &self.artifacts {
            let kept = model.keyed.iter().find(|keyed| artifact["title"] == keyed.mark).unwrap();
            let replaces = |keyed: &&Keyed| {
                keyed.answer.as_ref().is_some_and(|answer| answer["result"]["artifact_id"] == artifact["id"])
            };
            let later = model.keyed.iter().skip(kept.acknowledged_at).find(replaces).map(|keyed| &keyed.mark);
            holds!(NothingAcknowledgedIsLost, later.is_none(), "{later:?} was saved after {artifact}");
        }
        let amendments = self.executed("amend_principle").count();
        holds!(
            SequencesHaveNoGaps,
            self.revision == 1 + amendments,
            "{amendments} amendments: {}",
            self.revision
        );
    }

    /// A turn's state tells what became of its action, and a conversation has one open turn at most.
    fn check_turns(&self, model: &Model) {
        for turn in &model.turns {
            let action = self.actions.iter().find(|action| action["payload"]["title"] == turn.mark);
            let expected = match (turn.shown["state"].as_str().unwrap(), turn.shown["resolution"].as_str()) {
                ("awaiting_approval", _) => "pending",
                ("completed", Some("denied")) => "denied",
                ("completed", _) => "executed",
                _ => continue,
            };
            let fits = action.is_some_and(|action| action["status"] == expected);
            holds!(NothingAcknowledgedIsLost, fits, "{} has the action {action:?}", turn.shown);
        }
        let shown = model.turns.iter().map(|turn| &turn.shown);
        let open = shown.filter(|turn| turn["state"] == "running" || turn["state"] == "awaiting_approval");
        for (conversation, turns) in counts(open.map(|turn| text(&turn["conversation_id"]))) {
            holds!(NothingRunsTwice, turns == 1, "{conversation} has {turns} open turns");
        }
    }

    fn check_money(&self, model: &Model) {
        let micros = |usd: f64| (usd * 1e6).round() as i64;
        let metered = self.charges.iter().filter(|charge| charge["metered"] == true);
        let spent: i64 = metered.map(|charge| micros(charge["usd"].as_f64().unwrap())).sum();
        let (granted, balance) = (model.granted_micros as i64, micros(self.balance_usd));
        holds!(BalancesAddUp, granted - spent == balance, "{granted} less {spent} is not {balance}");

        let charged = |field: &str, tokens: bool| {
            let charges = self.charges.iter().filter(|charge| charge["tokens"].is_object() == tokens);
            counts(charges.filter_map(|charge| Some(charge[field].as_str()?.to_owned())))
        };
        let actions = counts(self.actions.iter().map(|action| text(&action["id"])));
        holds!(BalancesAddUp, charged("action_id", false) == actions, "an action has no fee, or two");
        let (fees, calls) = (charged("turn_id", false), charged("turn_id", true));
        let each_once = fees.len() == self.questions.len() && fees.values().all(|times| *times == 1);
        holds!(BalancesAddUp, each_once, "{} questions have the fees {fees:?}", self.questions.len());
        for turn in model.turns.iter().map(|turn| &turn.shown) {
            let calls = calls.get(&text(&turn["turn_id"])).copied().unwrap_or(0);
            let expected = match (turn["state"].as_str().unwrap(), turn.get("resolution")) {
                ("completed", None) => 2..=2,
                ("completed" | "awaiting_approval", _) => 1..=1,
                _ => 0..=2,
            };
            holds!(BalancesAddUp, expected.contains(&calls), "{turn} paid for {calls} model calls");
        }
    }

    fn executed(&self, capability: &'static str) -> impl Iterator<Item = &Value> {
        self.actions
            .iter()
            .filter(move |action| action["capability"] == capability && action["status"] == "executed")
    }
}

fn mark(payload: &Value) -> String {
    text(payload.get("title").unwrap_or(&payload["description"]))
}

fn counts(items: impl Iterator<Item = String>) -> BTreeMap<String, usize> {
    items.fold(BTreeMap::new(), |mut counts, item| {
        *counts.entry(item).or_default() += 1;
        counts
    })
}
