//! Three organizations that share their people and their idempotency keys, on servers that come and go.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    time::Duration,
};

use futures::future::join_all;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{
    invariant::holds,
    model::{Model, Request, Role},
};
use crate::{
    harness::{Actor, Reply, Site},
    turns::{ModelServer, Script},
};

/// Each begins every mark of its organization.
const NAMES: [&str; 3] = ["aardvark", "barnacle", "cockatoo"];
/// Commitments that may run in a day without an owner's override.
pub const QUOTA: usize = 3;
const FIRST_GRANT_MICROS: u64 = 20_000;
const MOST_ATTEMPTS: usize = 100;

/// How often each kind of thing has happened.
pub type Tally = BTreeMap<String, usize>;

pub struct Person {
    pub signed_in: Actor,
    pub key: Actor,
}

pub struct Organization {
    pub name: &'static str,
    pub id: String,
    pub people: Vec<Person>,
    /// The principle by which decisions need approval.
    pub principle: String,
    pub model: RefCell<Model>,
}

pub struct World {
    pub organizations: Vec<Organization>,
    /// The servers that are up. Requests wait while there is none.
    pub sites: watch::Sender<Vec<Site>>,
    /// How far the servers' clocks have been put forward.
    pub ahead: Cell<Duration>,
    pub tally: RefCell<Tally>,
    sent: Cell<usize>,
}

/// The clear answer that a request got in the end.
pub struct Answer {
    pub reply: Reply,
    /// An earlier attempt may have landed.
    pub in_doubt: bool,
}

/// A model that answers "record_learning aardvark7" by calling that tool with that mark, and then says so.
pub async fn obedient_model() -> ModelServer {
    let server = ModelServer::start().await;
    server.otherwise(|request| {
        if !request.said_by("tool").is_empty() {
            return Script::saying("Done.");
        }
        let mut words = request.said_by("user").pop().unwrap().split_whitespace().rev();
        let (mark, tool) = (words.next().unwrap(), words.next().unwrap());
        Script::new().text("Noting.").call(0, tool, &payload(tool, mark).to_string()).done()
    });
    server
}

pub fn payload(capability: &str, mark: &str) -> Value {
    match capability {
        "record_learning" => json!({ "title": mark, "description": "Seen in production." }),
        "record_decision" => json!({ "title": mark, "kind": "operational" }),
        "record_commitment" => json!({ "description": mark, "status": "proposed" }),
        _ => unreachable!("{capability}"),
    }
}

impl World {
    pub async fn on(site: &Site) -> Self {
        let founders = join_all(NAMES.map(|_| site.owner())).await;
        let mut organizations = Vec::new();
        for (name, founder) in NAMES.into_iter().zip(&founders) {
            organizations.push(Organization::found(name, founder, &founders).await);
        }
        let (ahead, tally, sent) = Default::default();
        Self { organizations, sites: watch::Sender::new(vec![site.clone()]), ahead, tally, sent }
    }

    pub fn count(&self, what: &str) {
        *self.tally.borrow_mut().entry(what.to_owned()).or_default() += 1;
    }

    pub fn counted(&self, what: &str) -> usize {
        self.tally.borrow().get(what).copied().unwrap_or(0)
    }

    /// Sends it to one server after another until there is a clear answer, as a client would.
    pub async fn send(&self, organization: &Organization, request: &Request) -> Answer {
        let role = || request.needs_owner.map(|person| organization.model.borrow().roles[person]);
        let (before, what) = (role(), format!("{} {}", request.method, request.path));
        for attempt in 0..MOST_ATTEMPTS {
            let by = request.by.at(&self.site().await);
            let sending = by.request(request.method, &request.path);
            let sending = if let Some(body) = &request.body { sending.json(body) } else { sending };
            let Some(reply) = by.try_send(sending).await.ok().filter(|reply| reply.status != 503) else {
                self.count(if request.body.is_some() { "write in doubt" } else { "read failed" });
                continue;
            };
            self.count(&format!("answer {}", reply.code()));
            if let Some(owner) = before.filter(|_| before == role()).and_then(|role| role.owner) {
                let refused = reply.code() == "owner_required";
                holds!(RolesHold, owner != refused, "{what} by an owner ({owner}) got {}", reply.body);
            }
            self.check_is_own(organization, &reply.body);
            return Answer { reply, in_doubt: attempt > 0 };
        }
        panic!("{what} got no clear answer in {MOST_ATTEMPTS} attempts");
    }

    pub fn check_is_own(&self, organization: &Organization, answer: &Value) {
        let answer = answer.to_string();
        for other in self.organizations.iter().filter(|other| other.id != organization.id) {
            let crossed = answer.contains(other.name) || answer.contains(&other.id);
            holds!(NothingCrossesOrganizations, !crossed, "{} was told {answer}", organization.name);
        }
    }

    async fn site(&self) -> Site {
        let mut sites = self.sites.subscribe();
        let sites = sites.wait_for(|sites| !sites.is_empty()).await.unwrap();
        sites[self.sent.replace(self.sent.get() + 1) % sites.len()].clone()
    }
}

impl Organization {
    async fn found(name: &'static str, founder: &Actor, everyone: &[Actor]) -> Self {
        let mut people = Vec::new();
        for user in everyone {
            if user.user != founder.user {
                let code =
                    founder.post("/v1/me/invitations", json!({ "role": "owner" })).await.ok()["code"].take();
                user.post("/v1/me/invitations/accept", json!({ "code": code })).await.ok();
            }
            let signed_in = user.in_organization(&founder.organization);
            people.push(Person { key: signed_in.key(json!({})).await.0, signed_in });
        }
        let quota = json!({ "type": "max_per_day", "params": { "n": QUOTA } });
        founder.adopt(json!({ "capability": "record_commitment" }), quota).await;
        let principle = founder
            .adopt(json!({ "capability": "record_decision" }), json!({ "type": "require_approval" }))
            .await;
        founder.meter(FIRST_GRANT_MICROS as f64 / 1e6).await;
        let roles = vec![Role { owner: Some(true), changes: 0 }; people.len()];
        let model = RefCell::new(Model { roles, granted_micros: FIRST_GRANT_MICROS, ..Model::default() });
        Self { name, id: founder.organization.clone(), people, principle, model }
    }
}
