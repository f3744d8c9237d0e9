//! What a typed kernel's parameters take.

use crate::kernel::{Arg, Null};
use crate::{Buffer, Image, Local, Memory, Sampler};
use bytemuck::Pod;
use sealed::Exact;

/// An argument for the parameter `Name`, whose type is `T`. It is a `T`, or else as the table says.
///
/// | Parameter | `T` | Also |
/// |---|---|---|
/// | `float`, `uint`, `half`, an enum, a struct | `f32`, `u32`, [`Half`](crate::Half), its integer, its struct | |
/// | `float4`, `float3` | `[f32; 4]`, `[f32; 3]` | `[f32; 4]` for `float3` |
/// | `global E*`, `constant E*` | [`&Buffer<E>`](Buffer). For `float3`, `E` is `[f32; 4]` | [`Null`] |
/// | `global void*` | [`&Memory`](Memory) | Any `&Buffer`, or `Null` |
/// | `local E*` | [`Local<E>`] | |
/// | `image2d_t` and its like, `sampler_t` | [`&Image`](Image), [`&Sampler`](Sampler) | |
///
/// With the `half` feature, `half::f16` serves for `Half`.
#[diagnostic::on_unimplemented(
    message = "the kernel's parameter `{Name}` takes `{T}`, and is given `{Self}`",
    label = "expected `{T}`"
)]
pub trait ArgFor<T, Name>: Arg + Exact<T> {}

mod sealed {
    pub trait Exact<T>: Sized {
        /// Only a vector of three needs it.
        fn exact(self) -> Option<T> {
            None
        }
    }
}

macro_rules! arguments {
    ($([$($generics:tt)*] $wanted:ty: $given:ty $({ $($exact:tt)* })?;)*) => {$(
        impl<$($generics)*> Exact<$wanted> for $given { $($($exact)*)? }

        #[diagnostic::do_not_recommend]
        impl<Name, $($generics)*> ArgFor<$wanted, Name> for $given {}
    )*};
}

arguments! {
    [T: Pod] T: T {
        fn exact(self) -> Option<T> {
            Some(self)
        }
    };
    [T: Pod] [T; 3]: [T; 4] {
        fn exact(self) -> Option<[T; 3]> {
            self.first_chunk().copied()
        }
    };
    [T: Pod] &Buffer<T>: &Buffer<T>;
    [T: Pod] &Buffer<T>: Null;
    [] &Memory: &Memory;
    [T: Pod] &Memory: &Buffer<T>;
    [] &Memory: Null;
    [T: Pod] Local<T>: Local<T>;
    [] &Image: &Image;
    [] &Sampler: &Sampler;
}

#[cfg(feature = "half")]
arguments! {
    [] crate::Half: half::f16;
    [] &Buffer<crate::Half>: &Buffer<half::f16>;
    [] Local<crate::Half>: Local<half::f16>;
}

/// A vector of three takes the room of four.
#[inline]
pub fn four_lanes<T: Pod, Name>(vector: impl ArgFor<[T; 3], Name>) -> [T; 4] {
    let [x, y, z] = vector.exact().unwrap_or([T::zeroed(); 3]);
    [x, y, z, T::zeroed()]
}
