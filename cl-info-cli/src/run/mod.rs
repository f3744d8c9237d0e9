//! The commands that run another program.

mod replay;

use crate::machine::Source;
use crate::output::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run any OpenCL program against a recorded machine
    Replay(replay::Args),
}

pub fn run(command: &Command, source: &Source) -> Outcome {
    match command {
        Command::Replay(args) => replay::run(args, source),
    }
}
