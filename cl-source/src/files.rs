//! Where included files come from.

use crate::limits;
use crate::text::Text;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

/// A way to read headers.
pub trait Files {
    /// The bytes at `path`, or `None` if there is no such file.
    fn read(&mut self, path: &Path) -> io::Result<Option<Vec<u8>>>;

    /// The same for all paths of one file, as `#pragma once` needs.
    fn identity(&mut self, path: &Path) -> PathBuf {
        tidy(path)
    }

    /// Whether the header that `#include` calls `name` is given only later. It is read as empty, and leaves a
    /// [`Gap`](crate::Gap) in the flat text.
    fn is_deferred(&self, _name: &str) -> bool {
        false
    }

    /// What the flat text calls the file at `path`, and the number of its first line, if its path would not do.
    fn origin(&self, _path: &Path) -> Option<(String, u32)> {
        None
    }
}

/// The file system.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn read(&mut self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        match path.metadata() {
            Ok(found) if found.is_file() => {}
            Ok(found) if found.is_dir() => return Ok(None),
            // Opening a pipe could wait for ever.
            Ok(_) => return Err(io::Error::other("it is not a regular file")),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            Err(error) => return Err(error),
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(limits::SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }

    fn identity(&mut self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| tidy(path))
    }
}

/// Headers in memory, by paths without `.` or `..`.
impl<T: AsRef<[u8]>> Files for BTreeMap<PathBuf, T> {
    fn read(&mut self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(self.get(&tidy(path)).map(|bytes| bytes.as_ref().to_vec()))
    }
}

/// `path` without `.`, and without `..` where a folder comes before it.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// A file that was read.
#[derive(Debug)]
pub struct File {
    /// As it was given to [`Files::read`].
    pub path: PathBuf,
    /// As they were read.
    pub bytes: Vec<u8>,
    pub(crate) identity: PathBuf,
    pub(crate) text: Text,
}

impl File {
    pub(crate) fn new(path: PathBuf, identity: PathBuf, bytes: Vec<u8>) -> Self {
        Self { path, identity, text: Text::new(&bytes), bytes }
    }
}

/// The paths at which `#include` looks for `name`, in order. `from` is the file that asks in quotes.
pub(crate) fn candidates(name: &str, from: Option<&Path>, folders: &[PathBuf]) -> Vec<PathBuf> {
    if Path::new(name).is_absolute() {
        return vec![name.into()];
    }
    let beside = from.and_then(Path::parent);
    let folders = beside.into_iter().chain(folders.iter().map(PathBuf::as_path));
    folders.map(|folder| folder.join(name)).collect()
}
