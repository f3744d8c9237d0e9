//! The types that the algorithms take, and their names in OpenCL C.

use crate::device::Target;
use bytemuck::Pod;
use cl_info::Result;
pub(crate) use sealed::{Kind, Scalar};

/// An integer of 8 to 64 bits, `f32` or `f64`.
#[diagnostic::on_unimplemented(
    note = "the numbers are `u8` to `u64`, `i8` to `i64`, `f32` and `f64`"
)]
pub trait Number: Element + sealed::Number {}

/// What an expression can take and give: a [`Number`], or an array of 2, 4, 8 or 16 of them, which is a
/// vector such as `float4`.
#[diagnostic::on_unimplemented(
    note = "an element is a number of 8 to 64 bits, or an array of 2, 4, 8 or 16 numbers"
)]
pub trait Element: Pod + Send + Sync + sealed::Element {}

mod sealed {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Kind {
        Unsigned,
        Signed,
        Float,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Scalar {
        pub kind: Kind,
        pub size: usize,
    }

    pub trait Element {
        const SCALAR: Scalar;
        const LANES: usize;
    }

    pub trait Number: Sized {
        /// The unsigned integer of its size.
        type Bits: super::Number;
        /// What it is added as. Signed integers are added as unsigned ones, whose overflow is defined.
        type Summand: super::Number;

        /// Exact for an integer.
        fn to_i128(self) -> i128;
        /// Exact for a float.
        fn to_f64(self) -> f64;
    }
}

impl Scalar {
    pub(crate) fn name(self) -> &'static str {
        let names = match self.kind {
            Kind::Unsigned => ["uchar", "ushort", "uint", "ulong"],
            Kind::Signed => ["char", "short", "int", "long"],
            Kind::Float => return if self.size == 4 { "float" } else { "double" },
        };
        names[self.size.ilog2() as usize]
    }

    /// The unsigned integer of its size.
    pub(crate) fn bits(self) -> Self {
        Self { kind: Kind::Unsigned, ..self }
    }

    /// The same kind with at least 32 bits. C would compute with a smaller one as an `int`.
    pub(crate) fn wide(self) -> Self {
        Self { size: self.size.max(4), ..self }
    }
}

/// An [`Element`]'s type.
#[derive(Clone, Copy)]
pub(crate) struct Type {
    scalar: Scalar,
    lanes: usize,
}

impl Type {
    pub(crate) fn of<T: Element>() -> Self {
        Self { scalar: T::SCALAR, lanes: T::LANES }
    }

    pub(crate) fn size(self) -> usize {
        self.scalar.size * self.lanes
    }

    /// Its name, such as `float4`. It fails if the device lacks the type.
    pub(crate) fn name_on(self, target: &Target) -> Result<String> {
        target.require(self.scalar)?;
        Ok(match self.lanes {
            1 => self.scalar.name().into(),
            lanes => format!("{}{lanes}", self.scalar.name()),
        })
    }
}

/// The type of positions in a kernel.
pub(crate) trait Index: Number<Summand = Self> {
    fn new(position: usize) -> Self;
}

impl Index for u32 {
    fn new(position: usize) -> Self {
        // Longer inputs get `u64`.
        position.try_into().unwrap_or(Self::MAX)
    }
}

impl Index for u64 {
    fn new(position: usize) -> Self {
        position as Self
    }
}

macro_rules! numbers {
    ($($number:ty: $kind:ident, $bits:ty, $summand:ty;)*) => {$(
        impl Number for $number {}

        impl sealed::Number for $number {
            type Bits = $bits;
            type Summand = $summand;

            fn to_i128(self) -> i128 {
                self as i128
            }

            fn to_f64(self) -> f64 {
                self as f64
            }
        }

        impl Element for $number {}

        impl sealed::Element for $number {
            const SCALAR: Scalar = Scalar { kind: Kind::$kind, size: size_of::<Self>() };
            const LANES: usize = 1;
        }
    )*};
}

numbers! {
    u8: Unsigned, u8, u8;
    u16: Unsigned, u16, u16;
    u32: Unsigned, u32, u32;
    u64: Unsigned, u64, u64;
    i8: Signed, u8, u8;
    i16: Signed, u16, u16;
    i32: Signed, u32, u32;
    i64: Signed, u64, u64;
    f32: Float, u32, f32;
    f64: Float, u64, f64;
}

macro_rules! vectors {
    ($($lanes:literal)*) => {$(
        impl<T: Number> Element for [T; $lanes] {}

        impl<T: Number> sealed::Element for [T; $lanes] {
            const SCALAR: Scalar = T::SCALAR;
            const LANES: usize = $lanes;
        }
    )*};
}

vectors!(2 4 8 16);

pub(crate) fn scalar_of<T: Element>() -> Scalar {
    T::SCALAR
}
