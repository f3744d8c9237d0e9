//! Replacing a file so that readers see the old one or the new one, and never a part.

use std::fs::{self, File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;
use std::time::Duration;

/// Has `write` fill a new file that is opened with `options`, and renames that to `path`.
/// Until then it lies beside `path`, with a name that ends in `.tmp`.
pub(crate) fn replace(
    path: &Path,
    mut options: OpenOptions,
    write: impl FnOnce(File) -> io::Result<()>,
) -> io::Result<()> {
    // Process numbers repeat across containers that share a folder; this does not.
    let partial = path.with_extension(format!("{:016x}.tmp", RandomState::new().hash_one(path)));
    let file = options.write(true).create_new(true).open(&partial)?;
    let replaced = write(file).and_then(|()| rename(&partial, path));
    if replaced.is_err() {
        let _ = fs::remove_file(&partial);
    }
    replaced
}

/// Windows may refuse to replace a file that is open, or that is being replaced. Other processes
/// and virus scanners hold a file only briefly, so this waits for up to two seconds.
fn rename(new: &Path, old: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
    };
    for pause in 1..64 {
        match fs::rename(new, old) {
            Err(error) if is_in_use(&error) && !old.is_dir() => {
                std::thread::sleep(Duration::from_millis(pause));
            }
            outcome => return outcome,
        }
    }
    fs::rename(new, old)
}
