//! Puts a connector's batches back in order, since API Gateway promises none.
//!
//! A stale total that was folded in late would read as a total that had started again, and be counted twice.

use std::collections::BTreeMap;

/// Each may be as long as a message, so few are held.
const MOST_HELD: usize = 8;

#[derive(Default)]
pub struct Sequence {
    /// `None` until the first batch, since `seq` starts anywhere.
    next: Option<u64>,
    held: BTreeMap<u64, String>,
}

impl Sequence {
    /// A batch whose turn has passed is dropped.
    pub fn accept(&mut self, seq: u64, batch: String) {
        if seq >= *self.next.get_or_insert(seq) {
            self.held.insert(seq, batch);
        }
    }

    /// The batch whose turn it is, if it has come.
    pub fn pop(&mut self) -> Option<String> {
        let next = self.next.as_mut()?;
        let batch = self.held.remove(next)?;
        *next = next.saturating_add(1);
        Some(batch)
    }

    /// Whether batches wait for one that is missing.
    pub fn has_gap(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.held.len() >= MOST_HELD
            || self.held.values().map(String::len).sum::<usize>() > wire::floor::MAX_GATEWAY_MESSAGE
    }

    /// Stops waiting for the batches that are missing.
    pub fn skip_gap(&mut self) {
        self.next = self.held.keys().next().copied().or(self.next);
    }
}
