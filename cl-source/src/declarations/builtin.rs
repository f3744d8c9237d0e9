//! The types that OpenCL C has names for, besides C's keywords.

use crate::{Access, Kind, Scalar, Type};

/// The names of the image types.
pub const IMAGE_TYPES: [&str; 12] = [
    "image1d_t",
    "image1d_array_t",
    "image1d_buffer_t",
    "image2d_t",
    "image2d_array_t",
    "image2d_depth_t",
    "image2d_array_depth_t",
    "image2d_msaa_t",
    "image2d_array_msaa_t",
    "image2d_msaa_depth_t",
    "image2d_array_msaa_depth_t",
    "image3d_t",
];

const OPAQUE: [&str; 7] = [
    "event_t",
    "queue_t",
    "clk_event_t",
    "ndrange_t",
    "reserve_id_t",
    "memory_order",
    "memory_scope",
];

pub(super) fn named(name: &str, pointer_bytes: u64) -> Option<Type> {
    let listed = |list: &[&'static str]| list.iter().copied().find(|known| *known == name);
    let kind = match name {
        "sampler_t" => Kind::Sampler,
        "cl_mem_fence_flags" => Kind::Scalar(Scalar::UInt),
        "atomic_flag" => Kind::Atomic(Scalar::Int),
        _ => (listed(&IMAGE_TYPES).map(|image| Kind::Image(image, Access::ReadOnly)))
            .or_else(|| listed(&OPAQUE).map(Kind::Opaque))
            .or_else(|| scalar(name.strip_prefix("atomic_")?, pointer_bytes).map(Kind::Atomic))
            .or_else(|| scalar(name, pointer_bytes).map(Kind::Scalar))
            .or_else(|| vector(name))?,
    };
    let plain = name.strip_prefix("atomic_").unwrap_or(name);
    let is_pointer_sized = matches!(plain, "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t");
    Some(Type { is_pointer_sized, ..Type::new(kind) })
}

pub(super) fn size_type(pointer_bytes: u64) -> Scalar {
    if pointer_bytes == 4 { Scalar::UInt } else { Scalar::ULong }
}

fn scalar(name: &str, pointer_bytes: u64) -> Option<Scalar> {
    match name {
        "size_t" | "uintptr_t" => Some(size_type(pointer_bytes)),
        "ptrdiff_t" | "intptr_t" => {
            Some(if pointer_bytes == 4 { Scalar::Int } else { Scalar::Long })
        }
        _ => Scalar::WITH_VECTORS.into_iter().find(|scalar| scalar.name() == name),
    }
}

fn vector(name: &str) -> Option<Kind> {
    Scalar::WITH_VECTORS.into_iter().find_map(|scalar| match name.strip_prefix(scalar.name())? {
        lanes @ ("2" | "3" | "4" | "8" | "16") => Some(Kind::Vector(scalar, lanes.parse().ok()?)),
        _ => None,
    })
}
