//! The browser app: its one page at every address that it has a view for, and its files.

use axum::{
    extract::Path,
    http::{HeaderMap, header::*},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use office::{Settings, gateway::tickets};
use url::Url;
use wire::Problem;

use crate::{Failure, Routes, State};

const VIEWS: [&str; 8] =
    ["/", "/builder", "/docs", "/signin", "/signup", "/join/{code}", "/office/{*view}", "/settings/{*view}"];

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; \
    base-uri 'self'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

pub fn routes() -> Routes {
    let files = Routes::default().route("/assets/{name}", get(asset));
    VIEWS.into_iter().fold(files, |routes, view| routes.route(view, get(page)))
}

async fn page(office: State) -> impl IntoResponse {
    let url = office.settings.public_url();
    let headers = [
        (CONTENT_SECURITY_POLICY, format!("{POLICY}; connect-src 'self' {}", sockets(&office.settings))),
        (X_FRAME_OPTIONS, "DENY".into()),
        // An address may hold an invitation's code. `no-referrer` would also blank the `Origin` that confirming needs.
        (REFERRER_POLICY, "same-origin".into()),
    ];
    (headers, Html(web::page(url.prefix())))
}

/// Where a ticket may send the page. On one machine, that is whichever process holds the floor.
fn sockets(settings: &Settings) -> String {
    let socket = Url::parse(&tickets::socket_url(settings)).expect("the socket's address is a URL");
    match socket.host_str() {
        Some(host) if settings.public_url().is_loopback() => format!("{}://{host}:*", socket.scheme()),
        _ => socket.origin().ascii_serialization(),
    }
}

async fn asset(Path(name): Path<String>, request: HeaderMap) -> Result<Response, Failure> {
    let plain = web::asset(&name).ok_or_else(|| Problem::not_found("file"))?;
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "application/octet-stream",
    };
    let headers = [
        (CONTENT_TYPE, kind),
        (CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (VARY, "accept-encoding"),
    ];
    let accepted = request.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    Ok(match web::asset(&format!("{name}.gz")).filter(|_| accepted.contains("gzip")) {
        Some(packed) => (headers, [(CONTENT_ENCODING, "gzip")], packed).into_response(),
        None => (headers, plain).into_response(),
    })
}
