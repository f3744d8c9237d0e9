//! `cl-info env`

use crate::machine::Source;
use crate::output::{Failure, Outcome};
use std::io::Write;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _source: &Source, _out: &mut dyn Write) -> Outcome {
    Err(Failure::Failed("`env` is not built yet".to_owned()))
}
