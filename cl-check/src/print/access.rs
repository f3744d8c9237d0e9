//! Places, with their checks. One that faults goes to the start of its memory, or else to a sink.

use super::Printer;
use super::expression::{ASSIGNMENT, Code, POSTFIX, PREFIX, SEQUENCE, integer};
use super::types::{aligned, field_name};
use crate::subset::direct_access;
use crate::tree::{Expr, Node};
use crate::types::Kind;
use cl_source::{Scalar, Space};

impl Printer<'_> {
    /// It also writes the members and lanes of what is no place.
    pub(super) fn place(&mut self, place: &Expr, is_volatile: bool) -> Code {
        let text = match (&place.node, &place.operands[..]) {
            (Node::Variable(variable), _) => return self.variable(*variable, place, is_volatile),
            (Node::Deref, _) => return self.dereference(place, is_volatile),
            (Node::Member(index), [holder]) => {
                let name =
                    holder.kind().body().map(|body| field_name(body, *index)).unwrap_or_default();
                format!("{}.{name}", self.holder(holder, is_volatile))
            }
            (Node::Lanes(lanes), [vector]) => {
                format!(
                    "{}.s{}",
                    self.holder(vector, is_volatile),
                    String::from_iter(lanes.iter().map(|lane| format!("{lane:x}")))
                )
            }
            (Node::Element, [array, index]) => {
                let len = if let Kind::Array(_, len) = array.kind() {
                    *len
                } else {
                    array.kind().lanes().map_or(0, |it| it.1.into())
                };
                let array = self.holder(array, is_volatile);
                match index.constant().filter(|index| (0..i128::from(len)).contains(index)) {
                    Some(index) => format!("{array}[{index}]"),
                    None => {
                        format!("{array}[{}]", self.index(place, Some(index), |_| len.to_string()))
                    }
                }
            }
            (node, _) => unreachable!(
                "the parser gave a node the wrong operands: {:?}",
                std::mem::discriminant(node)
            ),
        };
        Code::new(POSTFIX, text)
    }

    fn holder(&mut self, holder: &Expr, is_volatile: bool) -> String {
        if holder.is_place() { self.place(holder, is_volatile) } else { self.expression(holder) }
            .at(POSTFIX)
    }

    fn variable(&mut self, variable: usize, place: &Expr, is_volatile: bool) -> Code {
        let (name, space) = (self.variable_name(variable), place.ty.space());
        let is_argument =
            self.body.kernel.is_some_and(|kernel| kernel.parameters.contains(&variable));
        if space == Space::Constant {
            self.used_constants.insert(variable);
        }
        match place.kind() {
            Kind::Pointer(to)
                if is_argument && !self.context.unit.variables[variable].is_assigned =>
            {
                self.bounded_argument(variable, &name, to.space())
            }
            kind if is_volatile && kind.layout().is_some() => {
                Code::new(PREFIX, format!("*({})&{name}", self.raw_pointer(space, true, kind)))
            }
            _ => Code::new(POSTFIX, name),
        }
    }

    /// The name of the hidden length of one of the kernel's parameters.
    pub(super) fn length(&mut self, variable: usize) -> String {
        self.body.lengths.insert(variable);
        format!("{}_bytes", self.variable_name(variable))
    }

    /// The pointer with bounds for one of the kernel's parameters.
    pub(super) fn bounded_argument(&mut self, variable: usize, name: &str, space: Space) -> Code {
        let arguments = [format!("({} uchar*){name}", space.name()), self.length(variable)];
        Code::call(&self.pointer_helper(space, "pointer"), arguments)
    }

    pub(super) fn address(&mut self, place: &Expr) -> Code {
        let space = place.ty.space();
        let start = format!("({} uchar*)&{}", space.name(), self.place(place, false).at(PREFIX));
        Code::call(&self.pointer_helper(space, "pointer"), [start, place.kind().size().to_string()])
    }

    /// What goes between `[` and `]`.
    fn index(
        &mut self,
        site: &Expr,
        index: Option<&Expr>,
        len: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let value = index.map_or_else(|| integer(0, Scalar::Int), |index| self.expression(index));
        if self.is_proven(site) {
            return value.at(SEQUENCE);
        }
        let helper =
            self.index_helper(index.and_then(|it| it.kind().integer()).unwrap_or(Scalar::Int));
        Code::call(&helper, [self.site(site), value.at(ASSIGNMENT), len(self)]).text
    }

    fn dereference(&mut self, place: &Expr, is_volatile: bool) -> Code {
        let space = place.ty.space();
        let Some((variable, index)) =
            self.body.kernel.and_then(|kernel| direct_access(self.context.unit, kernel, place))
        else {
            let pointer = self.raw_pointer(space, is_volatile, place.kind());
            return Code::new(PREFIX, format!("*({pointer}){}", self.first_byte(place)));
        };
        let index = self.index(place, index, |this| {
            format!("{} / {}", this.length(variable), place.kind().size())
        });
        let mut array = Code::new(POSTFIX, self.variable_name(variable));
        // Local memory may be declared with another type, for its alignment.
        if is_volatile || space == Space::Local {
            array = array.cast(&self.raw_pointer(space, is_volatile, place.kind()));
        }
        Code::new(POSTFIX, format!("{}[{index}]", array.at(POSTFIX)))
    }

    /// The address of a dereferenced place, for a built-in function.
    pub(super) fn checked_pointer(&mut self, place: &Expr) -> String {
        let is_direct = self
            .body
            .kernel
            .is_some_and(|kernel| direct_access(self.context.unit, kernel, place).is_some());
        let address = if is_direct {
            format!("&{}", self.dereference(place, false).text)
        } else {
            self.first_byte(place)
        };
        format!("({}){address}", self.raw_pointer(place.ty.space(), false, place.kind().element()))
    }

    fn first_byte(&mut self, place: &Expr) -> String {
        let (space, pointer) = (place.ty.space(), self.argument(&place.operands[0]));
        if self.is_proven(place) {
            return Code::call(&self.pointer_helper(space, "unchecked"), [pointer]).text;
        }
        let facts = self.context.findings.of(place);
        let (size, align) = (place.kind().size(), place.ty.align.unwrap_or(place.kind().align()));
        let mask = if facts.may_be_misaligned { align - 1 } else { 0 };
        let mut arguments = vec![self.site(place), pointer, size.to_string(), mask.to_string()];
        arguments.extend(facts.needs_sink.then(|| self.sink(space, size, align)));
        Code::call(
            &self.pointer_helper(space, if facts.needs_sink { "checked_or" } else { "checked" }),
            arguments,
        )
        .text
    }

    fn sink(&mut self, space: Space, size: u64, align: u64) -> String {
        match space {
            Space::Global => "state->global_sink".into(),
            Space::Constant => self.constant_sink(size),
            Space::Local => {
                self.body.needs.local_sink_bytes =
                    self.body.needs.local_sink_bytes.max(size.next_multiple_of(align));
                "state->local_sink".into()
            }
            Space::Private | Space::Generic => {
                let name = format!("cl_info_sink{}", self.body.sinks.len());
                self.body
                    .sinks
                    .push(format!("uchar {name}[{size}]{} = {{0}};", aligned(Some(align))));
                name
            }
        }
    }
}
