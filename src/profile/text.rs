//! Files, as editors and shells leave them.

use crate::{Error, ErrorKind, Result};
use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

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

/// UTF-8 or UTF-16, with or without a byte order mark. Bytes that are neither become U+FFFD.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if bytes.len() > SIZE_LIMIT {
        return Err(too_large());
    }
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    Ok(match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=255, 0, _, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=255, 0, ..] => utf16(bytes, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest),
    })
}

pub(super) fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    // A link keeps pointing where it did, and a device or pipe is not replaced by a file.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if path.exists() && !path.is_file() {
        return fs::write(path, text);
    }
    let mut partial = path.as_os_str().to_owned();
    partial.push(format!(".{}-{}.tmp", std::process::id(), SERIAL.fetch_add(1, Ordering::Relaxed)));
    let mut file = File::create_new(&partial)?;
    let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
    drop(file);
    written
        .and_then(|()| fs::rename(&partial, path))
        .inspect_err(|_| drop(fs::remove_file(&partial)))
}
