//! Which structs by value rusticl misreads.
//!
//! It lays the arguments end to end, each at its alignment, and rounds every load's address down to
//! a multiple of the number's size. So it misreads a packed struct if a number in it lands misaligned.

use super::table::Quirk;
use crate::loader::Driver;
use crate::spec::AddressSpace;
use cl_source::{Kind, Source, Type};
use std::collections::HashMap;

/// Structs inside one another that are followed.
const DEEPEST: usize = 64;

/// Whether `driver` misreads any packed structs.
pub(crate) fn misreads_packed_structs(driver: &Driver) -> bool {
    driver.has(Quirk::PackedStructByValueIsMisread)
}

/// The alignment that LLVM gives `ty`, which knows only its numbers.
pub(super) fn natural_alignment(source: &Source, ty: &Type) -> Option<u64> {
    Some(Misreads::new(source).placement(ty, 0)?.align)
}

/// Goes through one kernel's parameters.
pub(crate) struct Misreads<'a> {
    source: &'a Source,
    /// Where the last parameter ended, if that is known. Only its remainder by 8 matters.
    offset: Option<u64>,
    records: HashMap<usize, Option<Placement>>,
}

#[derive(Clone, Copy)]
struct Placement {
    /// The compiler's, which ignores `packed` where that moves nothing.
    align: u64,
    /// Bit `n` says that the type is read rightly `n` bytes past a multiple of 8.
    right_at: u8,
}

impl<'a> Misreads<'a> {
    pub(crate) fn new(source: &'a Source) -> Self {
        Self { source, offset: Some(0), records: HashMap::new() }
    }

    /// Whether the next parameter is misread. `number_size` is its size, if it is of a built-in type.
    pub(crate) fn next(
        &mut self,
        space: AddressSpace,
        type_name: &str,
        number_size: Option<usize>,
    ) -> bool {
        let before = self.offset.take();
        if space != AddressSpace::PRIVATE {
            let is_buffer = space != AddressSpace::LOCAL && type_name.ends_with('*');
            self.offset = is_buffer.then_some(0);
            return false;
        }
        if let Some(size) = number_size.map(|size| size as u64) {
            self.offset =
                before.or((size >= 8).then_some(0)).map(|at| at.next_multiple_of(size) + size);
            return false;
        }
        let Some(named) = self.source.lookup(type_name).filter(|it| it.is_sure) else {
            return false;
        };
        let Some((placement, layout)) =
            self.placement(&named.ty, 0).zip(self.source.layout(&named.ty))
        else {
            return false;
        };
        let start = |offset: u64| offset.next_multiple_of(placement.align) % 8;
        self.offset = before.map(|offset| start(offset) + layout.size % 8);
        let mut possible = before.map_or(0..=7, |offset| offset..=offset);
        possible.any(|offset| placement.right_at >> start(offset) & 1 == 0)
    }

    fn placement(&mut self, ty: &Type, depth: usize) -> Option<Placement> {
        let size = self.source.layout(ty).filter(|_| depth < DEEPEST)?.size;
        let number = |lane: u64| {
            let right_at = (0..8).step_by(lane.clamp(1, 8) as usize).map(|at| 1 << at).sum();
            Some(Placement { align: size.max(1), right_at })
        };
        match &ty.kind {
            Kind::Vector(scalar, _) => number(scalar.size()),
            Kind::Array(element, len) => {
                let (one, step) =
                    (self.placement(element, depth + 1)?, self.source.layout(element)?.size % 8);
                let each = (0..len.unwrap_or(0).min(8)).map(|index| one.moved_by(index * step));
                Some(Placement { right_at: each.fold(u8::MAX, |all, it| all & it), ..one })
            }
            Kind::Record(index) => {
                if !self.records.contains_key(index) {
                    let placement = self.record(*index, size, depth);
                    self.records.insert(*index, placement);
                }
                self.records[index]
            }
            _ => number(size),
        }
    }

    fn record(&mut self, index: usize, size: u64, depth: usize) -> Option<Placement> {
        let (mut whole, mut is_natural) = (Placement { align: 1, right_at: u8::MAX }, true);
        for field in &self.source.records[index].fields {
            let part = self.placement(&field.ty, depth + 1)?;
            is_natural &= field.offset.is_multiple_of(part.align);
            whole.align = whole.align.max(part.align);
            whole.right_at &= part.moved_by(field.offset);
        }
        let is_natural = is_natural && size.is_multiple_of(whole.align);
        Some(Placement { align: if is_natural { whole.align } else { 1 }, ..whole })
    }
}

impl Placement {
    /// Where something may start that holds the type at `offset`.
    fn moved_by(self, offset: u64) -> u8 {
        self.right_at.rotate_right((offset % 8) as u32)
    }
}
