//! API Gateway's WebSocket API on loopback: it holds sockets, invokes the socket function, and takes posts.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    http::{Method, StatusCode, Uri},
};
use futures::{SinkExt, StreamExt};
use office::Office;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::mpsc,
};
use tokio_websockets::{Limits, Message, ServerBuilder};

use crate::harness::fresh;

#[derive(Default)]
pub struct Held {
    pub sockets: HashMap<String, mpsc::UnboundedSender<Message>>,
    /// How many of the next posts are answered 429.
    pub busy: usize,
    /// How many posts were answered 410.
    pub gone: usize,
    /// A frame with this in it is passed on, and its post is answered 500 all the same.
    pub fails_after_posting: Option<&'static str>,
}

pub struct ApiGateway {
    pub held: Arc<Mutex<Held>>,
    pub api: proxy::Api,
}

impl ApiGateway {
    /// `sockets` is where the office's tickets point.
    pub async fn start(sockets: TcpListener, office: Arc<Office>) -> Self {
        let (held, management) =
            (Arc::<Mutex<Held>>::default(), TcpListener::bind("127.0.0.1:0").await.unwrap());
        let endpoint = format!("http://{}/prod", management.local_addr().unwrap());
        let (for_posts, for_sockets) = (held.clone(), held.clone());
        let answer = async move |method, uri, frame| manage(&mut for_posts.lock(), method, uri, frame);
        tokio::spawn(axum::serve(management, Router::new().fallback(answer)).into_future());
        tokio::spawn(async move {
            while let Ok((stream, _)) = sockets.accept().await {
                tokio::spawn(hold(stream, office.clone(), for_sockets.clone()));
            }
        });
        let aws = aws_config::defaults(aws_config::BehaviorVersion::latest()).empty_test_environment();
        let aws = aws.test_credentials().region("us-east-1").load().await;
        Self { held, api: proxy::Api::new(&aws, &endpoint) }
    }
}

fn manage(held: &mut Held, method: Method, uri: Uri, frame: String) -> StatusCode {
    let connection = uri.path().strip_prefix("/prod/@connections/").unwrap();
    assert!(frame.len() <= 32 << 10);
    let Some(socket) = held.sockets.get(connection) else {
        held.gone += 1;
        return StatusCode::GONE;
    };
    if method == Method::POST && held.busy > 0 {
        held.busy -= 1;
        return StatusCode::TOO_MANY_REQUESTS;
    }
    let fails = held.fails_after_posting.is_some_and(|words| frame.contains(words));
    socket.send(if method == Method::POST { Message::text(frame) } else { Message::close(None, "") }).ok();
    if fails { StatusCode::INTERNAL_SERVER_ERROR } else { StatusCode::OK }
}

async fn hold(stream: TcpStream, office: Arc<Office>, held: Arc<Mutex<Held>>) {
    let limits = Limits::default().max_payload_len(Some(32 << 10));
    let ((request, mut socket), connection) =
        (ServerBuilder::new().limits(limits).accept(stream).await.unwrap(), fresh());
    let invoke = async |kind: &str, mut event: Value| {
        event["requestContext"] = json!({"eventType": kind, "connectionId": connection});
        functions::socket::handle(&office, serde_json::from_value(event).unwrap()).await["statusCode"] == 200
    };
    let ticket = request.uri().query().and_then(|query| query.strip_prefix("ticket="));
    if !invoke("CONNECT", json!({"queryStringParameters": {"ticket": ticket}})).await {
        return;
    }
    let (posts, mut posted) = mpsc::unbounded_channel();
    held.lock().sockets.insert(connection.clone(), posts);
    loop {
        tokio::select! {
            Some(post) = posted.recv() => drop(socket.send(post).await),
            frame = socket.next() => match frame {
                Some(Ok(frame)) if frame.is_text() => assert!(invoke("MESSAGE", json!({"body": frame.as_text()})).await),
                Some(Ok(frame)) if frame.is_ping() => {}
                _ => break,
            }
        }
    }
    held.lock().sockets.remove(&connection);
    invoke("DISCONNECT", json!({})).await;
}
