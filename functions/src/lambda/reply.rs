//! Keeps an answer within the 6 MiB that a function may return.

use axum::{
    body::HttpBody,
    http::{HeaderValue, header::CONTENT_ENCODING},
    response::Response,
};

/// Text is escaped again inside the function's own JSON, which doubles one that is all quotes.
const LONGEST_TEXT: u64 = 3_000_000;

/// A body that names an encoding is returned as base64, which grows by a third whatever it holds.
pub(super) async fn fit(mut response: Response) -> Response {
    if response.body().size_hint().lower() > LONGEST_TEXT {
        response.headers_mut().entry(CONTENT_ENCODING).or_insert(HeaderValue::from_static("identity"));
    }
    response
}

#[cfg(test)]
mod tests {
    use axum::{Json, response::IntoResponse};

    #[tokio::test]
    async fn an_answer_that_is_all_quotes_still_fits() {
        for quotes in [1_499_000, 2_000_000] {
            let answer = super::fit(Json("\"".repeat(quotes)).into_response()).await;
            let returned = lambda_http::IntoResponse::into_response(answer).await;
            assert!(wire::json_bytes(returned.body()) < 6 << 20);
        }
    }
}
