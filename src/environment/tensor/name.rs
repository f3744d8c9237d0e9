//! The names that a tensor can have in OpenCL C.

use crate::{Error, Result};

/// What `Layout::source` may put after the name.
const SUFFIXES: &str = "_WIDTH _HEIGHT _DEPTH _CHANNELS _SLICES _BATCH _t _sum_t _convert \
    _convert_sum _input _output _read _write _sampler";

/// The keywords, types, functions and macros of OpenCL C and its extensions that end in one of those.
const TAKEN: &str = "read_write CLK_DEPTH \
    size_t ptrdiff_t intptr_t uintptr_t as_size_t as_ptrdiff_t as_intptr_t as_uintptr_t \
    atomic_size_t atomic_ptrdiff_t atomic_intptr_t atomic_uintptr_t \
    sampler_t event_t queue_t clk_event_t ndrange_t reserve_id_t kernel_enqueue_flags_t \
    image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image2d_depth_t \
    image2d_array_depth_t image2d_msaa_t image2d_array_msaa_t image2d_msaa_depth_t \
    image2d_array_msaa_depth_t image3d_t \
    intel_sub_group_block_read intel_sub_group_block_write \
    intel_sub_group_avc_ime_payload_t intel_sub_group_avc_ime_result_t \
    intel_sub_group_avc_mce_payload_t intel_sub_group_avc_mce_result_t \
    intel_sub_group_avc_ref_payload_t intel_sub_group_avc_ref_result_t \
    intel_sub_group_avc_sic_payload_t intel_sub_group_avc_sic_result_t \
    intel_sub_group_avc_ime_single_reference_streamin_t \
    intel_sub_group_avc_ime_dual_reference_streamin_t \
    intel_sub_group_avc_ime_result_single_reference_streamout_t \
    intel_sub_group_avc_ime_result_dual_reference_streamout_t";

/// The verdict is the same for every device and storage, so a name that works here works anywhere.
pub(super) fn check(name: &str) -> Result<()> {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_word || !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return Err(Error::invalid(format!("a tensor's name is a C identifier, unlike {name:?}")));
    }
    let is_generated = |word: &&str| {
        word.strip_prefix(name).is_some_and(|rest| SUFFIXES.split(' ').any(|suffix| suffix == rest))
    };
    match TAKEN.split(' ').find(is_generated) {
        Some(word) => Err(Error::invalid(format!(
            "a tensor named {name:?} would redefine OpenCL C's own `{word}`: choose another name"
        ))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::super::layout::{Layout, Shape};
    use crate::environment::{Precision, Storage};
    use std::collections::BTreeSet;

    #[test]
    fn the_suffixes_are_those_of_the_source() {
        let layout = Layout::new(Shape::new(1, 1, 1), Storage::Texture2d, Precision::F32);
        let source = layout.unwrap().source();
        let words = source.split(|c: char| !c.is_ascii_alphanumeric() && !"_$".contains(c));
        let generated = BTreeSet::from_iter(words.filter_map(|word| word.strip_prefix('$')));
        assert_eq!(generated, BTreeSet::from_iter(super::SUFFIXES.split(' ')));
    }
}
