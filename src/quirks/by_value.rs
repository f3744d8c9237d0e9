//! Making PoCL pass a struct by value to where its kernel looks for it.
//!
//! PoCL's launcher copies the struct to the stack at the alignment that LLVM gives its fields, while the
//! kernel expects the alignment that OpenCL C gives it. Where that is larger, the struct and all later
//! arguments are read from the wrong place. A kernel that is inlined into the launcher needs no stack.

use super::packed::natural_alignment;
use super::table::Quirk;
use crate::loader::Driver;
use cl_source::{Kind, Source, Type};

pub(super) const PRELUDE: &str = "#undef kernel\n#undef __kernel\n\
    #define kernel kernel __attribute__((always_inline))\n\
    #define __kernel __kernel __attribute__((always_inline))\n#line 1\n";

/// These attributes would overrule `always_inline`, so they become one that does nothing.
pub(super) const WITHOUT_NOINLINE: &str = "#define noinline __unused__\n#define __noinline__ __unused__\n\
    #define optnone __unused__\n#define __optnone__ __unused__\n";

/// The least alignment of an argument on the stack.
const WORD: u64 = size_of::<usize>() as u64;
/// The most that launcher and kernel are sure to agree on, even for a struct that has no `aligned`.
const AGREED: u64 = if cfg!(target_arch = "x86_64") {
    u64::MAX
} else if cfg!(target_arch = "aarch64") {
    16
} else {
    WORD
};

/// Whether `driver` misplaces any structs.
pub(crate) fn misplaces_structs(driver: &Driver) -> bool {
    driver.has(Quirk::AlignedStructByValueIsMisplaced)
}

/// Whether it may misplace one for a kernel of `sources`. There are none if they are not known.
pub(crate) fn may_be_misplaced(sources: &[Source]) -> bool {
    sources.is_empty() || sources.iter().any(may_have_such_struct)
}

/// Whether a kernel that must be inlined has an attribute that forbids it.
pub(super) fn forbids_inlining(source: &Source) -> bool {
    let kernels = source.kernels.iter().filter(|kernel| kernel.is_never_inlined);
    kernels.flat_map(|kernel| &kernel.parameters).any(|it| is_misplaced(source, &it.ty))
}

fn is_misplaced(source: &Source, ty: &Type) -> bool {
    let Kind::Record(index) = ty.kind else { return false };
    let record = &source.records[index];
    let align = record.typedef_align.max(record.layout.map(|layout| layout.align));
    align > Some(natural_alignment(source, ty).unwrap_or(1).clamp(WORD, AGREED))
}

fn may_have_such_struct(source: &Source) -> bool {
    let could_be_declared = || {
        let words = source.vocabulary();
        let has_any = |list: &[&str]| list.iter().any(|word| words.may_spell(word));
        has_any(&["struct", "union"])
            && (AGREED != u64::MAX || has_any(&["aligned", "__aligned__", "_Alignas"]))
    };
    source.parameter_types().any(|ty| is_misplaced(source, ty))
        || !source.is_wholly_known() && could_be_declared()
}
