//! The types that a checked kernel may use. Enums have become integers, and typedefs are resolved.

use cl_source::{Access, Layout, Scalar, Space};
use std::cell::OnceCell;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// A length of 0 is one that was left out.
    Array(Rc<Kind>, u64),
    Record(Rc<Record>),
    Pointer(Rc<Type>),
    /// A pointer that is a member of a struct, with its size. It is only copied with the struct.
    StoredPointer(u64),
    Image(&'static str, Access),
    Sampler,
}

#[derive(Clone, Debug)]
pub(crate) struct Type {
    pub kind: Kind,
    /// `None` if it names none, which means private.
    pub space: Option<Space>,
    pub is_const: bool,
    pub is_volatile: bool,
    /// What a typedef's `aligned` raises its alignment to.
    pub align: Option<u64>,
}

/// A struct or a union.
#[derive(Debug)]
pub(crate) struct Record {
    /// No other record has it.
    pub number: usize,
    pub is_union: bool,
    /// Its tag, or else its first typedef.
    pub name: OnceCell<Rc<str>>,
    pub body: OnceCell<Body>,
}

#[derive(Debug)]
pub(crate) struct Body {
    pub fields: Vec<Field>,
    pub layout: Layout,
    pub has_bool: bool,
    /// Something in it, at any depth, may lie off its natural alignment.
    pub is_packed: bool,
    /// See [`Kind::unpacked_align`].
    pub unpacked_align: Option<u64>,
    pub depth: usize,
}

#[derive(Debug)]
pub(crate) struct Field {
    /// Empty for a struct or union whose members count as the outer one's.
    pub name: Rc<str>,
    pub ty: Type,
    pub offset: u64,
    /// The alignment that gave it this offset.
    pub align: u64,
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Void, Self::Void) | (Self::Sampler, Self::Sampler) => true,
            (Self::Scalar(a), Self::Scalar(b)) => a == b,
            (Self::Vector(a, m), Self::Vector(b, n)) => (a, m) == (b, n),
            (Self::Array(a, m), Self::Array(b, n)) => (a, m) == (b, n),
            (Self::Record(a), Self::Record(b)) => a.number == b.number,
            (Self::Pointer(a), Self::Pointer(b)) => a.kind == b.kind && a.space() == b.space(),
            (Self::Image(a, m), Self::Image(b, n)) => (a, m) == (b, n),
            _ => false,
        }
    }
}

impl Kind {
    pub(crate) const INT: Self = Self::Scalar(Scalar::Int);

    /// A number with one lane, and else a vector.
    pub(crate) fn numeric(scalar: Scalar, lanes: u8) -> Self {
        if lanes == 1 { Self::Scalar(scalar) } else { Self::Vector(scalar, lanes) }
    }

    /// The number or vector that OpenCL C calls `name`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Scalar::WITH_VECTORS.into_iter().find_map(|scalar| {
            Some(Self::numeric(scalar, lane_count(name.strip_prefix(scalar.name())?)?))
        })
    }

    /// The type and number of its lanes, if it is a number or a vector.
    pub(crate) fn lanes(&self) -> Option<(Scalar, u8)> {
        match *self {
            Self::Scalar(scalar) => Some((scalar, 1)),
            Self::Vector(scalar, lanes) => Some((scalar, lanes)),
            _ => None,
        }
    }

    /// Its type, if it is one integer or `bool`.
    pub(crate) fn integer(&self) -> Option<Scalar> {
        match *self {
            Self::Scalar(scalar) if !scalar.is_float() => Some(scalar),
            _ => None,
        }
    }

    pub(crate) fn has_floats(&self) -> bool {
        self.lanes().is_some_and(|(scalar, _)| scalar.is_float())
    }

    pub(crate) fn pointee(&self) -> Option<&Type> {
        if let Self::Pointer(pointee) = self { Some(pointee) } else { None }
    }

    pub(crate) fn body(&self) -> Option<&Body> {
        if let Self::Record(record) = self { record.body.get() } else { None }
    }

    /// The alignment of its widest number, or `None` if packing may put a number off its own.
    pub(crate) fn unpacked_align(&self) -> Option<u64> {
        self.element().body().map_or(Some(self.align()), |body| body.unpacked_align)
    }

    /// What is left behind all arrays.
    pub(crate) fn element(&self) -> &Self {
        if let Self::Array(element, _) = self { element.element() } else { self }
    }

    pub(crate) fn depth(&self) -> usize {
        match self {
            Self::Array(element, _) => element.depth() + 1,
            _ => self.body().map_or(0, |body| body.depth),
        }
    }

    pub(crate) fn has_bool(&self) -> bool {
        let element = self.element();
        *element == Self::Scalar(Scalar::Bool) || element.body().is_some_and(|body| body.has_bool)
    }

    /// `None` for what has no size. A pointer has none here, since it is never in memory.
    pub(crate) fn layout(&self) -> Option<Layout> {
        let natural = |size| Layout { size, align: size };
        match self {
            Self::Scalar(scalar) => Some(natural(scalar.size())),
            Self::Vector(scalar, lanes) => {
                Some(natural(scalar.size() * u64::from(lanes.next_power_of_two())))
            }
            Self::StoredPointer(size) => Some(natural(*size)),
            Self::Array(element, len @ 1..) => {
                let Layout { size, align } = element.layout()?;
                Some(Layout { size: size.checked_mul(*len)?, align })
            }
            _ => self.body().map(|body| body.layout),
        }
    }

    /// In bytes. As in GNU C, it is 1 for `void`.
    pub(crate) fn size(&self) -> u64 {
        self.layout().map_or(1, |layout| layout.size)
    }

    pub(crate) fn align(&self) -> u64 {
        self.layout().map_or(1, |layout| layout.align)
    }

    /// Its name for a message.
    pub(crate) fn spell(&self) -> String {
        match self {
            Self::Void => "void".into(),
            Self::Scalar(scalar) => scalar.name().into(),
            Self::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Self::Array(element, len) => format!("{}[{len}]", element.spell()),
            Self::Record(record) => record.name.get().map_or("struct", |name| name).into(),
            Self::Pointer(to) => format!("{} {}*", to.space().name(), to.kind.spell()),
            Self::StoredPointer(_) => "pointer".into(),
            Self::Image(name, _) => (*name).into(),
            Self::Sampler => "sampler_t".into(),
        }
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, space: None, is_const: false, is_volatile: false, align: None }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Kind::Scalar(scalar).into()
    }
}

impl Type {
    pub(crate) fn space(&self) -> Space {
        self.space.unwrap_or(Space::Private)
    }

    /// The type of a part of such an object.
    pub(crate) fn part(&self, kind: Kind) -> Self {
        Self { kind, align: None, ..self.clone() }
    }

    pub(crate) fn pointer(self) -> Kind {
        Kind::Pointer(Rc::new(self))
    }
}

/// The lanes that the end of a name such as `float4` or `vload4` stands for.
pub(crate) fn lane_count(suffix: &str) -> Option<u8> {
    match suffix {
        "" => Some(1),
        "2" | "3" | "4" | "8" | "16" => suffix.parse().ok(),
        _ => None,
    }
}

/// The integer type of `size` bytes.
pub(crate) fn integer_of(size: u64, is_unsigned: bool) -> Scalar {
    let pair = match size {
        1 => [Scalar::Char, Scalar::UChar],
        2 => [Scalar::Short, Scalar::UShort],
        4 => [Scalar::Int, Scalar::UInt],
        _ => [Scalar::Long, Scalar::ULong],
    };
    pair[usize::from(is_unsigned)]
}

pub(crate) fn unsigned(scalar: Scalar) -> Scalar {
    integer_of(scalar.size(), true)
}

/// The least and the largest value of an integer type.
pub(crate) fn extremes(scalar: Scalar) -> (i128, i128) {
    let bits = 8 * scalar.size();
    match scalar {
        Scalar::Bool => (0, 1),
        _ if scalar.is_unsigned() => (0, (1 << bits) - 1),
        _ => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
    }
}

/// The largest power of two that divides `bytes`.
pub(crate) fn alignment_of(bytes: u64) -> u64 {
    1 << bytes.trailing_zeros().min(63)
}
