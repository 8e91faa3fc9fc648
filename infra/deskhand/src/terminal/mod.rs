//! Printing. Other people's text is shown as text, and never reaches the terminal as a control sequence.

pub mod input;
mod layout;

use std::io::{self, Write};

use anyhow::Context;
use clap::error::ErrorKind;
pub use layout::{Column, details, table};
use serde_json::Value;

/// Controls, and the marks that reorder what follows them.
fn is_hidden(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t')
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// With anything that a terminal would obey written out as JSON writes it, so that JSON keeps its meaning.
pub fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if is_hidden(character) {
            plain.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            plain.push(character);
        }
    }
    plain
}

/// Whoever read the output has had enough. That ends the command, and is no failure.
#[derive(Debug, thiserror::Error)]
#[error("the output was closed")]
pub struct ClosedPipe;

/// To standard output, at once.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(plain(text).as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ClosedPipe.into()),
        written => written.context("cannot write the output"),
    }
}

/// A line of the result.
pub fn say(line: &str) -> anyhow::Result<()> {
    print(&format!("{line}\n"))
}

/// On one line.
pub fn say_json(value: &Value) -> anyhow::Result<()> {
    say(&value.to_string())
}

/// A line for the person and not for the pipe.
pub fn note(line: &str) {
    writeln!(io::stderr(), "{}", plain(line)).ok();
}

/// An error that ends the command with status 2.
pub fn misuse(message: impl AsRef<str>) -> anyhow::Error {
    clap::Error::raw(ErrorKind::ValueValidation, format!("{}\n", plain(message.as_ref()))).into()
}
