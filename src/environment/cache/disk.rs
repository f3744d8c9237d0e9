//! The cache's folder: one file an entry, replaced by renaming, with no lock.

use super::key::CacheKey;
use super::room::{Room, is_stale, private_file};
use crate::{Error, ErrorKind, Result, file};
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::SystemTime;

#[derive(Debug)]
pub(super) struct Disk {
    /// A folder of our own inside the one given, whose other files and permissions are not ours.
    folder: PathBuf,
    limit: u64,
    /// Reads check the folder's permissions only once. They check each file's every time.
    was_private: AtomicBool,
}

impl Disk {
    /// Touches nothing on disk. A later change of working folder does not move the cache.
    pub fn new(dir: &Path, limit: u64) -> Self {
        let folder = dir.join("programs");
        Self {
            folder: std::path::absolute(&folder).unwrap_or(folder),
            limit,
            was_private: false.into(),
        }
    }

    /// The bytes of an entry, unverified, or `None` if there is none.
    pub fn read(&self, key: CacheKey) -> Result<Option<Vec<u8>>> {
        let path = self.path(key);
        match self.read_file(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            outcome => outcome.map(Some).map_err(|error| failed("reading", &path, error)),
        }
    }

    /// Stores an entry whole or not at all, and makes room for it.
    pub fn write(&self, key: CacheKey, bytes: &[u8]) -> Result<()> {
        let path = self.path(key);
        self.write_file(&path, bytes).map_err(|error| failed("writing", &path, error))
    }

    /// Makes the folder, and fails unless it is private.
    pub fn prepare(&self) -> Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let made = builder.recursive(true).create(&self.folder);
        made.and_then(|()| require_private(&fs::metadata(&self.folder)?))
            .map_err(|error| failed("using", &self.folder, error))
    }

    pub fn path(&self, key: CacheKey) -> PathBuf {
        self.folder.join(format!("{key}.bin"))
    }

    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = open_if_plain(path)?;
        if !self.was_private.load(Relaxed) {
            require_private(&fs::metadata(&self.folder)?)?;
            self.was_private.store(true, Relaxed);
        }
        // Asked of the open file, so it holds even if the folder was swapped meanwhile.
        let metadata = file.metadata()?;
        require_plain(&metadata).and(require_private(&metadata))?;
        self.require_within_limit(metadata.len())?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(usize::try_from(metadata.len()).map_err(io::Error::other)?)?;
        (&file).take(metadata.len()).read_to_end(&mut bytes)?;
        if is_stale(&metadata) {
            // The date only orders evictions, so a read-only disk may refuse.
            let renewed = File::options().write(true).open(path);
            let _ = renewed.and_then(|file| file.set_modified(SystemTime::now()));
        }
        Ok(bytes)
    }

    fn write_file(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.require_within_limit(bytes.len() as u64)?;
        let room = Room::before_write(&self.folder, self.limit);
        // No sync: what a power cut leaves behind fails its checksum, and is rebuilt.
        let stored = file::replace(path, private_file(), |mut file| file.write_all(bytes));
        stored.and(room.make(path, bytes.len() as u64))
    }

    fn require_within_limit(&self, size: u64) -> io::Result<()> {
        match size <= self.limit {
            true => Ok(()),
            false => Err(io::Error::other(format!(
                "it has {size} bytes, and the cache's limit is {}",
                self.limit
            ))),
        }
    }
}

/// Opens without following a link, or waiting for a pipe's writer. The caller checks what it got.
#[cfg(unix)]
fn open_if_plain(path: &Path) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let opened =
        File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW).open(path);
    opened.or_else(|error| require_plain(&fs::symlink_metadata(path)?).and(Err(error)))
}

#[cfg(not(unix))]
fn open_if_plain(path: &Path) -> io::Result<File> {
    require_plain(&fs::symlink_metadata(path)?).and_then(|()| File::open(path))
}

fn require_plain(metadata: &Metadata) -> io::Result<()> {
    metadata.is_file().then_some(()).ok_or_else(|| io::Error::other("it is not a plain file"))
}

fn failed(doing: &str, path: &Path, error: io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("{doing} {}: {error}", path.display())).with_source(error)
}

/// A binary is code that this process will run, so nobody else may have written it.
#[cfg(unix)]
fn require_private(metadata: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: the function has no precondition.
    let user = unsafe { libc::geteuid() };
    if metadata.uid() != user && metadata.uid() != 0 {
        return Err(io::Error::other("another user owns it or its folder"));
    }
    if metadata.mode() & 0o022 != 0 {
        return Err(io::Error::other("other users can write to it or its folder"));
    }
    Ok(())
}

/// On Windows a folder takes its access list from its parent, and the default one is the user's own.
#[cfg(not(unix))]
fn require_private(_: &Metadata) -> io::Result<()> {
    Ok(())
}
