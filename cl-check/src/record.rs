//! The buffer in which work-items report their faults.
//!
//! It starts as zeros. Behind [`Plan::scratch_bytes`] come [`WORDS`] `uint`s: a header, and then slots.
//! The first launch that faults leaves its tag in the header, and later ones leave nothing. A work-item
//! fills a slot only if no lower one has come before it, so the lowest is nearly always among them.

use crate::plan::{Check, Plan, Site};

/// The tag, the complement of the lowest work-item's number, the count of slots taken, and a spare.
pub const HEADER_WORDS: usize = 4;
pub(crate) const SLOTS: usize = 64;
/// The site, a spare, and two each for the index, the length and three global ids.
pub(crate) const SLOT_WORDS: usize = 12;
/// Of the header and all slots.
pub const WORDS: usize = HEADER_WORDS + SLOTS * SLOT_WORDS;
/// A site's number is its id times this, plus the axis for a pixel.
pub(crate) const AXES: u32 = 4;

/// The tag of the launch that faulted, if one did.
pub fn tag(words: &[u32]) -> Option<u32> {
    words.first().copied().filter(|tag| *tag != 0)
}

impl Plan {
    /// Says what went wrong in a launch of the kernel at this index, whose grid had so many axes.
    pub fn fault(&self, kernel: usize, axes: usize, words: &[u32]) -> String {
        let Some(kernel) = self.kernels.get(kernel).filter(|_| words.len() == WORDS) else {
            return "a kernel has faulted".into();
        };
        let wide =
            |slot: &[u32], at: usize| u64::from(slot[2 * at]) | u64::from(slot[2 * at + 1]) << 32;
        let slots = words[HEADER_WORDS..].chunks(SLOT_WORDS).take(words[2] as usize);
        let lowest = slots.min_by_key(|slot| [5, 4, 3].map(|at| wide(slot, at)));
        let site =
            lowest.and_then(|slot| kernel.sites.iter().find(|site| site.id == slot[0] / AXES));
        let Some((slot, site)) = lowest.zip(site) else {
            return format!("kernel {} has faulted", kernel.name);
        };
        let ids = Vec::from_iter((3..6).take(axes).map(|at| wide(slot, at)));
        let item = if let [only] = ids[..] { only.to_string() } else { format!("{ids:?}") };
        let what = site.describe(wide(slot, 1) as i64, wide(slot, 2), slot[0] % AXES);
        let file = self.files.get(site.file as usize).map_or("", String::as_str);
        format!("{file}:{}: {what} (kernel {}, work-item {item})", site.line, kernel.name)
    }
}

fn counted(count: u64, unit: &str) -> String {
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}

impl Site {
    fn describe(&self, index: i64, length: u64, axis: u32) -> String {
        let outside = |name: &str, what: String, has: String| {
            format!("{what} is outside {name}, which has {has}")
        };
        match &self.check {
            Check::Index { name } => {
                outside(name, format!("{name}[{index}]"), counted(length, "element"))
            }
            &Check::Bytes { ref name, size, align, element_bytes } => {
                let (start, end, unit) = (
                    i128::from(index),
                    i128::from(index) + i128::from(size),
                    i128::from(element_bytes),
                );
                if start >= 0 && end <= length.into() {
                    format!("the access at byte {start} of {name} is not aligned to {align} bytes")
                } else if unit == 0 || start % unit != 0 {
                    outside(
                        name,
                        format!("the access to bytes {start}..{end}"),
                        counted(length, "byte"),
                    )
                } else {
                    let last = if size == element_bytes {
                        String::new()
                    } else {
                        format!("..{}", end / unit)
                    };
                    outside(
                        name,
                        format!("{name}[{}{last}]", start / unit),
                        counted(length / element_bytes, "element"),
                    )
                }
            }
            Check::Pixel { name } => {
                let axis = ["x", "y", "z", "w"][axis as usize];
                outside(
                    name,
                    format!("the pixel at {axis} = {index}"),
                    format!("{length} along {axis}"),
                )
            }
            Check::Division if index == 0 => "an integer is divided by zero".into(),
            Check::Division => "the least integer is divided by -1, which overflows".into(),
        }
    }
}
