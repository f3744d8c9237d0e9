//! Places, and pointers to them.

use crate::parse::declarator::POINTER_IN_MEMORY;
use crate::parse::{Parser, quote};
use crate::tree::{Expr, Node, Result};
use crate::types::{Body, Kind, Type};
use cl_source::{Scalar, Space};

const SHARED_BOOL: &str =
    "a `bool` that a pointer reaches outside private memory may be neither true nor false";

impl Parser<'_> {
    pub(super) fn offset(&mut self, pointer: Expr, index: Expr, scale: i64) -> Result<Expr> {
        let (index, kind) = (self.promoted_integer(index)?, pointer.kind().clone());
        self.node(Node::Offset(scale), vec![pointer, index], kind)
    }

    pub(crate) fn dereference(&mut self, pointer: Expr) -> Result<Expr> {
        let pointer = self.value(pointer)?;
        match pointer.kind().pointee() {
            Some(to) if to.kind.has_bool() && to.space() != Space::Private => {
                self.refuse(SHARED_BOOL)
            }
            Some(to) if to.kind.layout().is_some() => {
                let ty = to.part(to.kind.clone());
                self.node(Node::Deref, vec![pointer], ty)
            }
            _ => self.refuse(format!(
                "{} points to nothing that has a size",
                quote(&pointer.kind().spell())
            )),
        }
    }

    pub(crate) fn subscript(&mut self, base: Expr, index: Expr) -> Result<Expr> {
        let is_reversed = matches!(index.kind(), Kind::Pointer(_) | Kind::Array(..));
        let (base, index) = if is_reversed { (index, base) } else { (base, index) };
        let index = self.promoted_integer(index)?;
        let element = match (base.kind(), index.constant()) {
            (Kind::Vector(_, lanes), Some(lane)) if (0..i128::from(*lanes)).contains(&lane) => {
                return self.lanes(base, vec![lane as u8]);
            }
            (Kind::Vector(scalar, _), _) => Kind::Scalar(*scalar),
            (Kind::Array(element, _), _) => (**element).clone(),
            _ => {
                let pointer = self.value(base)?;
                let size = pointer.kind().pointee().map_or(1, |to| to.kind.size());
                let moved = self.offset(pointer, index, size as i64)?;
                return self.dereference(moved);
            }
        };
        let ty = base.ty.part(element);
        self.node(Node::Element, vec![base, index], ty)
    }

    pub(crate) fn member(&mut self, holder: Expr, name: &str) -> Result<Expr> {
        let unknown = format!("{} has no member {}", quote(&holder.kind().spell()), quote(name));
        if let Kind::Vector(_, count) = *holder.kind() {
            return match swizzle(name, count) {
                Some(lanes) => self.lanes(holder, lanes),
                None => self.refuse(unknown),
            };
        }
        if !holder.is_place() && matches!(holder.kind(), Kind::Record(record) if record.is_union) {
            // The member may have undefined bytes, and only a place can be read as volatile.
            let mut first = Vec::new();
            let place = self.reusable(holder, &mut first)?.operands.remove(0);
            let member = self.member(place, name).and_then(|member| self.value(member))?;
            return self.after(first, member);
        }
        let Some(path) = holder.kind().body().and_then(|body| path_to(body, name)) else {
            return self.refuse(unknown);
        };
        self.charge_search(holder.kind());
        path.into_iter().rev().try_fold(holder, |holder, (index, own)| {
            let mut ty = holder.ty.part(own.kind);
            ty.is_const |= own.is_const;
            ty.is_volatile |= own.is_volatile;
            self.node(Node::Member(index), vec![holder], ty)
        })
    }

    fn lanes(&mut self, mut vector: Expr, mut lanes: Vec<u8>) -> Result<Expr> {
        if let Node::Lanes(inner) = &vector.node {
            lanes.iter_mut().for_each(|lane| *lane = inner[usize::from(*lane)]);
            vector = vector.operands.remove(0);
        }
        let ty = vector.ty.part(Kind::numeric(self.lanes_of(&vector)?.0, lanes.len() as u8));
        self.node(Node::Lanes(lanes), vec![vector], ty)
    }

    /// A pointer to the first element of an array.
    pub(super) fn decay(&mut self, array: Expr) -> Result<Expr> {
        let Kind::Array(element, _) = array.kind() else { return Ok(array) };
        let element = array.ty.part((**element).clone());
        let pointer = self.address(array)?;
        self.retyped_pointer(pointer, &element)
    }

    /// A pointer to a part has the bounds of the whole, since kernels step from one struct's member to the
    /// next's. Only an array in a variable's struct gives its own.
    pub(crate) fn address(&mut self, mut place: Expr) -> Result<Expr> {
        let (pointer, variable) =
            (place.ty.part(place.kind().clone()).pointer(), place.root().variable());
        let mut address = match (&place.node, place.kind(), variable) {
            (_, Kind::Pointer(_) | Kind::StoredPointer(_) | Kind::Image(..) | Kind::Sampler, _) => {
                return self.refuse(POINTER_IN_MEMORY);
            }
            (Node::Deref, ..) => place.operands.remove(0),
            (Node::Variable(_), _, Some(variable))
            | (Node::Member(_), Kind::Array(..), Some(variable)) => {
                if place.ty.space() != Space::Private && place.kind().has_bool() {
                    return self.refuse(SHARED_BOOL);
                }
                self.unit.variables[variable].is_addressed = true;
                self.node(Node::Address, vec![place], pointer.clone())?
            }
            (Node::Element, element, _) if matches!(place.operands[0].kind(), Kind::Array(..)) => {
                let (size, index) = (element.size(), place.operands.remove(1));
                let first = self.decay(place.operands.remove(0))?;
                self.offset(first, index, size as i64)?
            }
            (&Node::Member(index), ..) if place.is_place() => {
                let holder = place.operands.remove(0);
                let Some(body) = holder.kind().body().filter(|body| !body.has_bool) else {
                    return self
                        .refuse("a pointer into a struct that has a `bool` is not supported");
                };
                let bytes = self.integer(body.fields[index].offset.into(), Scalar::Int)?;
                let whole = self.address(holder)?;
                self.offset(whole, bytes, 1)?
            }
            _ => return self.refuse("this has no address"),
        };
        address.ty = pointer.into();
        Ok(address)
    }

    /// `place` as an expression that may be evaluated twice. What must run first is added to `first`.
    pub(super) fn reusable_place(
        &mut self,
        mut place: Expr,
        first: &mut Vec<Expr>,
    ) -> Result<Expr> {
        let is_deref = place.node == Node::Deref;
        for (index, operand) in std::mem::take(&mut place.operands).into_iter().enumerate() {
            let is_part = operand.is_place()
                || is_deref && index == 0 && matches!(operand.node, Node::Offset(_));
            place.operands.push(match is_part {
                true => self.reusable_place(operand, first)?,
                false => self.reusable(operand, first)?,
            });
        }
        Ok(place)
    }
}

/// The index and type of the field `name`, and then of each unnamed struct or union that it is in.
fn path_to(body: &Body, name: &str) -> Option<Vec<(usize, Type)>> {
    body.fields.iter().enumerate().find_map(|(index, field)| {
        let mut path = match &*field.name {
            "" => path_to(field.ty.kind.body()?, name)?,
            own => (own == name).then(Vec::new)?,
        };
        path.push((index, field.ty.clone()));
        Some(path)
    })
}

/// The lanes that `name` picks from `count`. The fourth of three is undefined, and so is not given.
fn swizzle(name: &str, count: u8) -> Option<Vec<u8>> {
    let room = count.next_power_of_two();
    let letter = |letter: char| "xyzw".find(letter).or("rgba".find(letter)).map(|lane| lane as u8);
    let lanes: Vec<u8> = match (name, name.strip_prefix(['s', 'S'])) {
        ("lo", _) => (0..room / 2).collect(),
        ("hi", _) => (room / 2..room).collect(),
        ("even", _) => (0..room).step_by(2).collect(),
        ("odd", _) => (1..room).step_by(2).collect(),
        (_, Some(digits)) => {
            digits.chars().map(|it| Some(it.to_digit(16)? as u8)).collect::<Option<_>>()?
        }
        _ => name.chars().map(letter).collect::<Option<_>>()?,
    };
    ([1, 2, 3, 4, 8, 16].contains(&lanes.len()) && lanes.iter().all(|lane| *lane < count))
        .then_some(lanes)
}
