//! Clearing local memory, which may hold another kernel's data. A work-group shares the work.

use super::Printer;
use crate::types::Kind;
use cl_source::Scalar;

/// A loop that runs `statement` for each `i` below `count`.
fn for_each(count: &str, statement: &str) -> String {
    let first = "(get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)";
    let items = "get_local_size(0) * get_local_size(1) * get_local_size(2)";
    format!("for (uint i = {first}; i < {count}; i += {items}) {statement};")
}

/// For `bytes` at `start`, which hold values of `kind`. It writes the memory's own numbers where it can, since
/// a compiler may reorder stores of other types.
pub(super) fn of_memory(start: &str, bytes: &str, kind: &Kind) -> String {
    let scalar = kind.element().lanes().map(|(scalar, _)| scalar).filter(|it| *it != Scalar::Half);
    let (ty, size) = scalar.map_or(("uchar", 1), |scalar| (scalar.name(), scalar.size()));
    for_each(&format!("(uint){bytes} / {size}"), &format!("((local {ty}*){start})[i] = 0"))
}

impl Printer<'_> {
    /// An array gets a subscript for each axis, or Oclgrind would report that the first row is overrun.
    pub(super) fn zeroing_of_variable(&mut self, variable: usize) -> String {
        let whole = &self.context.unit.variables[variable].ty.kind;
        let (mut place, element) = (self.variable_name(variable), whole.element());
        if element.lanes().is_none() {
            return of_memory(&format!("&{place}"), &whole.size().to_string(), whole);
        }
        let mut kind = whole;
        while let Kind::Array(inner, len) = kind {
            place += &format!("[i / {} % {len}]", inner.size() / element.size());
            kind = inner;
        }
        for_each(
            &(whole.size() / element.size()).to_string(),
            &format!("{place} = {}", self.zero(element)),
        )
    }
}
