//! A user's OpenCL C, and the function that is made of it.

use crate::Element;
use crate::call::{Named, invalid};
use crate::device::Target;
use crate::element::Type;
use crate::syntax::{check_name, single_expression};
use cl_info::kernel::Arg;
use cl_info::{Buffer, Memory, Result};
use std::fmt;
use std::sync::Arc;

/// An expression in OpenCL C, with the values and buffers that it names. A string converts to one that
/// names none.
///
/// The values are arguments, so changing them builds nothing again.
///
/// ```
/// use cl_info_algorithms::{Algorithms, Expression};
///
/// # let env = cl_info::Environment::new()?;
/// # let (algorithms, queue) = (Algorithms::new(&env)?, env.queue());
/// let (table, places) = (env.buffer(&[1.0_f32, 2.0, 4.0])?, env.buffer(&[2_u32, 0])?);
/// let scaled = Expression::new("a * table[x]").with("a", 10.0_f32).with_buffer("table", &table);
/// let out = env.buffer(&[0.0_f32; 2])?;
/// algorithms.map(queue, scaled, &places, &out)?;
/// assert_eq!(out.to_vec(queue)?, [40.0, 10.0]);
/// # Ok::<(), cl_info::Error>(())
/// ```
///
/// It runs as a [checked kernel](cl_info::CheckedKernel). So an index out of bounds or an integer division
/// by zero gives a `KernelFault` error at the next wait or read. Text that is not one expression is an
/// `InvalidArgument` error, and one that does not compile is a `Build` error.
#[derive(Clone)]
pub struct Expression {
    text: String,
    parameters: Vec<Parameter>,
}

#[derive(Clone)]
struct Parameter {
    name: String,
    element: Type,
    argument: Arc<dyn Arg + Send + Sync>,
    /// If it is a buffer, that and its length in bytes.
    memory: Option<(Memory, usize)>,
}

impl Expression {
    /// An expression such as `"x * x + 1"`. Each algorithm says which names it gives it.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), parameters: Vec::new() }
    }

    /// Gives a value this name. Its type is the Rust one, so write `2.0_f32` for a `float`.
    #[must_use]
    pub fn with<T: Element>(self, name: &str, value: T) -> Self {
        self.and::<T>(name, Arc::new(value), None)
    }

    /// Gives a buffer this name, so that the expression can read `name[index]`. With `name[0]` it uses
    /// the result of a call such as [`sum_into`](crate::Algorithms::sum_into), and the host need not wait.
    #[must_use]
    pub fn with_buffer<T: Element>(self, name: &str, buffer: &Buffer<T>) -> Self {
        let memory = (Memory::clone(buffer), buffer.len() * size_of::<T>());
        self.and::<T>(name, Arc::new(buffer.clone()), Some(memory))
    }

    fn and<T: Element>(
        mut self,
        name: &str,
        argument: Arc<dyn Arg + Send + Sync>,
        memory: Option<(Memory, usize)>,
    ) -> Self {
        self.parameters.push(Parameter {
            name: name.into(),
            element: Type::of::<T>(),
            argument,
            memory,
        });
        self
    }

    /// Fails if `output` shares memory with a buffer that it reads, since work-items would then race.
    pub(crate) fn require_apart_from(&self, output: &Named) -> Result<()> {
        self.parameters.iter().try_for_each(|it| match &it.memory {
            Some((memory, bytes)) => {
                output.require_apart_from(&Named::bytes(&it.name, memory, *bytes))
            }
            None => Ok(()),
        })
    }

    /// A launch's arguments: the kernel's `own`, and then the expression's.
    pub(crate) fn arguments<'a>(&'a self, own: &[&'a dyn Arg]) -> Vec<&'a dyn Arg> {
        let named = self.parameters.iter().map(|it| &*it.argument as &dyn Arg);
        own.iter().copied().chain(named).collect()
    }

    /// The start of a source: the function `evaluate` of these `inputs`, and two macros that pass it the
    /// expression's parameters. A kernel declares `PARAMETERS` after its own, and passes on `ARGUMENTS`.
    ///
    /// The function comes before any macro, so the user's names meet none of ours.
    pub(crate) fn function(
        &self,
        target: &Target,
        inputs: &[(&str, Input)],
        output: Output,
    ) -> Result<String> {
        let mut declared = Vec::new();
        for (name, input) in inputs {
            declared.push(match input {
                Input::Element(element) => format!("const {} {name}", element.name_on(target)?),
                Input::Position => format!("const {} {name}", target.position_type()),
            });
        }
        let (mut parameters, mut arguments) = (String::new(), String::new());
        for (number, Parameter { name, element, memory, .. }) in self.parameters.iter().enumerate()
        {
            check_name(name)?;
            if inputs.iter().any(|input| input.0 == name) {
                return Err(invalid(format!(
                    "the name `{name}` is taken: the algorithm gives it a value"
                )));
            }
            if self.parameters[..number].iter().any(|earlier| earlier.name == *name) {
                return Err(invalid(format!("the name `{name}` is given twice")));
            }
            let element = element.name_on(target)?;
            let kind = if memory.is_some() {
                format!("global const {element}*")
            } else {
                format!("const {element}")
            };
            declared.push(format!("{kind} {name}"));
            parameters += &format!(", {kind} parameter{number}");
            arguments += &format!(", parameter{number}");
        }

        let (declared, text) = (declared.join(", "), single_expression(&self.text)?);
        let (result, test) =
            (output.name_on(target)?, if matches!(output, Output::Flag) { " != 0" } else { "" });
        Ok(format!(
            "{result} evaluate({declared}) {{ return (\n#line 1 \"expression\"\n{text}){test}; }}\n\
             #line 1 \"cl-info-algorithms\"\n#define PARAMETERS {parameters}\n#define ARGUMENTS {arguments}\n"
        ))
    }
}

/// What an algorithm gives an expression.
#[derive(Clone, Copy)]
pub(crate) enum Input {
    Element(Type),
    Position,
}

/// What an expression's value is converted to.
#[derive(Clone, Copy)]
pub(crate) enum Output {
    Element(Type),
    /// 1 if it is not zero, and else 0.
    Flag,
}

impl Output {
    pub(crate) fn name_on(self, target: &Target) -> Result<String> {
        match self {
            Self::Element(element) => element.name_on(target),
            Self::Flag => Ok("uchar".into()),
        }
    }
}

impl<S: AsRef<str> + ?Sized> From<&S> for Expression {
    fn from(text: &S) -> Self {
        Self::new(text.as_ref())
    }
}

impl From<String> for Expression {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&Self> for Expression {
    fn from(expression: &Self) -> Self {
        expression.clone()
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter(self.parameters.iter().map(|it| &it.name));
        f.debug_tuple("Expression").field(&self.text).field(&names).finish()
    }
}
