//! The paths that a program's last build looked at, so that a hit needs no preprocessor.
//!
//! A listing is only a hint. A program's key has every path and what was there, so any listing
//! leads either to the right program or to none.

use super::key::Key;
use crate::program::snapshot::{Found, look_at};
use std::path::Path;
use std::sync::Arc;

const HEADER: &str = "paths 1\0";

pub(super) fn is_listing(payload: &[u8]) -> bool {
    payload.starts_with(HEADER.as_bytes())
}

/// Paths come from source and options, so they are text.
pub(super) fn encode(files: &[(&Path, Option<&Found>)]) -> Vec<u8> {
    let paths = files.iter().map(|(path, _)| format!("{}\0", path.display()));
    (HEADER.to_owned() + &paths.collect::<String>()).into_bytes()
}

/// The key of the program with what is now at the listed paths.
pub(super) fn key_now(program: Key, payload: &[u8]) -> Option<Key> {
    let paths = str::from_utf8(payload).ok()?.strip_prefix(HEADER)?.split_terminator('\0');
    paths.map(Path::new).try_fold(program.of_files(), |key, path| {
        Some(key.with_file(path, look_at(path).ok()?.as_ref()))
    })
}

/// An application's programs often include the same files, and then one's listing serves the next.
#[derive(Default)]
pub(super) struct Habit {
    latest: Option<Arc<[u8]>>,
    has_repeated: bool,
}

impl Habit {
    pub(super) fn note(&mut self, listing: Arc<[u8]>) {
        self.has_repeated = self.latest.as_ref() == Some(&listing);
        self.latest = Some(listing);
    }

    /// A wrong one costs a look_at at each path, so there is none until two in a row were the same.
    pub(super) fn guess(&self) -> Option<Arc<[u8]>> {
        self.latest.clone().filter(|_| self.has_repeated)
    }
}
