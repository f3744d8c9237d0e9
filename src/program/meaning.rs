//! What the source says of a type that the driver only names, such as `real` or `struct body`.

use super::element::{Builtin, Element};
use super::packed::Misreads;
use super::reading::Reading;
use super::signature::Parameter;
use super::unit::Units;
use crate::Device;
use crate::quirks::Quirk;
use crate::spec::AddressSpace;
use cl_source::{Kind, Named, Scalar, Source, Type};
use std::fmt;

/// A parameter's type, or what it points to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// It could not be followed, or a device's own macros may change it.
    Unknown,
    Number(Builtin),
    /// With its size.
    Enum(usize),
    /// With its size, and that of the element if it only wraps an array.
    Struct(usize, Option<usize>),
    /// A struct by value that this driver would misread.
    Misread,
}

/// Looks up the types of `kernel`'s parameters, where that has not been done.
pub(crate) fn follow(
    kernel: &str,
    parameters: &mut [Parameter],
    units: &Units,
    devices: &[Device],
) {
    if !parameters.iter().any(Parameter::needs_meaning) {
        return;
    }
    let defines = |source: &Source| source.kernels.iter().any(|it| it.name == kernel && it.is_sure);
    let is_its = |it: &&Reading| units.len() == 1 || it.sources().iter().any(defines);
    let reading = units.iter().map(|unit| unit.reading(devices)).find(is_its);
    let sources = reading.map_or(&[][..], Reading::sources);
    let misreads = devices.iter().any(|it| it.driver().has(Quirk::PackedStructByValueIsMisread));
    let mut walks = Vec::from_iter(sources.iter().map(Misreads::new));
    for parameter in parameters {
        let name = parameter.type_name.trim_end_matches('*').to_owned();
        if parameter.needs_meaning() {
            let named = |source: &Source| pointee(source.lookup(&name)?, parameter);
            let answer = |source: &Source| match named(source) {
                Some(Named { ty, is_sure }) => (meaning(source, &ty), is_sure),
                None => (Meaning::Unknown, false),
            };
            let (guess, is_sure) = unanimous(sources.iter().map(answer));
            let plain = reading.and_then(|reading| reading.plain_typedefs.get(&name));
            match plain.filter(|number| guess == Meaning::Number(**number)) {
                Some(number) => {
                    parameter.type_name.replace_range(..name.len(), &number.to_string())
                }
                None => parameter.meaning = Some(if is_sure { guess } else { Meaning::Unknown }),
            }
        }
        if misreads
            && walks.iter_mut().fold(!sources.is_empty(), |all, walk| walk.next(parameter) && all)
        {
            parameter.meaning = Some(Meaning::Misread);
        }
    }
}

fn unanimous(mut answers: impl Iterator<Item = (Meaning, bool)>) -> (Meaning, bool) {
    let first = answers.next().filter(|first| answers.all(|other| other == *first));
    first.unwrap_or((Meaning::Unknown, false))
}

/// The type that `parameter` takes one or many of. A typedef may hold the `*`.
fn pointee(named: Named, parameter: &Parameter) -> Option<Named> {
    let stars = parameter.type_name.matches('*').count();
    match (&named.ty.kind, stars, parameter.space == AddressSpace::PRIVATE) {
        (Kind::Pointer(inner), 0, false) => Some(Named { ty: Type::clone(inner), ..named }),
        (_, 0, true) | (_, 1, false) => Some(named),
        _ => None,
    }
}

fn meaning(source: &Source, ty: &Type) -> Meaning {
    let size = |ty| usize::try_from(source.layout(ty)?.size).ok().filter(|size| *size > 0);
    let found = match ty.kind {
        Kind::Scalar(_) | Kind::Vector(..) => {
            Builtin::parse(&source.plain_name(&ty.kind)).map(Meaning::Number)
        }
        Kind::Enum(_) => size(ty).map(Meaning::Enum),
        Kind::Record(_) if has_settled_size(source, ty) => {
            let only_field = |ty: &Type| match ty.kind {
                Kind::Record(index) => <&[_; 1]>::try_from(&source.records[index].fields[..]).ok(),
                _ => None,
            };
            let array = only_field(ty).map(|[field]| &field.ty);
            let array = array.filter(|ty| matches!(ty.kind, Kind::Array(..)));
            let mut elements = std::iter::successors(array, |ty| ty.inner());
            let element = elements.find(|ty| !matches!(ty.kind, Kind::Array(..)));
            size(ty).map(|whole| Meaning::Struct(whole, element.and_then(size)))
        }
        _ => None,
    };
    found.unwrap_or(Meaning::Unknown)
}

/// Not if it ends in an array of no length, nor if it has a type whose size compilers choose.
fn has_settled_size(source: &Source, ty: &Type) -> bool {
    let records = source.records_reached(std::iter::once(ty));
    let is_settled = |field: &cl_source::Field| {
        let is_wide = matches!(
            field.ty.innermost().kind,
            Kind::Scalar(Scalar::LongLong | Scalar::ULongLong | Scalar::LongDouble)
        );
        !is_wide && !matches!(field.ty.kind, Kind::Array(_, None | Some(0)))
    };
    records.iter().all(|index| source.records[*index].fields.iter().all(is_settled))
}

impl Meaning {
    /// Whether a parameter of this type can be given `value`.
    pub(crate) fn takes_value(&self, value: Element) -> bool {
        match *self {
            Self::Unknown => true,
            Self::Number(number) => number.takes_value_behind_typedef(value),
            Self::Enum(size) => value.size >= size,
            Self::Struct(size, _) => value.size == size,
            Self::Misread => false,
        }
    }

    /// Whether a pointer to this type can be given an array of `element`.
    pub(crate) fn takes_array(&self, element: Element) -> bool {
        match *self {
            Self::Number(number) => number.takes_array_behind_typedef(element),
            Self::Struct(size, part) => {
                element.is_numbers() || element.sizes().any(|it| it == size || Some(it) == part)
            }
            _ => true,
        }
    }

    /// Undoes `Display`. What a later version may write is unknown.
    pub(crate) fn parse(text: &str) -> Self {
        let mut words = text.split(' ');
        let (first, mut size) = (words.next(), || words.next()?.parse().ok());
        let known = match first {
            Some("enum") => size().map(Self::Enum),
            Some("struct") => size().map(|whole| Self::Struct(whole, size())),
            Some("misread") => Some(Self::Misread),
            _ => Builtin::parse(text).map(Self::Number),
        };
        known.unwrap_or(Self::Unknown)
    }
}

impl fmt::Display for Meaning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("?"),
            Self::Number(number) => number.fmt(f),
            Self::Enum(size) => write!(f, "enum {size}"),
            Self::Struct(size, None) => write!(f, "struct {size}"),
            Self::Struct(size, Some(part)) => write!(f, "struct {size} {part}"),
            Self::Misread => f.write_str("misread"),
        }
    }
}
