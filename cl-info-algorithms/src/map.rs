//! An expression for each element: map, zip, and select by a predicate.

use crate::call::{Call, Named};
use crate::checked::Template;
use crate::element::Type;
use crate::expression::{Input, Output};
use crate::programs::Text;
use crate::select::check_outputs;
use crate::{Algorithms, Element, Expression, Strategy};
use cl_info::kernel::Arg;
use cl_info::{Buffer, Grid, Queue, Result};

impl Algorithms {
    /// Sets `out[i]` to the value of an [`Expression`] of `x`, the element, and `i`, its position. The
    /// value is converted as by an assignment. `out` may be `x`. It does not wait.
    ///
    /// ```
    /// # let env = cl_info::Environment::new()?;
    /// # let (algorithms, queue) = (cl_info_algorithms::Algorithms::new(&env)?, env.queue());
    /// let x = env.buffer(&[1, 2, 3])?;
    /// algorithms.map(queue, "x * x + i", &x, &x)?;
    /// assert_eq!(x.to_vec(queue)?, [1, 5, 11]);
    /// # Ok::<(), cl_info::Error>(())
    /// ```
    #[doc(alias("transform", "elementwise"))]
    pub fn map<X: Element, O: Element>(
        &self,
        queue: &Queue,
        expression: impl Into<Expression>,
        x: &Buffer<X>,
        out: &Buffer<O>,
    ) -> Result<()> {
        self.map_inputs(queue, &expression.into(), &[Operand::new("x", x)], out)
    }

    /// As [`map`](Self::map), for an expression of `x`, `y` and `i`. `out` may be either input.
    pub fn zip<X: Element, Y: Element, O: Element>(
        &self,
        queue: &Queue,
        expression: impl Into<Expression>,
        x: &Buffer<X>,
        y: &Buffer<Y>,
        out: &Buffer<O>,
    ) -> Result<()> {
        self.map_inputs(
            queue,
            &expression.into(),
            &[Operand::new("x", x), Operand::new("y", y)],
            out,
        )
    }

    /// A new buffer with the elements for which an [`Expression`] of `x` and `i` is not zero, in their order.
    /// It waits for the device, to learn how many there are.
    ///
    /// ```
    /// # let env = cl_info::Environment::new()?;
    /// # let (algorithms, queue) = (cl_info_algorithms::Algorithms::new(&env)?, env.queue());
    /// let positive = algorithms.select(queue, "x > 0", &env.buffer(&[4, -1, 0, 2])?)?;
    /// assert_eq!(positive.to_vec(queue)?, [4, 2]);
    /// # Ok::<(), cl_info::Error>(())
    /// ```
    #[doc(alias("filter", "copy_if"))]
    pub fn select<T: Element>(
        &self,
        queue: &Queue,
        predicate: impl Into<Expression>,
        x: &Buffer<T>,
    ) -> Result<Buffer<T>> {
        self.call(queue, |call| call.select(x, &call.flags(&predicate.into(), x)?))
    }

    /// As [`select`](Self::select), but it does not wait. The elements go to the start of `selected`, as many
    /// as fit. `count`, a buffer of one element, gets the number of all of them.
    pub fn select_into<T: Element>(
        &self,
        queue: &Queue,
        predicate: impl Into<Expression>,
        x: &Buffer<T>,
        selected: &Buffer<T>,
        count: &Buffer<u64>,
    ) -> Result<()> {
        check_outputs(&[Named::new("x", x)], selected, count)?;
        self.call(queue, |call| {
            call.select_into(x, &call.flags(&predicate.into(), x)?, selected, count)
        })
    }

    fn map_inputs<O: Element>(
        &self,
        queue: &Queue,
        expression: &Expression,
        inputs: &[Operand],
        out: &Buffer<O>,
    ) -> Result<()> {
        let named = Named::new("out", out);
        inputs.iter().try_for_each(|input| named.require_output_for(&input.named))?;
        expression.require_apart_from(&named)?;
        self.call(queue, |call| {
            call.map(expression, out.len(), inputs, Output::Element(Type::of::<O>()), out)
        })
    }
}

/// An input, under the name that the expression gives its element.
struct Operand<'a> {
    name: &'static str,
    named: Named<'a>,
    element: Type,
    argument: &'a dyn Arg,
}

impl<'a> Operand<'a> {
    fn new<T: Element>(name: &'static str, buffer: &'a Buffer<T>) -> Self {
        Self { name, named: Named::new(name, buffer), element: Type::of::<T>(), argument: buffer }
    }
}

impl Call<'_> {
    /// A temporary with a flag for each element.
    fn flags<T: Element>(&self, predicate: &Expression, x: &Buffer<T>) -> Result<Buffer<u8>> {
        // SAFETY: only this launch and those of `select` use it.
        let flags = unsafe { self.temporary(x.len()) }?;
        self.map(predicate, x.len(), &[Operand::new("x", x)], Output::Flag, &flags).map(|()| flags)
    }

    fn map(
        &self,
        expression: &Expression,
        len: usize,
        inputs: &[Operand],
        output: Output,
        out: &dyn Arg,
    ) -> Result<()> {
        let (target, env) = (&self.algorithms.target, self.algorithms.programs.env());
        let mut names =
            Vec::from_iter(inputs.iter().map(|input| (input.name, Input::Element(input.element))));
        names.push(("i", Input::Position));
        let mut head = Text(expression.function(target, &names, output)?);
        for input in inputs {
            head.define(&input.name.to_uppercase(), input.element.name_on(target)?);
        }
        head.define("OUT", output.name_on(target)?);
        // A GPU needs several loads in flight. A CPU's compiler makes vectors of neighbouring work-items.
        let widest = inputs.iter().map(|input| input.element.size()).max().unwrap_or(1);
        let items = if target.strategy == Strategy::Serial { 1 } else { (32 / widest).clamp(1, 4) };
        head.define("INDEX", target.position_type()).define("ITEMS", items);
        let kernel = self.algorithms.checked.get(env, Template::Map, head.0)?;

        let length = target.length(len);
        let mut own: Vec<&dyn Arg> = vec![&*length, out];
        own.extend(inputs.iter().map(|input| input.argument));
        let group = target
            .largest_group
            .min(kernel.work_group_info(env.device())?.work_group_size()?)
            .max(1);
        let grid = Grid::new([len.div_ceil(items * group) * group]).local([group]);
        kernel.launch(self.next()?, grid, expression.arguments(&own))
    }
}
