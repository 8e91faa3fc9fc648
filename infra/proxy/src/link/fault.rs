//! Why a link ended, in words that tell the operator what to do.

use std::io;

use floor::Rejection;
use http::StatusCode;
use wire::floor::LinkState;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Address(String),
    #[error(
        "Nothing answers at the gateway's address ({0}). Check that it is running, and the URL's host and port."
    )]
    Unreachable(io::ErrorKind),
    #[error("No secure connection could be made ({0}). Check the gateway's certificate.")]
    Tls(String),
    #[error("The gateway refused the token. Save the token that it expects.")]
    Token,
    #[error("The saved token can no longer be decrypted. Save it again.")]
    Sealed,
    #[error(
        "The gateway answered {0} in place of a WebSocket. Check the URL's path; redirects are not followed."
    )]
    Status(StatusCode),
    #[error(
        "Whatever is at the gateway's address does not speak WebSocket. Check the URL's scheme and port."
    )]
    Protocol,
    #[error("The gateway connected but sent no snapshot within 10 seconds. It must send one first thing.")]
    NoSnapshot,
    #[error(
        "The gateway went quiet: no frame and no pong for 30 seconds. Check whether its process is hung."
    )]
    Quiet,
    #[error("The gateway closed the connection. It is dialled again by itself; if this lasts, read its log.")]
    Closed,
    #[error("The connector is not running. Start it again, or revoke its key to take it off the floor.")]
    Disconnected,
    /// In a connector's own words.
    #[error("{0}")]
    Left(String),
    #[error(
        "Deskhand could not store an approval. The link returns by itself; if this lasts, read the server's log."
    )]
    Table,
    #[error("{0}")]
    OverLimit(String),
}

impl From<Rejection> for Fault {
    fn from(rejection: Rejection) -> Self {
        Self::OverLimit(rejection.to_string())
    }
}

impl Fault {
    /// Dialling again soon would only get the same answer.
    pub fn is_lasting(&self) -> bool {
        matches!(self, Self::Token | Self::Sealed | Self::OverLimit(_))
    }

    pub fn state(&self) -> LinkState {
        if matches!(self, Self::Quiet) { LinkState::Quiet } else { LinkState::Down }
    }
}
