//! How a function reaches AWS: with the role in its environment, and trusting only Amazon's certificate authorities.

use aws_config::{
    BehaviorVersion, SdkConfig,
    environment::{EnvironmentVariableCredentialsProvider, EnvironmentVariableRegionProvider},
};
use aws_smithy_http_client::{
    Builder,
    tls::{Provider, TlsContext, TrustStore, rustls_provider::CryptoMode},
};

use super::Error;

/// The five that <https://www.amazontrust.com/repository> asks a custom trust store to hold. Reading all of the
/// system's takes a quarter of a cold start.
const ROOTS: &[u8] = include_bytes!("amazon-roots.pem");

pub(super) async fn config() -> Result<SdkConfig, Error> {
    let trust =
        TlsContext::builder().with_trust_store(TrustStore::empty().with_pem_certificate(ROOTS)).build()?;
    let https = Builder::new().tls_provider(Provider::Rustls(CryptoMode::AwsLc)).tls_context(trust);
    let loader = aws_config::defaults(BehaviorVersion::latest())
        .http_client(https.build_https())
        .credentials_provider(EnvironmentVariableCredentialsProvider::new())
        .region(EnvironmentVariableRegionProvider::new());
    Ok(loader.load().await)
}
