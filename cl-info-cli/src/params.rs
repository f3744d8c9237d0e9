//! `cl-info params`

use crate::output::{self, HEADING, Outcome};
use cl_info::spec::{self, Param};
use serde_json::json;
use std::io::Write;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    if args.json {
        output::json(out, &spec::params().map(to_json).collect())?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut family = "";
    for param in spec::params() {
        if param.family() != family {
            family = param.family();
            writeln!(out, "{HEADING}{family}{HEADING:#}")?;
        }
        let (number, name) = (format!("{:#06x}", param.number()), param.name());
        writeln!(out, "  {number:7}  {name:56}  {:28}  {}", param.rust_type(), param.c_type())?;
        param.aliases().iter().try_for_each(|alias| writeln!(out, "         = {alias}"))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn to_json(param: &Param) -> serde_json::Value {
    json!({
        "family": param.family(),
        "name": param.name(),
        "aliases": param.aliases(),
        "value": param.number(),
        "c_type": param.c_type(),
        "rust_type": param.rust_type(),
        "getter": param.getter(),
        "since": param.since().map(|since| format!("{}.{}", since.major(), since.minor())),
        "extensions": param.extensions(),
        "doc": param.doc(),
    })
}
