//! The one idempotency mechanism: a row, kept for good, that commits with the effect it stands for.

use std::fmt::Display;

use futures::future::join;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wire::OrganizationId;

use crate::{Contended, Error, Key, Result, Table, Txn, fingerprint, keys, retry};

/// One keyed request.
pub struct Once {
    organization: OrganizationId,
    key: Key,
    request: String,
}

pub enum Ran<R, T> {
    /// This call committed the effect.
    Now(T),
    /// An earlier or a racing call did, and made this resource.
    Before(R),
}

#[derive(Serialize, Deserialize)]
struct Stored<R> {
    request: String,
    resource: R,
}

impl Once {
    /// `caller` is whom the key belongs to, and `request` what must be equal for a repeat to be the same request.
    pub fn new(
        organization: OrganizationId,
        route: &str,
        caller: impl Display,
        key: &str,
        request: &impl Serialize,
    ) -> Self {
        let key = keys::office::once(organization, &fingerprint(&(route, caller.to_string(), key)));
        Self { organization, key, request: fingerprint(request) }
    }

    /// Commits what `prepare` returns, unless the key has been used. `prepare` reads and decides but writes nothing,
    /// since it runs beside the look-up and again after a lost race. It gives the transaction, the name of the
    /// resource for later repeats, and its result.
    pub async fn run<R, T, E, F>(&self, table: &Table, prepare: impl Fn() -> F) -> Result<Ran<R, T>, E>
    where
        R: Serialize + DeserializeOwned,
        E: From<Error> + Contended,
        F: Future<Output = Result<(Txn, R, T), E>>,
    {
        retry(|| async {
            let _inside = table.turnstiles.pass(self.organization).await;
            let (earlier, prepared) = join(self.earlier(table), prepare()).await;
            if let Some(resource) = earlier? {
                return Ok(Ran::Before(resource));
            }
            let (mut txn, resource, result) = match prepared {
                Ok(prepared) => prepared,
                // The refusal may be the work of a twin that has just landed, for example by spending the last credit.
                Err(refusal) => return self.earlier(table).await?.map(Ran::Before).ok_or(refusal),
            };
            txn.insert(self.key.clone(), &Stored { request: self.request.clone(), resource });
            table.commit(txn).await?;
            Ok(Ran::Now(result))
        })
        .await
    }

    async fn earlier<R: DeserializeOwned>(&self, table: &Table) -> Result<Option<R>> {
        match table.get::<Stored<R>>(&self.key).await? {
            Some(stored) if stored.request != self.request => Err(Error::KeyReused),
            stored => Ok(stored.map(|stored| stored.value.resource)),
        }
    }
}
