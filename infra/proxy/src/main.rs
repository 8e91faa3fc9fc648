//! The proxy as a task of its own. It has no inbound port: viewers reach it through API Gateway and the inbox.

use std::time::Duration;

use deskhand_proxy::{Api, Options, Proxy, stop_requested};
use functions::{lambda, telemetry};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ENDPOINT: &str = "DESKHAND_SOCKET_ENDPOINT";

#[tokio::main]
async fn main() -> Result<(), lambda::Error> {
    let stop = stop_requested()?;
    let endpoint = std::env::var(ENDPOINT).map_err(|error| format!("{ENDPOINT}: {error}"))?;
    let aws = aws_config::load_defaults(aws_config::BehaviorVersion::latest()).await;
    let options = Options { api: Some(Api::new(&aws, &endpoint)), ..Options::default() };
    let office = lambda::office_with(aws).await?;
    office.table.vet().await.map_err(|error| error.to_string())?;
    let proxy = Proxy::new(office, options);
    let report = async {
        loop {
            let (links, viewers) = proxy.census();
            telemetry::metrics(&[("Links", "Count", links as f64), ("Viewers", "Count", viewers as f64)]);
            tokio::time::sleep(Duration::from_secs(60)).await;
        }
    };
    tokio::select! {
        () = proxy.clone().run(stop) => Ok(()),
        never = report => never,
    }
}
