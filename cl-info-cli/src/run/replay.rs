//! `cl-info replay`

use super::child::{self, Runner};
use super::folder::Folder;
use crate::machine::{self, Source};
use crate::output::{Failure, Outcome};
use cl_info::profile::Profile;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

#[derive(clap::Args)]
pub struct Args {
    /// A profile, or a clinfo report
    #[arg(value_name = "PROFILE")]
    file: PathBuf,
    /// The program and its arguments. It can query, and make contexts and queues, but run no kernel
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub fn run(args: &Args, source: &Source) -> Outcome {
    source.refuse_profile("name the profile after `replay`")?;
    let mut command = child::command(&args.command)?;
    let profile = source.select(&machine::load(&args.file)?)?;
    let mut runner = Runner::new()?;
    let folder = Folder::new("cl-info-replay-")?;
    prepare(&mut command, &profile, &folder)?;
    Ok(child::exit_code(runner.run(&mut command)?).into())
}

/// Makes `command` see `profile`'s platforms, and no others.
pub fn prepare(command: &mut Command, profile: &Profile, folder: &Folder) -> Result<(), Failure> {
    let recording = folder.write("replay/profile.json", profile.to_json())?;
    folder.write("replay/replay.icd", folder.library.as_os_str().as_encoded_bytes())?;
    // The folder ends with a separator, as older Khronos loaders, CUDA's among them, add none.
    command.env("OCL_ICD_VENDORS", recording.with_file_name("").join(""));
    command.env("CL_REPLAY_PROFILE", recording).env_remove(super::emulate::VARIABLE);
    // ocl-icd would put the platform with the most GPUs first.
    command.env("OCL_ICD_PLATFORM_SORT", "none").env_remove("OCL_ICD_DEFAULT_PLATFORM");
    // Windows' loader reads no folder. Elsewhere the list would add real drivers to the recorded ones.
    if cfg!(windows) {
        command.env("OCL_ICD_FILENAMES", &folder.library);
    } else {
        command.env_remove("OCL_ICD_FILENAMES");
    }
    Ok(())
}
