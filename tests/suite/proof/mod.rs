//! The whole product under random load, faults and kills, and its secrets under watch.

mod audit;
mod canaries;
mod client;
mod crash;
mod invariant;
mod model;
mod schema;
mod simulation;
mod watch;
mod world;
