//! A bad network between the command and an installation.

use std::sync::Arc;

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::Request,
    http::StatusCode,
    response::IntoResponse,
};
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::harness::Site;

#[derive(Clone, Copy)]
pub enum Mishap {
    /// The request is carried out, and a gateway's own page answers it with this status.
    Status(u16),
    /// The request is carried out, and the answer breaks off.
    Broken,
    /// The stream ends after its first piece of text.
    Dropped,
    /// An Ask is answered as if its wait had run out.
    Hurried,
}

pub struct Relay {
    pub url: String,
    seen: Arc<Mutex<Vec<(String, Value)>>>,
    _serving: AbortOnDropHandle<()>,
}

impl Relay {
    /// The first requests whose address holds `part` meet these mishaps, in turn.
    pub async fn to(site: &Site, part: &'static str, mishaps: &[Mishap]) -> Self {
        let seen = Arc::<Mutex<Vec<(String, Value)>>>::default();
        let (log, site, mishaps) = (seen.clone(), site.clone(), mishaps.to_vec());
        let pass = async move |request: Request| {
            let (parts, body) = request.into_parts();
            let (address, body) = (parts.uri.to_string(), to_bytes(body, usize::MAX).await.unwrap());
            let mishap = address.contains(part).then(|| {
                let mut log = log.lock();
                log.push((address.clone(), serde_json::from_slice(&body).unwrap_or_default()));
                mishaps.get(log.len() - 1).copied()
            });
            let body = match mishap.flatten() {
                // Of the same length, which a header gives.
                Some(Mishap::Hurried) => str::from_utf8(&body).unwrap().replace(":25000", ":    0").into(),
                _ => body,
            };
            let request = site.stranger().request(parts.method.as_str(), &address);
            let mut answer = request.headers(parts.headers).body(body).send().await.unwrap();
            match mishap.flatten() {
                None | Some(Mishap::Hurried) => {
                    (answer.status(), Body::from_stream(answer.bytes_stream())).into_response()
                }
                Some(Mishap::Status(status)) => {
                    (StatusCode::from_u16(status).unwrap(), "<html>").into_response()
                }
                Some(Mishap::Broken) => {
                    Body::from_stream(stream::iter([Ok("{"), Err("broken")]).boxed()).into_response()
                }
                Some(Mishap::Dropped) => {
                    let mut heard = String::new();
                    while !heard.contains("text_delta") {
                        heard += str::from_utf8(&answer.chunk().await.unwrap().unwrap()).unwrap();
                    }
                    (heard + "id: 99\ndata: {\"seq").into_response()
                }
            }
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let router = Router::new().fallback(move |request: Request| {
            let pass = pass.clone();
            async move { pass(request).await }
        });
        let serving = tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
        Self { url, seen, _serving: AbortOnDropHandle::new(serving) }
    }

    /// The address and the body of each such request.
    pub fn seen(&self) -> Vec<(String, Value)> {
        self.seen.lock().clone()
    }
}
