//! Which Rust type stands for which OpenCL C type.

use crate::names::Names;
use crate::parts::Parts;
use cl_source::{Field, Kind, Place, Record, Scalar, Source, Space, Type};

/// Generated code uses these by their short names.
const RESERVED_TYPES: &str =
    "Kernels parameter held __cl bool str usize u8 i8 u16 i16 u32 i32 u64 i64 u128 i128 f32 f64";
/// Rust cannot lay out structs that nest much deeper.
pub(crate) const MOST_DEPTH: usize = 32;

/// What is known of a struct or union that has a Rust type.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    depth: usize,
    /// The alignment that it would have with no attribute or pragma.
    natural_align: u64,
    /// Something in it lies off its natural alignment.
    pub(crate) is_packed: bool,
    /// It holds a `bool` or a `size_t`, so it cannot be passed by value.
    pub(crate) has_no_fixed_size: bool,
}

pub(crate) struct Model<'a> {
    pub(crate) source: &'a Source,
    pub(crate) parts: &'a Parts,
    /// Those of `types = […]`, as C spells them.
    pub(crate) named_types: Vec<(String, Type)>,
    /// The names of the module's types and of its constants.
    pub(crate) types: Names,
    pub(crate) constants: Names,
    /// By index.
    pub(crate) record_names: Vec<String>,
    pub(crate) shapes: Vec<Option<Shape>>,
    pub(crate) enum_names: Vec<Option<String>>,
}

impl<'a> Model<'a> {
    pub(crate) fn new(source: &'a Source, parts: &'a Parts) -> Self {
        let mut types = Names::without(RESERVED_TYPES);
        // A typedef keeps its name even if another type has it as a tag.
        let mut record_names = vec![String::new(); source.records.len()];
        for has_typedef in [true, false] {
            for (index, record) in source.records.iter().enumerate() {
                if record.typedef.is_some() == has_typedef {
                    record_names[index] =
                        types.take(&record.name.replace("(unnamed)", &format!("unnamed_{index}")));
                }
            }
        }
        let enum_names =
            source.enums.iter().map(|it| it.name().map(|name| types.take(name))).collect();
        let (constants, shapes) =
            (Names::without("None Some Ok Err"), vec![None; source.records.len()]);
        let mut model = Self {
            source,
            parts,
            named_types: Vec::new(),
            types,
            constants,
            record_names,
            shapes,
            enum_names,
        };
        // Each round settles the records that nest one level deeper.
        for _ in 0..MOST_DEPTH {
            for (index, record) in source.records.iter().enumerate() {
                model.shapes[index] = model.shapes[index].or_else(|| model.record_shape(record));
            }
        }
        model
    }

    fn record_shape(&self, record: &Record) -> Option<Shape> {
        let mut whole =
            Shape { depth: 1, natural_align: 1, is_packed: false, has_no_fixed_size: false };
        for field in &record.fields {
            let own = self.shape(&field.ty)?;
            whole.depth = whole.depth.max(own.depth + 1);
            whole.natural_align = whole.natural_align.max(own.natural_align);
            whole.is_packed |= own.is_packed || field.offset % own.natural_align != 0;
            whole.has_no_fixed_size |= own.has_no_fixed_size;
        }
        whole.is_packed |= record.layout?.size % whole.natural_align != 0;
        (whole.depth <= MOST_DEPTH).then_some(whole)
    }

    /// `None` for what has no Rust type.
    pub(crate) fn shape(&self, ty: &Type) -> Option<Shape> {
        match &ty.kind {
            // Clang pads an array of what is smaller than its alignment, or refuses it.
            Kind::Array(element, _) => {
                let own = self.source.layout(element)?;
                self.shape(element).filter(|_| own.size.is_multiple_of(own.align))
            }
            Kind::Record(index) => self.shapes[*index],
            kind => Some(Shape {
                depth: 0,
                natural_align: self.source.layout(ty)?.size,
                is_packed: false,
                has_no_fixed_size: ty.is_pointer_sized || *kind == Kind::Scalar(Scalar::Bool),
            }),
        }
    }

    /// The Rust type that takes the same room as `ty`, which has a shape.
    pub(crate) fn stored(&self, ty: &Type) -> String {
        match &ty.kind {
            Kind::Scalar(scalar) | Kind::Atomic(scalar) => number(*scalar).into(),
            Kind::Vector(scalar, lanes) => {
                format!("[{}; {}]", number(*scalar), lanes.next_power_of_two())
            }
            Kind::Array(element, len) => {
                format!("[{}; {}]", self.stored(element), len.unwrap_or(0))
            }
            Kind::Record(index) => self.record_names[*index].clone(),
            Kind::Enum(index) => match &self.enum_names[*index] {
                Some(name) => name.clone(),
                None => number(self.source.enums[*index].scalar).into(),
            },
            Kind::Pointer(to) if self.shape(to).is_some() => {
                format!("__cl::Pointer<{}>", self.stored(to))
            }
            // A pointer to `void`, or to what is only declared.
            _ => "__cl::Pointer<u8>".into(),
        }
    }

    /// The type of a field or of a value, and its size. A lone vector of three has three lanes.
    pub(crate) fn value(&self, ty: &Type) -> (String, u64) {
        match ty.kind {
            Kind::Vector(scalar, 3) => (format!("[{}; 3]", number(scalar)), 3 * scalar.size()),
            _ => (self.stored(ty), self.source.layout(ty).map_or(0, |layout| layout.size)),
        }
    }

    /// The most alignment that Rust gives the type of `field`.
    pub(crate) fn rust_align(&self, field: &Field) -> u64 {
        let element = by_value(&field.ty);
        match element.kind {
            Kind::Vector(scalar, _) => scalar.size(),
            Kind::Record(index) => self.source.records[index].layout.map_or(1, |it| it.align),
            _ => self.source.layout(element).map_or(1, |layout| layout.size),
        }
    }

    /// What a parameter takes.
    pub(crate) fn argument(&self, ty: &Type) -> String {
        match &ty.kind {
            Kind::Pointer(to) => match (by_value(to).space, &to.kind) {
                (Some(Space::Local), Kind::Void) => "__cl::Local<u8>".into(),
                (Some(Space::Local), _) => format!("__cl::Local<{}>", self.stored(to)),
                (_, Kind::Void) => "&'a __cl::Memory".into(),
                _ => format!("&'a __cl::Buffer<{}>", self.stored(to)),
            },
            Kind::Image(..) => "&'a __cl::Image".into(),
            Kind::Sampler => "&'a __cl::Sampler".into(),
            Kind::Opaque("queue_t") => "&'a __cl::DeviceQueue".into(),
            _ => self.value(ty).0,
        }
    }

    /// `file:line`, from the crate's folder.
    pub(crate) fn at(&self, place: Place) -> String {
        let position = self.source.position(place);
        self.parts.place(&position.path, position.line)
    }
}

/// What is left behind all arrays.
pub(crate) fn by_value(ty: &Type) -> &Type {
    if let Kind::Array(element, _) = &ty.kind { by_value(element) } else { ty }
}

pub(crate) fn number(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Char | Scalar::SignedChar => "i8",
        // Any byte may come back from a device, so it cannot be a `bool`.
        Scalar::Bool | Scalar::UChar => "u8",
        Scalar::Short => "i16",
        Scalar::UShort => "u16",
        Scalar::Int => "i32",
        Scalar::UInt => "u32",
        Scalar::Long => "i64",
        Scalar::ULong => "u64",
        Scalar::LongLong => "i128",
        Scalar::ULongLong | Scalar::LongDouble => "u128",
        Scalar::Half => "__cl::Half",
        Scalar::Float => "f32",
        Scalar::Double => "f64",
    }
}
