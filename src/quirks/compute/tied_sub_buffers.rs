//! NVIDIA's driver ties together the sub-buffers that overlap, directly or through others.
//!
//! - Making one breaks the unfinished commands on those that it is tied to. So it waits for them.
//! - Releasing one crashes, then or later, while a newer one that it is tied to lives. So a group is
//!   only ever released whole, newest first.
//!
//! A sliding window would make one group grow for ever. Once most of a group has been dropped, all of
//! it is released, and the sub-buffers that the program still has are made again.

use super::sub_buffers::{Commands, is_unused};
use crate::calls::MemoryHandle;
use crate::error::{Error, Result};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// A smaller group is not worth making again.
const SMALLEST_REMADE: usize = 16;

#[derive(Default)]
pub(super) struct TiedSubBuffers {
    /// By their first byte. They do not overlap.
    groups: BTreeMap<usize, Group>,
    /// The number of groups at which those that are no longer used are released.
    sweep_at: usize,
}

struct Group {
    span: Range<usize>,
    /// Oldest first.
    parts: Vec<Part>,
}

struct Part {
    bytes: Range<usize>,
    handle: Arc<MemoryHandle>,
}

impl TiedSubBuffers {
    pub(super) fn has_ties(&self) -> bool {
        self.groups.values().any(|group| group.parts.len() > 1)
    }

    pub(super) fn make(
        &mut self,
        root: &MemoryHandle,
        bytes: Range<usize>,
        commands: &dyn Commands,
    ) -> Result<Arc<MemoryHandle>> {
        let mut neighbours = self.overlapping(&bytes).flat_map(|group| &group.parts);
        if let Some(same) = neighbours.find(|part| part.bytes == bytes && part.is_dropped()) {
            return Ok(same.handle.clone());
        }
        drop(neighbours);
        self.sweep(root, commands);
        let spans = self.overlapping(&bytes).map(|group| group.span.clone());
        let Some(disturbed) = spans.reduce(|a, b| union(&a, &b)) else {
            return self.add(root, &bytes);
        };
        let mut made = None;
        commands.while_idle(&union(&disturbed, &bytes), &mut || {
            made = Some(self.shed_dropped(root, &bytes).and_then(|()| self.add(root, &bytes)));
        })?;
        made.unwrap_or_else(|| {
            Err(Error::unsupported(
                "this driver cannot make a sub-buffer that overlaps another while a command on that \
                 memory waits for a closed user event: make it earlier, or open the event first",
            ))
        })
    }

    fn overlapping(&self, bytes: &Range<usize>) -> impl Iterator<Item = &Group> {
        let earlier = self.groups.range(..bytes.end).rev().map(|(_, group)| group);
        earlier.take_while(|group| group.span.end > bytes.start)
    }

    fn take_overlapping(&mut self, bytes: &Range<usize>) -> Vec<Group> {
        let starts = Vec::from_iter(self.overlapping(bytes).map(|group| group.span.start));
        starts.iter().filter_map(|start| self.groups.remove(start)).collect()
    }

    fn add(&mut self, root: &MemoryHandle, bytes: &Range<usize>) -> Result<Arc<MemoryHandle>> {
        let _lock = root.driver().serialize_commands();
        let handle = MemoryHandle::new(root.sub_buffer(bytes)?);
        self.insert(Part { bytes: bytes.clone(), handle: handle.clone() });
        Ok(handle)
    }

    fn insert(&mut self, new: Part) {
        let mut joined = Group { span: new.bytes.clone(), parts: Vec::new() };
        for mut group in self.take_overlapping(&new.bytes) {
            joined.span = union(&joined.span, &group.span);
            joined.parts.append(&mut group.parts);
        }
        joined.parts.sort_by_key(|part| part.handle.serial());
        joined.parts.push(new);
        self.groups.insert(joined.span.start, joined);
    }

    /// Releases the groups that nothing uses any more.
    fn sweep(&mut self, root: &MemoryHandle, commands: &dyn Commands) {
        if self.groups.len() < self.sweep_at {
            return;
        }
        let is_over = |group: &Group| {
            group.parts.iter().all(|part| is_unused(&part.handle)) && commands.are_idle(&group.span)
        };
        self.groups.retain(|_, group| {
            let is_over = is_over(group);
            if is_over {
                let _lock = root.driver().serialize_commands();
                group.release();
            }
            !is_over
        });
        self.sweep_at = 2 * self.groups.len();
    }

    /// Makes again, without their dropped parts, the groups at these bytes that are mostly dropped.
    /// No command uses them.
    fn shed_dropped(&mut self, root: &MemoryHandle, bytes: &Range<usize>) -> Result<()> {
        let _lock = root.driver().serialize_commands();
        let mut living = Vec::new();
        for mut group in self.take_overlapping(bytes) {
            if group.should_be_remade() {
                group.release();
                living.extend(group.parts.drain(..).filter(|part| !part.is_dropped()));
            } else {
                self.groups.insert(group.span.start, group);
            }
        }
        for part in living {
            part.handle.replace(Some(root.sub_buffer(&part.bytes)?));
            self.insert(part);
        }
        Ok(())
    }
}

impl Group {
    fn should_be_remade(&self) -> bool {
        let dropped = self.parts.iter().filter(|part| part.is_dropped()).count();
        dropped >= SMALLEST_REMADE.max(self.parts.len() / 2)
            && self.parts.iter().all(|part| !part.handle.is_fixed() || is_unused(&part.handle))
    }

    fn release(&self) {
        self.parts.iter().rev().for_each(|part| part.handle.replace(None));
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        while self.parts.pop().is_some() {}
    }
}

impl Part {
    fn is_dropped(&self) -> bool {
        Arc::strong_count(&self.handle) == 1
    }
}

fn union(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.min(b.start)..a.end.max(b.end)
}
