//! Running the built command as a user would, in a home folder of its own.

use std::{collections::HashMap, fs, path::PathBuf, process::Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Child,
};

use crate::harness::{Actor, Binary};

pub struct Shell {
    home: TempDir,
    environment: HashMap<&'static str, String>,
}

impl Shell {
    pub fn at(url: &str) -> Self {
        Self { home: TempDir::new().unwrap(), environment: [("DESKHAND_URL", url.to_owned())].into() }
    }

    /// With a new key of this user's.
    pub async fn of(user: &Actor) -> Self {
        Self::at(&user.site.url).with("DESKHAND_KEY", &user.key(json!({})).await.0.token)
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.environment.insert(name, value.to_owned());
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn save(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Words are split at spaces, but for what stands in single quotes.
    pub fn start(&self, line: &str) -> Child {
        let parts = line.split('\'').enumerate();
        let words = parts
            .flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        let mut command = Binary::command(&words.collect::<Vec<_>>());
        command.current_dir(&self.home).env("HOME", self.home.path()).envs(&self.environment);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub async fn run(&self, line: &str) -> Ran {
        self.pipe("", line).await
    }

    pub async fn pipe(&self, input: impl AsRef<[u8]>, line: &str) -> Ran {
        let mut child = self.start(line);
        // It may have ended without reading.
        child.stdin.take().unwrap().write_all(input.as_ref()).await.ok();
        Ran::of(child).await
    }

    pub async fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json")).await.ok()).unwrap()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub async fn of(child: Child) -> Self {
        let output = child.wait_with_output().await.unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), out, err }
    }

    /// Returns what it printed.
    #[track_caller]
    pub fn ok(self) -> String {
        self.exits(0, "").out
    }

    #[track_caller]
    pub fn prints(self, parts: &[&str]) -> String {
        assert!(parts.iter().all(|part| self.out.contains(part)), "not all of {parts:?} in {self:#?}");
        self.ok()
    }

    #[track_caller]
    pub fn exits(self, code: i32, saying: &str) -> Self {
        assert!(
            self.code == Some(code) && self.err.contains(saying),
            "not {code} with {saying:?}: {self:#?}"
        );
        self
    }
}

/// What a running command writes, up to and with `end`.
pub async fn read_until(pipe: &mut Option<impl AsyncRead + Unpin>, end: &str) -> String {
    let mut bytes = Vec::new();
    while !bytes.ends_with(end.as_bytes()) {
        let byte = pipe.as_mut().unwrap().read_u8().await;
        bytes.push(byte.unwrap_or_else(|_| panic!("no {end:?} in {:?}", String::from_utf8_lossy(&bytes))));
    }
    String::from_utf8(bytes).unwrap()
}
