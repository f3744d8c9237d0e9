//! What the unconcluded commands do to one allocation.

use super::damage::Damage;
use super::{Allocation, Command, Timeline};
use crate::calls::Footprint;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

/// Some bytes of an allocation, and the object through which they are reached.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Part {
    pub bytes: Footprint,
    /// A number that no other object has.
    pub object: u64,
    /// The object's first byte, and the one after its last.
    pub object_span: [usize; 2],
}

/// What a command does to some bytes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effect {
    Read,
    /// It reads them, and nothing may write them meanwhile, even on another queue.
    ReadStable,
    /// It may read them, and may write any.
    Modify,
    /// It writes every one.
    Overwrite,
    /// It must have them to itself, and leaves them as they are.
    Hold,
}

#[derive(Clone, Copy)]
pub(crate) struct Touch<'a> {
    pub allocation: &'a Allocation,
    pub part: &'a Part,
    pub effect: Effect,
}

/// A command, and which of its launches is meant if it is a batch.
pub(super) type Place<'a> = (&'a Arc<Command>, usize);

pub(super) struct Use {
    pub command: Arc<Command>,
    /// In a batch, that of the latest launch which uses the bytes so.
    position: usize,
    pub part: Part,
    pub effect: Effect,
    /// Every later command on its bytes must come after it.
    pub leads: bool,
}

#[derive(Default)]
pub(super) struct Uses {
    /// In the order of recording. Some may have been concluded since.
    all: VecDeque<Use>,
    /// The length at which all are looked at, and not only the oldest.
    sweep_at: usize,
    /// How many of them some later commands must come after.
    leaders: usize,
    /// The address of the timeline that they are all on, or zero.
    only_timeline: usize,
    pub damage: Damage,
}

impl Effect {
    pub(crate) fn reads(self) -> bool {
        matches!(self, Self::Read | Self::ReadStable | Self::Modify)
    }

    /// Whether no other command may use the bytes meanwhile.
    pub(crate) fn is_exclusive(self) -> bool {
        !matches!(self, Self::Read | Self::ReadStable)
    }

    pub(super) fn writes(self) -> bool {
        matches!(self, Self::Modify | Self::Overwrite)
    }
}

impl Part {
    pub(super) fn object_meets(&self, bytes: &Range<usize>) -> bool {
        self.object_span[0] < bytes.end && bytes.start < self.object_span[1]
    }
}

impl Uses {
    pub(super) fn has_leaders(&self) -> bool {
        self.leaders > 0
    }

    pub(super) fn unconcluded(&self) -> impl Iterator<Item = &Use> {
        self.all.iter().filter(|it| !it.command.is_concluded())
    }

    /// The unconcluded uses that a new command of `timeline` does not come after by itself.
    pub(super) fn not_ahead_in<'a>(
        &'a self,
        timeline: &'a Timeline,
    ) -> impl Iterator<Item = &'a Use> {
        let is_in_order = timeline.is_in_order();
        let are_all_ahead =
            is_in_order && self.only_timeline == std::ptr::from_ref(timeline).addr();
        let candidates = self.all.range(..if are_all_ahead { 0 } else { self.all.len() });
        candidates.filter(move |it| {
            !(it.command.is_concluded() || is_in_order && it.command.is_on(timeline))
        })
    }

    #[inline]
    pub(super) fn add(
        &mut self,
        (command, position): Place<'_>,
        touch: &Touch<'_>,
        leads: bool,
        timeline: &Timeline,
    ) {
        let is_same = |it: &&mut Use| {
            Arc::ptr_eq(&it.command, command) && it.effect == touch.effect && it.part == *touch.part
        };
        // The launches of a batch mostly use the same bytes.
        if let Some(same) = self.all.back_mut().filter(is_same) {
            same.position = position;
            return;
        }
        self.retire(self.all.len() >= self.sweep_at);
        let timeline = std::ptr::from_ref(timeline).addr();
        self.only_timeline =
            if self.all.is_empty() || self.only_timeline == timeline { timeline } else { 0 };
        self.leaders += usize::from(leads || touch.effect == Effect::ReadStable);
        self.all.push_back(Use {
            command: command.clone(),
            position,
            part: *touch.part,
            effect: touch.effect,
            leads,
        });
    }

    /// Removes the concluded uses at the front, or `everywhere`. Those that failed leave damage.
    pub(super) fn retire(&mut self, everywhere: bool) {
        let mut left = self.all.len();
        while left > 0 && (everywhere || self.all[0].command.is_concluded()) {
            let Some(oldest) = self.all.pop_front() else { break };
            left -= 1;
            if oldest.command.is_concluded() {
                self.leaders -= usize::from(oldest.leads || oldest.effect == Effect::ReadStable);
                self.note_damage(&oldest, left);
            } else {
                self.all.push_back(oldest);
            }
        }
        if everywhere {
            self.sweep_at = 2 * self.all.len() + 4;
        }
        super::trim(&mut self.all);
    }

    /// The first `later` of the uses were recorded after `over`.
    fn note_damage(&mut self, over: &Use, later: usize) {
        let Some(failure) = over.command.failure_at(over.position).filter(|_| over.effect.writes())
        else {
            return;
        };
        let mut damage = Damage::default();
        damage.add(over.part.bytes, failure);
        for later in self.all.range(..later) {
            if later.effect == Effect::Overwrite && !later.command.is_cancelled() {
                damage.remove(later.part.bytes);
            }
        }
        self.damage.merge(damage);
    }
}
