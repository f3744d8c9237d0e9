//! What a typed kernel's parameters take.

use crate::kernel::arg::OrNull;
use crate::kernel::{Arg, Null};
use crate::{Buffer, DeviceQueue, Image, Local, Memory, Sampler, Takes};
use bytemuck::Pod;
use sealed::Exact;

/// An argument for the parameter `Name`, whose type is `T`. It is a `T`, or else as the table says.
///
/// | Parameter | `T` | Also |
/// |---|---|---|
/// | `float`, `uint`, `half`, an enum, a struct | `f32`, `u32`, [`Half`](crate::Half), its integer, its struct | |
/// | `float4`, `float3` | `[f32; 4]`, `[f32; 3]` | `[f32; 4]` for `float3` |
/// | `global E*`, `constant E*` | [`&Buffer<E>`](Buffer). For `float3`, `E` is `[f32; 4]` | `&Svm<E>`, an `Option` of either, or [`Null`] |
/// | `global void*` | [`&Memory`](Memory) | Any `&Buffer` or `&Svm`, an `Option` of one, or `Null` |
/// | `local E*` | [`Local<E>`] | |
/// | `image2d_t` and its like, `sampler_t` | [`&Image`](Image), [`&Sampler`](Sampler) | |
/// | `queue_t` | [`&DeviceQueue`](DeviceQueue) | |
///
/// Other types serve for a `T` or an `E` whose layout they have:
///
/// | With | These | Serve for |
/// |---|---|---|
/// | The `half` feature | `half::f16` | `half` |
/// | The `num-complex` feature | `Complex<f32>`, `Complex<f64>`, … | `float2`, `double2`, … |
/// | The `glam` feature | `Vec2`, `Vec4`, `IVec2`, `U8Vec4`, … | `float2`, `float4`, `int2`, `uchar4`, … |
/// | | `Vec3A`, and by value also `Vec3`, `IVec3`, … | `float3`, `int3`, … |
/// | | `Quat`, `Mat2`, `Mat4`, and their `D` forms | `float4`, `float4`, `float16` |
/// | [`same_layout!`](crate::same_layout) | Your own | What you declare |
#[diagnostic::on_unimplemented(
    message = "the kernel's parameter `{Name}` takes `{T}`, and is given `{Self}`",
    label = "expected `{T}`",
    note = "for a type with the same layout, turn on cl-info's feature `glam`, `num-complex` or `half`, declare your own with `cl_info::same_layout!`, or use `Buffer::cast`",
    note = "in memory a vector of three takes the room of four: a `float3*` needs `[f32; 4]` or glam's `Vec3A`, and `[f32; 3]` or `Vec3` needs a `float*` and `vload3`"
)]
pub trait ArgFor<T, Name>: Exact<T> {}

mod sealed {
    use super::Arg;

    pub trait Exact<T>: Sized {
        type Passed: Arg;

        fn passed(self) -> Self::Passed;

        /// Only a vector of three needs it.
        fn exact(self) -> Option<T> {
            None
        }
    }
}

macro_rules! arguments {
    ($([$($generics:tt)*] $wanted:ty: $given:ty $({ $($exact:tt)* })?;)*) => {$(
        impl<$($generics)*> Exact<$wanted> for $given {
            type Passed = Self;

            #[inline]
            fn passed(self) -> Self {
                self
            }

            $($($exact)*)?
        }

        #[diagnostic::do_not_recommend]
        impl<Name, $($generics)*> ArgFor<$wanted, Name> for $given {}
    )*};
}

/// References that a pointer parameter takes, bare or in an `Option`.
macro_rules! pointers {
    ($([$($generics:tt)*] $wanted:ty: $given:ty;)*) => {$(
        arguments!([$($generics)*] &$wanted: &$given;);

        impl<'a, $($generics)*> Exact<&$wanted> for Option<&'a $given> {
            type Passed = OrNull<&'a $given>;

            #[inline]
            fn passed(self) -> Self::Passed {
                OrNull(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<Name, $($generics)*> ArgFor<&$wanted, Name> for Option<&$given> {}
    )*};
}

pointers! {
    [T: Takes<E>, E: Pod] Buffer<T>: Buffer<E>;
    [T: Pod] Memory: Buffer<T>;
    [] Memory: Memory;
}

#[cfg(feature = "svm")]
pointers! {
    [T: Takes<E>, E: Pod] Buffer<T>: crate::Svm<E>;
    [T: Pod] Memory: crate::Svm<T>;
}

arguments! {
    [T: Takes<A> + Pod, A: Pod] T: A {
        fn exact(self) -> Option<T> {
            bytemuck::try_cast(self).ok()
        }
    };
    [T: Pod] [T; 3]: [T; 4] {
        fn exact(self) -> Option<[T; 3]> {
            self.first_chunk().copied()
        }
    };
    [T: Pod] &Buffer<T>: Null;
    [] &Memory: Null;
    [T: Takes<E>, E: Pod] Local<T>: Local<E>;
    [] &Image: &Image;
    [] &Sampler: &Sampler;
    [] &DeviceQueue: &DeviceQueue;
}

#[cfg(feature = "glam")]
arguments! {
    [] [f32; 3]: glam::Vec3A {
        fn exact(self) -> Option<[f32; 3]> {
            Some(self.into())
        }
    };
}

/// What a launch is given for it.
#[inline]
pub fn passed<T, Name, A: ArgFor<T, Name>>(argument: A) -> A::Passed {
    argument.passed()
}

/// A vector of three takes the room of four.
#[inline]
pub fn four_lanes<T: Pod, Name>(vector: impl ArgFor<[T; 3], Name>) -> [T; 4] {
    let [x, y, z] = vector.exact().unwrap_or([T::zeroed(); 3]);
    [x, y, z, T::zeroed()]
}
