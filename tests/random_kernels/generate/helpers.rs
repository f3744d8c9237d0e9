//! Helper functions, and calls of them.

use super::{Generator, Scope, Store};
use crate::tree::*;
use crate::types::{Scalar::*, Space, Type};
use std::rc::Rc;

fn call(function: Rc<Function>, arguments: Vec<Expr>) -> Expr {
    Expr::new(function.result.clone(), Kind::Call(function, arguments))
}

impl Generator<'_> {
    /// Defines a function of `first`, a size and any integer. `fill` is given those parameters.
    fn define(
        &mut self,
        result: Type,
        first: Type,
        fill: impl FnOnce(&mut Self, &mut Block, [Expr; 3]),
    ) -> Rc<Function> {
        let (name, scalar) =
            (format!("{}_helper{}", self.name, self.variables), self.integer_type());
        let parameters = vec![
            self.variable("x", first, Space::Private),
            self.variable("len", Int, Space::Private),
            self.variable("a", scalar, Space::Private),
        ];
        let [first, len, any] = [0, 1, 2].map(|index| Expr::from(&parameters[index]));
        let scope = Scope {
            integers: vec![len.clone(), any.clone(), any.clone()],
            sizes: vec![len.clone()],
            mutable: vec![any.clone()],
            result: Some(result.clone()),
            depth: self.scope.depth + 1,
            ..Scope::default()
        };
        let (outer, mut body) = (std::mem::replace(&mut self.scope, scope), Block::new());
        fill(self, &mut body, [first, len, any]);
        self.scope = outer;
        self.helpers.push(Rc::new(Function { name, result, parameters, body }));
        self.helpers.last().unwrap().clone()
    }

    /// Calls a helper, new or old, that reads and writes through a pointer.
    pub(super) fn call_with_pointer(&mut self, block: &mut Block) {
        let mut earlier: Option<Rc<Function>> = None;
        for _ in 0..self.pick(&[1, 2]) {
            let store = self.origin();
            let ty = store.base.value_type();
            let helper = earlier.filter(|it| it.parameters[0].ty == ty);
            let helper = helper.unwrap_or_else(|| self.accessor(&store));
            earlier = Some(helper.clone());
            let mut len = store.len.unwrap_or_else(|| self.size());
            if self.slips() {
                len = len.op("+", int(1));
            }
            let value = call(helper, vec![store.base, len, self.number(1)]);
            let result = self.declare(block, "result", value.ty.clone(), Some(value));
            self.scope.integers.extend([result.clone(), result.clone()]);
            self.keep(block, result);
        }
    }

    fn accessor(&mut self, store: &Store) -> Rc<Function> {
        let result = self.integer_type().into();
        self.define(result, store.base.value_type(), |this, body, [base, len, _]| {
            let is_writable = !matches!(base.ty, Type::Pointer { is_const: true, .. });
            let len = (store.len.is_some() || this.rng.bool()).then_some(len);
            this.scope.stores.push(Store { base, len, own: None, is_writable });
            let sum = this.start_function(body);
            this.body(body);
            let value = if this.chance(70) { sum } else { this.number(2) };
            body.push(Action::Return(Some(value)).into());
        })
    }

    /// A call that may be part of any expression, since it has no effect and cannot fault.
    pub(super) fn pure_call(&mut self, left: Expr, right: Expr) -> Expr {
        let (result, first) = (self.integer_type().into(), self.integer_type().into());
        let helper = self.define(result, first, |this, body, [first, ..]| {
            this.scope.is_pure = true;
            this.scope.integers.extend([first.clone(), first]);
            if this.chance(40) {
                let exit = Action::Return(Some(this.number(1)));
                body.push(Action::If(this.condition(0), vec![exit.into()], vec![]).into());
            }
            body.push(Action::Return(Some(this.number(2))).into());
        });
        call(helper, vec![left, self.size(), right])
    }

    /// A call that changes an integer through a pointer.
    pub(super) fn changing_call(&mut self, place: Expr) -> Expr {
        let helper = self.define(Type::Void, place.address().ty, |this, body, [pointer, ..]| {
            body.push(this.change(pointer.pointee()).into());
        });
        call(helper, vec![place.address(), self.size(), self.number(1)])
    }

    /// A call that gives a pointer some way into a buffer.
    pub(super) fn advancing_call(&mut self, base: Expr) -> Expr {
        let helper =
            self.define(base.value_type(), base.value_type(), |this, body, [pointer, ..]| {
                body.push(Action::Return(Some(pointer.op("+", this.number(1)))).into());
            });
        call(helper, vec![base, self.size(), self.number(1)])
    }
}
