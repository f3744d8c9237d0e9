//! The types of generated kernels, with their names and layouts.

use Scalar::*;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Float,
}

pub const INTEGERS: [Scalar; 8] = [Char, UChar, Short, UShort, Int, UInt, Long, ULong];

impl Scalar {
    pub fn name(self) -> &'static str {
        ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float"][self as usize]
    }

    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 4, 8, 8, 4][self as usize]
    }

    pub fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Char | Short | Int | Long)
    }

    pub fn unsigned(self) -> Self {
        INTEGERS[self as usize | 1]
    }

    pub fn min(self) -> i128 {
        if self.is_signed() { -(1 << (self.bits() - 1)) } else { 0 }
    }

    pub fn max(self) -> i128 {
        self.min() + (1 << self.bits()) - 1
    }

    pub fn wrap(self, value: i128) -> i128 {
        (value.wrapping_sub(self.min()) & ((1 << self.bits()) - 1)) + self.min()
    }

    pub fn promoted(self) -> Self {
        if self.size() < 4 { Int } else { self }
    }

    /// C's usual arithmetic conversions. The variants are in the order of their rank.
    pub fn common(self, other: Self) -> Self {
        if self as usize > other as usize { self } else { other }.promoted()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    Private,
    Local,
    Global,
    Constant,
}

impl Space {
    pub fn prefix(self) -> &'static str {
        ["", "local ", "global ", "constant "][self as usize]
    }
}

/// The structs and the union that every program declares. None has padding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Record {
    Item,
    Nest,
    Overlay,
    Settings,
}

pub const RECORDS: [Record; 4] = [Record::Item, Record::Nest, Record::Overlay, Record::Settings];

#[derive(Clone)]
pub struct Field {
    pub name: &'static str,
    pub ty: Type,
    pub offset: usize,
}

impl Record {
    pub fn name(self) -> &'static str {
        ["item", "nest", "overlay", "settings"][self as usize]
    }

    pub fn fields(self) -> Vec<Field> {
        let array = |scalar: Scalar, len| Type::from(scalar).array(len);
        let members = match self {
            Self::Item => vec![
                ("key", Int.into()),
                ("parts", array(Short, 4)),
                ("slots", array(UInt, 4)),
                ("after", Int.into()),
            ],
            Self::Nest => {
                vec![("lanes", Type::Vector(Int, 4)), ("items", Type::Record(Self::Item).array(2))]
            }
            Self::Overlay => vec![
                ("words", array(UInt, 4)),
                ("bytes", array(UChar, 16)),
                ("wide", Long.into()),
                ("lanes", Type::Vector(Int, 4)),
            ],
            Self::Settings => vec![
                ("count", Int.into()),
                ("stride", UInt.into()),
                ("base", Long.into()),
                ("shift", Short.into()),
                ("few", UChar.into()),
                ("tiny", Char.into()),
                ("table", array(Int, 3)),
            ],
        };
        let mut end = 0;
        let place = |(name, ty): (_, Type)| {
            let offset = if self == Self::Overlay { 0 } else { end };
            end += ty.size();
            Field { name, ty, offset }
        };
        members.into_iter().map(place).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    Scalar(Scalar),
    Vector(Scalar, usize),
    Array(Rc<Type>, usize),
    Record(Record),
    Pointer {
        to: Rc<Type>,
        space: Space,
        is_const: bool,
    },
    /// A 2D image of `uint4` pixels.
    Image {
        is_written: bool,
    },
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl Type {
    pub fn array(self, len: usize) -> Self {
        Self::Array(Rc::new(self), len)
    }

    pub fn pointer(self, space: Space, is_const: bool) -> Self {
        Self::Pointer { to: Rc::new(self), space, is_const }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, lanes) => scalar.size() * lanes.next_power_of_two(),
            Self::Array(element, len) => element.size() * len,
            Self::Record(record) => [32, 80, 16, 32][*record as usize],
            _ => unreachable!("{self:?} is never in memory"),
        }
    }

    /// The type of a scalar, or of a vector's lanes.
    pub fn scalar(&self) -> Scalar {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => *scalar,
            _ => unreachable!("{self:?} is no number"),
        }
    }

    /// What a subscript gives.
    pub fn element(&self) -> Type {
        match self {
            Self::Array(element, _) | Self::Pointer { to: element, .. } => (**element).clone(),
            Self::Vector(scalar, _) => (*scalar).into(),
            Self::Image { .. } => Self::Vector(UInt, 4),
            _ => unreachable!("{self:?} has no elements"),
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Scalar(scalar) if *scalar != Float)
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self, Self::Pointer { .. })
    }

    /// The declaration of `name` with this type.
    pub fn declare(&self, name: &str) -> String {
        match self {
            Self::Array(element, len) => element.declare(&format!("{name}[{len}]")),
            _ => format!("{} {name}", self.name()),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Void => "void".into(),
            Self::Scalar(scalar) => scalar.name().into(),
            Self::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Self::Array(element, len) => format!("{}[{len}]", element.name()),
            Self::Record(record) => record.name().into(),
            Self::Pointer { to, space, is_const } => {
                let qualifier = if *is_const && *space != Space::Constant { "const " } else { "" };
                format!("{}{qualifier}{}*", space.prefix(), to.name())
            }
            Self::Image { is_written: true } => "write_only image2d_t".into(),
            Self::Image { is_written: false } => "read_only image2d_t".into(),
        }
    }

    /// The scalars that make up a value, in the order of their bytes. A union is its first member.
    pub fn scalars(&self) -> Vec<Scalar> {
        match self {
            Self::Scalar(scalar) => vec![*scalar],
            Self::Vector(scalar, lanes) => vec![*scalar; *lanes],
            Self::Array(element, len) => element.scalars().repeat(*len),
            Self::Record(Record::Overlay) => Record::Overlay.fields()[0].ty.scalars(),
            Self::Record(record) => record.fields().iter().flat_map(|it| it.ty.scalars()).collect(),
            _ => unreachable!("{self:?} is never in memory"),
        }
    }
}
