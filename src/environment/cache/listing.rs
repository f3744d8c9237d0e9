//! The paths that a program's last build looked at, so that a hit needs no preprocessor.
//!
//! A listing is only a hint. A program's key has every path and what was there, so any listing
//! leads either to the right program or to none.

use super::key::CacheKey;
use crate::program::snapshot::{HeaderFile, look_at};
use std::path::Path;
use std::sync::Arc;

const ANY_VERSION: &str = "paths ";
/// Listings of version 1 are not used: one may lack a header behind a macro of the driver's.
const HEADER: &str = "paths 2\0";

pub(super) fn is_listing(payload: &[u8]) -> bool {
    payload.starts_with(ANY_VERSION.as_bytes())
}

/// Paths come from source and options, so they are text.
pub(super) fn encode(files: &[(&Path, Option<&HeaderFile>)]) -> Vec<u8> {
    let paths = files.iter().map(|(path, _)| format!("{}\0", path.display()));
    (HEADER.to_owned() + &paths.collect::<String>()).into_bytes()
}

/// Reads the listed files, and gives the key of `program` with them.
pub(super) fn key_now(program: CacheKey, payload: &[u8]) -> Option<CacheKey> {
    let mut files = Vec::new();
    for path in str::from_utf8(payload).ok()?.strip_prefix(HEADER)?.split_terminator('\0') {
        files.push((Path::new(path), look_at(Path::new(path)).ok()?));
    }
    let files = Vec::from_iter(files.iter().map(|(path, found)| (*path, found.as_ref())));
    Some(program.with_files(&files))
}

/// An application's programs often include the same files, and then one's listing serves the next.
#[derive(Default)]
pub(super) struct LatestListing {
    listing: Option<Arc<[u8]>>,
    has_repeated: bool,
}

impl LatestListing {
    pub(super) fn note(&mut self, listing: Arc<[u8]>) {
        self.has_repeated = self.listing.as_ref() == Some(&listing);
        self.listing = Some(listing);
    }

    /// A wrong guess costs a read of each file, so there is none until two in a row were the same.
    pub(super) fn guess(&self) -> Option<Arc<[u8]>> {
        self.listing.clone().filter(|_| self.has_repeated)
    }
}
