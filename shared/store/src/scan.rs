//! Every item that a backup holds, read a page at a time. Nothing else scans.

use std::collections::BTreeMap;

use aws_sdk_dynamodb::types::AttributeValue;
use serde::{Deserialize, Serialize};
use wire::{OrganizationId, Time};

use crate::{
    Error, Key, Partition, Result, Table,
    item::{self, Item, n, s},
    keys,
};

/// The embedded table loads all the items that a limit allows before it cuts them to a megabyte, so the limit
/// follows how many the last page held.
const FEWEST: usize = 4;
const MOST: usize = 200;

/// One item, whatever kind of row it is or is a part of.
#[derive(Hash, Serialize, Deserialize)]
pub struct Entry {
    pk: String,
    sk: String,
    #[serde(flatten)]
    attributes: BTreeMap<String, Attribute>,
}

#[derive(Hash, Serialize, Deserialize)]
#[serde(untagged)]
enum Attribute {
    Text(String),
    Number(i64),
}

impl Entry {
    fn of(item: Item) -> Result<Self> {
        let (pk, sk) = item::key_of(&item)?.address();
        let attribute = |(name, value): (String, AttributeValue)| match value {
            AttributeValue::S(text) => Some((name, Attribute::Text(text))),
            other => Some((name, Attribute::Number(other.as_n().ok()?.parse().ok()?))),
        };
        let rest = item.into_iter().filter(|(name, _)| name != "pk" && name != "sk");
        let foreign = || Error::Corrupt(format!("Deskhand did not write the item {pk} {sk}"));
        let attributes = rest.map(attribute).collect::<Option<_>>().ok_or_else(foreign)?;
        Ok(Self { pk, sk, attributes })
    }

    pub(crate) fn key(&self) -> Key {
        Partition(self.pk.clone()).row(&self.sk)
    }

    pub(crate) fn into_item(self) -> Item {
        let mut item = item::key_item(&self.key());
        item.extend(self.attributes.into_iter().map(|(name, value)| match value {
            Attribute::Text(text) => (name, s(text)),
            Attribute::Number(number) => (name, n(number)),
        }));
        item
    }

    /// In seconds since the Unix epoch.
    pub(crate) fn expiry(&self) -> Option<i64> {
        if let Some(Attribute::Number(at)) = self.attributes.get("ttl") { Some(*at) } else { None }
    }

    /// If this is a saved gateway: whose it is, and its row.
    pub fn gateway(&mut self) -> Option<(OrganizationId, &mut String)> {
        let organization = keys::floor::gateway_owner(&self.key())?;
        match self.attributes.get_mut("json")? {
            Attribute::Text(row) => Some((organization, row)),
            Attribute::Number(_) => None,
        }
    }
}

pub struct Scan<'a> {
    table: &'a Table,
    as_of: Time,
    limit: usize,
    start: Option<Item>,
    ended: bool,
}

impl Table {
    /// Leaves out what had expired by `as_of`, and what belongs to the running processes. It is no snapshot.
    pub fn scan(&self, as_of: Time) -> Scan<'_> {
        Scan { table: self, as_of, limit: FEWEST, start: None, ended: false }
    }
}

impl Scan<'_> {
    /// A page may be empty and still not be the last.
    pub async fn next_page(&mut self) -> Result<Option<Vec<Entry>>> {
        if self.ended {
            return Ok(None);
        }
        let scan = self.table.client.scan().table_name(&*self.table.name).consistent_read(true);
        let scan = scan.limit(self.limit as i32).set_exclusive_start_key(self.start.clone());
        let reply = scan.send().await.map_err(Error::unavailable)?;
        let items = reply.items.unwrap_or_default();
        self.limit = (2 * items.len()).clamp(FEWEST, MOST);
        self.start = reply.last_evaluated_key.filter(|key| !key.is_empty());
        self.ended = self.start.is_none();
        let mut entries = items.into_iter().map(Entry::of).collect::<Result<Vec<_>>>()?;
        entries.retain(|entry| {
            !keys::stays_behind(&entry.key()) && entry.expiry().is_none_or(|at| at > self.as_of.seconds())
        });
        Ok(Some(entries))
    }
}
