//! A runtime looks and costs the same through a connector as on a link of its own.

use proptest::{prelude::*, test_runner::RngSeed};

use super::{convergence::message, *};
use crate::Mirror;

struct Relayed {
    mirror: Mirror,
    floor: Floor,
}

impl Relayed {
    fn with(agent: Value) -> Self {
        let mut relayed =
            Self { mirror: Mirror::default(), floor: floor_of(&[connector("c")], Marks::default()) };
        relayed.hear(&json!({"type": "snapshot", "agents": [agent]}));
        relayed.send();
        relayed
    }

    fn hear(&mut self, message: &Value) {
        self.mirror.hear(&message.to_string(), &mut Vec::new(), NOW).ok();
    }

    fn send(&mut self) -> Vec<Value> {
        let messages: Vec<Value> = serde_json::from_str(&format!("[{}]", self.mirror.take())).unwrap();
        messages.iter().for_each(|message| self.floor.hear_from("c", message.clone()).unwrap());
        messages
    }

    fn input_spent(&mut self) -> u64 {
        self.floor.take_spend().unwrap().1.0.values().map(|amount| amount.tokens.input).sum()
    }
}

fn run_total(input: u32) -> Value {
    patch("a", json!({"usage": {"run": {"usage": {"input": input}}}}))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_floor_ends_the_same_however_batches_fall_and_whenever_the_socket_is_new(
        run in prop::collection::vec((message(), 0..12u8), 0..60),
    ) {
        let (mut relayed, mut direct) = (Relayed::with(json!({"id": "a"})), Relayed::with(json!({"id": "a"})).floor);
        for (message, then) in run {
            relayed.hear(&message);
            direct.hear_from("c", message).ok();
            match then {
                0 => relayed.mirror.start_over(),
                1 | 2 => drop(relayed.send()),
                _ => {}
            }
        }
        relayed.send();
        let shown = |floor: &Floor| {
            let seen = floor.seen();
            ["layout", "agents", "events", "reviews", "transcripts", "standup"].map(|key| seen[key].clone())
        };
        prop_assert_eq!(shown(&relayed.floor), shown(&direct));
    }
}

#[test]
fn totals_merge_but_not_across_a_run_that_starts_again() {
    let mut relayed = Relayed::with(json!({"id": "a"}));
    [10, 20, 30, 1, 5].into_iter().for_each(|input| relayed.hear(&run_total(input)));
    assert_eq!((relayed.send().len(), relayed.input_spent()), (2, 35));
}

#[test]
fn replies_and_a_leavers_spend_outlast_a_lost_socket() {
    let mut relayed = Relayed::with(json!({"id": "a"}));
    relayed.hear(&json!({"type": "agent.add", "agent": {"id": "b"}}));
    relayed.hear(&json!({"type": "chat.reply", "agentId": "b", "message": {"text": "Done"}}));
    relayed.hear(&run_total(70));
    relayed.hear(&json!({"type": "agent.remove", "id": "a"}));
    relayed.mirror.start_over();
    relayed.send();
    let seen = relayed.floor.seen();
    assert_eq!(
        (seen["agents"].as_array().unwrap().len(), &seen["chats"]["c:b"][0]["text"]),
        (1, &json!("Done"))
    );
    assert_eq!(relayed.input_spent(), 70);
}

#[test]
fn a_snapshot_fits_in_one_message_however_much_was_said() {
    let mut relayed = Relayed::with(json!({"id": "a"}));
    let turn = json!({"type": "transcript.append", "agentId": "a", "turn": {"text": "x".repeat(1 << 20)}});
    (0..20).for_each(|_| relayed.hear(&turn));
    assert!((8 << 20..MAX_GATEWAY_MESSAGE).contains(&relayed.mirror.take().len()));
}
