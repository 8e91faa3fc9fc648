//! The `deskhand` command. It is a library too, so that tests can run the server in their own process.

pub mod admin;
pub mod backup;
pub mod client;
pub mod connect;
pub mod demo_gateway;
pub mod login;
pub mod office;
mod outcome;
mod private;
pub mod serve;
pub mod terminal;
