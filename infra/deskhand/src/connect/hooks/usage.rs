//! Reads token counts out of the agents' transcripts, since no hook carries them.
//!
//! A resumed run's transcript repeats its history. So a model call counts once in all, whichever file it is
//! in, and only if it was made since the connector started.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, Seek, SeekFrom},
    path::PathBuf,
};

use serde::Deserialize;
use serde_json::Value;
use wire::{Time, prices::Tokens};

const KEPT_CALLS: usize = 100_000;
/// A long history is read over several rounds, so that hooks do not wait for it.
const STINT: u64 = 32 << 20;

pub struct Transcript {
    pub path: PathBuf,
    read: u64,
    /// Whether the last reading stopped short of the end.
    pub has_more: bool,
}

impl Transcript {
    pub fn at(path: PathBuf) -> Self {
        Self { path, read: 0, has_more: false }
    }
}

#[derive(Deserialize)]
struct Line {
    timestamp: Option<Time>,
    /// Claude Code's.
    message: Option<Message>,
    /// Codex's.
    payload: Option<Payload>,
}

#[derive(Deserialize)]
struct Message {
    id: String,
    model: String,
    usage: Value,
}

#[derive(Deserialize)]
struct Payload {
    info: Value,
}

impl Line {
    /// A name for the model call that this line reports, its tokens so far, and its model.
    fn call(self) -> Option<(String, Tokens, Option<String>)> {
        let count = |usage: &Value, key: &str| usage[key].as_u64().unwrap_or(0);
        if let Some(Message { id, model, usage }) = self.message {
            let [input, output, cache_read, cache_write] =
                ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]
                    .map(|key| count(&usage, key));
            return Some((id, Tokens { input, output, cache_read, cache_write }, Some(model)));
        }
        let info = self.payload?.info;
        let [all_input, output, cache_read, cache_write] =
            ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"]
                .map(|key| count(&info["last_token_usage"], key));
        let input = all_input.saturating_sub(cache_read).saturating_sub(cache_write);
        // Codex repeats a count until the next call moves the total.
        Some((info["total_token_usage"].to_string(), Tokens { input, output, cache_read, cache_write }, None))
    }
}

pub struct Counted {
    since: Time,
    calls: HashMap<String, (Time, Tokens)>,
}

impl Counted {
    pub fn since(since: Time) -> Self {
        Self { since, calls: HashMap::new() }
    }

    /// Gives `spent` the tokens that are new in `transcript`, call by call, with the model where it is named.
    pub fn read(
        &mut self,
        transcript: &mut Transcript,
        mut spent: impl FnMut(Tokens, Option<String>),
    ) -> io::Result<()> {
        transcript.has_more = false;
        // This also keeps a pipe or a device, which has no length, from being opened.
        let length = fs::metadata(&transcript.path)?.len();
        if length < transcript.read {
            transcript.read = 0;
        }
        if length == transcript.read {
            return Ok(());
        }
        let (mut file, mut line) = (BufReader::new(File::open(&transcript.path)?), Vec::new());
        let stop = file.seek(SeekFrom::Start(transcript.read))? + STINT;
        while !transcript.has_more && file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            transcript.read += line.len() as u64;
            transcript.has_more = transcript.read > stop;
            if let Some((growth, model)) =
                serde_json::from_slice(&line).ok().and_then(|line| self.count(line))
            {
                spent(growth, model);
            }
            line.clear();
        }
        Ok(())
    }

    /// A reply is written as several lines, each with the call's tokens so far.
    fn count(&mut self, line: Line) -> Option<(Tokens, Option<String>)> {
        let at = Some(line.timestamp.unwrap_or_else(Time::now)).filter(|at| *at >= self.since)?;
        let (id, tokens, model) = line.call()?;
        if self.calls.len() >= KEPT_CALLS {
            let mut times: Vec<_> = self.calls.values().map(|(at, _)| *at).collect();
            self.since = Time(times.select_nth_unstable(KEPT_CALLS / 2).1.0 + 1);
            self.calls.retain(|_, (at, _)| *at >= self.since);
        }
        let (_, counted) = self.calls.entry(id).or_insert((at, Tokens::default()));
        let growth = tokens.since(*counted).filter(|growth| growth.total() > 0)?;
        *counted = tokens;
        Some((growth, model))
    }
}
