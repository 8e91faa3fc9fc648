//! The embedded table on a loopback port, so that several processes can share it as they would DynamoDB.

use std::path::Path;

use aws_smithy_runtime_api::client::{http::HttpConnector, orchestrator::HttpRequest};
use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, StatusCode},
};
use store::embedded::Embedded;
use tokio::net::TcpListener;

/// Gives its endpoint. It serves until the test ends.
pub async fn shared_table(folder: &Path) -> String {
    on_loopback(Embedded::open(&folder.join("shared.db")).unwrap()).await
}

pub async fn on_loopback(database: impl HttpConnector + Clone + 'static) -> String {
    let answer = async move |headers: HeaderMap, body: Bytes| {
        let mut request = HttpRequest::new(body.into());
        request.headers_mut().insert("x-amz-target", headers["x-amz-target"].to_str().unwrap().to_owned());
        let response = database.call(request).await.unwrap();
        (StatusCode::from_u16(response.status().as_u16()).unwrap(), response.body().bytes().unwrap().to_vec())
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    endpoint
}
