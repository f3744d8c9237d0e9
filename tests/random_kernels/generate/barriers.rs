//! Work-groups that share local memory, and barriers.

use super::control::Header;
use super::{Bounded, Generator, Store};
use crate::tree::*;
use crate::types::{Scalar::*, Space, Type};
use std::rc::Rc;

impl Generator<'_> {
    /// It comes before any `return`.
    pub(super) fn cooperate(&mut self, parameters: &mut Vec<Rc<Variable>>, block: &mut Block) {
        self.uses_groups = true;
        let (mut position, mut size) = (work_item("local_id", 0), work_item("local_size", 0));
        for axis in 1..self.axes {
            position = position.op("+", size.op("*", work_item("local_id", axis)));
            size = size.op("*", work_item("local_size", axis));
        }
        let ty = self.pick(&[Int, Int, UInt, ULong]);
        let own = self.declare(block, "l", ty, Some(position));
        let len = self.declare(block, "group", Int, Some(size));
        self.scope.bounded.push(Bounded { index: own.clone(), limit: len.clone() });
        let base = self.local_memory(parameters, block);
        let tile = Store { base, len: Some(len), own: Some(own), is_writable: true };
        match self.rng.u8(..4) {
            0 => {
                let counter = self.variable("round", Int, Space::Private);
                let (index, limit) = (Expr::from(&counter), self.size());
                let Header { start, condition, step } = self.plain_header(&index, &limit);
                let body = self.nested(|this, body| {
                    this.scope.bounded.push(Bounded { index, limit });
                    this.exchange(body, &tile);
                    body.push(Action::Barrier.into());
                });
                block.push(Action::For { counter, start, condition, step, body }.into());
            }
            1 => {
                let condition = self.size().op(self.pick(&[">", "!="]), int(self.rng.i128(0..3)));
                let body = self.nested(|this, body| this.exchange(body, &tile));
                block.push(Action::If(condition, body, vec![]).into());
            }
            _ => self.exchange(block, &tile),
        }
    }

    /// A barrier under a variable that starts the same in all work-items, and may not stay so.
    pub(super) fn doubtful_barrier(&mut self, block: &mut Block) {
        let start = self.size();
        let variable = self.declare(block, "t", Int, Some(start.clone()));
        self.scope.mutable = vec![variable.clone()];
        self.scope.result.take_if(|_| self.rng.u8(..4) > 0);
        self.scope.tally = Some(variable.clone());
        self.pick(&[Self::guarded, Self::counted_loop, Self::switch, Self::change_integer])(
            self, block,
        );
        let condition = variable.op(self.pick(&["==", "!=", ">"]), start);
        block.push(Action::If(condition, vec![Action::Barrier.into()], vec![]).into());
    }

    fn local_memory(&mut self, parameters: &mut Vec<Rc<Variable>>, block: &mut Block) -> Expr {
        let element = self.element_type();
        if self.chance(35) {
            parameters.push(self.variable(
                "tile",
                element.pointer(Space::Local, false),
                Space::Private,
            ));
            return parameters.last().unwrap().into();
        }
        let is_plain = matches!(element, Type::Scalar(_));
        let element = if is_plain && self.chance(25) { element.array(2) } else { element };
        let ty = element.array(self.pick(&[4, 6, 8, 8, 12, 16]));
        let tile = self.variable("tile", ty, Space::Local);
        block.push(Action::Declare(tile.clone(), None).into());
        (&tile).into()
    }

    /// Each work-item fills its element, and after a barrier reads any.
    fn exchange(&mut self, block: &mut Block, tile: &Store) {
        let (own, len) = (tile.own.clone().unwrap(), tile.len.clone().unwrap());
        let element = tile.base.at(own.clone());
        let parts = match element.ty {
            Type::Array(_, len) => (0..len).map(|index| element.at(int(index as i128))).collect(),
            _ => vec![element.clone()],
        };
        for part in parts {
            let value = match part.ty {
                Type::Scalar(_) => self.number(1),
                _ => {
                    let value = self.initialiser(&part.ty, false);
                    self.declare(block, "whole", part.ty.clone(), Some(value))
                }
            };
            if !(self.slips() && self.chance(30)) {
                block.push(part.assign("", value).into());
            }
        }
        block.push(Action::Barrier.into());
        if element.ty.is_integer() && self.chance(40) {
            self.reduce(block, &tile.base, &own, &len);
        } else if self.chance(40) {
            let update = self.nested(|this, body| {
                this.scope.stores = vec![tile.clone()];
                this.atomic(body);
            });
            block.extend(update);
            block.push(Action::Barrier.into());
        }
        self.scope.stores.push(Store { own: None, is_writable: false, ..tile.clone() });
        self.scope.depth += 1;
        self.body(block);
        self.scope.depth -= 1;
    }

    fn reduce(&mut self, block: &mut Block, tile: &Expr, own: &Expr, len: &Expr) {
        let ty = self.pick(&[Int, UInt]);
        let counter = self.variable("stride", ty, Space::Private);
        let stride = Expr::from(&counter);
        let is_active = own.op(if self.slips() { "<=" } else { "<" }, stride.clone());
        let fold = tile.at(own.clone()).assign("^", tile.at(own.op("+", stride.clone())));
        let body =
            vec![Action::If(is_active, vec![fold.into()], vec![]).into(), Action::Barrier.into()];
        let step =
            if self.rng.bool() { stride.assign("/", int(2)) } else { stride.assign(">>", int(1)) };
        let (start, condition) = (len.op("/", int(2)), stride.op(">", int(0)));
        block.push(Action::For { counter, start, condition, step, body }.into());
    }
}
