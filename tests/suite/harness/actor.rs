//! Calling the API as somebody. Every answer is checked against the OpenAPI document.

use reqwest::{Client, Method, RequestBuilder, header::HeaderMap};
use serde_json::Value;

use super::{ADMIN_TOKEN, contract};

/// Where an installation is reached.
#[derive(Clone)]
pub struct Site {
    pub url: String,
    pub admin_token: String,
    /// New users need an invitation from the operator.
    pub deployed: bool,
    client: Client,
}

impl Site {
    pub fn new(url: &str) -> Self {
        // Loading the machine's certificates would take longer than most tests.
        let client = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { url: url.to_owned(), admin_token: ADMIN_TOKEN.to_owned(), deployed: false, client }
    }

    pub fn deployed(url: &str, admin_token: &str) -> Self {
        let client = Client::builder().no_proxy().build().unwrap();
        Self { url: url.to_owned(), admin_token: admin_token.to_owned(), deployed: true, client }
    }

    /// With no credential.
    pub fn stranger(&self) -> Actor {
        let origin = url::Url::parse(&self.url).unwrap().origin().ascii_serialization();
        let (token, organization, user, email) = Default::default();
        Actor { site: self.clone(), token, organization, origin, user, email }
    }
}

/// A header whose field is empty is not sent.
#[derive(Clone)]
pub struct Actor {
    pub site: Site,
    pub token: String,
    pub organization: String,
    pub origin: String,
    pub user: String,
    pub email: String,
}

impl Actor {
    /// The same credential at another instance.
    pub fn at(&self, site: &Site) -> Self {
        Self { site: site.clone(), origin: site.stranger().origin, ..self.clone() }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { token: token.to_owned(), ..self.clone() }
    }

    pub fn in_organization(&self, organization: &str) -> Self {
        Self { organization: organization.to_owned(), ..self.clone() }
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.call("GET", path, None).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.call("POST", path, Some(body)).await
    }

    pub async fn call(&self, method: &str, path: &str, body: Option<Value>) -> Reply {
        let request = self.request(method, path);
        self.send(if let Some(body) = &body { request.json(body) } else { request }).await
    }

    /// A path that starts with `~` is under `/v1/me/office`.
    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let path = path.strip_prefix('~').map_or(path.to_owned(), |rest| format!("/v1/me/office{rest}"));
        let request =
            self.site.client.request(method.parse::<Method>().unwrap(), format!("{}{path}", self.site.url));
        let bearer = if self.token.is_empty() { String::new() } else { format!("Bearer {}", self.token) };
        let headers =
            [("authorization", &bearer), ("x-organization-id", &self.organization), ("origin", &self.origin)];
        headers
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .fold(request, |request, (name, value)| request.header(name, value))
    }

    /// For a request whose answer is JSON.
    pub async fn send(&self, request: RequestBuilder) -> Reply {
        self.try_send(request).await.unwrap()
    }

    /// The same, to a server that may be gone before it has answered.
    pub async fn try_send(&self, request: RequestBuilder) -> reqwest::Result<Reply> {
        let request = request.build().unwrap();
        let (method, url) = (request.method().clone(), request.url().to_string());
        let path = url.strip_prefix(&self.site.url).unwrap().split('?').next().unwrap().to_owned();
        let response = self.site.client.execute(request).await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let bytes = response.bytes().await?;
        assert!(bytes.len() < 4_000_000, "{method} {path} answered with {} bytes", bytes.len());
        let body =
            serde_json::from_slice(&bytes).unwrap_or_else(|_| panic!("{method} {path}: {status} {bytes:?}"));
        contract::check(method.as_str(), &path, status, &body);
        Ok(Reply { status, headers, body, request: format!("{method} {path}") })
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
    request: String,
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}: {}", self.request, self.body);
        self.body
    }

    /// Returns the error.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> Value {
        assert_eq!((self.status, self.code()), (status, code), "{}: {}", self.request, self.body);
        self.body["error"].clone()
    }

    #[track_caller]
    pub fn invalid(self, field: &str) {
        let error = self.refused(400, "invalid_request");
        assert!(error["message"].as_str().unwrap().contains(field), "{error} does not name {field}");
    }

    /// The error's code, or `ok`.
    pub fn code(&self) -> &str {
        self.body["error"]["code"].as_str().filter(|_| self.status != 200).unwrap_or("ok")
    }
}
