//! The socket between hooks and the connector, in a folder that only this user can enter.

use std::{
    fs::{self, File, Permissions, TryLockError},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, bail};
use futures::{Stream, StreamExt, stream};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    net::{UnixListener, UnixStream},
    time::{sleep, timeout},
};

use super::event::Event;
use crate::client::saved;

const LONGEST_EVENT: u64 = 256 << 10;
/// A hook writes as soon as it has connected.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn path() -> anyhow::Result<PathBuf> {
    Ok(saved::path("hooks")?.join("socket"))
}

/// Events in the order in which their hooks connected, each with the way back to its hook.
pub fn listen() -> anyhow::Result<impl Stream<Item = (Event, UnixStream)>> {
    let (folder, path) = (saved::path("hooks")?, path()?);
    let lock = fs::create_dir_all(&folder)
        .and_then(|()| fs::set_permissions(&folder, Permissions::from_mode(0o700)))
        .and_then(|()| File::create(folder.join("lock")))
        .with_context(|| format!("cannot use {}", folder.display()))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("`deskhand connect hooks` is running already; one serves all your runs")
        }
        locked => locked?,
    }
    // With the lock held, any socket that is here was left by a connector that has ended.
    fs::remove_file(&path).ok();
    let listener =
        UnixListener::bind(&path).with_context(|| format!("cannot listen at {}", path.display()))?;
    fs::set_permissions(&path, Permissions::from_mode(0o600))?;
    let hooks = stream::unfold((listener, lock), async |(listener, lock)| {
        loop {
            match listener.accept().await {
                Ok((hook, _)) => return Some((hook, (listener, lock))),
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    });
    Ok(hooks.map(read).buffered(64).filter_map(std::future::ready))
}

async fn read(mut hook: UnixStream) -> Option<(Event, UnixStream)> {
    let mut line = String::new();
    timeout(PATIENCE, BufReader::new((&mut hook).take(LONGEST_EVENT)).read_line(&mut line))
        .await
        .ok()?
        .ok()?;
    Some((serde_json::from_str(&line).ok()?, hook))
}
