//! Holding the cache's folder to its limit, without listing it at every write.
//!
//! A large folder has a tally: a file whose length bounds the folder's size, a byte for each
//! [`UNIT`]. Writers append to it, which needs no lock, and list the folder only when the bound
//! passes the limit. A folder that is newer than its tally was changed by something that keeps none.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// How old an entry's date must be for a hit to renew it, and a part-written file to be abandoned.
const STALE: Duration = Duration::from_secs(60 * 60);
/// The bytes that one byte of the tally stands for, itself included.
const UNIT: u64 = 256;
/// A folder of no more files is listed at every write, and has no tally.
const FEW: usize = 64;
/// A large folder that is full is emptied by this part of its limit, which pays for the listing.
const SPARE: u64 = 16;

pub(super) struct Room<'a> {
    folder: &'a Path,
    limit: u64,
    /// Whether the tally covered the folder when the write began.
    is_tallied: bool,
}

impl<'a> Room<'a> {
    /// To be called ahead of a write, which changes the folder's date.
    pub fn before_write(folder: &'a Path, limit: u64) -> Self {
        let mut room = Self { folder, limit, is_tallied: false };
        let changed = fs::metadata(folder).and_then(|folder| folder.modified()).ok();
        for pause in [0, 1, 4, 16] {
            // Another writer may be between its entry and its tally.
            std::thread::sleep(Duration::from_millis(pause));
            let tally = fs::symlink_metadata(room.tally()).ok();
            let Some(tally) = tally.filter(|it| it.is_file() && it.len() > 0) else { break };
            room.is_tallied = changed.is_some() && changed <= tally.modified().ok();
            if room.is_tallied {
                break;
            }
        }
        room
    }

    /// Makes room for the `size` bytes that are now at `newest`.
    pub fn make(self, newest: &Path, size: u64) -> io::Result<()> {
        if self.is_tallied && self.has_room_for(size) {
            return Ok(());
        }
        // Whoever writes during the listing must not count on the old tally.
        let _ = fs::remove_file(self.tally());
        let Some(total) = self.evict(newest)? else { return Ok(()) };
        match private_file().append(true).create_new(true).open(self.tally()) {
            Ok(tally) => drop(self.add(tally, total)),
            // Another listing ended first. It may have begun long before ours, and missed much more
            // than this entry. Half of the spare room covers what was written during ours.
            Err(_) => {
                let theirs =
                    fs::metadata(self.tally()).map_or(0, |it| it.len().saturating_mul(UNIT));
                let ours = total.saturating_add(self.limit / SPARE / 2);
                self.has_room_for(ours.saturating_sub(theirs).max(size));
            }
        }
        Ok(())
    }

    fn tally(&self) -> PathBuf {
        self.folder.join("tally")
    }

    /// Adds `size` to the tally, if there is one.
    fn has_room_for(&self, size: u64) -> bool {
        let tally = File::options().append(true).open(self.tally());
        tally.and_then(|tally| self.add(tally, size)).is_ok_and(|bound| bound <= self.limit)
    }

    /// Gives the new bound. A tally that missed something is removed.
    fn add(&self, mut tally: File, size: u64) -> io::Result<u64> {
        let mut left = size.div_ceil(UNIT - 1);
        while left > 0 {
            let marks = left.min(1 << 20);
            let added = tally.write_all(&vec![0; marks as usize]);
            added.inspect_err(|_| drop(fs::remove_file(self.tally())))?;
            left -= marks;
        }
        Ok(tally.metadata()?.len().saturating_mul(UNIT))
    }

    /// Removes abandoned files, then the least recently used until the rest fit. Other processes
    /// may be removing the same ones. Gives the size of a folder that is worth a tally.
    fn evict(&self, newest: &Path) -> io::Result<Option<u64>> {
        let (mut files, mut total) = (BinaryHeap::new(), 0u64);
        for entry in fs::read_dir(self.folder)? {
            let Ok(entry) = entry else { continue };
            let (name, path) = (entry.file_name(), entry.path());
            let (Some(name), Ok(metadata)) = (name.to_str(), entry.metadata()) else { continue };
            let (key, ending) = name.split_once('.').unwrap_or_default();
            let is_partial = ending.ends_with(".tmp");
            let is_key = key.len() == 32 && key.bytes().all(|byte| byte.is_ascii_hexdigit());
            if !is_key || !(is_partial || ending == "bin") {
                continue;
            }
            if is_partial && is_stale(&metadata) && fs::remove_file(&path).is_ok() {
                continue;
            }
            total = total.saturating_add(metadata.len());
            if path != newest {
                files.push(Reverse((metadata.modified().ok(), path, metadata.len())));
            }
        }
        let is_large = files.len() > FEW;
        let is_full = total.div_ceil(UNIT - 1).saturating_mul(UNIT) > self.limit;
        let goal = self.limit - if is_large && is_full { self.limit / SPARE } else { 0 };
        while total > goal
            && let Some(Reverse((_, path, size))) = files.pop()
        {
            if fs::remove_file(&path).is_ok() || !path.exists() {
                total = total.saturating_sub(size);
            }
        }
        Ok(is_large.then_some(total))
    }
}

pub(super) fn is_stale(metadata: &Metadata) -> bool {
    let age = |date| SystemTime::now().duration_since(date);
    metadata.modified().is_ok_and(|date| age(date).is_ok_and(|age| age > STALE))
}

/// Options that make a file for this user alone.
pub(super) fn private_file() -> fs::OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

#[cfg(test)]
mod tests {
    use super::super::disk::Disk;
    use super::super::key::CacheKey;
    use super::*;

    const ENTRY: [u8; 1000] = [0; 1000];
    const LIMIT: u64 = 1000 * ENTRY.len() as u64;

    /// A write by a process that knows nothing of earlier ones.
    fn write(dir: &Path, key: u128) {
        let disk = Disk::new(dir, LIMIT);
        disk.prepare().and_then(|()| disk.write(CacheKey(key), &ENTRY)).unwrap();
    }

    fn size(dir: &Path) -> u64 {
        let files = fs::read_dir(dir.join("programs")).unwrap();
        files.map(|file| file.unwrap().metadata().unwrap().len()).sum()
    }

    /// As a writer that keeps no tally does.
    fn fill(dir: &Path, keys: std::ops::Range<u128>) {
        let disk = Disk::new(dir, LIMIT);
        disk.prepare().unwrap();
        keys.for_each(|key| fs::write(disk.path(CacheKey(key)), ENTRY).unwrap());
    }

    #[test]
    fn a_full_folder_is_seldom_listed_and_never_over_its_limit() {
        let dir = tempfile::tempdir().unwrap();
        fill(dir.path(), 0..1000);
        let (mut listings, mut tally) = (0, u64::MAX);
        for key in 1000..1300 {
            write(dir.path(), key);
            let before = tally;
            tally = fs::metadata(dir.path().join("programs/tally")).unwrap().len();
            listings += u32::from(before.checked_add(4) != Some(tally));
            assert!((LIMIT * 9 / 10..=LIMIT).contains(&size(dir.path())));
        }
        assert!((2..=15).contains(&listings), "{listings}");
        assert!((1000..1300).all(|key| Disk::new(dir.path(), LIMIT).path(CacheKey(key)).exists()));
    }

    #[test]
    fn entries_that_the_tally_missed_are_noticed() {
        let dir = tempfile::tempdir().unwrap();
        fill(dir.path(), 0..100);
        write(dir.path(), 100);
        let tally = File::options().append(true).open(dir.path().join("programs/tally")).unwrap();
        // Dates on disk are coarse.
        tally.set_modified(SystemTime::now() - Duration::from_secs(3)).unwrap();
        fill(dir.path(), 101..1000);
        write(dir.path(), 1000);
        assert!(size(dir.path()) <= LIMIT);
    }

    #[test]
    fn an_entry_is_replaced_while_others_read_and_write_it() {
        let dir = tempfile::tempdir().unwrap();
        let disk = Disk::new(dir.path(), LIMIT);
        write(dir.path(), 1);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for _ in 0..50 {
                        write(dir.path(), 1);
                        // On Windows a read can meet a replacement, which costs only a build.
                        match disk.read(CacheKey(1)) {
                            Ok(Some(bytes)) => assert_eq!(bytes, ENTRY),
                            other if cfg!(unix) => panic!("{other:?}"),
                            _ => {}
                        }
                    }
                });
            }
        });
        assert_eq!(size(dir.path()), ENTRY.len() as u64);
    }

    #[test]
    fn writers_at_once_hold_the_limit() {
        let dir = tempfile::tempdir().unwrap();
        let dir = dir.path();
        fill(dir, 0..900);
        std::thread::scope(|scope| {
            for first in [1000, 2000, 3000, 4000] {
                scope.spawn(move || (first..first + 200).for_each(|key| write(dir, key)));
            }
        });
        write(dir, 5000);
        assert!(size(dir) <= LIMIT, "{}", size(dir));
    }
}
