//! Types and declarations.

use super::{Printer, plain};
use crate::types::{Body, Kind, Record, unsigned};
use cl_source::Space;

impl Printer<'_> {
    /// The type of lengths and offsets.
    pub(super) fn size_name(&self) -> &'static str {
        unsigned(self.context.target.offset_type()).name()
    }

    pub(super) fn type_name(&mut self, kind: &Kind) -> String {
        match kind {
            Kind::Pointer(to) => self.pointer_type(to.space()),
            Kind::StoredPointer(_) => self.context.target.size_type().name().into(),
            Kind::Image(name, access) => format!("{} {name}", access.name()),
            Kind::Array(element, len) => {
                let key = (self.type_name(element), *len);
                let name = format!("cl_info_array_{}", self.type_names.len());
                let known = self.type_names.entry(key.clone()).or_insert_with(|| {
                    self.types += &format!("typedef {} {name}[{len}];\n", key.0);
                    name
                });
                known.clone()
            }
            Kind::Record(record) => {
                let key = (String::new(), record.number as u64);
                if let (None, Some(body)) = (self.type_names.get(&key), record.body.get()) {
                    let name = self.define(record, body);
                    self.type_names.insert(key.clone(), name);
                }
                self.type_names.get(&key).map_or("uchar".into(), String::clone)
            }
            _ => kind.spell(),
        }
    }

    /// A pointer of OpenCL C's own.
    pub(super) fn raw_pointer(&mut self, space: Space, is_volatile: bool, to: &Kind) -> String {
        let name = if to.layout().is_some() { self.type_name(to) } else { "uchar".into() };
        format!("{}{} {name}*", if is_volatile { "volatile " } else { "" }, space.name())
    }

    /// Writes a struct with just the layout that the checks assume, and has the compiler confirm its size.
    fn define(&mut self, record: &Record, body: &Body) -> String {
        let is_packed = body.fields.iter().any(|field| field.align < field.ty.kind.align());
        let mut order = Vec::from_iter(0..body.fields.len());
        if record.is_union {
            // The first member is the one that an initialiser zeroes.
            order.swap(0, largest_member(body));
        }
        let mut fields = String::new();
        for index in order {
            let field = &body.fields[index];
            let has_own_align = is_packed || field.align > field.ty.kind.align();
            let (ty, name) = (self.type_name(&field.ty.kind), field_name(body, index));
            fields +=
                &format!("    {ty} {name}{};\n", aligned(has_own_align.then_some(field.align)));
        }
        let is_raised = body.fields.iter().all(|field| field.align < body.layout.align);
        let name =
            format!("{}_t{}", plain(record.name.get().map_or("", |name| name)), record.number);
        self.types += &format!(
            "typedef {} {{\n{fields}}}{}{} {name};\ntypedef char {name}_size[sizeof({name}) == {} ? 1 : -1];\n",
            if record.is_union { "union" } else { "struct" },
            if is_packed { " __attribute__((packed))" } else { "" },
            aligned(is_raised.then_some(body.layout.align)),
            body.layout.size,
        );
        name
    }

    /// Without an initialiser.
    pub(super) fn declaration(&mut self, variable: usize) -> String {
        let own = &self.context.unit.variables[variable].ty;
        let align = self.context.findings.alignments.get(&variable).copied().max(own.align);
        let align = align.filter(|align| own.kind.layout().is_some_and(|it| *align > it.align));
        let space = if own.space() == Space::Private {
            String::new()
        } else {
            format!("{} ", own.space().name())
        };
        format!(
            "{space}{} {}{}",
            self.type_name(&own.kind),
            self.variable_name(variable),
            aligned(align)
        )
    }

    /// As an initialiser.
    pub(super) fn zero(&mut self, kind: &Kind) -> String {
        match (kind, kind.body()) {
            (Kind::Pointer(to), _) => {
                format!("{}(0, 0)", self.pointer_helper(to.space(), "pointer"))
            }
            (Kind::Array(element, _), _) => format!("{{{}}}", self.zero(element)),
            (Kind::Record(record), Some(body)) => {
                let first = if record.is_union { largest_member(body) } else { 0 };
                format!("{{{}}}", self.zero(&body.fields[first].ty.kind))
            }
            (Kind::Vector(scalar, _), _) => format!("({})(({})0)", kind.spell(), scalar.name()),
            _ => format!("({})0", self.type_name(kind)),
        }
    }
}

fn largest_member(body: &Body) -> usize {
    (0..body.fields.len()).rev().max_by_key(|index| body.fields[*index].ty.kind.size()).unwrap_or(0)
}

pub(super) fn field_name(body: &Body, index: usize) -> String {
    format!("{}_{index}", plain(&body.fields[index].name))
}

pub(super) fn aligned(align: Option<u64>) -> String {
    align.map_or(String::new(), |align| format!(" __attribute__((aligned({align})))"))
}
