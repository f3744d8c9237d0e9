//! The temporary folder of one run, and in it the library that is both replay's driver and
//! emulation's layer.

use crate::output::Failure;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const VARIABLE: &str = "CL_REPLAY_LIBRARY";
const EMBEDDED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/replay-library"));

/// It is removed on drop. Its paths are absolute, since the program may change its working folder.
pub struct Folder {
    pub path: PathBuf,
    pub library: PathBuf,
    _guard: tempfile::TempDir,
}

pub fn unprepared(error: io::Error) -> Failure {
    Failure::Failed(format!("cannot set up the run in {}: {error}", env::temp_dir().display()))
}

impl Folder {
    pub fn new(prefix: &str) -> Result<Self, Failure> {
        let guard = tempfile::Builder::new().prefix(prefix).tempdir().map_err(unprepared)?;
        let path = std::path::absolute(guard.path()).map_err(unprepared)?;
        let library = library(&path).map_err(|cause| Failure::Failed(cause.to_string()))?;
        Ok(Self { path, library, _guard: guard })
    }

    /// Writes a file, which may be in a new folder, and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf, Failure> {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.path))
            .and_then(|()| fs::write(&path, contents))
            .map_err(unprepared)?;
        Ok(path)
    }
}

/// The library's file, tried once here: a loader would skip a bad one without a word.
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
            let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
            (path, format!("if that folder forbids running code, set {variable} to another"))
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
