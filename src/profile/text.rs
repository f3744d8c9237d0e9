//! Files, as editors and shells leave them.

use crate::{Error, ErrorKind, Result, file};
use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

/// The largest profile or report that is read: 16 MiB. A device takes about 15 KiB.
pub const SIZE_LIMIT: usize = 16 << 20;

fn too_large() -> Error {
    let message =
        format!("it is larger than {} MiB, the limit for a profile or report", SIZE_LIMIT >> 20);
    Error::invalid_data(message)
}

pub(super) fn io_error(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, error.to_string()).with_source(error)
}

pub(super) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(io_error)?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > SIZE_LIMIT as u64) {
        return Err(too_large());
    }
    // A pipe has no size, so the read is bounded too. `decode` refuses the extra byte.
    let mut bytes = Vec::new();
    file.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes).map_err(io_error)?;
    Ok(bytes)
}

/// UTF-8, unless a byte order mark says UTF-16. Bytes that are not valid become U+FFFD.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if bytes.len() > SIZE_LIMIT {
        return Err(too_large());
    }
    Ok(encoding_rs::UTF_8.decode(bytes).0)
}

pub(super) fn write_file(path: &Path, text: &str) -> io::Result<()> {
    // A link keeps pointing where it did, and a device or pipe is not replaced by a file.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if path.exists() && !path.is_file() {
        return fs::write(path, text);
    }
    file::replace(path, File::options(), |mut file| {
        file.write_all(text.as_bytes())?;
        file.sync_all()
    })
}
