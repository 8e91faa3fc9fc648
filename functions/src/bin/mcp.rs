//! The Lambda function for MCP.

use deskhand_functions::{lambda, mcp};

fn main() -> Result<(), lambda::Error> {
    lambda::serve(mcp::routes())
}
