//! Keeping some elements, in their order.

use crate::Algorithms;
use crate::call::{Call, Named};
use crate::element::{Index, scalar_of};
use crate::programs::{Built, Job};
use crate::scan::Scan;
use crate::shares::Shares;
use bytemuck::Pod;
use cl_info::{Buffer, Grid, Queue, Result};
use std::sync::Arc;

const SHARES_PER_UNIT: usize = 16;

impl Algorithms {
    /// A new buffer with the elements of `x` whose flags are not zero, in their order. It waits for the
    /// device, to learn how many there are.
    #[doc(alias("compact", "compress"))]
    pub fn select_flagged<T: Pod>(
        &self,
        queue: &Queue,
        x: &Buffer<T>,
        flags: &Buffer<u8>,
    ) -> Result<Buffer<T>> {
        Named::new("flags", flags).require_len_of(&Named::new("x", x))?;
        self.call(queue, |call| call.select(x, flags))
    }

    /// As [`select_flagged`](Self::select_flagged), but it does not wait. The elements go to the start of
    /// `selected`, as many as fit. `count`, a buffer of one element, gets the number of all of them.
    pub fn select_flagged_into<T: Pod>(
        &self,
        queue: &Queue,
        x: &Buffer<T>,
        flags: &Buffer<u8>,
        selected: &Buffer<T>,
        count: &Buffer<u64>,
    ) -> Result<()> {
        let named_flags = Named::new("flags", flags);
        named_flags.require_len_of(&Named::new("x", x))?;
        check_outputs(&[Named::new("x", x), named_flags], selected, count)?;
        self.call(queue, |call| call.select_into(x, flags, selected, count))
    }
}

pub(crate) fn check_outputs<T: Pod>(
    inputs: &[Named],
    selected: &Buffer<T>,
    count: &Buffer<u64>,
) -> Result<()> {
    let (selected, count) = (Named::new("selected", selected), Named::new("count", count));
    count.require_one()?;
    count.require_apart_from(&selected)?;
    inputs.iter().try_for_each(|input| {
        selected.require_apart_from(input)?;
        count.require_apart_from(input)
    })
}

/// `flags` has at least as many elements as `x`.
impl Call<'_> {
    pub(crate) fn select<T: Pod>(&self, x: &Buffer<T>, flags: &Buffer<u8>) -> Result<Buffer<T>> {
        match x.len() < self.algorithms.wide_from {
            true => Counted::<T, u32>::new(self, x, flags)?.collect(),
            false => Counted::<T, u64>::new(self, x, flags)?.collect(),
        }
    }

    pub(crate) fn select_into<T: Pod>(
        &self,
        x: &Buffer<T>,
        flags: &Buffer<u8>,
        selected: &Buffer<T>,
        count: &Buffer<u64>,
    ) -> Result<()> {
        match x.len() < self.algorithms.wide_from {
            true => Counted::<T, u32>::new(self, x, flags)?.store(selected, count),
            false => Counted::<T, u64>::new(self, x, flags)?.store(selected, count),
        }
    }
}

/// A selection whose flags have been counted.
struct Counted<'a, T, I> {
    call: &'a Call<'a>,
    program: Arc<Built>,
    x: &'a Buffer<T>,
    flags: &'a Buffer<u8>,
    shares: Shares,
    /// Where each share's elements end in the output.
    ends: Buffer<I>,
}

impl<'a, T: Pod, I: Index> Counted<'a, T, I> {
    fn new(call: &'a Call<'a>, x: &'a Buffer<T>, flags: &'a Buffer<u8>) -> Result<Self> {
        assert!(x.len() <= flags.len(), "the launches rely on it");
        let program =
            call.program(Job::Select { index: scalar_of::<I>(), value_size: size_of::<T>() })?;
        let shares = call.shares(x.len(), &program, SHARES_PER_UNIT);
        // SAFETY: only this type's launches use it.
        let ends = unsafe { call.temporary(shares.count) }?;
        let args = (flags, shares.lens, &ends);
        // SAFETY: a group reads its share of the flags, and writes its count.
        unsafe { program.kernel("count_flags").launch(call.next()?, shares.grid(&program), args) }?;
        if shares.count > 1 {
            call.scan(Scan::Inclusive, shares.count, &ends, &ends)?;
        }
        Ok(Self { call, program, x, flags, shares, ends })
    }

    fn collect(self) -> Result<Buffer<T>> {
        let count = self.call.read_one(&self.ends, self.shares.count - 1)?.to_i128() as usize;
        // It is cleared since some elements stay unwritten if another queue changes the flags.
        let selected = self.call.algorithms.pool().zeros(self.call.next()?, count)?;
        self.copy_to(&selected).map(|()| selected)
    }

    fn store(self, selected: &Buffer<T>, count: &Buffer<u64>) -> Result<()> {
        self.copy_to(selected)?;
        let grid = Grid::new([self.program.group]).local([self.program.group]);
        let args = (&self.ends, I::new(self.shares.count), &count.cast::<u32>()?);
        // SAFETY: it reads the last share's end, and writes the one element of `count`.
        unsafe { self.program.kernel("store_total").launch(self.call.next()?, grid, args) }
    }

    fn copy_to(&self, selected: &Buffer<T>) -> Result<()> {
        let (grid, capacity) = (self.shares.grid(&self.program), I::new(selected.len()));
        let (values, selected) = (self.x.cast::<u8>()?, selected.cast::<u8>()?);
        let args = (self.flags, self.shares.lens, &self.ends, &values, capacity, &selected);
        // SAFETY: a group reads its share and the end of the one before, and writes only below `capacity`.
        unsafe { self.program.kernel("copy_flagged").launch(self.call.next()?, grid, args) }
    }
}
