//! Where the cache is, and how it has done.

use super::disk::Disk;
use super::location;
use std::path::PathBuf;

/// Where a [`ProgramCache`](super::ProgramCache) keeps programs between runs.
///
/// The default is the folder in `CL_INFO_CACHE_DIR`, or else `cl-info` in the user's cache folder.
/// `CL_INFO_CACHE_FLUSH_ON_DROP=0` turns off its [`flush_on_drop`](Self::flush_on_drop).
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct CacheSettings {
    dir: Option<PathBuf>,
    size_limit: u64,
    pub(super) flush_on_drop: bool,
}

impl CacheSettings {
    fn at(dir: Option<PathBuf>) -> Self {
        Self { dir, size_limit: 256 << 20, flush_on_drop: true }
    }

    /// Nowhere: no file is read or written.
    pub fn in_memory() -> Self {
        Self::at(None)
    }

    /// In a private folder `programs` inside `dir`. Both are made when first needed.
    ///
    /// What is found there is trusted as the user's own programs are, so do not fill it from
    /// elsewhere. On Windows, choose a folder that only the user can write.
    pub fn in_dir(dir: impl Into<PathBuf>) -> Self {
        Self::at(Some(dir.into()))
    }

    /// The most bytes on disk; 256 MiB unless set. The least recently used entries make room.
    pub fn size_limit(self, bytes: u64) -> Self {
        Self { size_limit: bytes, ..self }
    }

    /// Whether PoCL's programs are stored without a [flush](super::ProgramCache::flush), as they are
    /// unless set: when the cache is dropped, or when they leave its memory.
    ///
    /// That covers small programs whose kernels have all been launched, and can add a second or two to
    /// the exit after a first build. Other drivers' programs are written at once either way.
    pub fn flush_on_drop(self, flush: bool) -> Self {
        Self { flush_on_drop: flush, ..self }
    }

    pub(super) fn disk(&self) -> Option<Disk> {
        self.dir.as_deref().map(|dir| Disk::new(dir, self.size_limit))
    }
}

impl Default for CacheSettings {
    fn default() -> Self {
        let flush =
            std::env::var_os("CL_INFO_CACHE_FLUSH_ON_DROP").is_none_or(|value| value != "0");
        Self::at(location::default_dir()).flush_on_drop(flush)
    }
}

/// How a [`ProgramCache`](super::ProgramCache) has met its requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStats {
    /// Programs that were already in memory.
    pub reused: u64,
    /// Programs loaded from a binary, on disk or imported.
    pub loaded: u64,
    /// Programs built from source.
    pub built: u64,
    /// Entries that were damaged or misplaced, or that the driver refused.
    pub rejected: u64,
}
