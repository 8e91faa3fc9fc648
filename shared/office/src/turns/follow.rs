//! Following a turn as it runs: Ask's wait, and the event stream.

use std::{sync::Arc, time::Duration};

use futures::{Stream, StreamExt, stream};
use store::{Watch, keys};
use tokio::time::{Instant, timeout_at};
use wire::{
    Code, History, Problem,
    text::Id,
    turns::{Turn, TurnEvent, TurnState},
};

use super::{
    conversations,
    progress::Progress,
    stored::{StoredTurn, TurnAddress},
};
use crate::{
    Office, Result,
    access::{self, Bearer, Caller},
    load::OpenStream,
};

const RECHECK_EVERY: Duration = Duration::from_secs(5);
const DECISION_WAIT: Duration = Duration::from_secs(300);
/// A person decides in their own time, so there is no need to poll as for text.
const DECISION_POLL: Duration = Duration::from_millis(500);

/// The turn when it stops running, or as it is at `deadline`.
pub(super) async fn wait(office: &Office, address: TurnAddress, deadline: Instant) -> Result<Turn> {
    let mut journal = office.table.watch(address.journal());
    let mut progress = Progress::find(office, address).await?;
    while progress.turn.is_running() && Instant::now() < deadline && !office.stopping.is_cancelled() {
        timeout_at(deadline, journal.changed()).await.ok();
        progress.refresh(office).await?;
    }
    Ok(progress.into_turn())
}

struct Listener {
    office: Arc<Office>,
    bearer: Bearer,
    progress: Progress,
    journal: Watch,
    turns: Watch,
    seen: u64,
    recheck_due: Instant,
    /// Set for a listener that has resumed past `approval_required`.
    waits_until: Option<Instant>,
    _open: OpenStream,
}

/// The events after `seen`, as they happen. Any refusal comes before the stream starts.
pub async fn events(
    office: Arc<Office>,
    caller: &Caller,
    conversation: &Id,
    turn: &Id,
    seen: u64,
) -> Result<impl Stream<Item = TurnEvent> + use<>> {
    let _open = OpenStream::new(&office, caller.user.id)?;
    let address = TurnAddress {
        organization: caller.organization,
        conversation: conversation.of("conversation")?,
        turn: turn.of("turn")?,
    };
    let journal = office.table.watch(address.journal());
    let turns = office.table.watch(keys::turns::turns(address.organization, address.conversation));
    let (_, turn) = tokio::try_join!(
        conversations::own(&office, caller, address.conversation),
        StoredTurn::read(&office, address)
    )?;
    if !turn.can_replay(&office) {
        let history = History {
            turn_id: address.turn,
            conversation_id: address.conversation,
            state: turn.state.phase(),
        };
        let expired =
            Code::EventsExpired.because("The events have expired. The conversation still has the turn.");
        return Err(Problem { history: Some(history), ..expired }.into());
    }
    let progress = Progress::of(&office, turn).await?;
    let resumed = !progress.turn.is_running() && progress.events_after(seen).is_empty();
    let (now, bearer) = (Instant::now(), caller.bearer());
    let (recheck_due, waits_until) = (now + RECHECK_EVERY, resumed.then_some(now + DECISION_WAIT));
    let listener =
        Listener { office, bearer, progress, journal, turns, seen, recheck_due, waits_until, _open };
    let batches = stream::unfold(listener, |mut listener| async {
        let events =
            listener.next().await.inspect_err(|error| tracing::info!(?error, "an event stream ended early"));
        Some((stream::iter(events.ok()??), listener))
    });
    Ok(batches.flatten())
}

impl Listener {
    async fn next(&mut self) -> Result<Option<Vec<TurnEvent>>> {
        loop {
            if Instant::now() >= self.recheck_due {
                access::recheck(&self.office, &self.bearer).await?;
                self.recheck_due = Instant::now() + RECHECK_EVERY;
            }
            let events = self.progress.events_after(self.seen);
            if let Some(last) = events.last() {
                self.seen = last.sequence;
                return Ok(Some(events));
            }
            let waiting = self.waits_until.is_some_and(|until| Instant::now() < until);
            let changed = match self.progress.turn.state {
                TurnState::Running => self.journal.changed_or(Duration::ZERO),
                TurnState::AwaitingApproval { .. } if waiting => self.turns.changed_or(DECISION_POLL),
                _ => return Ok(None),
            };
            let stopping = self.office.stopping.is_cancelled();
            changed.await;
            self.progress.refresh(&self.office).await?;
            // One last look, which passes on the `interrupted` that a stopping worker writes.
            if stopping && self.progress.events_after(self.seen).is_empty() {
                return Ok(None);
            }
        }
    }
}
