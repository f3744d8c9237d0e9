//! Getting the layer into the program: finding a loader that has layers, and naming the layer to it.

use crate::output::{self, Failure};
use crate::run::child::Runner;
use crate::run::folder::{Folder, unprepared};
use crate::run::replay::CHOSEN_LIBRARY;
use crate::run::{elevated, replay};
use cl_emulation::{LAYERS_WORK_FILE, VARIABLE};
use cl_info::profile::Profile;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs, io};

const NAME: &str = "libOpenCL.so.1";

/// Sets `command` up to run under the layer. It returns a status if a signal came meanwhile.
pub fn install(
    command: &mut Command,
    folder: &Folder,
    device: &Profile,
    runner: &mut Runner,
) -> Result<Option<ExitStatus>, Failure> {
    let mut tried = String::new();
    for other in [None].into_iter().chain(other_loaders().into_iter().map(Some)) {
        // The trial lists a replayed device, which starts no real driver.
        let mut trial = Command::new(env::current_exe().map_err(unprepared)?);
        trial.arg("--list").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        replay::prepare(&mut trial, device, folder)?;
        name_layer(&mut trial, folder, other.as_deref())?;
        let status = runner.run(&mut trial)?;
        if was_interrupted(status) {
            return Ok(Some(status));
        } else if !folder.path.join(LAYERS_WORK_FILE).exists() {
            tried.extend(other.map(|path| format!(", nor has {}", path.display())));
            continue;
        }
        name_layer(command, folder, other.as_deref())?;
        if let Some(path) = &other {
            output::warn(format_args!(
                "the usual OpenCL loader has no layers, so the program gets {}",
                path.display()
            ));
            keep_drivers(command, folder)?;
        }
        // As a driver, our library tells of any process whose loader does not go on to the layer.
        let drivers = paths("OCL_ICD_FILENAMES").into_iter().chain([folder.library.clone()]);
        set_paths(command, "OCL_ICD_FILENAMES", drivers)?;
        return Ok(None);
    }
    if let Some(failure) = elevated::failure("OPENCL_LAYERS", "the program would run unchecked") {
        return Err(failure);
    }
    Err(Failure::Failed(format!(
        "the OpenCL loader has no layers{tried}, so the program would run unchecked. \
         The CUDA toolkit's has none, nor has ocl-icd before 2.3.\n{}",
        match env::consts::OS {
            "windows" =>
                "Install Khronos's OpenCL.dll of 2021 or later, beside the program and beside cl-info.",
            "macos" | "ios" => "Apple's framework takes none. Emulate on Linux or Windows.",
            _ =>
                "Install ocl-icd 2.3 or later (Debian 12, Ubuntu 24.04: ocl-icd-libopencl1; conda-forge: ocl-icd), \
                  or Khronos's loader. If it is not the system's, add its folder to LD_LIBRARY_PATH.",
        }
    )))
}

fn was_interrupted(status: ExitStatus) -> bool {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ![libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGABRT].contains(&signal);
    }
    let _ = status;
    false
}

fn paths(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()).collect()
}

fn set_paths(
    command: &mut Command,
    variable: &str,
    paths: impl Iterator<Item = PathBuf>,
) -> Result<(), Failure> {
    command.env(
        variable,
        env::join_paths(paths).map_err(|error| unprepared(io::Error::other(error)))?,
    );
    Ok(())
}

/// Every loader that a program could be given in place of the usual one.
fn other_loaders() -> Vec<PathBuf> {
    let multiarch = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    let system =
        [multiarch.as_str(), "/usr/lib64", "/usr/lib", "/usr/local/lib"].map(PathBuf::from);
    let conda = paths("CONDA_PREFIX").into_iter().map(|prefix| prefix.join("lib"));
    let folders = paths("LD_LIBRARY_PATH").into_iter().chain(system).chain(conda);
    let mut found = Vec::new();
    for path in folders.filter_map(|folder| folder.join(NAME).canonicalize().ok()) {
        if cfg!(unix) && !found.contains(&path) {
            found.push(path);
        }
    }
    found
}

fn name_layer(
    command: &mut Command,
    folder: &Folder,
    loader: Option<&Path>,
) -> Result<(), Failure> {
    // First, since ocl-icd cuts the variable after its first entry, and child processes get that.
    let layers = [folder.library.clone()].into_iter().chain(paths("OPENCL_LAYERS"));
    set_paths(command, "OPENCL_LAYERS", layers)?;
    command.env(VARIABLE, &folder.path);
    let Some(loader) = loader else { return Ok(()) };
    // A folder of its own, so that no other library changes with it.
    let contents = fs::read(loader).map_err(unprepared)?;
    let copy = folder.write(&format!("loader/{NAME}"), contents)?;
    let plain = copy.with_file_name("libOpenCL.so");
    if !plain.exists() {
        fs::hard_link(&copy, plain).map_err(unprepared)?;
    }
    command.env_remove(CHOSEN_LIBRARY);
    set_paths(
        command,
        "LD_LIBRARY_PATH",
        [folder.path.join("loader")].into_iter().chain(paths("LD_LIBRARY_PATH")),
    )
}

/// Gives the new loader the drivers that the usual one has: ocl-icd ignores `OCL_ICD_FILENAMES`, and
/// conda's looks in a folder of its own.
fn keep_drivers(command: &mut Command, folder: &Folder) -> Result<(), Failure> {
    let vendors = env::var_os("OCL_ICD_VENDORS").filter(|path| !path.is_empty());
    let vendors = vendors.map_or("/etc/OpenCL/vendors".into(), PathBuf::from);
    if vendors.is_file() {
        return Ok(());
    }
    let files = fs::read_dir(vendors).into_iter().flatten().flatten().map(|entry| entry.path());
    let listed =
        files.filter(|path| path.extension().is_some_and(|it| it == "icd")).flat_map(fs::read);
    let named = paths("OCL_ICD_FILENAMES")
        .into_iter()
        .map(|path| path.into_os_string().into_encoded_bytes());
    let mut drivers = Vec::from_iter(listed.chain(named).map(|name| name.trim_ascii().to_vec()));
    drivers.sort();
    drivers.dedup();
    for (index, driver) in drivers.iter().enumerate() {
        folder.write(&format!("vendors/{index}.icd"), driver)?;
    }
    command.env("OCL_ICD_VENDORS", folder.path.join("vendors").join(""));
    Ok(())
}
