//! Parses the command line and runs one command.

use std::{
    io::{IsTerminal, stderr},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use deskhand::{admin::Admin, connect, demo_gateway::DemoGateway, login, office, serve, terminal};
use tokio::runtime::Builder;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An office for AI agents. With no command, it serves.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Run everything in one process: the API, the floor and the web app
    Serve(serve::Options),
    /// Bring a runtime on this machine onto the floor, with no open port
    Connect(connect::Options),
    /// Run the demo crew as a real gateway, with the token in OFFICE_TOKEN
    DemoGateway(DemoGateway),
    /// Sign in to an installation, and save a key for the other commands
    Login(login::Options),
    /// Revoke and forget that key
    Logout,
    /// Ask the Office, answer decisions, and read and write memory
    Office(office::Options),
    /// Manage an installation as its operator
    #[command(subcommand)]
    Admin(Admin),
    /// Print the completions for a shell
    Completions { shell: Shell },
}

fn main() -> ExitCode {
    let Arguments { command, serve } = Arguments::parse();
    let outcome = match command.unwrap_or(Command::Serve(serve)) {
        Command::Serve(options) => lasting(serve::command(options)),
        Command::Connect(options) => brief(connect::command(options)),
        Command::DemoGateway(gateway) => brief(logged(gateway.run())),
        Command::Login(options) => brief(login::login(options)),
        Command::Logout => brief(login::logout()),
        Command::Office(options) => brief(office::command(options)),
        Command::Admin(admin) => brief(admin.run()),
        Command::Completions { shell } => completions(shell),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    match error.downcast_ref::<clap::Error>() {
        Some(misuse) => misuse.exit(),
        None if error.is::<terminal::ClosedPipe>() => ExitCode::SUCCESS,
        None => {
            terminal::note(&format!("deskhand: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn completions(shell: Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "deskhand", &mut script);
    terminal::print(&String::from_utf8(script)?)
}

/// On every core, for the server.
fn lasting(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    Builder::new_multi_thread().enable_all().build()?.block_on(logged(command))
}

/// On this thread alone, which starts at once.
fn brief(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    Builder::new_current_thread().enable_all().build()?.block_on(command)
}

async fn logged<T>(command: impl Future<Output = T>) -> T {
    tracing_subscriber::fmt()
        .with_env_filter(functions::telemetry::log_filter("warn"))
        .with_writer(stderr)
        .with_ansi(stderr().is_terminal())
        .init();
    command.await
}
