//! What can be passed to a kernel.

use super::element::Element;
use crate::{Buffer, Image, Memory, Sampler};
use bytemuck::Pod;
use sealed::{Describe, Given};
use std::any::{TypeId, type_name};
use std::marker::PhantomData;

/// One argument of a launch.
///
/// | Parameter | Argument |
/// |---|---|
/// | `float`, `uint`, … | `f32`, `u32`, … |
/// | `float4`, `int2`, … | `[f32; 4]`, `[i32; 2]`, … |
/// | `float3` | `[f32; 3]` or `[f32; 4]` |
/// | a typedef | as for the type behind it |
/// | a struct or enum | any [`Pod`] with its layout |
/// | `global T*`, `constant T*` | [`&Buffer<T>`](Buffer), [`Null`], or [`&Memory`](Memory) to skip the check of `T` |
/// | `local T*` | [`Local<T>`] |
/// | `image2d_t`, … | [`&Image`](Image) |
/// | `sampler_t` | [`&Sampler`](Sampler) |
///
/// A reference to host memory is none:
///
/// ```compile_fail,E0277
/// unsafe fn run(kernel: &cl_info::Kernel, queue: &cl_info::Queue, data: &[f32]) {
///     unsafe { kernel.launch(queue, 1, (data,)) };
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel argument",
    label = "not a kernel argument",
    note = "a kernel takes a number, an array or a `bytemuck::Pod` struct by value, or `&Buffer`, `&Image`, `&Sampler`, `Local` or `Null`",
    note = "put a slice or a `Vec` in a `Buffer`, and pass a `bool` as an integer"
)]
pub trait Arg: Describe {}

#[diagnostic::do_not_recommend]
impl<A: Describe> Arg for A {}

pub(super) mod sealed {
    use super::*;

    /// An argument with its type erased, so that one compiled function checks them all.
    pub struct Given<'a> {
        /// Of the whole argument, without any reference.
        pub(in super::super) id: TypeId,
        pub(in super::super) name: fn() -> &'static str,
        pub(in super::super) kind: ArgKind<'a>,
    }

    pub trait Describe {
        fn describe(&self) -> Given<'_>;
    }
}

/// Element types are behind functions, since only a first launch needs them.
#[derive(Clone, Copy)]
pub(super) enum ArgKind<'a> {
    Value(&'a [u8]),
    Buffer(&'a Memory, fn() -> Element),
    Image(&'a Image),
    Memory(&'a Memory),
    Sampler(&'a Sampler),
    /// Its size in bytes, or `usize::MAX` if that overflows.
    Local(usize, fn() -> Element),
    Null,
}

impl<'a> Given<'a> {
    #[inline]
    fn new<A: 'static>(kind: ArgKind<'a>) -> Self {
        Self { id: TypeId::of::<A>(), name: type_name::<A>, kind }
    }
}

/// Room in local memory for a `local T*` parameter. Each work-group gets its own.
#[derive(Clone, Copy, Debug)]
pub struct Local<T> {
    len: usize,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Local<T> {
    /// Room for `len` elements.
    pub const fn new(len: usize) -> Self {
        Self { len, element: PhantomData }
    }
}

/// A null pointer, for a `global` or `constant` parameter that a kernel can do without.
#[derive(Clone, Copy, Debug)]
pub struct Null;

impl<T: Pod> Describe for T {
    #[inline]
    fn describe(&self) -> Given<'_> {
        Given::new::<T>(ArgKind::Value(bytemuck::bytes_of(self)))
    }
}

impl<T: Pod> Describe for Local<T> {
    #[inline]
    fn describe(&self) -> Given<'_> {
        Given::new::<Self>(ArgKind::Local(
            self.len.saturating_mul(size_of::<T>()),
            Element::of::<T>,
        ))
    }
}

impl Describe for Null {
    #[inline]
    fn describe(&self) -> Given<'_> {
        Given::new::<Self>(ArgKind::Null)
    }
}

/// An object is an argument by reference, and by value so that `&object` is a `&dyn Arg`.
macro_rules! objects {
    ($($type:ty $(where $element:ident)?: |$this:ident| $kind:expr;)*) => {$(
        impl$(<$element: Pod>)? Describe for $type {
            #[inline]
            fn describe(&self) -> Given<'_> {
                let $this = self;
                Given::new::<Self>($kind)
            }
        }

        impl$(<$element: Pod>)? Describe for &$type {
            #[inline]
            fn describe(&self) -> Given<'_> {
                <$type>::describe(self)
            }
        }
    )*};
}

objects! {
    Buffer<T> where T: |buffer| ArgKind::Buffer(buffer, Element::of::<T>);
    Image: |image| ArgKind::Image(image);
    Memory: |memory| ArgKind::Memory(memory);
    Sampler: |sampler| ArgKind::Sampler(sampler);
}

/// The arguments of `A`, then those of `B`: how generated code passes more than a tuple holds.
#[allow(dead_code)]
pub struct Chain<A, B>(pub A, pub B);
