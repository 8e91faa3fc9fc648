//! Black-box tests: the real routers on the real embedded table, called over HTTP on loopback.

// Outside `#[test]` functions too, a panic is how a test fails.
#![allow(clippy::unwrap_used)]

mod access;
mod backup;
mod cli;
mod connect;
mod cost;
mod faults;
mod floor;
mod harness;
mod limits;
mod mcp;
mod office;
mod openapi;
mod platform;
mod proof;
mod search;
mod turns;
