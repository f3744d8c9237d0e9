//! The hashes of headers, kept for as long as the system says that the files have not changed.

use crate::in_flight::Table;
use crate::program::snapshot::{Found, look_with};
use crate::sync::lock;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};
use xxhash_rust::xxh3::xxh3_128;

/// The coarsest step of a file system's clock. Within it, two changes can have one date.
const TICK: Duration = Duration::from_secs(2);

/// The hash of a file's contents.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Digest(pub [u8; 16]);

impl Digest {
    pub(super) fn of(file: &Found) -> Self {
        Self(xxh3_128(&file.bytes).to_le_bytes())
    }
}

/// Which file it is, and which version of it.
#[derive(PartialEq)]
struct Stamp {
    device_and_number: [u64; 2],
    len: u64,
    /// The later of its dates. No program can set back that of its last change.
    changed: SystemTime,
}

impl Stamp {
    #[cfg(unix)]
    fn of(file: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let since_1970 = Duration::from_secs(file.ctime().try_into().ok()?)
            .checked_add(Duration::from_nanos(file.ctime_nsec().try_into().ok()?))?;
        let changed = SystemTime::UNIX_EPOCH.checked_add(since_1970)?.max(file.modified().ok()?);
        Some(Self { device_and_number: [file.dev(), file.ino()], len: file.len(), changed })
    }

    /// There is no such date to be had.
    #[cfg(not(unix))]
    fn of(_: &Metadata) -> Option<Self> {
        None
    }
}

#[derive(Default)]
pub(super) struct Digests(Mutex<Table<PathBuf, (Stamp, Digest)>>);

impl Digests {
    /// That of the header at `path`, or `None` if a compiler would look further.
    pub(super) fn now(&self, path: &Path) -> io::Result<Option<Digest>> {
        self.at(path, SystemTime::now())
    }

    /// `time` is no later than the call.
    fn at(&self, path: &Path, time: SystemTime) -> io::Result<Option<Digest>> {
        let metadata = fs::metadata(path);
        let stamp = metadata.as_ref().ok().and_then(Stamp::of);
        if let Some(stamp) = &stamp
            && let Some((_, digest)) = lock(&self.0).get(path).filter(|it| it.0 == *stamp)
        {
            return Ok(Some(*digest));
        }
        let digest = look_with(path, metadata)?.as_ref().map(Digest::of);
        let is_settled = |it: &Stamp| time.duration_since(it.changed).is_ok_and(|age| age > TICK);
        if let Some(known) = stamp.filter(is_settled).zip(digest) {
            lock(&self.0).insert(path.to_owned(), known);
        }
        Ok(digest)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_an_old_file_is_remembered_and_no_change_to_it_is_missed() -> io::Result<()> {
        let (folder, digests) = (tempfile::tempdir()?, Digests::default());
        let (path, later) = (folder.path().join("a.h"), SystemTime::now() + 10 * TICK);
        let written = |path: &Path, text: &str| {
            fs::write(path, text)?;
            fs::File::options().write(true).open(path)?.set_modified(SystemTime::UNIX_EPOCH)?;
            io::Result::Ok(Some(Digest(xxh3_128(text.as_bytes()).to_le_bytes())))
        };
        let first = written(&path, "one")?;
        assert_eq!((digests.now(&path)?, lock(&digests.0).len()), (first, 0));
        assert_eq!((digests.at(&path, later)?, lock(&digests.0).len()), (first, 1));

        let stamp = || Stamp::of(&fs::metadata(&path).unwrap());
        let (before, mut second) = (stamp(), None);
        // The file is not really old, so the clock may not have moved.
        while stamp() == before {
            second = written(&path, "two")?;
        }
        assert_eq!(digests.at(&path, later)?, second);

        let third = written(&folder.path().join("b.h"), "six")?;
        fs::rename(folder.path().join("b.h"), &path)?;
        assert_eq!(digests.at(&path, later)?, third);
        fs::remove_file(&path)?;
        assert_eq!(digests.at(&path, later)?, None);
        Ok(())
    }
}
