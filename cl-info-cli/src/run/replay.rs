//! `cl-info replay`

use crate::machine::{self, Source};
use crate::output::{Failure, Outcome};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::{env, fs};

const VARIABLE: &str = "CL_REPLAY_LIBRARY";
const EMBEDDED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/replay-library"));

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
    let Some((program, arguments)) = args.command.split_first() else {
        return Err(Failure::Usage("name a command after `--`".to_owned()));
    };
    let profile = source.select(&machine::load(&args.file)?)?;

    let unprepared = |error| {
        Failure::Failed(format!(
            "cannot set up the replay in {}: {error}",
            env::temp_dir().display()
        ))
    };
    let folder =
        tempfile::Builder::new().prefix("cl-info-replay-").tempdir().map_err(unprepared)?;
    let home = std::path::absolute(folder.path()).map_err(unprepared)?;
    let recording = home.join("profile.json");
    fs::write(&recording, profile.to_json()).map_err(unprepared)?;
    let library = library(&home).map_err(|cause| Failure::Failed(cause.to_string()))?;
    fs::write(home.join("replay.icd"), library.as_os_str().as_encoded_bytes())
        .map_err(unprepared)?;

    let mut command = Command::new(program);
    // The folder ends with a separator, as older Khronos loaders, CUDA's among them, add none.
    command
        .args(arguments)
        .env("CL_REPLAY_PROFILE", recording)
        .env("OCL_ICD_VENDORS", home.join(""));
    // ocl-icd would put the platform with the most GPUs first.
    command.env("OCL_ICD_PLATFORM_SORT", "none").env_remove("OCL_ICD_DEFAULT_PLATFORM");
    // Windows' loader reads no folder. Elsewhere the list would add real drivers to the recorded ones.
    if cfg!(windows) {
        command.env("OCL_ICD_FILENAMES", &library);
    } else {
        command.env_remove("OCL_ICD_FILENAMES");
    }
    let status = command
        .status()
        .map_err(|error| Failure::Failed(format!("cannot run {}: {error}", program.display())))?;
    Ok(exit_code(status))
}

/// The driver's file, tried once here: a loader would skip a bad one without a word.
fn library(folder: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let (path, advice) = match env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
        Some(path) => (std::path::absolute(path)?, format!("{VARIABLE} names that file")),
        None if EMBEDDED.is_empty() => {
            return Err(format!(
                "this cl-info was built without the replay driver: build the cl-replay crate, and set {VARIABLE} to its library"
            )
            .into());
        }
        None => {
            let path = folder.join(format!("{DLL_PREFIX}cl_replay{DLL_SUFFIX}"));
            fs::write(&path, EMBEDDED)
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
            (path, "if that folder forbids running code, set TMPDIR to another".to_owned())
        }
    };
    // SAFETY: this is our own driver, or the one that the user asked to run.
    match unsafe { libloading::Library::new(&path) } {
        Ok(_) => Ok(path),
        Err(error) => {
            let cause = error.source().map_or(error.to_string(), ToString::to_string);
            Err(format!("cannot load the replay driver: {cause} ({advice})").into())
        }
    }
}

/// As a shell gives it: 128 and the signal's number, if one ended the program.
fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitCode::from((128 + signal) as u8);
    }
    status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}
