//! What the source says of a type that the driver only names, such as `real` or `struct body`.

use super::reading::Reading;
use super::signature::Parameter;
use crate::Program;
use crate::element::{Builtin, Element};
use crate::quirks::packed::{Misreads, misreads_packed_structs};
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
    /// A struct, union or array, with its size. For an array, or a struct whose only field is one,
    /// the size of the array's element follows.
    Struct(usize, Option<usize>),
    /// A struct by value that this driver would misread.
    Misread,
}

impl Program {
    /// Adds what only the source can say of `kernel`'s parameters.
    pub(super) fn explain_parameters(&self, kernel: &str, parameters: &mut [Parameter]) {
        if !parameters.iter().any(Parameter::needs_source) {
            return;
        }
        let units = self.units();
        let defines =
            |source: &Source| source.kernels.iter().any(|it| it.name == kernel && it.is_sure);
        let has_kernel = |it: &&Reading| units.len() == 1 || it.sources().iter().any(defines);
        let mut readings =
            units.iter().map(|unit| unit.reading(self.own_context(), self.own_devices()));
        let Some(reading) = readings.find(has_kernel) else { return };
        let count = parameters.len();
        for (index, parameter) in parameters.iter_mut().enumerate() {
            if parameter.needs_meaning() {
                explain_type(parameter, reading);
            }
            let declared =
                || reading.sources().iter().map(|it| declaration(it, kernel, count, index));
            parameter.pixels = unanimous(declared().map(|it| it?.pixels));
            if parameter.lacks_constness() {
                parameter.is_const = unanimous(declared().map(|it| points_to_const(&it?.ty)));
            }
        }
        if misreads_packed_structs(self.driver()) {
            mark_misread(parameters, reading.sources());
        }
    }

    /// Whether the data of `kernel`'s parameter at `index` is smaller here than on a 64-bit device.
    pub(crate) fn has_narrow_addresses(&self, kernel: &str, index: usize) -> bool {
        let depends = |source: &Source| {
            let kernel = source.kernels.iter().find(|it| it.name == kernel)?;
            let ty = &kernel.parameters.get(index)?.ty;
            Some(source.depends_on_address_bits(ty.inner().unwrap_or(ty)))
        };
        let (context, devices) = (self.own_context(), self.own_devices());
        let mut sources = self.units().iter().flat_map(|it| it.reading(context, devices).sources());
        devices.iter().all(|device| device.kernel_address_bits() == 32)
            && sources.any(|source| depends(source) == Some(true))
    }
}

fn explain_type(parameter: &mut Parameter, reading: &Reading) {
    let name = parameter.type_name.trim_end_matches('*').to_owned();
    let answer = |source: &Source| {
        let Named { ty, is_sure } = pointee(source.lookup(&name)?, parameter)?;
        Some((meaning(source, &ty), is_sure))
    };
    let (guess, is_sure) =
        unanimous(reading.sources().iter().map(answer)).unwrap_or((Meaning::Unknown, false));
    match reading.plain_typedefs.get(&name).filter(|number| guess == Meaning::Number(**number)) {
        Some(number) => parameter.type_name.replace_range(..name.len(), &number.to_string()),
        None => parameter.meaning = Some(if is_sure { guess } else { Meaning::Unknown }),
    }
}

/// The parameter at `index` of `kernel`, if every compiler sees that kernel with `count` parameters.
fn declaration<'a>(
    source: &'a Source,
    kernel: &str,
    count: usize,
    index: usize,
) -> Option<&'a cl_source::Parameter> {
    let kernel = source.kernels.iter().find(|it| it.name == kernel)?;
    (kernel.is_sure && kernel.parameters.len() == count).then(|| &kernel.parameters[index])
}

fn points_to_const(ty: &Type) -> Option<bool> {
    match &ty.kind {
        Kind::Pointer(pointee) if pointee.inner().is_none() => Some(pointee.is_const),
        _ => None,
    }
}

/// Marks the parameters that are misread whichever of `sources` the compiler saw.
fn mark_misread(parameters: &mut [Parameter], sources: &[Source]) {
    let mut walks = Vec::from_iter(sources.iter().map(Misreads::new));
    for parameter in parameters {
        let mut is_misread = !walks.is_empty();
        for walk in &mut walks {
            is_misread &= walk.next(parameter.space, &parameter.type_name, parameter.value_size());
        }
        if is_misread {
            parameter.meaning = Some(Meaning::Misread);
        }
    }
}

/// The answer, if there are any and all are the same.
fn unanimous<T: PartialEq>(mut answers: impl Iterator<Item = Option<T>>) -> Option<T> {
    answers.next().filter(|first| answers.all(|other| other == *first))?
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
        Kind::Record(_) | Kind::Array(..) if has_settled_size(source, ty) => {
            let only_field = |ty: &Type| match ty.kind {
                Kind::Record(index) => <&[_; 1]>::try_from(&source.records[index].fields[..]).ok(),
                _ => None,
            };
            let array = only_field(ty).map_or(ty, |[field]| &field.ty);
            let array = Some(array).filter(|ty| matches!(ty.kind, Kind::Array(..)));
            let mut elements = std::iter::successors(array, |ty| ty.inner());
            let element = elements.find(|ty| !matches!(ty.kind, Kind::Array(..)));
            size(ty).map(|whole| Meaning::Struct(whole, element.and_then(size)))
        }
        _ => None,
    };
    found.unwrap_or(Meaning::Unknown)
}

/// False if it ends in an array of no length, or has a type whose size compilers choose.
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
            Self::Enum(size) => element.sizes().any(|it| it == size || it == 1),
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
