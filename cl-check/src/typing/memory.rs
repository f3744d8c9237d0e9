//! The built-in functions that take a pointer. What each reads or writes becomes a place, which is
//! checked like any other.

use super::builtins::{ROUNDINGS, is_listed};
use crate::parse::Parser;
use crate::tree::{Builtin, Expr, Node, Result};
use crate::types::{Kind, Type, lane_count};
use cl_source::{Scalar, Space};
use std::rc::Rc;

/// What follows `atomic_` or `atom_`, by the number of arguments.
const ATOMICS: [&str; 4] = ["", "inc dec", "add sub xchg min max and or xor", "cmpxchg"];

/// What the name of a `vload` or a `vstore` says.
struct Transfer {
    writes: bool,
    lanes: u8,
    is_half: bool,
    is_aligned: bool,
}

impl Transfer {
    fn named(name: &str) -> Option<Self> {
        let rest = name.strip_prefix("vload").or(name.strip_prefix("vstore"))?;
        let rest = ROUNDINGS.into_iter().find_map(|end| rest.strip_suffix(end))?;
        let half = rest.strip_prefix("_half").or(rest.strip_prefix("a_half"));
        Some(Self {
            writes: name.starts_with("vstore"),
            lanes: lane_count(half.unwrap_or(rest)).filter(|lanes| *lanes > 1 || half.is_some())?,
            is_half: half.is_some(),
            is_aligned: rest.starts_with('a'),
        })
    }
}

impl Parser<'_> {
    pub(super) fn memory(&mut self, name: &str, arguments: &mut Vec<Expr>) -> Result<Option<Expr>> {
        let count = arguments.len();
        let atomic = name.strip_prefix("atomic_").or(name.strip_prefix("atom_"));
        let transfer = Transfer::named(name).filter(|it| count == 2 + usize::from(it.writes));
        let writes = transfer.as_ref().is_none_or(|transfer| transfer.writes);
        let (operands, result) = match (name, count, transfer) {
            (.., Some(transfer)) => self.transfer(&transfer, std::mem::take(arguments))?,
            ("fract" | "modf" | "sincos", 2, _) => self.with_second_result(arguments, None)?,
            ("frexp" | "lgamma_r", 2, _) | ("remquo", 3, _) => {
                self.with_second_result(arguments, Some(Scalar::Int))?
            }
            // It is only a hint.
            ("prefetch", 2, _) => {
                let effects = arguments.drain(..).map(|it| self.cast(it, &Kind::Void));
                let effects = effects.collect::<Result<_>>()?;
                return self.sequence(effects).map(Some);
            }
            _ if atomic
                .zip(ATOMICS.get(count))
                .is_some_and(|(it, list)| count > 0 && is_listed(list, it)) =>
            {
                self.atomic(std::mem::take(arguments))?
            }
            _ => return Ok(None),
        };
        let builtin = Builtin::Memory { name: name.into(), writes };
        let call = self.node(Node::Builtin(builtin), operands, result)?;
        match call.target() {
            Some(place) if place.ty.space() == Space::Constant => {
                self.refuse("`constant` memory cannot be written")
            }
            _ => Ok(Some(call)),
        }
    }

    /// The place of type `ty` that `pointer` points to, in the pointer's address space.
    fn pointed_at(&mut self, pointer: Expr, ty: Type) -> Result<Expr> {
        let ty = Type { space: pointer.kind().pointee().and_then(|to| to.space), ..ty };
        let pointer = self.retyped_pointer(pointer, &ty)?;
        self.node(Node::Deref, vec![pointer], ty)
    }

    fn transfer(
        &mut self,
        transfer: &Transfer,
        mut arguments: Vec<Expr>,
    ) -> Result<(Vec<Expr>, Kind)> {
        let Transfer { writes, lanes, is_half, is_aligned } = *transfer;
        let (pointer, index) =
            (arguments.remove(arguments.len() - 1), arguments.remove(arguments.len() - 1));
        let element = match pointer.kind().pointee().map(|to| &to.kind) {
            Some(_) if is_half => Scalar::Half,
            Some(Kind::Scalar(scalar)) if *scalar != Scalar::Bool => *scalar,
            _ => return self.refuse("`vload` and `vstore` need a pointer to numbers"),
        };
        let stride =
            element.size() * u64::from(if is_aligned { lanes.next_power_of_two() } else { lanes });
        let size_type = self.target.size_type();
        let index = self.convert(index, &Kind::Scalar(size_type))?;
        let moved = self.offset(pointer, index, stride as i64)?;
        let span = Kind::Array(Rc::new(Kind::Scalar(element)), lanes.into());
        let place =
            self.pointed_at(moved, Type { align: is_aligned.then_some(stride), ..span.into() })?;
        let vector = Kind::numeric(if is_half { Scalar::Float } else { element }, lanes);
        let data = match arguments.pop() {
            Some(data) if is_half && data.kind().has_floats() => Some(data),
            data => data.map(|data| self.convert(data, &vector)).transpose()?,
        };
        let operands = data.into_iter().chain([self.integer(0, size_type)?, place]).collect();
        Ok((operands, if writes { Kind::Void } else { vector }))
    }

    /// A function that also writes through its last argument: these numbers, or else ones like its result.
    fn with_second_result(
        &mut self,
        arguments: &mut Vec<Expr>,
        written: Option<Scalar>,
    ) -> Result<(Vec<Expr>, Kind)> {
        let pointer = arguments.remove(arguments.len() - 1);
        // The pointer decides between `float` and `double`.
        let given = pointer.kind().pointee().filter(|to| written.is_none() && to.kind.has_floats());
        if let Some(given) = given {
            let argument = self.convert(arguments.remove(0), &given.kind)?;
            arguments.push(argument);
        }
        let (mut operands, kind) = self.unified(arguments, true)?;
        let (scalar, lanes) = self.lanes_of(&operands[0])?;
        operands.push(
            self.pointed_at(pointer, Kind::numeric(written.unwrap_or(scalar), lanes).into())?,
        );
        Ok((operands, kind))
    }

    fn atomic(&mut self, mut arguments: Vec<Expr>) -> Result<(Vec<Expr>, Kind)> {
        let pointer = arguments.remove(0);
        let kind = match pointer.kind().pointee().map(|to| (&to.kind, to.space())) {
            Some((kind @ Kind::Scalar(_), Space::Global | Space::Local)) if kind.size() >= 4 => {
                kind.clone()
            }
            _ => {
                return self.refuse("an atomic needs a `global` or `local` number of 4 or 8 bytes");
            }
        };
        let mut operands = vec![self.pointed_at(pointer, kind.clone().into())?];
        for argument in arguments {
            operands.push(self.convert(argument, &kind)?);
        }
        Ok((operands, kind))
    }
}
