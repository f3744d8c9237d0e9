//! `cl-info replay`

use super::child::{self, Runner};
use super::elevated;
use super::folder::Folder;
use crate::drivers::{self, Shown};
use crate::machine::{self, Source};
use crate::output::{self, Failure};
use cl_info::profile::Profile;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

/// Another library than the usual one, for programs that use cl-info.
pub const CHOSEN_LIBRARY: &str = "CL_INFO_LIBRARY";

#[derive(clap::Args)]
pub struct Args {
    /// A profile, or a clinfo report
    #[arg(value_name = "PROFILE")]
    file: PathBuf,
    /// The program and its arguments. It can query, and make contexts and queues, but run no kernel
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// Gives the code to exit with.
pub fn run(args: &Args, source: &Source) -> Result<u32, Failure> {
    source.refuse_profile("name the profile after `replay`")?;
    let mut command = child::command(&args.command)?;
    let profile = source.select(&machine::load(&args.file)?)?;
    let mut runner = Runner::new()?;
    let folder = Folder::new("cl-info-replay-")?;
    prepare(&mut command, &profile, &folder)?;
    require_replay(&mut command, source)?;
    Ok(child::exit_code(runner.run(&mut command)?))
}

/// Fails if the OpenCL library would show `command` this machine in place of the profile.
///
/// Where the library does not open or shows nothing, the program runs: it may bring a loader of its own.
fn require_replay(command: &mut Command, source: &Source) -> Result<(), Failure> {
    let mut shown = drivers::shown_to(command, source.timeout)?;
    let chosen = std::env::var_os(CHOSEN_LIBRARY).filter(|name| !name.is_empty());
    // It may name a driver, which would bypass the loader.
    if shown.replayed == 0 && chosen.is_some() {
        let usual = drivers::shown_to(command.env_remove(CHOSEN_LIBRARY), source.timeout)?;
        if usual.replayed > 0 {
            shown = usual;
        } else {
            command.envs(chosen.map(|name| (CHOSEN_LIBRARY, name)));
        }
    }
    const CONSEQUENCE: &str = "the program would see this machine and not the profile";
    if shown.replayed == 0
        && let Some(failure) = elevated::failure("OCL_ICD_FILENAMES", CONSEQUENCE)
    {
        return Err(failure);
    }
    match shown {
        Shown { real: 0, .. } => {}
        Shown { replayed: 0, .. } => {
            return Err(Failure::Failed(format!(
                "the OpenCL library does not load the replay driver, so {CONSEQUENCE}.\n\
                 Replay needs an ICD loader, which Apple's framework and most phones' libraries are not. \
                 Install ocl-icd or Khronos's loader, and name it in {CHOSEN_LIBRARY}."
            )));
        }
        Shown { .. } => {
            let consequence = "the program would see this machine's platforms too";
            if let Some(failure) = elevated::failure("OPENCL_LAYERS", consequence) {
                return Err(failure);
            }
            output::warn(
                "the OpenCL loader takes no layer, so the program also sees this machine's platforms",
            );
        }
    }
    Ok(())
}

/// Makes `command` see `profile`'s platforms, and no others.
pub fn prepare(command: &mut Command, profile: &Profile, folder: &Folder) -> Result<(), Failure> {
    let recording = folder.write("replay/profile.json", profile.to_json())?;
    folder.write("replay/replay.icd", folder.library.as_os_str().as_encoded_bytes())?;
    // The folder ends with a separator, as older Khronos loaders, CUDA's among them, add none.
    command.env("OCL_ICD_VENDORS", recording.with_file_name("").join(""));
    command.env("CL_REPLAY_PROFILE", recording).env_remove(cl_emulation::VARIABLE);
    // ocl-icd would put the platform with the most GPUs first.
    command.env("OCL_ICD_PLATFORM_SORT", "none").env_remove("OCL_ICD_DEFAULT_PLATFORM");
    if cfg!(windows) {
        // This loader reads no folder, and always adds the installed drivers. The layer hides those.
        command.env("OCL_ICD_FILENAMES", &folder.library).env("OPENCL_LAYERS", &folder.library);
    } else {
        // The list would add real drivers to the recorded ones.
        command.env_remove("OCL_ICD_FILENAMES");
    }
    Ok(())
}
