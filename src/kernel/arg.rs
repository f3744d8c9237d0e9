//! What can be passed to a kernel.

use super::Held;
use crate::element::Element;
use crate::memory::svm::View;
use crate::{Buffer, DeviceQueue, Image, Memory, Sampler};
use bytemuck::Pod;
use sealed::{Describe, Given, Nullable, Optional, Plain};
use std::any::{TypeId, type_name};
use std::marker::PhantomData;

/// One argument of a launch.
///
/// | Parameter | Argument |
/// |---|---|
/// | `float`, `uint`, … | `f32`, `u32`, … |
/// | `float4`, `int2`, … | `[f32; 4]`, `[i32; 2]`, … |
/// | `float3` | `[f32; 3]` or `[f32; 4]` |
/// | a vector, with the features `glam` and `num-complex` | also `Vec3`, `IVec2`, `Complex<f32>`, … |
/// | a typedef | as for the type behind it |
/// | a struct or enum | any [`Pod`] with its layout |
/// | `global T*`, `constant T*` | [`&Buffer<T>`](Buffer), `&Svm<T>`, [`Null`], or [`&Memory`](Memory) to skip the checks of `T` and of access |
/// | the same, where it may be null | an `Option` of one of those references |
/// | `local T*` | [`Local<T>`] |
/// | `image2d_t`, … | [`&Image`](Image) |
/// | `sampler_t` | [`&Sampler`](Sampler) |
/// | `queue_t` | [`&DeviceQueue`](DeviceQueue) |
/// | any that the kernel holds | [`Held`] |
///
/// `Form` is always inferred. It only keeps an `Option` apart from a `Pod`.
///
/// A reference to host memory is none:
///
/// ```compile_fail,E0277
/// unsafe fn run(kernel: &cl_info::Kernel, queue: &cl_info::Queue, data: &[f32]) {
///     unsafe { kernel.launch(queue, 1, (data,)) };
/// }
/// ```
///
/// # What is checked
/// The driver gives each parameter's address space and the name of its type. What a typedef, struct or
/// enum stands for comes from our own reading of the source, through `#if`, `#include`, macros and `-D`.
/// A program from the cache gives the same verdicts as one that was just built.
///
/// | Parameter | Takes |
/// |---|---|
/// | a pointer to a number, such as `float*` | that number, arrays of it, or structs whose size is a multiple of its size |
/// | a pointer to a vector, such as `float3*` | single numbers of its type, or elements that hold whole vectors. A `float3` takes 16 bytes, so `[f32; 3]` and a 12-byte struct are refused |
/// | a typedef of a number or vector, or a pointer to one | what the type behind it takes |
/// | a struct or union by value | a `Pod` of its size |
/// | a `global`, `constant` or `local` pointer to one, or to a typedef of an array | elements of its size, arrays of such, or plain numbers and arrays of numbers. If its only field is an array, that array's elements too |
/// | an enum by value | a `Pod` of at least its size |
/// | a pointer to an enum | elements of its size, arrays of such, or bytes |
/// | an image that goes only to `read_imagef`, `write_imagef` or their `h` forms | a floating-point or normalised format |
/// | an image that goes only to `read_imagei`, `read_imageui` or their `write_` forms | a `SIGNED_INT*` or `UNSIGNED_INT*` format |
///
/// Structs are compared by size, not by field. If a typedef depends on a macro, these types are accepted
/// too: integers of the same size with another sign or shape (`u32` for `uchar4`), `u16` for `half`, and
/// a buffer of bytes for any pointer.
///
/// A buffer that kernels may only write is refused for a `const` or `constant` pointer. One that they
/// may only read is refused for a `global` pointer that is not `const`, unless the kernel is checked and
/// never writes through it.
///
/// A kernel's own local memory and its [`Local`] arguments are counted together against the device's. An
/// empty `Local` needs OpenCL 3.1 on all the program's devices. A launch with a [`DeviceQueue`] makes an
/// event and flushes, to keep that queue until the launch ends. Rusticl misreads a packed struct that is
/// passed by value if any of its numbers ends up misaligned, so that launch is `Unsupported` there.
///
/// An argument is refused only when it is known not to fit. These cases get less than the full check:
///
/// | Case | Checked |
/// |---|---|
/// | a type that may depend on a macro of the device's own, such as `__OPENCL_VERSION__`, or `cl_khr_fp64` where the device does not list it | the address space |
/// | a type that a driver's option variable changes, or in a build with an option that we do not follow, such as `-Xclang` | the address space |
/// | a type after an include that cannot be known, or in a build during which a header changed | the address space |
/// | a pointer to a struct that is only declared, or ends in an array of no length | the address space |
/// | an image that goes to both kinds of function, to `get_image_channel_data_type`, to an overloaded function or to another unit, or whose function has code behind a device's macro | its kind and access |
/// | a typedef, struct or enum in a program from `from_binary` or `from_raw` | the address space |
/// | a program from SPIR-V | address spaces, images and samplers |
/// | a binary whose parameters the driver does not describe; on NVIDIA, a program in which some kernel has no parameters (`Kernel::checks_arguments` is false) | the number of arguments |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel argument",
    label = "not a kernel argument",
    note = "a kernel takes a number, an array or a `bytemuck::Pod` struct by value, or `&Buffer`, `&Svm`, `&Image`, `&Sampler`, `&DeviceQueue`, `Local`, `Null` or `Held`",
    note = "put a slice or a `Vec` in a `Buffer`, and pass a `bool` as an integer",
    note = "for the types of `glam`, `num-complex` or `half`, turn on cl-info's feature of that name"
)]
pub trait Arg<Form = Plain>: Describe<Form> {}

#[diagnostic::do_not_recommend]
impl<A: Describe> Arg for A {}

#[diagnostic::do_not_recommend]
impl<P: Nullable> Arg<Optional> for Option<P> {}

pub(crate) mod sealed {
    use super::*;

    /// An argument with its type erased, so that one compiled function checks them all.
    #[derive(Clone, Copy)]
    pub struct Given<'a> {
        /// Of the whole argument, without any reference.
        pub(crate) id: TypeId,
        pub(crate) name: fn() -> &'static str,
        pub(crate) kind: ArgKind<'a>,
    }

    pub trait Describe<Form = Plain> {
        fn describe(&self) -> Given<'_>;
    }

    /// The form of every argument but an `Option`.
    pub enum Plain {}

    /// Rust allows no second impl for `Option`, which `bytemuck` might make a `Pod`, but under another form.
    pub enum Optional {}

    /// What a pointer parameter takes.
    pub trait Nullable: Describe {}
}

/// Element types are behind functions, since only a first launch needs them.
#[derive(Clone, Copy)]
pub(crate) enum ArgKind<'a> {
    Value(&'a [u8]),
    Buffer(&'a Memory, fn() -> Element),
    Image(&'a Image),
    Memory(&'a Memory),
    #[cfg_attr(not(feature = "svm"), allow(dead_code))]
    Svm(&'a View, fn() -> Element),
    Sampler(&'a Sampler),
    DeviceQueue(&'a DeviceQueue),
    /// Its size in bytes, or `usize::MAX` if that overflows.
    Local(usize, fn() -> Element),
    Null,
    Held,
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
    /// Room for `len` elements. A length of 0 is refused unless all the program's devices have OpenCL 3.1.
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

impl Describe for Held {
    #[inline]
    fn describe(&self) -> Given<'_> {
        Given::new::<Self>(ArgKind::Held)
    }
}

impl<T: Pod> Nullable for &Buffer<T> {}
#[cfg(feature = "svm")]
impl<T: Pod> Nullable for &crate::Svm<T> {}
impl Nullable for &Memory {}

impl<P: Nullable> Describe<Optional> for Option<P> {
    #[inline]
    fn describe(&self) -> Given<'_> {
        match self {
            Some(pointer) => pointer.describe(),
            None => Null.describe(),
        }
    }
}

/// An `Option` in the plain form, for generated code.
#[allow(dead_code)]
pub struct OrNull<P>(pub Option<P>);

impl<P: Nullable> Describe for OrNull<P> {
    #[inline]
    fn describe(&self) -> Given<'_> {
        Describe::<Optional>::describe(&self.0)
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
    DeviceQueue: |queue| ArgKind::DeviceQueue(queue);
}

#[cfg(feature = "svm")]
objects! {
    crate::Svm<T> where T: |svm| ArgKind::Svm(svm.view(), Element::of::<T>);
}

/// The arguments of `A`, then those of `B`: how generated code passes more than a tuple holds.
#[allow(dead_code)]
pub struct Chain<A, B>(pub A, pub B);

/// The bits of a value that is small enough to remember.
#[inline]
pub(super) fn small_value(bytes: &[u8]) -> Option<u64> {
    let mut bits = [0; 8];
    bits.get_mut(..bytes.len())?.copy_from_slice(bytes);
    Some(u64::from_ne_bytes(bits))
}
