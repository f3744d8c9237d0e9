//! Running sums.

use crate::call::{Call, Named};
use crate::element::scalar_of;
use crate::programs::Job;
use crate::shares::Shares;
use crate::{Algorithms, Number, Strategy};
use cl_info::{Buffer, Grid, Queue, Result};

const SHARES_PER_UNIT: usize = 64;

/// Whether an element counts in its own result.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scan {
    Exclusive,
    Inclusive,
}

impl Scan {
    /// The kernels' parameter `is_inclusive`.
    pub(crate) fn argument(self) -> u32 {
        u32::from(self == Self::Inclusive)
    }
}

impl Algorithms {
    /// Sets `sums[i]` to `x[0] + … + x[i]`. `sums` may be `x`. It does not wait.
    ///
    /// Integers wrap. Floats are added in a fixed order, so a device gives the same bits each time.
    #[doc(alias("prefix_sum", "cumsum"))]
    pub fn inclusive_scan<T: Number>(
        &self,
        queue: &Queue,
        x: &Buffer<T>,
        sums: &Buffer<T>,
    ) -> Result<()> {
        self.scan(queue, Scan::Inclusive, x, sums)
    }

    /// As [`inclusive_scan`](Self::inclusive_scan), but `sums[i]` leaves out `x[i]`. So `sums[0]` is zero.
    pub fn exclusive_scan<T: Number>(
        &self,
        queue: &Queue,
        x: &Buffer<T>,
        sums: &Buffer<T>,
    ) -> Result<()> {
        self.scan(queue, Scan::Exclusive, x, sums)
    }

    fn scan<T: Number>(
        &self,
        queue: &Queue,
        scan: Scan,
        x: &Buffer<T>,
        sums: &Buffer<T>,
    ) -> Result<()> {
        Named::new("sums", sums).require_output_for(&Named::new("x", x))?;
        self.call(queue, |call| call.scan::<T::Summand>(scan, x.len(), &x.cast()?, &sums.cast()?))
    }
}

impl Call<'_> {
    /// Scans the first `len` elements.
    pub(crate) fn scan<T: Number>(
        &self,
        scan: Scan,
        len: usize,
        x: &Buffer<T>,
        sums: &Buffer<T>,
    ) -> Result<()> {
        assert!(len <= x.len() && len <= sums.len(), "the launches below rely on it");
        if self.algorithms.strategy() == Strategy::Nvidia && size_of::<T>() >= 4 {
            // SAFETY: as asserted.
            return unsafe { self.scan_in_one_pass(scan, len, x, sums) };
        }
        let program = self.program(Job::Scan(scalar_of::<T>()))?;
        let shares = self.shares(len, &program, SHARES_PER_UNIT);
        // SAFETY: only these launches use it.
        let earlier = unsafe { self.temporary::<T>(shares.count) }?;
        if shares.count > 1 {
            // SAFETY: `x` has the shares, which are multiples of 16 elements or of 16 bytes.
            unsafe { self.sum_shares(shares, x, None, &earlier) }?;
            self.scan(Scan::Exclusive, shares.count, &earlier, &earlier)?;
        }
        let args = (x, shares.lens, &earlier, scan.argument(), sums);
        // SAFETY: a group reads its element of `earlier` and its share of `x`, and writes that of `sums`.
        unsafe { program.kernel("scan_shares").launch(self.next()?, shares.grid(&program), args) }
    }

    /// # Safety
    /// Both buffers have `len` elements.
    unsafe fn scan_in_one_pass<T: Number>(
        &self,
        scan: Scan,
        len: usize,
        x: &Buffer<T>,
        sums: &Buffer<T>,
    ) -> Result<()> {
        let program = self.program(Job::SinglePassScan(scalar_of::<T>()))?;
        let tiles = Shares::of_len(len, program.tile);
        // The counter and the nodes of all levels. Each takes a word for each 32 bits of a number.
        let words = (1 + tiles.count + tiles.count / 31) * (size_of::<T>() / 4);
        // SAFETY: only these launches use it.
        let board = unsafe { self.temporary::<u64>(words) }?;
        if tiles.count > 1 {
            let grid = Grid::new([words.next_multiple_of(program.group)]).local([program.group]);
            // SAFETY: it writes the first `words` elements.
            unsafe {
                program.kernel("clear_board").launch(self.next()?, grid, (&board, words as u32))
            }?;
        }
        let args = (x, tiles.lens[1], &board, scan.argument(), sums);
        // SAFETY: the cleared counter gives each group another tile. It uses that, and nodes of the board.
        unsafe { program.kernel("scan_tiles").launch(self.next()?, tiles.grid(&program), args) }
    }
}
