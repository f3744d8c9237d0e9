//! What can be passed to a kernel.

use super::bind::Binder;
use super::element::Element;
use crate::{Buffer, Image, Memory, Result, Sampler};
use bytemuck::Pod;
use sealed::{Bind, Describe, Given};
use std::any::{TypeId, type_name};
use std::marker::PhantomData;

/// One argument of a launch.
///
/// | Parameter | Argument |
/// |---|---|
/// | `float`, `uint`, … | `f32`, `u32`, … |
/// | `float4`, `int2`, … | `[f32; 4]`, `[i32; 2]`, … |
/// | `float3` | `[f32; 3]` or `[f32; 4]` |
/// | a struct, enum or typedef | any [`Pod`] with its layout |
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
    note = "pass a number, an array, a `bytemuck::Pod` struct, `&Buffer`, `&Image`, `&Sampler` or `Local`"
)]
pub trait Arg: Describe {}

impl<A: Describe> Arg for A {}

/// All the arguments of a launch: a tuple of up to 16 [`Arg`]s, a slice of `&dyn Arg`, or a
/// reference to either.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of kernel arguments",
    note = "pass a tuple, with a comma after a lone argument: `(&buffer,)`"
)]
pub trait Args: Bind {}

pub(super) mod sealed {
    use super::*;

    /// An argument with its type erased, so that one compiled function checks them all.
    pub struct Given<'a> {
        /// Of the whole argument, without any reference.
        pub(in super::super) id: TypeId,
        pub(in super::super) name: fn() -> &'static str,
        pub(in super::super) what: What<'a>,
    }

    pub trait Describe {
        fn describe(&self) -> Given<'_>;
    }

    pub trait Bind {
        fn count(&self) -> usize;

        fn bind(&self, binder: &mut Binder<'_>) -> Result<()>;
    }
}

/// Element types are behind functions, since only a first launch needs them.
#[derive(Clone, Copy)]
pub(super) enum What<'a> {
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
    fn new<A: 'static>(what: What<'a>) -> Self {
        Self { id: TypeId::of::<A>(), name: type_name::<A>, what }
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
        Given::new::<T>(What::Value(bytemuck::bytes_of(self)))
    }
}

impl<T: Pod> Describe for Local<T> {
    #[inline]
    fn describe(&self) -> Given<'_> {
        Given::new::<Self>(What::Local(self.len.saturating_mul(size_of::<T>()), Element::of::<T>))
    }
}

impl Describe for Null {
    #[inline]
    fn describe(&self) -> Given<'_> {
        Given::new::<Self>(What::Null)
    }
}

/// An object is an argument by reference, and by value so that `&object` is a `&dyn Arg`.
macro_rules! objects {
    ($($type:ty $(where $element:ident)?: |$this:ident| $what:expr;)*) => {$(
        impl$(<$element: Pod>)? Describe for $type {
            #[inline]
            fn describe(&self) -> Given<'_> {
                let $this = self;
                Given::new::<Self>($what)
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
    Buffer<T> where T: |buffer| What::Buffer(buffer, Element::of::<T>);
    Image: |image| What::Image(image);
    Memory: |memory| What::Memory(memory);
    Sampler: |sampler| What::Sampler(sampler);
}

macro_rules! tuples {
    ($($name:ident)*) => {
        impl<$($name: Arg),*> Args for ($($name,)*) {}

        impl<$($name: Arg),*> Bind for ($($name,)*) {
            #[inline]
            fn count(&self) -> usize {
                <[&str]>::len(&[$(stringify!($name)),*])
            }

            #[inline]
            #[allow(non_snake_case, unused_variables)]
            fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
                let ($($name,)*) = self;
                $(binder.next($name)?;)*
                Ok(())
            }
        }

        tuples!(@shorter $($name)*);
    };
    (@shorter) => {};
    (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A B C D E F G H I J K L M N O P);

/// The arguments of `A`, then those of `B`: how generated code passes more than a tuple holds.
#[allow(dead_code)]
pub struct Chain<A, B>(pub A, pub B);

impl<A: Args, B: Args> Args for Chain<A, B> {}

impl<A: Args, B: Args> Bind for Chain<A, B> {
    #[inline]
    fn count(&self) -> usize {
        self.0.count() + self.1.count()
    }

    #[inline]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        self.0.bind(binder)?;
        self.1.bind(binder)
    }
}

impl Args for [&dyn Arg] {}

impl Bind for [&dyn Arg] {
    fn count(&self) -> usize {
        self.len()
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        self.iter().try_for_each(|arg| binder.next(*arg))
    }
}

impl<A: Args + ?Sized> Args for &A {}

impl<A: Args + ?Sized> Bind for &A {
    #[inline]
    fn count(&self) -> usize {
        A::count(self)
    }

    #[inline]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        A::bind(self, binder)
    }
}
