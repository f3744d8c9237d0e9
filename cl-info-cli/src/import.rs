//! `cl-info import`

use crate::machine::Source;
use crate::output::{self, Failure, Outcome, escape};
use cl_info::profile::{Import, Profile, SIZE_LIMIT};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The output of `clinfo`, `clinfo --raw`, `clinfo --json` or AMD's clinfo [default: standard input]
    file: Option<PathBuf>,
    /// List the lines that were not understood, on standard error
    #[arg(long, short, visible_alias = "verbose", short_alias = 'v')]
    unread: bool,
    /// Blank UUIDs, LUIDs and PCI addresses in the profile
    #[arg(long)]
    anonymize: bool,
}

pub fn run(args: &Args, source: &Source, out: &mut dyn Write) -> Outcome {
    if args.file.is_some() {
        source.refuse_profile("name one report")?;
    }
    let path = args.file.as_deref().or(source.profile.as_deref());
    if path.is_none() && io::stdin().is_terminal() {
        output::warn("reading a report from the terminal: paste it, then end the input");
    }
    let import = read(path.unwrap_or(Path::new("-")))?;
    if args.unread {
        let mut errors = io::BufWriter::new(io::stderr().lock());
        for (number, line) in import.unread_lines() {
            // With standard error closed there is no one to tell.
            let _ = writeln!(errors, "line {number}: {}", escape(&line.replace('\t', " ")));
        }
    }
    let profile = source.select(import.profile())?;
    let profile = if args.anonymize { Profile::anonymized(&profile) } else { profile };
    output::write_json(out, &profile.to_json())?;
    Ok(ExitCode::SUCCESS)
}

/// Reads a report or profile, from standard input if `path` is `-`, and passes its warnings on.
pub fn read(path: &Path) -> Result<Import, Failure> {
    let (import, name) = if path == Path::new("-") {
        let failed = |cause: String| Failure::Failed(format!("standard input: {cause}"));
        let mut bytes = Vec::new();
        // One byte more than the limit is enough to be refused.
        let read = io::stdin().take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes);
        read.map_err(|error| failed(error.to_string()))?;
        let import = Import::from_bytes(&bytes).map_err(|error| failed(error.to_string()))?;
        (import, "standard input".into())
    } else {
        (Import::load(path)?, path.to_string_lossy())
    };
    import
        .profile()
        .warnings()
        .iter()
        .for_each(|warning| output::warn(format_args!("{name}: {warning}")));
    Ok(import)
}
