//! Encrypts a gateway's token for the table, so that it opens only for the organization and URL it was saved with.

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use base64::{Engine, prelude::BASE64_STANDARD};
use secrecy::SecretString;
use url::Url;
use wire::OrganizationId;

use crate::secret;

fn cipher(key: &SecretString) -> Option<RandomizedNonceKey> {
    RandomizedNonceKey::new(&AES_256_GCM, &secret::key(key)).ok()
}

fn binding(organization: OrganizationId, url: &Url) -> Aad<String> {
    Aad::from(format!("{organization} {url}"))
}

pub fn seal(key: &SecretString, organization: OrganizationId, url: &Url, token: &str) -> Option<String> {
    let mut sealed = token.as_bytes().to_vec();
    let nonce = cipher(key)?.seal_in_place_append_tag(binding(organization, url), &mut sealed).ok()?;
    Some(BASE64_STANDARD.encode([nonce.as_ref().as_slice(), &sealed].concat()))
}

pub fn open(
    key: &SecretString,
    organization: OrganizationId,
    url: &Url,
    sealed: &str,
) -> Option<SecretString> {
    let mut bytes = BASE64_STANDARD.decode(sealed).ok()?;
    let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
    let token = cipher(key)?.open_in_place(Nonce::from(&*nonce), binding(organization, url), sealed).ok()?;
    Some(str::from_utf8(token).ok()?.into())
}
