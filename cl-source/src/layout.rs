//! Sizes, alignments and offsets.

use crate::{Kind, Record, Scalar, Source, Type};

/// Clang refuses a larger type.
const LARGEST: u64 = 1 << 61;

/// The room that a type takes, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// As `sizeof` gives it.
    pub size: u64,
    /// As `__alignof__` gives it.
    pub align: u64,
}

impl Source {
    /// `None` for what has no size, such as `void` or an image, and for what is not known.
    pub fn layout(&self, ty: &Type) -> Option<Layout> {
        let natural = |size| Layout { size, align: size };
        let layout = match &ty.kind {
            Kind::Scalar(scalar) | Kind::Atomic(scalar) => natural(scalar.size()),
            Kind::Vector(scalar, lanes) => natural(scalar.size() * lanes.next_power_of_two()),
            Kind::Pointer(_) => natural(self.pointer_bytes),
            Kind::Array(element, len) => {
                let Layout { size, align } = self.layout(element)?;
                let size = size.checked_mul(len.unwrap_or(0)).filter(|size| *size < LARGEST)?;
                Layout { size: size.next_multiple_of(align), align }
            }
            Kind::Record(index) => self.records[*index].layout?,
            Kind::Enum(index) => {
                let found = Some(&self.enums[*index]).filter(|found| found.problem.is_none())?;
                let size = found.scalar.size();
                Layout { size, align: found.align.unwrap_or(size) }
            }
            _ => return None,
        };
        Some(Layout { align: ty.align.map_or(layout.align, u64::from), ..layout })
    }

    /// Whether the layout of `ty` follows the width of pointers: it is, or holds, a pointer or a `size_t`.
    pub fn depends_on_address_bits(&self, ty: &Type) -> bool {
        self.holds(ty, &|part| part.is_pointer_sized || matches!(part.kind, Kind::Pointer(_)))
    }

    /// False only if every struct has the same size and offsets for a compiler that aligns no vector
    /// to more than `limit` bytes.
    pub fn may_depend_on_vector_alignment(&self, limit: u64) -> bool {
        let is_wide = |part: &Type| {
            matches!(part.kind, Kind::Vector(..))
                && self.layout(part).is_some_and(|layout| layout.size > limit)
        };
        // Padding that is shorter than the limit is there under the limit too.
        let differs = |record: &Record| {
            self.longest_padding(record) >= limit
                && record.fields.iter().any(|field| self.holds(&field.ty, &is_wide))
        };
        let knows_all = !self.has_records_in_bodies && self.is_wholly_known();
        self.records.iter().any(differs)
            || !knows_all && self.vocabulary().may_put_vector_in_record(limit)
    }

    /// Whether `ty`, or an element or a field in it, passes `test`.
    fn holds(&self, ty: &Type, test: &dyn Fn(&Type) -> bool) -> bool {
        let (mut waiting, mut seen) = (vec![ty], vec![false; self.records.len()]);
        while let Some(part) = waiting.pop() {
            match &part.kind {
                _ if test(part) => return true,
                Kind::Array(element, _) => waiting.push(element),
                Kind::Record(index) if !std::mem::replace(&mut seen[*index], true) => {
                    waiting.extend(self.records[*index].fields.iter().map(|field| &field.ty));
                }
                _ => {}
            }
        }
        false
    }

    fn longest_padding(&self, record: &Record) -> u64 {
        let (mut longest, mut end) = (0, 0);
        for field in &record.fields {
            longest = longest.max(field.offset.saturating_sub(end));
            end = end.max(field.offset + self.layout(&field.ty).map_or(0, |layout| layout.size));
        }
        longest.max(record.layout.map_or(0, |layout| layout.size.saturating_sub(end)))
    }
}

/// The built-in vector types of more than `bytes`, each with its name and the type of its lanes.
pub fn vectors_larger_than(bytes: u64) -> impl Iterator<Item = (String, Scalar)> {
    Scalar::WITH_VECTORS.into_iter().flat_map(move |scalar| {
        let is_larger = move |lanes: &u64| scalar.size() * lanes.next_power_of_two() > bytes;
        let lanes = [2, 3, 4, 8, 16].into_iter().filter(is_larger);
        lanes.map(move |lanes| (format!("{}{lanes}", scalar.name()), scalar))
    })
}

/// Places the fields of one struct or union.
#[derive(Debug)]
pub struct Placer {
    is_union: bool,
    /// From `#pragma pack`.
    most_align: u64,
    so_far: Layout,
}

impl Placer {
    /// `pack` is the `#pragma pack` in force, or 0.
    pub fn new(is_union: bool, pack: u8) -> Self {
        let most_align = if pack == 0 { u64::MAX } else { pack.into() };
        Self { is_union, most_align, so_far: Layout { size: 0, align: 1 } }
    }

    /// The next field's offset, unless the whole grows too large.
    pub fn place(&mut self, field: Layout, packed: bool, aligned: Option<u64>) -> Option<u64> {
        let own = if packed { 1 } else { field.align };
        let align = own.max(aligned.unwrap_or(1)).min(self.most_align);
        let offset = if self.is_union { 0 } else { self.so_far.size.next_multiple_of(align) };
        self.so_far.size = self.so_far.size.max(offset + field.size);
        self.so_far.align = self.so_far.align.max(align);
        (self.so_far.size < LARGEST).then_some(offset)
    }

    /// The layout of the whole, which may have the attribute `aligned`.
    pub fn finish(&self, aligned: Option<u64>) -> Layout {
        let align = self.so_far.align.max(aligned.unwrap_or(1));
        Layout { size: self.so_far.size.next_multiple_of(align), align }
    }
}

/// The integer that holds an enum whose values lie between `least` and `most`.
pub(crate) fn enum_scalar(least: i128, most: i128, packed: bool) -> Scalar {
    use Scalar::*;
    let signed = [SignedChar, Short, Int, Long, LongLong];
    let sizes = if least < 0 { signed } else { [UChar, UShort, UInt, ULong, ULongLong] };
    let mut allowed = sizes.into_iter().skip(if packed { 0 } else { 2 });
    allowed.find(|scalar| scalar.holds(least) && scalar.holds(most)).unwrap_or(LongLong)
}
