//! OpenCL C's types, with typedefs resolved.

use crate::{Layout, Place, Problem};
use std::sync::Arc;

/// A number's type.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    Char,
    /// The same as `char`, but to a prototype.
    SignedChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Half,
    Float,
    Double,
    LongDouble,
}

impl Scalar {
    /// Those that have vectors.
    pub const WITH_VECTORS: [Self; 11] = {
        use Scalar::*;
        [Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double]
    };

    /// Its short name in OpenCL C.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Char | Self::SignedChar => "char",
            Self::UChar => "uchar",
            Self::Short => "short",
            Self::UShort => "ushort",
            Self::Int => "int",
            Self::UInt => "uint",
            Self::Long => "long",
            Self::ULong => "ulong",
            Self::LongLong => "long long",
            Self::ULongLong => "unsigned long long",
            Self::Half => "half",
            Self::Float => "float",
            Self::Double => "double",
            Self::LongDouble => "long double",
        }
    }

    /// In bytes.
    pub fn size(self) -> u64 {
        match self {
            Self::Bool | Self::Char | Self::SignedChar | Self::UChar => 1,
            Self::Short | Self::UShort | Self::Half => 2,
            Self::Int | Self::UInt | Self::Float => 4,
            Self::Long | Self::ULong | Self::Double => 8,
            Self::LongLong | Self::ULongLong | Self::LongDouble => 16,
        }
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        self >= Self::Half
    }

    /// Whether it is an integer without a sign, or `bool`.
    pub fn is_unsigned(self) -> bool {
        use Scalar::*;
        matches!(self, Bool | UChar | UShort | UInt | ULong | ULongLong)
    }
}

/// An address space.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Constant,
    Local,
    Private,
    Generic,
}

/// What a kernel may do with an image or a pipe.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// A type without its qualifiers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `void`.
    Void,
    /// A number.
    Scalar(Scalar),
    /// A vector, with its number of lanes.
    Vector(Scalar, u64),
    /// `atomic_int` and its like.
    Atomic(Scalar),
    /// A pointer to this.
    Pointer(Arc<Type>),
    /// An array of this, with its length if it has one.
    Array(Arc<Type>, Option<u64>),
    /// An index into [`Source::records`](crate::Source::records).
    Record(usize),
    /// An index into [`Source::enums`](crate::Source::enums).
    Enum(usize),
    /// An image type, by its name.
    Image(&'static str, Access),
    /// `sampler_t`.
    Sampler,
    /// A pipe of this.
    Pipe(Arc<Type>, Access),
    /// A function, or a built-in type whose inside is the driver's, such as `queue_t`.
    Opaque(&'static str),
    /// What could not be followed, and why.
    Unknown(Arc<Problem>),
}

/// A type with its qualifiers. Those of an array are on its element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    /// What it is.
    pub kind: Kind,
    /// `None` if it names none.
    pub space: Option<Space>,
    /// `const`.
    pub is_const: bool,
    /// `volatile`.
    pub is_volatile: bool,
    /// It is `size_t` or its like, so [`kind`](Self::kind) holds only for this width of pointers.
    pub is_pointer_sized: bool,
    /// What a typedef's `aligned` puts in place of its own alignment.
    pub(crate) align: Option<u32>,
}

impl Type {
    pub(crate) fn new(kind: Kind) -> Self {
        Self {
            kind,
            space: None,
            is_const: false,
            is_volatile: false,
            is_pointer_sized: false,
            align: None,
        }
    }

    pub(crate) fn scalar(scalar: Scalar) -> Self {
        Self::new(Kind::Scalar(scalar))
    }

    /// What a pointer points to, or an array or a pipe holds.
    pub fn inner(&self) -> Option<&Type> {
        match &self.kind {
            Kind::Pointer(inner) | Kind::Array(inner, _) | Kind::Pipe(inner, _) => Some(inner),
            _ => None,
        }
    }

    /// What is left behind all pointers and arrays.
    pub fn innermost(&self) -> &Type {
        self.layers().last().unwrap_or(self)
    }

    pub(crate) fn layers(&self) -> impl Iterator<Item = &Type> {
        std::iter::successors(Some(self), |ty| ty.inner())
    }
}

/// A struct or a union.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Its first typedef, or else its tag. With neither, `outer.field` after the field that has it.
    pub name: String,
    /// What follows `struct` or `union`.
    pub tag: Option<String>,
    /// Its first typedef.
    pub typedef: Option<String>,
    /// It is a union.
    pub is_union: bool,
    /// In order.
    pub fields: Vec<Field>,
    /// `None` if it is only declared, or has a [`problem`](Self::problem).
    pub layout: Option<Layout>,
    /// What an `aligned` behind its typedef's name puts in place of its alignment. The size stays.
    pub typedef_align: Option<u64>,
    /// Every compiler sees these fields and this layout.
    pub is_sure: bool,
    /// Why its layout is not known.
    pub problem: Option<Arc<Problem>>,
    /// Where its definition starts.
    pub place: Place,
}

/// A member of a struct or a union.
#[derive(Clone, Debug)]
pub struct Field {
    /// Empty for a struct or union whose members count as the outer one's.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// In bytes.
    pub offset: u64,
    /// Where its declaration starts.
    pub place: Place,
}

/// An enum.
#[derive(Clone, Debug)]
pub struct Enum {
    /// What follows `enum`.
    pub tag: Option<String>,
    /// Its first typedef.
    pub typedef: Option<String>,
    /// The integer that holds it.
    pub scalar: Scalar,
    /// In order. Those whose value is not known are left out.
    pub enumerators: Vec<Enumerator>,
    /// Every compiler sees these values.
    pub is_sure: bool,
    /// Why a value, and so its size, is not known.
    pub problem: Option<Arc<Problem>>,
    /// Where it starts.
    pub place: Place,
    pub(crate) align: Option<u64>,
}

impl Enum {
    /// Its first typedef, or else its tag.
    pub fn name(&self) -> Option<&str> {
        self.typedef.as_deref().or(self.tag.as_deref())
    }
}

/// A constant of an enum.
#[derive(Clone, Debug)]
pub struct Enumerator {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: i128,
    /// Where its name is.
    pub place: Place,
}
