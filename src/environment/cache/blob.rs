//! The format of exports and of the files on disk.
//!
//! An export and a file have the same format, and a file has one entry. Numbers are little-endian.
//!
//! | Bytes | Field |
//! |---|---|
//! | 8 | `CLINFOPC` |
//! | 4 | the format, 1 |
//! | 8 | the length of the whole, checksum included |
//! | 16 | the hash of the device and driver |
//! | any | entries, each a 16-byte key, an 8-byte length, and a payload of that length |
//! | 16 | XXH3-128, with no seed, of all that goes before |
//!
//! | Payload of | Holds |
//! |---|---|
//! | a program | an 8-byte length, a binary of that length, then the signatures as text that starts with its own version, 2. Version 1 is read too, and completed from the source. A line such as `kernels are inlined` names a workaround that the build had |
//! | a listing | `paths 2`, then the paths that a program with includes last looked at. Each of these ends with a NUL. Another version is ignored |
//! | a tuning result | the winner's index among the candidates, in 8 bytes |

use super::key::CacheKey;
use crate::{Error, Result};
use xxhash_rust::xxh3::xxh3_128;

const MAGIC: [u8; 8] = *b"CLINFOPC";
const FORMAT: u32 = 1;
const HEADER: usize = 8 + 4 + 8 + 16;
const CHECKSUM: usize = 16;

/// Entries for one device.
#[derive(Debug, PartialEq)]
pub(super) struct Blob<'a> {
    pub device: CacheKey,
    pub entries: Vec<(CacheKey, &'a [u8])>,
}

impl<'a> Blob<'a> {
    pub fn encode(&self) -> Vec<u8> {
        let entries: usize = self.entries.iter().map(|(_, payload)| 16 + 8 + payload.len()).sum();
        let length = HEADER + entries + CHECKSUM;
        let mut bytes = Vec::with_capacity(length);
        bytes.extend_from_slice(&MAGIC);
        bytes.extend_from_slice(&FORMAT.to_le_bytes());
        bytes.extend_from_slice(&(length as u64).to_le_bytes());
        bytes.extend_from_slice(&self.device.0.to_le_bytes());
        for (key, payload) in &self.entries {
            bytes.extend_from_slice(&key.0.to_le_bytes());
            bytes.extend_from_slice(&(payload.len() as u64).to_le_bytes());
            bytes.extend_from_slice(payload);
        }
        bytes.extend_from_slice(&xxh3_128(&bytes).to_le_bytes());
        bytes
    }

    /// Gives nothing unless the length and the checksum are right.
    pub fn decode(bytes: &'a [u8]) -> Result<Self> {
        let cut = || Error::invalid_data("the program cache data is cut short");
        let mut rest = bytes;
        if take(&mut rest) != Some(MAGIC) {
            return Err(Error::invalid_data(
                "this is no program cache data: it does not start with CLINFOPC",
            ));
        }
        let format = u32::from_le_bytes(take(&mut rest).ok_or_else(cut)?);
        if format != FORMAT {
            let why = format!("the program cache data has format {format}; only {FORMAT} is known");
            return Err(Error::invalid_data(why));
        }
        let (stated, actual) = (u64::from_le_bytes(take(&mut rest).ok_or_else(cut)?), bytes.len());
        if stated != actual as u64 {
            let why =
                format!("the program cache data has {actual} bytes, and should have {stated}");
            return Err(Error::invalid_data(why));
        }
        let (summed, checksum) = bytes.split_last_chunk::<CHECKSUM>().ok_or_else(cut)?;
        if xxh3_128(summed) != u128::from_le_bytes(*checksum) {
            return Err(Error::invalid_data(
                "the program cache data is damaged: its checksum is wrong",
            ));
        }
        rest.split_last_chunk::<CHECKSUM>().and_then(|(body, _)| Self::body(body)).ok_or_else(cut)
    }

    fn body(mut rest: &'a [u8]) -> Option<Self> {
        let (device, mut entries) = (CacheKey(u128::from_le_bytes(take(&mut rest)?)), Vec::new());
        while !rest.is_empty() {
            let key = CacheKey(u128::from_le_bytes(take(&mut rest)?));
            entries.push((key, take_counted(&mut rest)?));
        }
        Some(Self { device, entries })
    }
}

/// The payload of a program.
pub(super) fn join_program(binary: &[u8], signatures: &[u8]) -> Vec<u8> {
    [&(binary.len() as u64).to_le_bytes(), binary, signatures].concat()
}

/// A program's binary and its signatures.
pub(super) fn split_program(mut payload: &[u8]) -> Result<(&[u8], &[u8])> {
    let binary = take_counted(&mut payload);
    let binary = binary.ok_or_else(|| Error::invalid_data("it is cut short"))?;
    Ok((binary, payload))
}

/// Takes a length, and that many bytes.
fn take_counted<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::try_from(u64::from_le_bytes(take(rest)?)).ok()?;
    rest.split_off(..length)
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    /// Exports are shipped with applications, so these bytes must be read for ever.
    const FORMAT_1: &[u8] = b"CLINFOPC\x01\0\0\0\x67\0\0\0\0\0\0\0\
        \x07\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\
        \x01\x02\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0one\
        \x09\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\
        \xad\xed\xcc\xbc\xe8\x0a\xdb\x6e\xfb\x64\x82\xb7\xbe\x25\x4d\xfb";

    #[test]
    fn format_1_is_pinned() {
        let blob = Blob {
            device: CacheKey(7),
            entries: vec![(CacheKey(0x201), b"one"), (CacheKey(9), b"")],
        };
        assert_eq!(blob.encode(), FORMAT_1);
        assert_eq!(Blob::decode(FORMAT_1).unwrap(), blob);
        let pinned = CacheKey(0x6c9592fa0f0c4e270eb3b72b0a06f181);
        assert_eq!(CacheKey(7).derive("program", "options", "source"), pinned);
        let units = crate::program::unit::Unit::alone("source", " -w ").unwrap();
        assert_eq!(CacheKey(7).program(&units), CacheKey(7).derive("program", " -w ", "source"));
        assert_eq!(join_program(b"bin", b"sig"), b"\x03\0\0\0\0\0\0\0binsig");
    }

    #[test]
    fn every_cut_and_every_flipped_bit_is_refused() {
        for at in 0..FORMAT_1.len() {
            assert!(Blob::decode(&FORMAT_1[..at]).is_err(), "cut at {at}");
            for bit in 0..8 {
                let mut flipped = FORMAT_1.to_vec();
                flipped[at] ^= 1 << bit;
                assert_eq!(Blob::decode(&flipped).unwrap_err().kind(), ErrorKind::InvalidData);
            }
        }
        assert!(Blob::decode(&[FORMAT_1, b"\0"].concat()).is_err());
    }

    #[test]
    fn an_entry_longer_than_the_data_is_refused_despite_a_right_checksum() {
        let mut bytes = FORMAT_1[..FORMAT_1.len() - CHECKSUM].to_vec();
        bytes[HEADER + 16..HEADER + 24].fill(0xff);
        bytes.extend(xxh3_128(&bytes).to_le_bytes());
        assert!(Blob::decode(&bytes).unwrap_err().to_string().contains("cut short"));
    }
}
