//! What the clients of one organization have sent and been told. Each answer is held to what was known before it.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use wire::Time;

use super::invariant::holds;
use crate::{
    harness::{Actor, text},
    turns::stream::output,
};

#[derive(Clone)]
pub struct Request {
    pub by: Actor,
    /// The person who has to be an owner for it, if anybody has.
    pub needs_owner: Option<usize>,
    pub method: &'static str,
    pub path: String,
    pub body: Option<Value>,
}

/// A request with an idempotency key, which any client may send again at any time.
pub struct Keyed {
    pub request: Request,
    /// A word that no other request has. It ends up in whatever this one makes.
    pub mark: String,
    pub answer: Option<Value>,
    /// A copy of it got no clear answer, and so may have landed.
    pub in_doubt: bool,
    /// How many keyed requests had been made when it was first acknowledged.
    pub acknowledged_at: usize,
}

impl Keyed {
    /// The id of what it made, once acknowledged.
    pub fn made(&self) -> Option<&Value> {
        self.answer.as_ref().map(id_in)
    }
}

pub struct Confirmation {
    pub person: usize,
    pub id: String,
    pub decision: Value,
    pub expires_at: Option<Time>,
    /// Its owner clicked Confirm before it expired.
    pub confirmed: bool,
    /// The state in which it was seen to end.
    pub end: Option<String>,
}

pub struct Turn {
    pub person: usize,
    pub mark: String,
    pub shown: Value,
    events: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Role {
    /// Unknown while a change is in flight.
    pub owner: Option<bool>,
    pub changes: usize,
}

#[derive(Default)]
pub struct Model {
    pub roles: Vec<Role>,
    pub keyed: Vec<Keyed>,
    pub decisions: Vec<Value>,
    /// The status in which each decision was seen to end.
    pub settled: HashMap<String, String>,
    pub conflicts: Vec<String>,
    /// The conflicts that an owner has asked to override.
    pub overridden: HashSet<String>,
    pub confirmations: Vec<Confirmation>,
    pub turns: Vec<Turn>,
    pub granted_micros: u64,
}

impl Model {
    pub fn acknowledge(&mut self, index: usize, answer: Value) {
        let Keyed { request, mark, answer: earlier, .. } = &self.keyed[index];
        if let Some(earlier) = earlier {
            return holds!(NothingRunsTwice, id_in(earlier) == id_in(&answer), "{earlier}, then {answer}");
        }
        let person = request.needs_owner.unwrap();
        if let Some(id) = answer.get("confirmation_id") {
            self.confirmations.push(Confirmation {
                person,
                id: text(id),
                decision: request.body.as_ref().unwrap()["decision"].clone(),
                expires_at: serde_json::from_value(answer["expires_at"].clone()).unwrap(),
                confirmed: false,
                end: None,
            });
        } else if answer.get("turn_id").is_some() {
            self.turns.push(Turn { person, mark: mark.clone(), shown: answer.clone(), events: Vec::new() });
        } else {
            self.decisions.extend(answer.get("decision").cloned());
            let conflicts = answer["verdict"]["conflicts"].as_array().unwrap();
            self.conflicts.extend(conflicts.iter().map(|conflict| text(&conflict["id"])));
        }
        let made = self.keyed.len();
        (self.keyed[index].answer, self.keyed[index].acknowledged_at) = (Some(answer), made);
    }

    pub fn see_decision(&mut self, id: &str, status: &str) {
        if status != "pending" {
            let first = self.settled.entry(id.to_owned()).or_insert_with(|| status.to_owned());
            holds!(NothingRunsTwice, first == status, "the decision {id} was {first}, and then {status}");
        }
    }

    pub fn see_receipt(&mut self, index: usize, receipt: &Value) {
        let (confirmation, state) = (&mut self.confirmations[index], text(&receipt["state"]));
        if matches!(&*state, "succeeded" | "failed" | "rejected") {
            let first = confirmation.end.get_or_insert_with(|| state.clone());
            holds!(NothingRunsTwice, *first == state, "a receipt was {first}, and then {receipt}");
        }
        if state == "succeeded" {
            holds!(NothingRunsWithoutApproval, confirmation.confirmed, "nobody confirmed {receipt} in time");
            let decision = text(&confirmation.decision["id"]);
            self.see_decision(&decision, "executed");
        }
    }

    /// `detail` is a conversation, read with the turn's id.
    pub fn see_turn(&mut self, index: usize, detail: &Value) {
        let (turn, shown) = (&mut self.turns[index], &detail["turn"]);
        if let Some(decision) = shown.get("decision").filter(|decision| !self.decisions.contains(decision)) {
            self.decisions.push(decision.clone());
        }
        turn.shown = shown.clone();
        let Some(events) = detail["events"].as_array() else { return };
        let numbered = events.iter().zip(1..).all(|(event, sequence)| event["sequence"] == sequence);
        holds!(SequencesHaveNoGaps, numbered && shown["output"] == output(events), "{detail}");
        let agree = events.iter().zip(&turn.events).all(|(now, before)| now == before);
        holds!(NothingAcknowledgedIsLost, agree, "the events were {:?}, and are {events:?}", turn.events);
        turn.events.extend(events.iter().skip(turn.events.len()).cloned().collect::<Vec<_>>());
    }
}

fn id_in(answer: &Value) -> &Value {
    ["action_id", "turn_id", "confirmation_id"].iter().find_map(|key| answer.get(key)).unwrap()
}
