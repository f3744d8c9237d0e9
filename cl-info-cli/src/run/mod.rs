//! The commands that run another program.

mod child;
mod elevated;
mod emulate;
mod folder;
mod replay;

use crate::machine::Source;
use crate::output::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run any OpenCL program against a recorded machine, without its kernels
    Replay(replay::Args),
    /// Run any OpenCL program on this machine, held to a recorded device's limits
    Emulate(emulate::Args),
}

pub fn run(command: &Command, source: &Source) -> Outcome {
    let code = match command {
        Command::Replay(args) => replay::run(args, source),
        Command::Emulate(args) => emulate::run(args, source),
    }?;
    match u8::try_from(code) {
        Ok(code) => Ok(code.into()),
        // `ExitCode` cannot hold Windows' larger codes. The run has been tidied up by now.
        Err(_) => std::process::exit(code.cast_signed()),
    }
}
