//! A backup's file: lines of JSON. A header comes first, then an item a line, then a digest of all of that.

use std::{
    fs::File,
    io::{BufRead, BufReader, BufWriter, Read, Write},
    path::Path,
};

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};
use store::{Entry, digest};
use tempfile::NamedTempFile;
use wire::Time;

/// An item is at most 400 KB, and escaping at most doubles it.
const LONGEST_LINE: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct Header {
    #[serde(flatten)]
    pub kind: Kind,
    pub created_at: Time,
    /// Made for this file, so that it gives away neither installation's key.
    pub sealing_key: String,
}

/// All that a later build is bound to keep in its header.
#[derive(Serialize, Deserialize)]
pub struct Kind {
    #[serde(rename = "deskhand_backup")]
    pub format: u32,
}

#[derive(Serialize, Deserialize)]
struct End {
    digest: String,
}

/// Stands for all the lines so far, in their order.
#[derive(Default)]
struct Chain(String);

impl Chain {
    fn add(&mut self, line: &[u8]) {
        self.0 = digest([self.0.as_bytes(), line].concat());
    }
}

/// Readable by this user alone. Until it is finished it has another name, and it goes if it is dropped.
pub struct Writer {
    file: BufWriter<NamedTempFile>,
    chain: Chain,
}

impl Writer {
    pub fn beside(path: &Path, header: &Header) -> anyhow::Result<Self> {
        let file = NamedTempFile::with_prefix_in(".unfinished-backup-", folder_of(path));
        let file = file.with_context(|| format!("cannot write in {}", folder_of(path).display()))?;
        let mut writer = Self { file: BufWriter::new(file), chain: Chain::default() };
        writer.line(header)?;
        Ok(writer)
    }

    pub fn line(&mut self, value: &impl Serialize) -> anyhow::Result<()> {
        let line = serde_json::to_string(value)?;
        self.chain.add(line.as_bytes());
        Ok(writeln!(self.file, "{line}")?)
    }

    pub fn finish(mut self, path: &Path) -> anyhow::Result<()> {
        self.line(&End { digest: self.chain.0.clone() })?;
        let file = self.file.into_inner()?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path)?;
        Ok(())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub struct Reader {
    file: BufReader<File>,
    chain: Chain,
    lines: u64,
}

impl Reader {
    pub fn open(path: &Path) -> anyhow::Result<(Header, Self)> {
        ensure!(path.metadata()?.is_file(), "it must be an ordinary file, since it is read twice");
        let mut reader = Self { file: BufReader::new(File::open(path)?), chain: Chain::default(), lines: 0 };
        let line = reader.line()?.unwrap_or_default();
        let Ok(Kind { format }) = serde_json::from_slice(&line) else {
            bail!(
                "it is not a Deskhand backup; if it was compressed or converted from UTF-8, undo that first"
            );
        };
        store::check_format(format)?;
        reader.chain.add(&line);
        Ok((serde_json::from_slice(&line).ok().context("its first line is damaged")?, reader))
    }

    /// `None` only at the end of a file that is whole and unaltered.
    pub fn entry(&mut self) -> anyhow::Result<Option<Entry>> {
        let line = self.line()?.context("it has been cut short")?;
        if let Ok(entry) = serde_json::from_slice(&line) {
            self.chain.add(&line);
            return Ok(Some(entry));
        }
        // Serde's own message may quote the line.
        let Ok(End { digest }) = serde_json::from_slice(&line) else {
            bail!("it has been damaged or cut short, at line {}", self.lines);
        };
        ensure!(digest == self.chain.0 && self.line()?.is_none(), "it has been altered since it was made");
        Ok(None)
    }

    /// Without what a transfer as text may add: carriage returns, blank lines and a byte-order mark.
    fn line(&mut self) -> anyhow::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        while (&mut self.file).take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
            self.lines += 1;
            match line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii() {
                [] => line.clear(),
                text => return Ok(Some(text.to_vec())),
            }
        }
        Ok(None)
    }
}
