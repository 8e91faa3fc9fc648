//! A user's machine: a home folder of its own, and the commands that run there.

use std::{path::Path, process::Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
    time::timeout,
};

use crate::{
    floor::rig::{Gateway, PATIENCE, TOKEN},
    harness::{Actor, Binary},
};

pub struct Laptop {
    home: TempDir,
    url: String,
    pub key: String,
}

impl Laptop {
    /// With a key such as `login` saves.
    pub async fn of(user: &Actor) -> Self {
        Self::at(&user.site.url, &user.key(json!({})).await.0.token)
    }

    pub fn at(url: &str, key: &str) -> Self {
        Self { home: TempDir::new().unwrap(), url: url.into(), key: key.into() }
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn connect(&self, arguments: &[&str]) -> Command {
        let mut command = Binary::command(&[&["connect"], arguments].concat());
        command.env("HOME", self.home()).envs([("DESKHAND_URL", &self.url), ("DESKHAND_KEY", &self.key)]);
        command.env("OFFICE_TOKEN", TOKEN).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn start(&self, arguments: &[&str]) -> Running {
        let mut process = self.connect(arguments).spawn().unwrap();
        Running { output: BufReader::new(process.stdout.take().unwrap()).lines(), process }
    }

    pub fn relay(&self, gateway: &Gateway) -> Running {
        self.start(&["--gateway", &gateway.url])
    }
}

/// Killed when dropped.
pub struct Running {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Running {
    pub async fn says(&mut self, words: &str) {
        let mut said = String::new();
        while let Ok(Ok(Some(line))) = timeout(PATIENCE, self.output.next_line()).await {
            if line.contains(words) {
                return;
            }
            said += &line;
        }
        panic!("it said {said:?}, and never {words:?}");
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.process.id().unwrap() as i32).unwrap(), signal).unwrap();
    }

    /// Its exit status, and what it wrote to standard error.
    pub async fn ends(self) -> (Option<i32>, String) {
        let ended = timeout(PATIENCE, self.process.wait_with_output()).await.expect("it ends").unwrap();
        (ended.status.code(), String::from_utf8(ended.stderr).unwrap())
    }
}
