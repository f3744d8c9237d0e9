//! The local memory that a kernel declares, where the driver's answer is wrong.

use super::table::Quirk;
use crate::loader::Driver;

/// The bytes that the driver's `CL_KERNEL_LOCAL_MEM_SIZE` stands for. `None` if it says nothing.
pub(crate) fn from_answer(driver: &Driver, reported: u64) -> Option<u64> {
    match reported {
        0 if driver.has(Quirk::OwnLocalMemoryIsNotReported) => None,
        _ if driver.has(Quirk::OwnLocalMemoryIsCountedTwice) => Some(reported / 2),
        _ => Some(reported),
    }
}

/// The bytes that one of PoCL's program binaries lists for `kernel`.
pub(crate) fn from_binary(binary: &[u8], kernel: &str) -> Option<u64> {
    const MAGIC: &[u8] = b"poclbin\0";
    /// That of PoCL 4 to 7.
    const FORMAT: u32 = 11;
    const DEVICE_ID: u64 = 8;
    const FLAGS: u64 = 8;
    const BUILD_HASH: u64 = 41;
    const GLOBALS_SIZE: u64 = 8;

    // Emulation puts a label in front.
    let start = binary.windows(MAGIC.len()).position(|bytes| bytes == MAGIC)?;
    let mut rest = Fields(&binary[start + MAGIC.len()..]);
    rest.take(DEVICE_ID)?;
    rest.u32().filter(|format| *format == FORMAT)?;
    let kernels = rest.u32()?;
    rest.take(FLAGS)?;
    let files = rest.u32()?;
    rest.take(BUILD_HASH + GLOBALS_SIZE)?;
    for _ in 0..files {
        let size = rest.u64()?;
        rest.take(size)?;
    }
    for _ in 0..kernels {
        // A record's size includes the 8 bytes that give it.
        let size = rest.u64()?.checked_sub(8)?;
        let (name, bytes) = read_kernel(Fields(rest.take(size)?))?;
        if name == kernel.as_bytes() {
            return Some(bytes);
        }
    }
    None
}

/// A kernel's name, and the sum of its local variables.
fn read_kernel(mut record: Fields<'_>) -> Option<(&[u8], u64)> {
    const SECTION_SIZES: u64 = 12;
    const PARAMETER_COUNT: u64 = 4;
    const REQUIRED_GROUP: u64 = 24;

    record.take(SECTION_SIZES)?;
    let name_size = record.u32()?;
    let name = record.take(name_size.into())?;
    record.take(PARAMETER_COUNT)?;
    let variables = record.u32()?;
    record.take(REQUIRED_GROUP)?;
    Some((name, (0..variables).try_fold(0_u64, |sum, _| sum.checked_add(record.u64()?))?))
}

/// The bytes that are still to be read. Numbers are little-endian.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take(&mut self, bytes: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(bytes).ok()?)
    }

    fn u32(&mut self) -> Option<u32> {
        self.take(4)?.try_into().ok().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Option<u64> {
        self.take(8)?.try_into().ok().map(u64::from_le_bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(name: &str, sizes: &[u64]) -> Vec<u8> {
        let mut fields = vec![0; 12];
        fields.extend((name.len() as u32).to_le_bytes().into_iter().chain(name.bytes()));
        fields.extend([0; 4].into_iter().chain((sizes.len() as u32).to_le_bytes()).chain([0; 24]));
        fields.extend(sizes.iter().flat_map(|size| size.to_le_bytes()));
        [&(fields.len() as u64 + 8).to_le_bytes()[..], &fields].concat()
    }

    fn binary(format: u8) -> Vec<u8> {
        let counts = [format, 0, 0, 0, 2, 0, 0, 0];
        let header = [&b"poclbin\0"[..], &[0; 8], &counts, &[0; 8], &[1, 0, 0, 0], &[0; 49]];
        let file = [&3_u64.to_le_bytes()[..], b"abc"].concat();
        [header.concat(), file, record("none", &[]), record("two", &[4000, 96])].concat()
    }

    #[test]
    fn a_kernels_variables_are_summed() {
        let sizes = ["none", "two", "absent"].map(|name| from_binary(&binary(11), name));
        assert_eq!(sizes, [Some(0), Some(4096), None]);
    }

    #[test]
    fn another_format_or_a_cut_binary_says_nothing() {
        assert_eq!(from_binary(&binary(12), "two"), None);
        let whole = binary(11);
        assert!((0..whole.len()).all(|end| from_binary(&whole[..end], "two").is_none()));
    }
}
