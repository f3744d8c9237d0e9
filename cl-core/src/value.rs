//! Answers whose type is known only at run time.

use crate::{Names, Uuid, Version, to_hex};
use std::fmt;

/// A decoded answer of any type, for code that treats all parameters alike.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// A null handle, or no partition.
    None,
    /// A boolean.
    Bool(bool),
    /// A number of any width.
    Integer(i128),
    /// A string.
    Text(String),
    /// A numeric version.
    Version(Version),
    /// A bitfield.
    Flags(Symbol),
    /// One of a set of constants.
    Enum(Symbol),
    /// A UUID.
    Uuid(Uuid),
    /// A LUID, or other plain bytes.
    Bytes(Vec<u8>),
    /// Another OpenCL object.
    Object(Object),
    /// An array.
    List(Vec<Value>),
    /// A struct, by field name.
    Record(Vec<(&'static str, Value)>),
}

/// The object that an answer refers to, named without its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Object {
    /// The device's own platform.
    Platform,
    /// The device at this index on the same platform.
    Device(usize),
    /// Anything else.
    Other,
    // A variant can only be hidden where it stands.
    #[doc(hidden)]
    Address(usize),
}

/// A number whose bits or values have C names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Symbol {
    pub(crate) number: i128,
    pub(crate) names: &'static Names,
}

impl Symbol {
    /// The number itself.
    #[inline]
    pub fn number(&self) -> i128 {
        self.number
    }

    /// Read as an enum: its C name, or the number if it has none.
    pub fn name(&self) -> String {
        match self.names.name_of(self.number) {
            Some(name) => name.to_owned(),
            None if self.number < 0 => format!("-{:#x}", -self.number),
            None => format!("{:#x}", self.number),
        }
    }

    /// Read as flags: the C name of each bit set, then any unknown bits as one hex number.
    pub fn flag_names(&self) -> Vec<String> {
        let mut rest = self.number;
        let mut found = Vec::new();
        for &(name, bits) in self.names.entries {
            if bits != 0 && rest & bits == bits {
                found.push(name.to_owned());
                rest &= !bits;
            }
        }
        found.extend((rest != 0).then(|| format!("{rest:#x}")));
        found
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Platform => f.write_str("platform"),
            Self::Device(index) => write!(f, "device {index}"),
            Self::Other | Self::Address(_) => f.write_str("other"),
        }
    }
}

/// One line, with no units and no escaping. Lists and flags are separated by spaces.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Text(text) => f.write_str(text),
            Self::Version(version) => write!(f, "{version}"),
            Self::Flags(flags) => f.write_str(&flags.flag_names().join(" ")),
            Self::Enum(symbol) => f.write_str(&symbol.name()),
            Self::Uuid(uuid) => write!(f, "{uuid}"),
            Self::Bytes(bytes) => f.write_str(&to_hex(bytes)),
            Self::Object(object) => write!(f, "{object}"),
            Self::List(items) => {
                let nested = matches!(items.first(), Some(Self::Record(_) | Self::Flags(_)));
                let items: Vec<String> = items.iter().map(Self::to_string).collect();
                f.write_str(&items.join(if nested { "; " } else { " " }))
            }
            Self::Record(fields) => match fields.as_slice() {
                [("version", version), ("name", name)] => write!(f, "{name} {version}"),
                _ => {
                    let fields: Vec<String> =
                        fields.iter().map(|(name, value)| format!("{name}={value}")).collect();
                    f.write_str(&fields.join(", "))
                }
            },
        }
    }
}
