//! The `cl-info` command.

mod check;
mod diff;
mod drivers;
mod env;
mod get;
mod import;
mod kernels;
mod machine;
mod output;
mod params;
mod queue;
mod report;
mod run;
mod selftest;

use clap::{CommandFactory, Parser, Subcommand};
use machine::Source;
use output::{Failure, Outcome};
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

/// Reports, records, compares, checks and replays OpenCL devices.
///
/// With no command it prints every parameter of every platform and device.
/// Exit status: 0 done; 1 failed, a driver is broken, or `diff`, `check` or `selftest` found something; 2 wrong usage.
#[derive(Parser)]
#[command(name = "cl-info", version)]
struct Cli {
    #[command(flatten)]
    report: report::Args,
    #[command(flatten)]
    source: Source,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Print one value, bare, for scripts
    Get(get::Args),
    /// List every parameter that cl-info knows
    Params(params::Args),
    /// Create a queue, and print the call and the list used
    Queue(queue::Args),
    /// Show what a compute environment would choose, and why
    Env(env::Args),
    /// Test the library on this machine's driver, and find which known faults that has
    Selftest(selftest::Args),
    #[command(flatten)]
    Run(run::Command),
    /// Turn clinfo's output into a profile
    Import(import::Args),
    /// Show what differs between two profiles or reports, or one and this machine
    Diff(diff::Args),
    /// Show where a device departs from the OpenCL specification
    Check(check::Args),
    /// List the kernels of an OpenCL C file and their structs' layouts, with no driver
    Kernels(kernels::Args),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn run(cli: Cli, out: &mut dyn Write) -> Outcome {
    let source = &cli.source;
    let Some(command) = cli.command else { return report::run(&cli.report, source, out) };
    if let Some(flag) = cli.report.given() {
        return Err(Failure::Usage(format!(
            "{flag} is for the report; a command's own flags go after its name"
        )));
    }
    match command {
        Command::Get(args) => get::run(&args, source, out),
        Command::Params(args) => params::run(&args, out),
        Command::Queue(args) => queue::run(&args, source, out),
        Command::Env(args) => env::run(&args, source, out),
        Command::Selftest(args) => selftest::run(&args, source, out),
        Command::Run(command) => run::run(&command, source),
        Command::Import(args) => import::run(&args, source, out),
        Command::Diff(args) => diff::run(&args, source, out),
        Command::Check(args) => check::run(&args, source, out),
        Command::Kernels(args) => kernels::run(&args, source, out),
        Command::Completions { shell } => {
            // The generator panics if a write fails, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cl-info", &mut script);
            out.write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn main() -> ExitCode {
    match &std::env::args_os().collect::<Vec<_>>()[..] {
        [_, flag, job] if flag == drivers::worker::FLAG => {
            return drivers::worker::run(&job.to_string_lossy());
        }
        [_, flag, rest @ ..] if flag == selftest::child::FLAG => return selftest::child::run(rest),
        _ => {}
    }
    let cli = Cli::parse();
    let mut out = output::stdout();
    let outcome = run(cli, &mut out);
    let flushed = out.flush();
    let outcome = outcome.and_then(|code| match flushed {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(code),
    });
    output::status(outcome.unwrap_or_else(Failure::report))
}
