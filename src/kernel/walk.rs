//! Going through a launch's arguments again, once they are bound.

use super::arg::ArgKind;
use super::arg::sealed::{Describe, Given};
use super::args::Visitor;
use crate::{Event, Grid, Kernel, Queue, Result};

/// Shows a visitor the arguments that a launch names.
pub(super) type Named<'a> = &'a dyn Fn(&mut dyn Visitor) -> Result<()>;

/// Shows `F` what each argument is, the held ones too.
pub(super) struct EachKind<'a, F> {
    pub(super) kernel: &'a Kernel,
    pub(super) index: usize,
    pub(super) show: F,
}

impl<F: FnMut(ArgKind<'_>) -> Result<()>> Visitor for EachKind<'_, F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take(&mut self, given: Given<'_>) -> Result<()> {
        self.index += 1;
        (self.show)(match given.kind {
            ArgKind::Held => self.kernel.held_at(self.index - 1)?.describe().kind,
            kind => kind,
        })
    }
}

impl Kernel {
    /// Shows every argument of a launch, the held ones too.
    pub(super) fn each_argument(
        &self,
        args: Named<'_>,
        show: &mut dyn FnMut(ArgKind<'_>),
    ) -> Result<()> {
        let show = |kind: ArgKind<'_>| {
            show(kind);
            Ok(())
        };
        args(&mut EachKind { kernel: self, index: 0, show })
    }

    /// The fills that give the arguments their zeros, as far as the launch must wait for them.
    pub(super) fn clearings(
        &self,
        queue: &Queue,
        grid: &Grid,
        args: Named<'_>,
    ) -> Result<Vec<Event>> {
        let mut fills = Vec::new();
        let show = |kind: ArgKind<'_>| match kind.memory() {
            // An empty grid is a marker, which with a wait list would follow nothing else.
            Some(memory) if !grid.is_empty() => memory.list_clearing(queue, &mut fills),
            _ => Ok(()),
        };
        let mut lister = EachKind { kernel: self, index: 0, show };
        args(&mut lister).map_err(|error| self.blame(error, Some(lister.index - 1)))?;
        Ok(fills)
    }
}
