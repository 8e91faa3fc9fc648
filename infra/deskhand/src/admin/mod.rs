//! `deskhand admin`: what the operator of an installation can do.

mod routes;

#[derive(clap::Subcommand)]
pub enum Admin {
    #[command(flatten)]
    Route(routes::Route),
    #[command(flatten)]
    Backup(crate::backup::Command),
}

impl Admin {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Route(route) => route.run().await,
            Self::Backup(backup) => backup.run().await,
        }
    }
}
