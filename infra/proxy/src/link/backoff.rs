//! How long to wait before dialling again.

use std::time::Duration;

use tokio::time::sleep;

const SOONEST: Duration = Duration::from_millis(500);
const LATEST: Duration = Duration::from_secs(30);
/// A link that was live for less than this is flapping, and goes on backing off.
const STEADY: Duration = Duration::from_secs(2);

pub struct Backoff(Duration);

impl Default for Backoff {
    fn default() -> Self {
        Self(SOONEST)
    }
}

impl Backoff {
    /// Waits after a link that was live for `lived`. A `lasting` fault goes straight to the slow end.
    pub async fn wait(&mut self, lasting: bool, lived: Duration) {
        if lasting {
            self.0 = LATEST;
        } else if lived > STEADY {
            self.0 = SOONEST;
        }
        sleep(self.0.mul_f64(0.75 + fastrand::f64() / 2.0).clamp(SOONEST, LATEST)).await;
        self.0 = LATEST.min(self.0.mul_f64(1.5));
    }
}
