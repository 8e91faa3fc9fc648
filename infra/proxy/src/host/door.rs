//! Reads the credentials of a floor's viewers again and again, and turns out those who have lost theirs.

use std::time::Duration;

use office::access::{self, Bearer};
use tokio::{
    sync::oneshot,
    time::{sleep, timeout},
};
use wire::accounts::Role;

use super::Host;

/// With the time that the read may take, this is the 10 seconds that a revoked credential may last.
pub const RECHECK_EVERY: Duration = Duration::from_secs(8);
const RECHECK_WITHIN: Duration = Duration::from_secs(2);

pub enum Dismissal {
    Refused(String),
    /// The browser reads its role again when it reconnects.
    RoleChanged,
    /// The table did not answer in time.
    Unverified,
}

pub struct Admitted {
    bearer: Bearer,
    role: Role,
    dismiss: oneshot::Sender<Dismissal>,
}

impl Host {
    /// Resolves when this viewer must leave.
    pub fn admit(&self, bearer: Bearer, role: Role) -> oneshot::Receiver<Dismissal> {
        let (dismiss, dismissed) = oneshot::channel();
        self.admitted.lock().push(Admitted { bearer, role, dismiss });
        dismissed
    }

    pub(super) async fn keep_door(&self) {
        // Floors that started together must not all read together.
        let mut pause = RECHECK_EVERY.mul_f64(fastrand::f64());
        loop {
            sleep(pause).await;
            let started = tokio::time::Instant::now();
            let mut viewers = std::mem::take(&mut *self.admitted.lock());
            viewers.retain(|viewer| !viewer.dismiss.is_closed());
            let staying = Box::pin(self.recheck(viewers)).await;
            self.admitted.lock().extend(staying);
            pause = RECHECK_EVERY.saturating_sub(started.elapsed());
        }
    }

    /// Gives those who may stay.
    async fn recheck(&self, viewers: Vec<Admitted>) -> Vec<Admitted> {
        let bearers: Vec<_> = viewers.iter().map(|viewer| viewer.bearer).collect();
        let read = timeout(RECHECK_WITHIN, access::recheck_all(self.office(), &bearers)).await;
        let mut callers = read.into_iter().flatten().flatten();
        let judge = |viewer: Admitted| {
            let dismissal = match callers.next().map(|caller| caller.map_err(office::Error::into_refusal)) {
                Some(Ok(caller)) if viewer.role != caller.membership.role => Dismissal::RoleChanged,
                Some(Ok(_)) => return Some(viewer),
                Some(Err(Ok(refusal))) => Dismissal::Refused(refusal.message),
                Some(Err(Err(_))) | None => Dismissal::Unverified,
            };
            viewer.dismiss.send(dismissal).ok();
            None
        };
        viewers.into_iter().filter_map(judge).collect()
    }
}
