//! The link to an organization's saved gateway, dialled again whenever it ends.

use std::{sync::Arc, time::Duration};

use floor::Scrubber;
use office::gateway::saved::Gateway;
use secrecy::ExposeSecret;
use wire::floor::GATEWAY_SOURCE;

use super::{Feed, Host};
use crate::link::{self, Backoff, Fault};

impl Host {
    pub(super) async fn hold_link(self: Arc<Self>, gateway: Gateway) {
        let (office, mut backoff) = (self.office(), Backoff::default());
        loop {
            let (fault, lived) = match gateway.token(office, self.organization) {
                None => (Fault::Sealed, Duration::ZERO),
                Some(token) => {
                    let (feed, orders) =
                        Feed::open(&self, GATEWAY_SOURCE, Scrubber::new(token.expose_secret()));
                    let allow_private = office.settings.allow_private_upstreams;
                    link::follow(&gateway.url, Some(&token), allow_private, feed, orders).await
                }
            };
            self.lost(GATEWAY_SOURCE, &fault);
            backoff.wait(fault.is_lasting(), lived).await;
        }
    }
}
