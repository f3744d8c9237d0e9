//! A file that is a whole JSON array after every entry, so the process may end at any time.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const END: &str = "\n]\n";

pub(super) struct TraceFile {
    file: File,
    /// Where the last entry ends.
    len: u64,
}

impl TraceFile {
    /// Starts the array with `first`. If another process is writing `path`, the name gets this one's id.
    pub(super) fn create(path: &Path, first: &str) -> io::Result<Self> {
        // Opening a pipe can block for ever.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let file = match open_alone(path)? {
            Some(file) => file,
            None => open_alone(&with_process_id(path))?.ok_or(io::ErrorKind::ResourceBusy)?,
        };
        file.set_len(0)?;
        let mut this = Self { file, len: 0 };
        this.write(&format!("[\n{first}")).map(|()| this)
    }

    pub(super) fn append(&mut self, entry: &str) -> io::Result<()> {
        self.write(&format!(",\n{entry}")).inspect_err(|_| {
            // A full disk may have taken a part. The old end had room.
            let _ = self.file.set_len(self.len + END.len() as u64).and_then(|()| self.write(""));
        })
    }

    /// One call replaces the old end and writes the new one.
    fn write(&mut self, text: &str) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.len))?;
        self.file.write_all([text, END].concat().as_bytes())?;
        self.len += text.len() as u64;
        Ok(())
    }
}

/// `trace.123.json` for `trace.json`.
fn with_process_id(path: &Path) -> PathBuf {
    let mut extension = std::ffi::OsString::from(std::process::id().to_string());
    if let Some(own) = path.extension() {
        extension.extend([".".as_ref(), own]);
    }
    path.with_extension(extension)
}

/// Gives `None` if the file is being written.
#[cfg(unix)]
fn open_alone(path: &Path) -> io::Result<Option<File>> {
    use std::os::fd::AsRawFd;
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    // SAFETY: the file is open.
    let is_refused = unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) } != 0;
    // Any other refusal comes from a file system without locks.
    let is_taken = is_refused && io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock;
    Ok((!is_taken).then_some(file))
}

#[cfg(windows)]
fn open_alone(path: &Path) -> io::Result<Option<File>> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    match options.write(true).create(true).truncate(false).share_mode(FILE_SHARE_READ).open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(path: &Path) -> Vec<u32> {
        serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
    }

    #[test]
    fn it_is_whole_after_each_entry_and_has_one_writer() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("trace.json");
        fs::write(&path, "an earlier trace, which is longer than the new one")?;
        let mut file = TraceFile::create(&path, "1")?;
        assert_eq!(read(&path), [1]);
        let _second = TraceFile::create(&path, "7")?;
        file.append("2")?;
        assert_eq!(read(&path), [1, 2]);
        assert_eq!(read(&folder.path().join(format!("trace.{}.json", std::process::id()))), [7]);
        Ok(())
    }
}
