//! Opens a WebSocket, at an address that the guard has just judged.

use std::{io, net::SocketAddr, sync::LazyLock, time::Duration};

use axum::body::Body;
use futures::future::select_ok;
use http::{Request, StatusCode, header};
use office::gateway::guard;
use secrecy::{ExposeSecret, SecretString};
use tokio::{
    net::TcpStream,
    time::{sleep, timeout},
};
use tokio_websockets::{ClientBuilder, Connector, Limits};
use url::{Position, Url};
use wire::floor::MAX_GATEWAY_MESSAGE;

use super::{Fault, resting::Resting};
use crate::upgrade::{self, Declined, Socket};

const PATIENCE: Duration = Duration::from_secs(10);
/// How long one of a name's addresses has to itself before the next is tried as well.
const HEAD_START: Duration = Duration::from_millis(250);
const MOST_ADDRESSES: usize = 8;

/// Loading the system's certificates is slow, so all links share one.
static TLS: LazyLock<Result<Connector, String>> =
    LazyLock::new(|| Connector::new().map_err(|error| error.to_string()));

pub async fn dial(
    url: &Url,
    token: Option<&SecretString>,
    allow_private: bool,
) -> Result<(Socket, Resting), Fault> {
    timeout(PATIENCE, open(url, token, allow_private))
        .await
        .unwrap_or(Err(Fault::Unreachable(io::ErrorKind::TimedOut)))
}

async fn open(
    url: &Url,
    token: Option<&SecretString>,
    allow_private: bool,
) -> Result<(Socket, Resting), Fault> {
    let addresses = guard::judge(url, allow_private, guard::resolve).await.map_err(Fault::Address)?;
    let tcp = Resting::new(connect(addresses).await.map_err(|error| Fault::Unreachable(error.kind()))?);
    let connector = match url.scheme() {
        "ws" => &Connector::Plain,
        _ => TLS.as_ref().map_err(|error| Fault::Tls(error.clone()))?,
    };
    let name = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let stream = connector.wrap(name, tcp.clone()).await.map_err(|error| Fault::Tls(error.to_string()))?;
    let request = Request::get(&url[Position::BeforePath..Position::AfterQuery])
        .header(header::HOST, &url[Position::BeforeHost..Position::AfterPort])
        .header(header::USER_AGENT, "deskhand");
    let request = match token {
        Some(token) => request.header(header::AUTHORIZATION, format!("Bearer {}", token.expose_secret())),
        None => request,
    };
    let request = request.body(Body::empty()).map_err(|_| Fault::Protocol)?;
    let io = upgrade::request(stream, request).await.map_err(|declined| match declined {
        Declined::Status(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => Fault::Token,
        Declined::Status(status) => Fault::Status(status),
        Declined::Broken => Fault::Protocol,
    })?;
    Ok((
        ClientBuilder::new()
            .limits(Limits::default().max_payload_len(Some(MAX_GATEWAY_MESSAGE)))
            .take_over(io),
        tcp,
    ))
}

async fn connect(addresses: Vec<SocketAddr>) -> io::Result<TcpStream> {
    let attempts = (0..).zip(addresses).take(MOST_ADDRESSES).map(|(place, address)| {
        Box::pin(async move {
            sleep(HEAD_START * place).await;
            TcpStream::connect(address).await
        })
    });
    let (stream, _) = select_ok(attempts).await?;
    stream.set_nodelay(true)?;
    Ok(stream)
}
