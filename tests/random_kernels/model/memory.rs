//! The model's memory: bounds, bytes that were never written, and races.

use super::{Machine, Run, Stop};
use crate::types::Space;
use std::ops::Range;

/// A buffer, an image or a variable.
pub struct Object {
    pub space: Space,
    pub bytes: Vec<u8>,
    pub states: Vec<State>,
    /// Whether work-items share it and may write it.
    pub is_contested: bool,
    /// Of an image, in pixels.
    pub width: usize,
    /// The end of the furthest access.
    pub extent: usize,
    /// Who has used each byte, if it is contested.
    uses: Vec<Vec<(Visitor, Use)>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Written,
    /// Zero when checked, and undefined in the original.
    Uninitialised,
    Unspecified,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    Write,
    /// Atomic operations of one kind give the same bytes in any order.
    Atomic(&'static str),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Visitor {
    pub item: usize,
    /// How many barriers it has passed. They order only local memory.
    pub barriers: usize,
}

impl Object {
    pub fn new(space: Space, bytes: Vec<u8>, state: State) -> Self {
        let states = vec![state; bytes.len()];
        let is_contested = space == Space::Local;
        Self { space, bytes, states, is_contested, width: 0, extent: 0, uses: Vec::new() }
    }
}

#[derive(Clone, Default)]
pub struct Pointer {
    /// None for a null pointer.
    pub object: Option<usize>,
    /// In bytes. It never wraps.
    pub offset: i128,
    /// The member or row that it was taken from.
    pub part: Option<Range<i128>>,
    /// Whether arithmetic made it, as opposed to one subscript.
    pub has_moved: bool,
    /// Whether a subscript on the way here was outside its array.
    pub is_astray: bool,
}

impl Pointer {
    pub fn to(object: usize) -> Self {
        Self { object: Some(object), ..Self::default() }
    }

    pub fn plus(&self, bytes: i128) -> Self {
        Self { offset: self.offset + bytes, ..self.clone() }
    }
}

impl Machine<'_> {
    pub fn allocate(&mut self, object: Object) -> Pointer {
        self.objects.push(object);
        Pointer::to(self.objects.len() - 1)
    }

    pub fn is_inside(&self, at: &Pointer, size: usize) -> bool {
        let len = at.object.map_or(0, |object| self.objects[object].bytes.len());
        !at.is_astray && at.offset >= 0 && at.offset + size as i128 <= len as i128
    }

    pub fn read(&mut self, at: &Pointer, size: usize, alignment: usize) -> Run<Vec<u8>> {
        let (object, range) = self.access(at, size, alignment, Use::Read)?;
        let object = &self.objects[object];
        let states = &object.states[range.clone()];
        self.outcome.is_undefined |= states.contains(&State::Uninitialised);
        // What a work-item failed to write because of its fault is no second mistake.
        self.outcome.is_unspecified |=
            states.contains(&State::Unspecified) && self.outcome.fault_lines.is_empty();
        self.outcome.reads_contested |= object.is_contested;
        Ok(object.bytes[range].to_vec())
    }

    pub fn write(&mut self, at: &Pointer, bytes: &[u8], alignment: usize) -> Run<()> {
        let (object, range) = self.access(at, bytes.len(), alignment, Use::Write)?;
        self.objects[object].bytes[range].copy_from_slice(bytes);
        Ok(())
    }

    /// Checks and records an access, and gives its object and bytes.
    pub fn access(
        &mut self,
        at: &Pointer,
        size: usize,
        alignment: usize,
        how: Use,
    ) -> Run<(usize, Range<usize>)> {
        if !self.is_inside(at, size) {
            let wrapped = Pointer { offset: (at.offset as i64).into(), ..at.clone() };
            self.outcome.is_ambiguous |= at.has_moved && self.is_inside(&wrapped, size);
            return Err(Stop::Fault);
        }
        if at.offset % alignment as i128 != 0 {
            return Err(Stop::Fault);
        }
        let leaves =
            |part: &Range<i128>| at.offset < part.start || at.offset + size as i128 > part.end;
        if at.part.as_ref().is_some_and(leaves) {
            self.outcome.is_ambiguous = true;
            return Err(Stop::Fault);
        }
        let (index, range) = (at.object.unwrap(), at.offset as usize..at.offset as usize + size);
        let object = &mut self.objects[index];
        object.extent = object.extent.max(range.end);
        if object.is_contested {
            range.clone().for_each(|byte| self.contest(index, byte, how));
        } else if how == Use::Write {
            object.states[range.clone()].fill(State::Written);
        }
        Ok((index, range))
    }

    fn contest(&mut self, object: usize, byte: usize, how: Use) {
        let (object, visitor) = (&mut self.objects[object], self.item.visitor);
        if object.uses.len() <= byte {
            object.uses.resize(byte + 1, Vec::new());
        }
        if how == Use::Write {
            object.states[byte] = State::Written;
        }
        let uses = &mut object.uses[byte];
        if object.space == Space::Local {
            uses.retain(|(other, _)| other.barriers == visitor.barriers);
        }
        for &(other, earlier) in uses.iter() {
            if other.item == visitor.item || (earlier == how && how != Use::Write) {
                continue;
            }
            // Writes that race spoil only their byte. A read that races may change anything.
            self.outcome.is_undefined = true;
            self.outcome.is_unspecified |= earlier == Use::Read || how == Use::Read;
            object.states[byte] = State::Unspecified;
        }
        if !uses.contains(&(visitor, how)) {
            uses.push((visitor, how));
        }
    }
}
