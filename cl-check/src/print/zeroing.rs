//! Clearing memory, which may hold another kernel's data. For local memory, a work-group shares the work.

use super::Printer;
use crate::types::Kind;
use cl_source::{Scalar, Space};

/// A larger private variable is cleared by a loop. Rusticl 25 makes a store for each element of an
/// initializer, and takes minutes over thousands of them.
pub(super) const LARGEST_INITIALIZER: u64 = 1024;

/// A loop that runs `statement` for each `i` below `count`.
fn for_each(space: Space, count: &str, statement: &str) -> String {
    if space != Space::Local {
        return format!("for (uint i = 0; i < {count}; i++) {statement};");
    }
    let first = "(get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)";
    let items = "get_local_size(0) * get_local_size(1) * get_local_size(2)";
    format!("for (uint i = {first}; i < {count}; i += {items}) {statement};")
}

/// For `bytes` at `start`, which hold values of `kind`. It writes the memory's own numbers where it can, since
/// a compiler may reorder stores of other types.
pub(super) fn of_memory(space: Space, start: &str, bytes: &str, kind: &Kind) -> String {
    let scalar = kind.element().lanes().map(|(scalar, _)| scalar).filter(|it| *it != Scalar::Half);
    let (ty, size) = scalar.map_or(("uchar", 1), |scalar| (scalar.name(), scalar.size()));
    let keyword = if space == Space::Local { "local" } else { "private" };
    for_each(
        space,
        &format!("(uint){bytes} / {size}"),
        &format!("(({keyword} {ty}*){start})[i] = 0"),
    )
}

impl Printer<'_> {
    /// An array gets a subscript for each axis, or Oclgrind would report that the first row is overrun.
    pub(super) fn zeroing_of_variable(&mut self, variable: usize) -> String {
        let ty = &self.context.unit.variables[variable].ty;
        let (space, whole) = (ty.space(), &ty.kind);
        let (mut place, element) = (self.variable_name(variable), whole.element());
        if element.lanes().is_none() && space == Space::Private && whole.align() >= 4 {
            // Rusticl 22 loses stores of single bytes to private memory, so this stores words. A store
            // through a union may alias any type, so a compiler keeps it ahead of the struct's loads.
            let word = format!("((private union {{ uint word; }}*)&{place})[i].word");
            return for_each(space, &(whole.size() / 4).to_string(), &format!("{word} = 0"));
        }
        if element.lanes().is_none() {
            return of_memory(space, &format!("&{place}"), &whole.size().to_string(), whole);
        }
        let mut kind = whole;
        while let Kind::Array(inner, len) = kind {
            place += &format!("[i / {} % {len}]", inner.size() / element.size());
            kind = inner;
        }
        for_each(
            space,
            &(whole.size() / element.size()).to_string(),
            &format!("{place} = {}", self.zero(element)),
        )
    }
}
