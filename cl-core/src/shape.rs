//! Run-time descriptions of C types.

/// The machine whose bytes are read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Bytes in a pointer or `size_t`.
    pub pointer: usize,
    /// Whether the most significant byte comes first.
    pub big_endian: bool,
    /// Alignment of a 64-bit field: 4 on i686, 8 elsewhere.
    pub long_align: usize,
}

impl Layout {
    /// The machine that this code runs on.
    pub const HOST: Self = Self {
        pointer: size_of::<usize>(),
        big_endian: cfg!(target_endian = "big"),
        long_align: align_of::<u64>(),
    };

    /// A machine known only by what a profile says of it.
    pub const fn foreign(pointer: usize, big_endian: bool) -> Self {
        let long_align = if pointer == Self::HOST.pointer { Self::HOST.long_align } else { 8 };
        Self { pointer, big_endian, long_align }
    }
}

/// The width and sign of a C integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Width {
    U8,
    U32,
    I32,
    U64,
    Usize,
    Isize,
}

impl Width {
    /// Size in bytes.
    pub const fn size(self, layout: Layout) -> usize {
        match self {
            Self::U8 => 1,
            Self::U32 | Self::I32 => 4,
            Self::U64 => 8,
            Self::Usize | Self::Isize => layout.pointer,
        }
    }

    /// Whether the top bit is a sign.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I32 | Self::Isize)
    }

    /// The numbers that fit.
    pub fn range(self, layout: Layout) -> std::ops::RangeInclusive<i128> {
        let count = 1_i128 << (8 * self.size(layout));
        if self.is_signed() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }
}

/// The named values of one flags or enum type.
#[derive(Debug, PartialEq, Eq)]
pub struct Names {
    /// The underlying integer.
    pub width: Width,
    /// C names with their numbers. Of two names for one number, the first is the one written.
    pub entries: &'static [(&'static str, i128)],
}

impl Names {
    /// The C name of `number`.
    pub fn name_of(&self, number: i128) -> Option<&'static str> {
        self.entries.iter().find(|entry| entry.1 == number).map(|entry| entry.0)
    }

    /// The number of the C name `name`.
    pub fn number_of(&self, name: &str) -> Option<i128> {
        self.entries.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

/// One member of a C struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name in Rust and in JSON.
    pub name: &'static str,
    /// Its type, which has a fixed size.
    pub shape: Shape,
    /// Unused bytes before it, beyond those that alignment asks for.
    pub gap: usize,
}

/// How a C type lies in memory, and so which [`Value`](crate::Value) it decodes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `cl_bool`.
    Bool,
    /// A plain number.
    Integer(Width),
    /// `cl_version`.
    Version,
    /// A bitfield.
    Flags(&'static Names),
    /// One of a set of constants.
    Enum(&'static Names),
    /// A pointer to an object.
    Handle,
    /// A string, without the blanks that drivers pad it with.
    Text,
    /// A string whose blanks matter, such as source code.
    Verbatim,
    /// `char[64]` inside a struct.
    Name,
    /// A string that lists items with this separator.
    Words(char),
    /// An array of string pointers. Codecs see the strings themselves, each ended by a NUL.
    Strings,
    /// Any number of bytes.
    Bytes,
    /// Sixteen bytes.
    Uuid,
    /// Eight bytes.
    Luid,
    /// An array.
    List(&'static Shape),
    /// An array that ends at its first zero.
    Terminated(&'static Shape),
    /// A property list whose keys have this shape.
    Pairs(&'static Shape),
    /// Nothing, or a partition scheme of this shape and its arguments.
    Partition(&'static Shape),
    /// A struct.
    Record(&'static [Field]),
}

pub(crate) const NAME_SIZE: usize = 64;

impl Shape {
    /// Whether C sees an array.
    pub const fn is_array(&self) -> bool {
        !self.is_scalar() && !matches!(self, Self::Record(_))
    }

    /// Whether this is one number or one pointer.
    pub const fn is_scalar(&self) -> bool {
        self.width().is_some()
    }

    /// Whether the driver's bytes hold addresses.
    pub const fn holds_addresses(&self) -> bool {
        match self {
            Self::Handle | Self::Strings => true,
            Self::List(element) => element.holds_addresses(),
            _ => false,
        }
    }

    /// The integer behind a scalar.
    pub const fn width(&self) -> Option<Width> {
        match self {
            Self::Bool | Self::Version => Some(Width::U32),
            Self::Integer(width) => Some(*width),
            Self::Flags(names) | Self::Enum(names) => Some(names.width),
            Self::Handle => Some(Width::Usize),
            _ => None,
        }
    }

    /// Size of the C type, or of one element if it is an array.
    pub const fn element_size(&self, layout: Layout) -> usize {
        match self {
            Self::Strings => layout.pointer,
            Self::List(element)
            | Self::Terminated(element)
            | Self::Pairs(element)
            | Self::Partition(element) => element.size(layout),
            _ if self.is_array() => 1,
            _ => self.size(layout),
        }
    }

    /// Size of a type that can stand in an array or a struct; 1 for the others.
    pub const fn size(&self, layout: Layout) -> usize {
        match (self, self.width()) {
            (_, Some(width)) => width.size(layout),
            (Self::Name, _) => NAME_SIZE,
            (Self::Uuid, _) => 16,
            (Self::Luid, _) => 8,
            (Self::Record(fields), _) => {
                let (mut end, mut index) = (0, 0);
                while index < fields.len() {
                    end =
                        fields[index].offset_after(end, layout) + fields[index].shape.size(layout);
                    index += 1;
                }
                end.next_multiple_of(self.align(layout))
            }
            _ => 1,
        }
    }

    const fn align(&self, layout: Layout) -> usize {
        match (self, self.width()) {
            (_, Some(Width::U64)) => layout.long_align,
            (_, Some(width)) => width.size(layout),
            (Self::Record(fields), _) => {
                let (mut widest, mut index) = (1, 0);
                while index < fields.len() {
                    let align = fields[index].shape.align(layout);
                    widest = if align > widest { align } else { widest };
                    index += 1;
                }
                widest
            }
            _ => 1,
        }
    }
}

impl Field {
    const fn offset_after(&self, end: usize, layout: Layout) -> usize {
        (end + self.gap).next_multiple_of(self.shape.align(layout))
    }
}

/// Each field of a struct with the bytes that it occupies.
pub(crate) fn placed(
    fields: &'static [Field],
    layout: Layout,
) -> impl Iterator<Item = (&'static Field, std::ops::Range<usize>)> {
    fields.iter().scan(0, move |end, field| {
        let start = field.offset_after(*end, layout);
        *end = start + field.shape.size(layout);
        Some((field, start..*end))
    })
}
