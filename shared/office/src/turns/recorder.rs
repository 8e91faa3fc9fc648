//! The worker's side of a turn: it stores what is said, keeps the lease, and holds the turn to its limits.

use std::{pin::pin, time::Duration};

use store::Txn;
use tokio::time::{Instant, sleep_until};
use wire::{Code, decisions::DecisionRef, turns::TurnState};

use super::{
    progress::{Entry, Progress},
    stored::{StoredTurn, TurnAddress},
    transcript::{self, Piece},
};
use crate::{Office, Result};

/// The first text is stored at once, and later text no more often than this.
const TEXT_EVERY: Duration = Duration::from_millis(100);
const RENEW_EVERY: Duration = Duration::from_secs(8);
/// Measured as JSON, so that the turn, its answer and its events fit in one response.
const MOST_OUTPUT_BYTES: usize = 1 << 20;
/// Of 5,000 events, one opens the turn and up to two close it.
const MOST_PIECES: usize = 4_997;

pub struct Recorder<'a> {
    office: &'a Office,
    progress: Progress,
    unwritten: Vec<Piece>,
    bytes_said: usize,
    text_due: Instant,
    renewal_due: Instant,
    deadline: Instant,
}

impl<'a> Recorder<'a> {
    /// `None` if the turn has had a worker, or has waited too long for one.
    pub async fn claim(office: &'a Office, address: TurnAddress) -> Result<Option<Self>> {
        let progress = Progress::find(office, address).await?;
        if !progress.is_unclaimed() {
            return Ok(None);
        }
        let now = Instant::now();
        let deadline = now + (progress.turn.asked_at + office.settings.turn_lifetime).since(office.now());
        let mut recorder = Self {
            office,
            progress,
            unwritten: Vec::new(),
            bytes_said: 0,
            text_due: now,
            renewal_due: now,
            deadline,
        };
        match recorder.write(Txn::new()).await {
            Err(error) if store::Contended::is_stale(&error) => Ok(None),
            claimed => claimed.map(|()| Some(recorder)),
        }
    }

    pub fn turn(&self) -> &StoredTurn {
        &self.progress.turn
    }

    pub fn say(&mut self, text: &str) -> Result<()> {
        self.count(text)?;
        transcript::merge(&mut self.unwritten, text);
        Ok(())
    }

    /// Replaces all that was said.
    pub fn say_instead(&mut self, text: &str) -> Result<()> {
        self.count("")?;
        self.unwritten = vec![Piece::Replace(String::new())];
        self.say(text)
    }

    fn count(&mut self, text: &str) -> Result<()> {
        self.bytes_said += wire::json_bytes(text) - 2;
        let pieces = self.progress.transcript.pieces() + self.unwritten.len() + transcript::most_pieces(text);
        if self.bytes_said > MOST_OUTPUT_BYTES || pieces > MOST_PIECES {
            return Err(Code::EventLimitExceeded.because("The answer is over 1 MB or 5,000 events.").into());
        }
        Ok(())
    }

    /// Waits for `work` while storing text and renewing the lease. Gives up on it when the turn has to stop.
    pub async fn during<T>(&mut self, work: impl Future<Output = T>) -> Result<T> {
        let mut work = pin!(work);
        loop {
            let due = if self.unwritten.is_empty() { self.renewal_due } else { self.text_due };
            // A timer, even one that has passed, would let work that is always ready go first.
            if Instant::now() >= self.deadline {
                return Err(Code::DeadlineExceeded.because("The turn ran out of time.").into());
            } else if Instant::now() >= due {
                self.write(Txn::new()).await?;
                continue;
            }
            tokio::select! {
                biased;
                () = self.office.stopping.cancelled() => {
                    return Err(Code::TurnInterrupted.because("Deskhand was stopped. Ask again.").into());
                }
                done = &mut work => return Ok(done),
                () = sleep_until(due.min(self.deadline)) => {}
            }
        }
    }

    /// Commits `txn` only if this worker still has the turn.
    pub async fn write(&mut self, txn: Txn) -> Result<()> {
        self.append(txn, self.unwritten.clone(), None).await
    }

    /// The same, and the turn then waits. `otherwise` is its answer if it has said nothing.
    pub async fn suspend(&mut self, txn: Txn, decision: DecisionRef, otherwise: &str) -> Result<()> {
        let said = if self.bytes_said == 0 {
            vec![Piece::Replace(otherwise.into())]
        } else {
            self.unwritten.clone()
        };
        self.append(txn, said, Some(TurnState::AwaitingApproval { decision })).await
    }

    async fn append(&mut self, txn: Txn, said: Vec<Piece>, end: Option<TurnState>) -> Result<()> {
        self.progress.append(self.office, txn, Entry { at: self.office.now(), said, end }).await?;
        if !std::mem::take(&mut self.unwritten).is_empty() {
            self.text_due = Instant::now() + TEXT_EVERY;
        }
        self.renewal_due = Instant::now() + RENEW_EVERY;
        Ok(())
    }

    /// Does nothing if the turn has already stopped running.
    pub async fn finish(mut self, state: TurnState) -> Result<()> {
        if self.turn().is_running()
            && self.append(Txn::new(), self.unwritten.clone(), Some(state.clone())).await.is_err()
            && self.still_holds().await?
        {
            self.append(Txn::new(), self.unwritten.clone(), Some(state)).await?;
        }
        Ok(())
    }

    /// After a write that failed, learns whether it landed, and whether the turn is still this worker's.
    pub async fn still_holds(&mut self) -> Result<bool> {
        let pieces = self.progress.transcript.pieces();
        self.progress.catch_up(self.office).await?;
        if self.progress.transcript.pieces() > pieces {
            self.unwritten.clear();
        }
        Ok(self.turn().is_running())
    }
}
