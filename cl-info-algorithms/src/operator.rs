//! Reducing and scanning with a user's operator.

use crate::call::{Call, Named};
use crate::checked::Template;
use crate::element::Type;
use crate::expression::{Input, Output};
use crate::programs::{Text, fits};
use crate::{Algorithms, Element, Expression};
use cl_info::kernel::Arg;
use cl_info::{Buffer, CheckedKernel, Grid, Queue, Result};
use std::marker::PhantomData;
use std::sync::Arc;

/// The elements of a lone work-item's tile.
const SERIAL_TILE: usize = 1 << 13;

impl Algorithms {
    /// Combines `initial` and the elements of `x`, in their order, by an [`Expression`] of `a` and `b`.
    /// It waits for the device.
    ///
    /// The operator must be associative, or else the result is of no use. It need not commute: `a` always
    /// comes from earlier elements than `b`. `initial` is used once, so it need not be an identity.
    /// A device groups the elements in the same way each time.
    ///
    /// ```
    /// # let env = cl_info::Environment::new()?;
    /// # let (algorithms, queue) = (cl_info_algorithms::Algorithms::new(&env)?, env.queue());
    /// assert_eq!(algorithms.reduce(queue, "a * b", 1, &env.buffer(&[2, 3, 7])?)?, 42);
    /// # Ok::<(), cl_info::Error>(())
    /// ```
    #[doc(alias = "fold")]
    pub fn reduce<T: Element>(
        &self,
        queue: &Queue,
        operator: impl Into<Expression>,
        initial: T,
        x: &Buffer<T>,
    ) -> Result<T> {
        self.call(queue, |call| {
            let operator = Operator::new(call, operator.into())?;
            // SAFETY: `reduce` writes the element.
            unsafe { call.result(|total| operator.reduce(initial, x.len(), x, total)) }
        })
    }

    /// Writes the result of [`reduce`](Self::reduce) to `total`, a buffer of one element. It does not wait.
    pub fn reduce_into<T: Element>(
        &self,
        queue: &Queue,
        operator: impl Into<Expression>,
        initial: T,
        x: &Buffer<T>,
        total: &Buffer<T>,
    ) -> Result<()> {
        let (operator, named) = (operator.into(), Named::new("total", total));
        named.require_one()?;
        operator.require_apart_from(&named)?;
        self.call(queue, |call| Operator::new(call, operator)?.reduce(initial, x.len(), x, total))
    }

    /// Sets `out[i]` to the elements up to and with `x[i]`, combined as by [`reduce`](Self::reduce).
    /// `out` may be `x`. It does not wait.
    ///
    /// ```
    /// # let env = cl_info::Environment::new()?;
    /// # let (algorithms, queue) = (cl_info_algorithms::Algorithms::new(&env)?, env.queue());
    /// let x = env.buffer(&[1, 4, 2, 5])?;
    /// algorithms.inclusive_scan_with(queue, "max(a, b)", &x, &x)?;
    /// assert_eq!(x.to_vec(queue)?, [1, 4, 4, 5]);
    /// # Ok::<(), cl_info::Error>(())
    /// ```
    pub fn inclusive_scan_with<T: Element>(
        &self,
        queue: &Queue,
        operator: impl Into<Expression>,
        x: &Buffer<T>,
        out: &Buffer<T>,
    ) -> Result<()> {
        self.scan_with(queue, operator.into(), None, x, out)
    }

    /// As [`inclusive_scan_with`](Self::inclusive_scan_with), but `out[i]` combines `initial` and the
    /// elements before `x[i]`.
    pub fn exclusive_scan_with<T: Element>(
        &self,
        queue: &Queue,
        operator: impl Into<Expression>,
        initial: T,
        x: &Buffer<T>,
        out: &Buffer<T>,
    ) -> Result<()> {
        self.scan_with(queue, operator.into(), Some(initial), x, out)
    }

    fn scan_with<T: Element>(
        &self,
        queue: &Queue,
        operator: Expression,
        initial: Option<T>,
        x: &Buffer<T>,
        out: &Buffer<T>,
    ) -> Result<()> {
        let named = Named::new("out", out);
        named.require_output_for(&Named::new("x", x))?;
        operator.require_apart_from(&named)?;
        self.call(queue, |call| Operator::new(call, operator)?.scan(initial, x.len(), x, out))
    }
}

/// An operator's kernels for elements of one type.
struct Operator<'a, T> {
    call: &'a Call<'a>,
    expression: Expression,
    reduce_tiles: Arc<CheckedKernel>,
    scan_tiles: Arc<CheckedKernel>,
    group: usize,
    tile: usize,
    element: PhantomData<T>,
}

impl<'a, T: Element> Operator<'a, T> {
    fn new(call: &'a Call<'a>, expression: Expression) -> Result<Self> {
        let (mut target, env) = (call.algorithms.target, call.algorithms.programs.env());
        let element = Type::of::<T>();
        let inputs = [("a", Input::Element(element)), ("b", Input::Element(element))];
        let function = expression.function(&target, &inputs, Output::Element(element))?;
        // An odd number, so that neighbouring work-items use different banks of local memory.
        let items = (64 / size_of::<T>()).clamp(2, 16) - 1;
        while target.group > 1
            && 2 * (items + 1) * target.group * size_of::<T>() > target.local_bytes
        {
            target.group /= 2;
        }
        loop {
            let items = if target.group == 1 { SERIAL_TILE } else { items };
            let mut head = Text(function.clone());
            head.define("ELEMENT", element.name_on(&target)?)
                .define("INDEX", target.position_type())
                .define("GROUP", target.group)
                .define("ITEMS", items);
            let reduce_tiles =
                call.algorithms.checked.get(env, Template::ReduceTiles, head.0.clone())?;
            let scan_tiles = call.algorithms.checked.get(env, Template::ScanTiles, head.0)?;
            if fits(&reduce_tiles, env, &target)? && fits(&scan_tiles, env, &target)? {
                let (group, tile) = (target.group, target.group * items);
                return Ok(Self {
                    call,
                    expression,
                    reduce_tiles,
                    scan_tiles,
                    group,
                    tile,
                    element: PhantomData,
                });
            }
            target.group /= 2;
        }
    }

    /// Reduces the first `len` elements. The tiles' totals are reduced in turn.
    fn reduce(&self, initial: T, len: usize, x: &Buffer<T>, total: &Buffer<T>) -> Result<()> {
        match len.div_ceil(self.tile) {
            0 => total.fill(self.call.next()?, .., initial).map(drop),
            1 => self.launch(&self.reduce_tiles, len, Some(initial), x, &[total]),
            tiles => self.reduce(initial, tiles, &self.totals(len, x)?, total),
        }
    }

    /// Scans the first `len` elements: exclusively, if there is an initial value.
    fn scan(&self, initial: Option<T>, len: usize, x: &Buffer<T>, out: &Buffer<T>) -> Result<()> {
        match len.div_ceil(self.tile) {
            0 => Ok(()),
            // The first tile reads nothing of `earlier`.
            1 => self.launch(&self.scan_tiles, len, initial, x, &[x, out]),
            tiles => {
                let earlier = self.totals(len, x)?;
                self.scan(None, tiles, &earlier, &earlier)?;
                self.launch(&self.scan_tiles, len, initial, x, &[&earlier, out])
            }
        }
    }

    /// A temporary with each tile's total.
    fn totals(&self, len: usize, x: &Buffer<T>) -> Result<Buffer<T>> {
        // SAFETY: only this type's launches use it.
        let totals = unsafe { self.call.temporary(len.div_ceil(self.tile)) }?;
        self.launch(&self.reduce_tiles, len, None, x, &[&totals]).map(|()| totals)
    }

    fn launch(
        &self,
        kernel: &CheckedKernel,
        len: usize,
        initial: Option<T>,
        x: &Buffer<T>,
        buffers: &[&Buffer<T>],
    ) -> Result<()> {
        let (has_initial, initial) = (u32::from(initial.is_some()), initial.unwrap_or(T::zeroed()));
        let length = self.call.algorithms.target.length(len);
        let mut own: Vec<&dyn Arg> = vec![x, &*length, &has_initial, &initial];
        own.extend(buffers.iter().map(|buffer| *buffer as &dyn Arg));
        let grid = Grid::new([len.div_ceil(self.tile) * self.group]).local([self.group]);
        kernel.launch(self.call.next()?, grid, self.expression.arguments(&own))
    }
}
