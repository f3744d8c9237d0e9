//! The files that a build reads, as they were before it.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

/// The folder in which the preprocessor finds headers from memory. No real path has a NUL.
pub(crate) const IN_MEMORY: &str = "\0";

/// Every path at which a header was looked for, in order, and what was there.
#[derive(Default)]
pub(crate) struct Snapshot(Vec<(PathBuf, Option<HeaderFile>)>);

#[derive(PartialEq, Hash)]
pub(crate) struct HeaderFile {
    pub(crate) bytes: Vec<u8>,
    /// Shows a change that has been undone.
    modified: Option<SystemTime>,
    pub(crate) id: FileId,
}

/// The same for all paths and links to one file. `#pragma once` goes by it.
#[cfg(unix)]
type FileId = (u64, u64);
#[cfg(not(unix))]
type FileId = PathBuf;

#[cfg(unix)]
fn file_id(_: &Path, metadata: &Metadata) -> io::Result<FileId> {
    use std::os::unix::fs::MetadataExt;
    Ok((metadata.dev(), metadata.ino()))
}

/// The standard library gives no file number here, so two hard links pass for two files.
#[cfg(not(unix))]
fn file_id(path: &Path, _: &Metadata) -> io::Result<FileId> {
    path.canonicalize()
}

/// The header at `path`, or `None` if a compiler would look further.
///
/// It opens the file before asking anything about it. A network file system checks with its server
/// at `open`, but may answer `stat` with an old size, or an old "no such file".
pub(crate) fn look_at(path: &Path) -> io::Result<Option<HeaderFile>> {
    let mut options = File::options();
    // Opening a pipe would block otherwise.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NONBLOCK | libc::O_NOCTTY,
    );
    let file = match options.read(true).open(path) {
        Ok(file) => file,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        // Windows does not open a folder.
        Err(_) if path.is_dir() => return Ok(None),
        Err(error) => return Err(error),
    };
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Ok(None);
    }
    let limit = cl_source::limits::SOURCE_BYTES as u64;
    if !metadata.is_file() || metadata.len() > limit {
        return Err(io::Error::other("it is too large, or no plain file"));
    }
    // The spare byte lets the read see the end of the file without growing the vector.
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(Some(HeaderFile {
        bytes,
        modified: metadata.modified().ok(),
        id: file_id(path, &metadata)?,
    }))
}

impl Snapshot {
    #[cfg(feature = "environment")]
    pub(crate) fn paths(&self) -> impl Iterator<Item = (&Path, Option<&HeaderFile>)> {
        self.0.iter().map(|(path, found)| (path.as_path(), found.as_ref()))
    }

    /// Reads each path only once.
    pub(crate) fn bytes(&mut self, path: &Path) -> io::Result<Option<&[u8]>> {
        let at = self.0.partition_point(|(known, _)| known.as_path() < path);
        if self.0.get(at).is_none_or(|(known, _)| known != path) {
            self.0.insert(at, (path.to_owned(), look_at(path)?));
        }
        Ok(self.0[at].1.as_ref().map(|found| found.bytes.as_slice()))
    }

    /// A name that is the same for all paths to the file at `path`.
    fn identity(&self, path: &Path) -> PathBuf {
        let found = self.0.iter().find(|(known, _)| known == path).and_then(|it| it.1.as_ref());
        found.map_or(path.to_owned(), |found| format!("{:?}", found.id).into())
    }

    pub(crate) fn is_current(&self) -> bool {
        self.0.iter().all(|(path, then)| look_at(path).is_ok_and(|now| now == *then))
    }

    /// A number that changes with the files, unless there are none. Their dates count: if one changes
    /// during a build, the driver's cache has the wrong binary under this number for good.
    pub(crate) fn fingerprint(&self) -> Option<u64> {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        let has_files = self.0.iter().any(|(_, found)| found.is_some());
        has_files.then(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.0))
    }
}

/// What the preprocessor reads through: a unit's own headers, and the disk.
pub(crate) struct Headers<'a> {
    pub(crate) in_memory: &'a [(String, String)],
    pub(crate) on_disk: &'a mut Snapshot,
}

impl cl_source::Files for Headers<'_> {
    fn read(&mut self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(match path.strip_prefix(IN_MEMORY) {
            Ok(name) => {
                let found = place_among(self.in_memory, &header_name(name)).ok();
                found.map(|at| self.in_memory[at].1.clone().into())
            }
            Err(_) => self.on_disk.bytes(path)?.map(<[u8]>::to_vec),
        })
    }

    fn identity(&mut self, path: &Path) -> PathBuf {
        match path.strip_prefix(IN_MEMORY) {
            Ok(name) => Path::new(IN_MEMORY).join(header_name(name)),
            Err(_) => self.on_disk.identity(path),
        }
    }
}

/// Where a header is among others that are in the order of their names, or else where it belongs.
pub(crate) fn place_among(headers: &[(String, String)], name: &str) -> Result<usize, usize> {
    headers.binary_search_by(|(other, _)| other.as_str().cmp(name))
}

/// `sub/../a.h` as `a.h`.
fn header_name(path: &Path) -> String {
    let mut parts = Vec::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part != Component::ParentDir || parts.pop().is_none() {
            parts.push(part.as_os_str().to_string_lossy());
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_was_changed_and_changed_back_has_a_new_fingerprint() -> io::Result<()> {
        let header = tempfile::NamedTempFile::new()?;
        let fingerprint = || {
            let mut snapshot = Snapshot::default();
            snapshot.bytes(header.path()).unwrap();
            snapshot.fingerprint().unwrap()
        };
        let first = fingerprint();
        assert_eq!(fingerprint(), first);
        header.as_file().set_modified(SystemTime::UNIX_EPOCH)?;
        assert_ne!(fingerprint(), first);
        Ok(())
    }
}
