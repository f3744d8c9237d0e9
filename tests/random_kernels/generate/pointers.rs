//! Pointer variables and casts.

use super::{Generator, Store};
use crate::tree::*;
use crate::types::{Scalar::*, Space, Type};

impl Generator<'_> {
    /// A store as a pointer: to one of its rows if it has any, or to the element that is this
    /// work-item's own.
    pub(super) fn origin(&mut self) -> Store {
        let mut store = self.store();
        let inner = match store.base.ty.element() {
            Type::Array(..) => Some(self.element(&store, 1)),
            Type::Record(record) if self.chance(25) => {
                Some(self.element(&store, 1).member(record.fields()[2].clone()))
            }
            _ => None,
        };
        if let Some(base) = inner {
            let Type::Array(_, len) = base.ty else { unreachable!() };
            return Store { base, len: Some(int(len as i128)), own: None, ..store };
        }
        if let Some(own) = store.own.take_if(|_| self.chance(60)) {
            (store.base, store.len) = (store.base.at(own).address(), Some(int(1)));
        }
        store
    }

    /// The same memory as elements of another type, within C's rule on aliasing.
    fn view(&mut self, store: Store) -> Store {
        let Type::Pointer { to, space, is_const } = store.base.value_type() else { unreachable!() };
        let is_buffer = matches!(space, Space::Global | Space::Constant) && store.len.is_none();
        let ty = match *to {
            Type::Scalar(Float) => return store,
            _ if !is_buffer || self.chance(25) => UChar.into(),
            Type::Scalar(scalar) if !is_const || self.chance(50) => {
                Type::Vector(scalar, self.pick(&[2, 4]))
            }
            _ if is_const => self.integer_type().into(),
            _ => return store,
        };
        let start = match is_buffer {
            true if self.slips() => store.base.op("+", self.number(0)),
            true if self.chance(40) => store.base.op("+", self.size().op("*", int(8))),
            _ => store.base.clone(),
        };
        let len = store.len.map(|len| len.op("*", int(to.size() as i128)));
        // Loops run up to a length, so it must stay small.
        let len = len.map(|len| uniform_builtin(Int, "min", [len, int(24)]));
        Store { base: start.cast(ty.pointer(space, is_const)), len, ..store }
    }

    pub(super) fn pointer_variable(&mut self, block: &mut Block) {
        let mut store = self.origin();
        let form = self.rng.u8(..12);
        if form < 3 {
            store = self.view(store);
        }
        let ty = store.base.value_type();
        let other = self.store_where(|it| it.base.value_type() == ty && it.own.is_none());
        let other = other.unwrap_or_else(|| store.clone());
        let distance = self.number(1);
        let start = match form {
            3 | 4 => Some(self.condition(1).choose(store.base.clone(), other.base.clone())),
            5 => Some(store.base.op("-", distance.clone())),
            6 if store.len.is_none() => Some(self.element(&store, 2).address()),
            11 if store.len.is_none() => Some(self.advancing_call(store.base.clone())),
            7 if self.slips() => None,
            _ => Some(store.base.clone()),
        };
        let pointer = self.declare(block, "p", ty, start);
        let mut sometimes =
            |change: Expr| Action::If(self.condition(1), vec![change.into()], vec![]);
        match form {
            5 => block.push(pointer.assign("+", distance).into()),
            7 | 8 => block.push(sometimes(pointer.assign("", other.base)).into()),
            9 if store.len.is_none() => block.push(sometimes(pointer.assign("+", distance)).into()),
            10 => {
                block.push(pointer.step("+", false).into());
                self.keep_all(block, pointer.at(int(-1)));
                store.len = store.len.map(|len| len.op("-", int(1)));
            }
            _ => {}
        }
        if matches!(form, 3 | 4 | 7 | 8) && !self.slips() {
            store.len = match (store.len, other.len) {
                (Some(one), Some(another)) => Some(uniform_builtin(Int, "min", [one, another])),
                (one, another) => one.or(another),
            };
        }
        self.scope.stores.push(Store { base: pointer, ..store });
        self.access(block);
    }

    /// A loop that moves a pointer.
    pub(super) fn walk(&mut self, block: &mut Block) {
        let store = self.origin();
        let len = store.len.clone().unwrap_or_else(|| self.size());
        let variable = self.variable("p", store.base.value_type(), Space::Private);
        let (pointer, end) = (Expr::from(&variable), store.base.op("+", len.clone()));
        let tests = if self.slips() { ["<=", ">="] } else { [self.pick(&["<", "<", "!="]), ">"] };
        let form = self.rng.u8(..4);
        let (start, condition, step, element) = match form {
            0 => (
                end,
                pointer.op(tests[1], store.base.clone()),
                pointer.step("-", true),
                pointer.at(int(-1)),
            ),
            1 => {
                let condition = pointer.op("-", store.base.clone()).op(tests[0], len);
                (
                    store.base.clone(),
                    condition,
                    pointer.assign("+", int(self.rng.i128(1..4))),
                    pointer.at(int(0)),
                )
            }
            2 => (
                store.base.clone(),
                pointer.op(tests[0], end),
                int(0),
                pointer.step("+", false).pointee(),
            ),
            _ => (
                store.base.clone(),
                pointer.op(tests[0], end),
                pointer.step("+", false),
                pointer.pointee(),
            ),
        };
        let body = self.nested(|this, body| {
            this.burn_fuel(body);
            let part = this.part(element, 0);
            if store.is_writable && this.chance(40) {
                body.push(part.assign("+", int(1)).into());
            } else {
                this.keep_all(body, part);
            }
        });
        if form == 2 {
            block.push(Action::Declare(variable, Some(start)).into());
            return block.push(Action::While(condition, body).into());
        }
        block.push(Action::For { counter: variable, start, condition, step, body }.into());
    }
}
