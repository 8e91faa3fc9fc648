//! What a handler takes from a request. Callers come first in a signature, so that access is checked before input.

mod callers;
mod input;
mod query;

pub use callers::*;
pub use input::*;
pub use query::TakesQuery;
