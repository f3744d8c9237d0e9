//! Indices, and the statements that read and write memory.

use super::{Generator, Store};
use crate::tree::*;
use crate::types::{Record, Scalar::*, Space, Type};

impl Generator<'_> {
    pub(super) fn store_where(&mut self, fits: impl Fn(&Store) -> bool) -> Option<Store> {
        let fitting = Vec::from_iter(self.scope.stores.iter().filter(|it| fits(it)).cloned());
        (!fitting.is_empty()).then(|| self.pick_recent(&fitting))
    }

    pub(super) fn store(&mut self) -> Store {
        self.store_where(|_| true).unwrap()
    }

    /// Brings any integer to between zero and `limit`, which is an `int`.
    pub(super) fn confine(&mut self, value: Expr, limit: &Expr) -> Expr {
        let last = match *limit.kind {
            Kind::Integer(limit) => int(limit - 1),
            _ => limit.op("-", int(1)),
        };
        let (scalar, unsigned) = (self.integer_type(), self.integer_type().unsigned());
        let call = uniform_builtin;
        if self.slips() {
            return match self.rng.u8(..6) {
                0 => value.op("%", limit.clone()),
                1 => call(scalar, "min", [value, last]),
                2 => uniform_builtin(scalar, "clamp", [value, int(0), limit.clone()]),
                3 => value.op("&", limit.clone()),
                4 => value.op("<", limit.clone()).choose(value, last),
                _ => value,
            };
        }
        match self.rng.u8(..9) {
            0 | 1 => value.to(unsigned).op("%", limit.clone()),
            2 => value.op("&", last),
            3 => uniform_builtin(scalar, "clamp", [value, int(0), last]),
            4 => call(unsigned, "min", [value, last]),
            5 => call(scalar, "max", [call(scalar, "min", [value, last]), int(0)]),
            6 => value.op("%", limit.clone()).op("+", limit.clone()).op("%", limit.clone()),
            7 => value.to(UChar).op("*", limit.clone()).op(">>", int(8)),
            _ => self.guard(&value, limit).choose(value, int(0)),
        }
    }

    /// An index below `len`, or else one that a launch can make room for.
    pub(super) fn index(&mut self, len: Option<&Expr>, depth: usize) -> Expr {
        let is_same = |limit: &Expr| len.is_none_or(|len| len.to_string() == limit.to_string());
        let known =
            Vec::from_iter(self.scope.bounded.iter().filter(|it| is_same(&it.limit)).cloned());
        if !known.is_empty() && self.chance(85) {
            let (first, second) = (self.pick_recent(&known), self.pick(&known));
            let index = first.index;
            return match self.rng.u8(..12) {
                _ if self.slips() => index.op(self.pick(&["+", "-"]), int(1)),
                0 => first.limit.op("-", int(1)).op("-", index),
                1 => index.op(self.pick(&["/", ">>"]), int(2)),
                2 | 3 if len.is_none() => index.op("*", second.limit).op("+", second.index),
                4 | 5 if len.is_none() => index.op("+", self.number(depth.min(1))),
                _ => index,
            };
        }
        let value = self.number(depth);
        match len {
            Some(len) => self.confine(value, len),
            None if self.chance(65) => value,
            None => {
                let limit = self.size();
                self.confine(value, &limit)
            }
        }
    }

    pub(super) fn index_for(&mut self, store: &Store, depth: usize) -> Expr {
        match &store.own {
            Some(own) if self.chance(70) => own.clone(),
            _ => self.index(store.len.as_ref(), depth),
        }
    }

    pub(super) fn element(&mut self, store: &Store, depth: usize) -> Expr {
        let index = self.index_for(store, depth);
        match self.rng.u8(..12) {
            0 => store.base.op("+", index).pointee(),
            _ => store.base.at(index),
        }
    }

    /// Some scalar within a place.
    pub(super) fn part(&mut self, place: Expr, depth: usize) -> Expr {
        let inner = match place.ty {
            Type::Array(_, len) => place.at(self.index(Some(&int(len as i128)), depth.min(1))),
            Type::Record(record) => place.member(self.pick(&record.fields())),
            Type::Vector(_, lanes) => place.swizzle(vec![self.rng.usize(..lanes)]),
            _ => return place,
        };
        self.part(inner, depth)
    }

    /// An integer from memory that no other work-item writes, as a rule.
    pub(super) fn load(&mut self, depth: usize) -> Expr {
        let store = self.store();
        let element = self.element(&store, depth);
        let value = self.part(element, depth);
        if value.ty.is_integer() { value } else { self.truncate(value) }
    }

    /// Mixes a scalar, two lanes of a vector or a part of anything else into the sum.
    pub(super) fn keep_all(&mut self, block: &mut Block, value: Expr) {
        let parts = match value.ty {
            Type::Vector(_, lanes) => vec![value.swizzle(vec![0]), value.swizzle(vec![lanes - 1])],
            _ => vec![self.part(value, 1)],
        };
        for part in parts {
            let part = if part.ty.is_integer() { part } else { self.truncate(part) };
            self.keep(block, part);
        }
    }

    /// Reads an element at an index that takes much arithmetic.
    pub(super) fn far_reach(&mut self, block: &mut Block) {
        if self.chance(40) {
            self.pick(&[Self::declare_integer, Self::branch_on_integer])(self, block);
        }
        let store = self.store();
        let element = self.element(&store, 3);
        self.keep_all(block, element);
    }

    /// Reads or writes an element.
    pub(super) fn access(&mut self, block: &mut Block) {
        block.extend(self.scope.tally.iter().map(|it| it.step("+", false).into()));
        let store = self.store();
        if self.chance(6) && !self.scope.mutable.is_empty() {
            // The index is evaluated once, though the element is read and written.
            let counter = self.pick_recent(&self.scope.mutable.clone());
            let element = store.base.at(counter.step(self.pick(&["+", "+", "-"]), self.rng.bool()));
            match element.ty {
                Type::Scalar(_) if store.is_writable && store.base.home().0 != Space::Private => {
                    return block.push(element.assign("+", int(3)).into());
                }
                Type::Scalar(_) if !store.is_writable => return self.keep_all(block, element),
                _ => {}
            }
        }
        let element = self.element(&store, 2);
        let is_whole = matches!(element.ty, Type::Record(_) | Type::Vector(..)) && self.chance(25);
        if store.is_writable && self.chance(60) {
            let change = if is_whole {
                let value = self.initialiser(&element.ty, false);
                element.assign("", self.declare(block, "whole", element.ty.clone(), Some(value)))
            } else {
                let part = self.part(element, 1);
                self.change(part)
            };
            block.push(change.into());
            if store.own.is_none() {
                let other = self.element(&store, 1);
                self.keep_all(block, other);
            }
        } else if is_whole {
            let copy = self.declare(block, "copy", element.ty.clone(), Some(element));
            self.keep_all(block, copy);
        } else {
            self.keep_all(block, element);
        }
    }

    pub(super) fn initialiser(&mut self, ty: &Type, is_constant: bool) -> Expr {
        let parts = match ty {
            Type::Scalar(scalar) if is_constant || self.chance(70) => {
                let value = self.rng.i128(0..9);
                return if *scalar == Float { real(value as f32 / 2.0) } else { int(value) };
            }
            Type::Scalar(_) => return self.number(0),
            Type::Vector(_, lanes) => {
                let lanes = (0..*lanes).map(|_| int(self.rng.i128(0..9)));
                return Expr::new(ty.clone(), Kind::List(lanes.collect()));
            }
            Type::Record(Record::Overlay) => vec![Record::Overlay.fields()[0].ty.clone()],
            Type::Record(record) => record.fields().into_iter().map(|it| it.ty).collect(),
            // The elements that are left out are zero.
            Type::Array(element, len) => {
                let most = if matches!(**element, Type::Scalar(_)) { *len } else { 2.min(*len) };
                vec![ty.element(); self.rng.usize(1..=most)]
            }
            _ => unreachable!("{ty:?} is never in memory"),
        };
        let parts = parts.iter().map(|it| self.initialiser(it, is_constant));
        Expr::new(ty.clone(), Kind::List(parts.collect()))
    }

    fn private_variable(&mut self, block: &mut Block, ty: Type) -> Expr {
        let value = (!self.slips()).then(|| self.initialiser(&ty, false));
        self.declare(block, "own", ty, value)
    }

    pub(super) fn private_array(&mut self, block: &mut Block, ty: Type) -> Store {
        let array = self.private_variable(block, ty);
        self.add_array(array);
        self.scope.stores.last().unwrap().clone()
    }

    /// Declares an array, a struct or a union, and uses it.
    pub(super) fn private_object(&mut self, block: &mut Block) {
        let (len, rows) = (self.rng.usize(1..9), self.rng.usize(1..4));
        let element = self.element_type();
        match self.rng.u8(..10) {
            0..5 => drop(self.private_array(block, element.array(len))),
            5..7 => drop(self.private_array(block, element.array(len.min(5)).array(rows))),
            _ => {
                let record = self.pick(&[Record::Item, Record::Nest, Record::Overlay]);
                let variable = self.private_variable(block, Type::Record(record));
                let part = self.part(variable.clone(), 1);
                block.push(self.change(part).into());
                self.keep_all(block, variable.clone());
                // Through pointers, a union's members would break C's rule on aliasing.
                if record == Record::Overlay {
                    return;
                }
                self.add_array(variable.member(record.fields()[1].clone()));
            }
        }
        self.statement(block);
        self.access(block);
    }

    /// `vload` or `vstore`.
    pub(super) fn vector_access(&mut self, block: &mut Block) {
        let count = self.pick(&[2, 3, 4, 4, 8]);
        // An access that is wider than a private or local object would be refused.
        let has_room = |store: &Store| match store.base.ty {
            Type::Array(_, len) => len >= count,
            Type::Pointer { space, .. } => matches!(space, Space::Global | Space::Constant),
            _ => false,
        };
        let is_plain = |store: &Store| matches!(store.base.ty.element(), Type::Scalar(_));
        let Some(store) = self.store_where(|it| is_plain(it) && has_room(it)) else {
            return self.access(block);
        };
        let ty = Type::Vector(store.base.ty.element().scalar(), count);
        let (offset, pointer) = match (&store.len, self.chance(50)) {
            (None, true) => (self.index_for(&store, 1), store.base.clone()),
            (None, false) => {
                (int(self.rng.i128(0..2)), store.base.op("+", self.index_for(&store, 1)))
            }
            (Some(len), true) => {
                (self.index(Some(&len.op("/", int(count as i128))), 1), store.base.clone())
            }
            (Some(len), false) => {
                let starts = len.op("-", int(count as i128 - 1));
                (int(0), store.base.op("+", self.index(Some(&starts), 1)))
            }
        };
        if store.is_writable && self.chance(60) {
            let arguments = [self.vector(&ty), offset, pointer];
            return block.push(builtin(Type::Void, &format!("vstore{count}"), arguments).into());
        }
        let load = builtin(ty.clone(), &format!("vload{count}"), [offset, pointer]);
        let vector = self.declare(block, "v", ty, Some(load));
        self.keep_all(block, vector);
    }

    pub(super) fn atomic(&mut self, block: &mut Block) {
        let is_word = |it: &Store| {
            matches!(it.base.ty.element(), Type::Scalar(Int | UInt) | Type::Record(Record::Item))
        };
        let Some(store) = self.store_where(|it| it.own.is_some() && is_word(it)) else {
            return self.access(block);
        };
        let is_used = self.chance(25);
        let index =
            if is_used { self.index_for(&store, 2) } else { self.index(store.len.as_ref(), 2) };
        let mut place = store.base.at(index);
        if let Type::Record(record) = place.ty {
            let member = place.member(record.fields()[self.pick(&[0, 2, 3])].clone());
            place = self.part(member, 1);
        }
        let result = if is_used { place.ty.clone() } else { Type::Void };
        let name = self.pick(&["inc", "dec", "add", "sub", "min", "max", "or", "xor", "xchg"]);
        let mut arguments = vec![place.address()];
        if !matches!(name, "inc" | "dec") {
            arguments.push(self.number(1).to(place.ty.scalar()));
        }
        let call = Expr::new(result, Kind::Builtin(format!("atomic_{name}"), arguments));
        if is_used {
            let old = self.declare(block, "old", place.ty, Some(call));
            return self.keep(block, old);
        }
        block.push(call.into());
    }

    pub(super) fn image_access(&mut self, block: &mut Block) {
        let image = self.pick(&self.scope.images.clone());
        let is_written = image.ty == Type::Image { is_written: true };
        let sampler =
            self.pick(&[None, Some("to_edge"), Some("unclamped")]).filter(|_| !is_written);
        let (mut position, mut guard) = (Vec::new(), int(1));
        let is_guarded = is_written || self.chance(40);
        for (axis, name) in ["get_image_width", "get_image_height"].into_iter().enumerate() {
            let size = builtin(Int, name, [image.clone()]);
            let any = if self.chance(60) { work_item("global_id", axis) } else { self.number(1) };
            let mut coordinate = self.declare(block, "x", Int, Some(any));
            if is_guarded {
                guard = guard.op("&&", self.guard(&coordinate, &size));
            } else if sampler != Some("to_edge") {
                coordinate = self.confine(coordinate, &size).to(Int);
            }
            position.push(coordinate);
        }
        let position = Expr::new(Type::Vector(Int, 2), Kind::List(position));
        let pixel = Type::Vector(UInt, 4);
        let body = self.nested(|this, body| {
            if is_written {
                let arguments = [image, position, this.vector(&pixel)];
                return body.push(builtin(Type::Void, "write_imageui", arguments).into());
            }
            let sampler = sampler.map(|name| Expr::new(Type::Void, Kind::Word(name)));
            let arguments = [Some(image), sampler, Some(position)].into_iter().flatten().collect();
            let read = Expr::new(pixel.clone(), Kind::Builtin("read_imageui".into(), arguments));
            let read = this.declare(body, "pixel", pixel, Some(read));
            this.keep_all(body, read);
        });
        block.push(Action::If(guard, body, vec![]).into());
    }
}
