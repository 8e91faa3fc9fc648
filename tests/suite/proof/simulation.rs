//! Random clients on instances that share a table, while its calls fail, clocks jump and instances die.
//!
//! A seed fixes every choice that the test makes. It does not fix which of two racing calls lands first.

use std::{cell::RefCell, env, panic::AssertUnwindSafe, time::Duration};

use fastrand::Rng;
use futures::{FutureExt, future::join_all};
use serde_json::Value;

use super::{
    audit::{audit, audit_change_logs},
    client::{CLIENTS, operate},
    invariant::{BROKEN, holds},
    world::{Tally, World, obedient_model},
};
use crate::harness::{App, Call, Fault, OUTLASTING, eventually};

const INSTANCES: usize = 3;
/// A longer run is several of this length, each with the next seed, so that a failure is quick to run again.
const MOST_OPERATIONS: usize = 1_000;
/// Past a worker's lease, a confirmation's life, and a quota's day.
const JUMPS: [u64; 6] = [30, 30, 30, 660, 660, 90_000];
/// Sign-ins last 30 days.
const LATEST_JUMP: Duration = Duration::from_secs(25 * 86_400);

struct Simulation {
    /// Spared every fault, and used only to set up and to audit.
    calm: App,
    instances: RefCell<Vec<App>>,
    world: World,
    unlocked: &'static [&'static str],
}

impl Simulation {
    async fn run(seed: u64, operations: usize, unlocked: &'static [&'static str]) -> Tally {
        println!("seed {seed}, {operations} operations");
        let (model_server, mut rng) = (obedient_model().await, Rng::with_seed(seed));
        let calm = App::with(&model_server.settings()).await;
        let this = Self { world: World::on(&calm).await, calm, instances: RefCell::default(), unlocked };
        for _ in 0..INSTANCES {
            this.start_instance(&mut rng).await;
        }
        let clients = (0..CLIENTS).map(|client| (client, Rng::with_seed(rng.u64(..))));
        join_all(clients.map(async |(client, mut rng)| {
            for _ in (client..operations).step_by(CLIENTS) {
                this.disturb(&mut rng).await;
                operate(&this.world, &mut rng).await;
            }
        }))
        .await;

        this.instances.take().into_iter().for_each(kill);
        eventually("the last writes", async || (!this.calm.connector.is_writing()).then_some(())).await;
        this.jump(30);
        let changes = audit(&this.world, &this.calm, &model_server).await;
        audit_change_logs(&this.world, &this.calm.office.table, &changes).await;
        for organization in &this.world.organizations {
            for turn in organization.model.borrow().turns.iter().map(|turn| &turn.shown) {
                holds!(NothingAcknowledgedIsLost, turn["state"] != "running", "{turn} has no worker");
                this.world.count(&format!("turn {}", turn["state"].as_str().unwrap()));
            }
        }
        this.world.tally.take()
    }

    async fn disturb(&self, rng: &mut Rng) {
        match rng.usize(..150) {
            0 => {
                self.world.count("instance killed");
                self.start_instance(rng).await;
            }
            1 if self.world.ahead.get() < LATEST_JUMP => {
                self.world.count("clock jump");
                self.jump(rng.choice(JUMPS).unwrap());
            }
            _ => {}
        }
    }

    /// It takes the place of the oldest, once there are enough.
    async fn start_instance(&self, rng: &mut Rng) {
        let instance = match rng.usize(..3) {
            0 => self.calm.another_remembering().await,
            _ => self.calm.another().await,
        };
        instance.office.clock.advance(self.world.ahead.get());
        instance.connector.inject(faults(Rng::with_seed(rng.u64(..))));
        instance.connector.unlock(self.unlocked);
        let mut instances = self.instances.borrow_mut();
        instances.push(instance);
        if instances.len() > INSTANCES {
            kill(instances.remove(0));
        }
        self.world.sites.send_replace(instances.iter().map(|instance| (**instance).clone()).collect());
    }

    fn jump(&self, seconds: u64) {
        self.world.ahead.update(|ahead| ahead + Duration::from_secs(seconds));
        self.instances.borrow().iter().chain([&self.calm]).for_each(|instance| instance.advance(seconds));
    }
}

/// None of its calls reaches the table again, so its requests and its workers stop wherever they are.
fn kill(instance: App) {
    instance.connector.inject(|_| Some(Fault::Dropped));
}

/// Strikes one write in 10 and one read in 100. One fault in three outlasts the SDK's retries.
fn faults(mut rng: Rng) -> impl FnMut(&Call) -> Option<Fault> {
    let mut lasting: Vec<(Value, Fault)> = Vec::new();
    move |call| {
        if let Some(at) = lasting.iter().position(|(request, _)| *request == call.request) {
            return Some(lasting.swap_remove(at).1);
        }
        let writes = matches!(&*call.operation, "PutItem" | "TransactWriteItems");
        let fault = rng.choice([Fault::Dropped, Fault::ReplyLost, Fault::Throttled, Fault::Conflict]);
        let fault = fault.filter(|_| rng.usize(..if writes { 10 } else { 100 }) == 0)?;
        if rng.usize(..3) == 0 {
            lasting.extend(vec![(call.request.clone(), fault); OUTLASTING - 1]);
        }
        Some(fault)
    }
}

#[tokio::test]
async fn the_invariants_hold() {
    let setting = |name, default| env::var(name).map_or(default, |number| number.parse().expect(name));
    let operations: usize = setting("DESKHAND_TEST_OPERATIONS", MOST_OPERATIONS);
    let mut total = Tally::new();
    for (seed, done) in
        (setting("DESKHAND_TEST_SEED", 1) as u64..).zip((0..operations).step_by(MOST_OPERATIONS))
    {
        for (what, times) in
            Box::pin(Simulation::run(seed, MOST_OPERATIONS.min(operations - done), &[])).await
        {
            *total.entry(what).or_default() += times;
        }
    }
    println!("{total:#?}");
    assert_eq!(total["operations"], operations);
    for what in ["receipt succeeded", "write in doubt", "turn completed", "instance killed", "clock jump"] {
        assert!(total.contains_key(what), "the run was too tame: no {what}");
    }
}

/// Whether a race is hit is up to chance, so this goes through seeds until one is.
async fn assert_noticed(unlocked: &'static [&'static str]) {
    for seed in 1..=30 {
        if let Err(panic) =
            AssertUnwindSafe(Box::pin(Simulation::run(seed, 300, unlocked))).catch_unwind().await
        {
            let message = panic.downcast::<String>().unwrap();
            return assert!(message.starts_with(BROKEN), "{message}");
        }
    }
    panic!("no invariant broke without the conditions on {unlocked:?}");
}

#[tokio::test]
async fn it_fails_without_the_idempotency_lock() {
    assert_noticed(&["#ONCE#"]).await;
}

/// Settling also inserts the decision's link, which would stand in for the lock.
#[tokio::test]
async fn it_fails_without_the_actions_lock() {
    assert_noticed(&["#ACTIONS", "#DECISIONS#RESOLVED"]).await;
}
