//! Refuses a query on a route that documents none. It is part of admitting a caller, so no handler can forget it.

use std::sync::{Arc, LazyLock};

use axum::http::request::Parts;
use utoipa::openapi::{RefOr, path::ParameterIn};
use wire::{Problem, request};

use super::input::Nothing;

/// Whether a route documents a query. Worked out when one first comes, and so not in a cold start.
#[derive(Clone)]
pub struct TakesQuery(Arc<LazyLock<bool>>);

impl TakesQuery {
    pub fn of<P: utoipa::Path>() -> Self {
        Self(Arc::new(LazyLock::new(|| {
            let mut parameters = P::operation().parameters.into_iter().flatten();
            parameters
                .any(|named| matches!(named, RefOr::T(named) if named.parameter_in == ParameterIn::Query))
        })))
    }
}

pub(super) fn refuse_stray_query(parts: &Parts) -> Result<(), Problem> {
    match parts.uri.query() {
        Some(query) if !parts.extensions.get::<TakesQuery>().is_some_and(|takes| **takes.0) => {
            request::query(query).map(|Nothing {}| ())
        }
        _ => Ok(()),
    }
}
