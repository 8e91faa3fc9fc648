//! Following a confirmation: opening its page, and waiting for what comes of it.

use std::time::Duration;

use anyhow::{Context, anyhow};
use serde::Deserialize;
use serde_json::Value;
use url::Url;
use wire::confirmations::{Receipt, ReceiptState};

use crate::{
    client::Client,
    outcome::{Output, failure},
    terminal::{details, note},
};

const FIRST_POLL: Duration = Duration::from_millis(250);
const SLOWEST_POLL: Duration = Duration::from_secs(2);

pub struct Wishes {
    pub open: bool,
    pub wait: bool,
}

pub async fn follow(
    client: &Client,
    mut answer: Value,
    Wishes { open, wait }: Wishes,
    output: Output,
    made_key: Option<&str>,
) -> anyhow::Result<()> {
    let Receipt { confirmation_id, mut state } = Receipt::deserialize(&answer)?;
    if let ReceiptState::AwaitingConfirmation { confirmation_url, .. } = &state {
        if wait {
            note(&format!("Waiting for you to confirm at {confirmation_url}"));
        }
        if open && let Err(error) = browse(confirmation_url) {
            note(&format!("Cannot open a browser: {error:#}"));
        }
    }
    let mut pause = FIRST_POLL;
    while wait && matches!(state, ReceiptState::AwaitingConfirmation { .. } | ReceiptState::Executing) {
        tokio::time::sleep(pause).await;
        pause = SLOWEST_POLL.min(pause + FIRST_POLL);
        answer = match client.get(&format!("/v1/me/office/confirmations/{confirmation_id}")).await {
            Ok(answer) => answer,
            Err(problem) => {
                note(&format!("To wait again: deskhand office receipt {confirmation_id} --wait"));
                return output.show(Err(problem), made_key, details);
            }
        };
        state = Receipt::deserialize(&answer)?.state;
    }
    let shown = output.show(Ok(answer), made_key, details);
    match state {
        ReceiptState::Failed { error } | ReceiptState::OutcomeUnknown { error } => Err(failure(&error)),
        ReceiptState::Rejected => Err(anyhow!("the confirmation was rejected")),
        ReceiptState::Expired => Err(anyhow!("the confirmation expired")),
        _ => shown,
    }
}

/// The system would as gladly open a file or a program, so only a page is passed to it.
fn browse(address: &str) -> anyhow::Result<()> {
    let page = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    Ok(open::that_detached(page.context("the server gave no web address")?.as_str())?)
}
