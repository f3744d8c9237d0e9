//! Guards, loops and jumps: all that a proof of bounds must follow.

use super::{Bounded, Generator};
use crate::launch::extreme;
use crate::tree::*;
use crate::types::{Scalar::*, Space, Type};

/// The iterations that a function's open-ended loops may make in all.
const FUEL: i128 = 20;

/// The first line of a `for` loop.
pub(super) struct Header {
    pub start: Expr,
    pub condition: Expr,
    pub step: Expr,
}

impl Generator<'_> {
    /// One of the ways to write `left < right`, or its opposite.
    fn less(&mut self, left: &Expr, right: &Expr, holds: bool) -> Expr {
        let (left, right) = (left.clone(), right.clone());
        let [less, greater, at_most] = if holds { ["<", ">", "<="] } else { [">=", "<=", ">"] };
        match self.rng.u8(..14) {
            _ if self.slips() => left.op(at_most, right),
            0..2 => right.op(greater, left),
            2 => left.op(at_most, right.op("-", int(1))),
            3 => left.op("+", int(1)).op(at_most, right),
            4 => self.less(&left, &right, !holds).unary("!"),
            5 => left.op("-", right).op(less, int(0)),
            6 => left.op(less, right.cast(self.integer_type())),
            7 => left.cast(self.integer_type()).op(less, right),
            _ => left.op(less, right),
        }
    }

    /// A condition that holds if `index` is between zero and `limit`, or else if it is not.
    fn range_test(&mut self, index: &Expr, limit: &Expr, holds: bool) -> Expr {
        let upper = self.less(index, limit, holds);
        let lower = if self.chance(80) {
            index.op(if holds { ">=" } else { "<" }, int(0))
        } else {
            self.less(&int(-1), index, holds)
        };
        let [both, either] = if holds { ["&&", "||"] } else { ["||", "&&"] };
        if self.slips() {
            return match self.rng.u8(..4) {
                0 => lower.op(either, upper),
                1 => lower.op(both, upper).op(either, self.condition(0)),
                2 => lower,
                _ => upper,
            };
        }
        match self.rng.u8(..12) {
            0 | 1 => upper,
            2 => self.less(&index.cast(index.ty.scalar().promoted().unsigned()), limit, holds),
            3 => self.range_test(index, limit, !holds).unary("!"),
            4 if holds => lower.choose(upper, int(0)),
            5 => lower.op(&both[..1], upper),
            6 => self.condition(1).op(both, upper).op(both, lower),
            7 => lower
                .op(both, upper)
                .op(both, index.op(if holds { "!=" } else { "==" }, self.number(0))),
            8 if holds => index.op("==", int(0)).op("||", lower.op(both, upper)),
            _ => lower.op(both, upper),
        }
    }

    pub(super) fn guard(&mut self, index: &Expr, limit: &Expr) -> Expr {
        self.range_test(index, limit, true)
    }

    /// A limit for an index: the length of an array, or a size.
    fn limit(&mut self) -> Expr {
        match self.store().len {
            Some(len) => len,
            None => self.size(),
        }
    }

    /// Something to guard: a new variable, an old one, or an expression that is written out twice.
    fn subject(&mut self, block: &mut Block) -> Bounded {
        let index = match self.rng.u8(..10) {
            0..2 => self.pick(&self.scope.integers.clone()),
            2..4 => self.number(1),
            _ => {
                let (ty, value) = (self.integer_type(), self.number(2));
                let variable = self.declare(block, "t", ty, Some(value));
                self.scope.mutable.push(variable.clone());
                variable
            }
        };
        let limit = if self.chance(15) { self.number(1).to(Int) } else { self.limit() };
        Bounded { index, limit }
    }

    pub(super) fn guarded(&mut self, block: &mut Block) {
        let subject = self.subject(block);
        let exit = self.exit().filter(|_| self.chance(35));
        let holds = exit.is_none() && self.chance(80);
        let mut condition = self.range_test(&subject.index, &subject.limit, holds);
        if !self.scope.mutable.is_empty() && self.chance(8) {
            // What the first half of the condition has shown may no longer be so.
            let place = self.pick_recent(&self.scope.mutable.clone());
            let change = self.change(place).op(",", int(holds.into()));
            condition = condition.op(if holds { "&&" } else { "||" }, change);
        }
        if self.chance(8) {
            condition = self.declare(block, "verdict", Int, Some(condition));
            if self.chance(40) {
                self.change_integer(block);
            }
        }
        if let Some(exit) = exit {
            block.push(Action::If(condition, vec![exit.into()], vec![]).into());
            self.scope.bounded.push(subject);
            self.scope.depth += 1;
            self.body(block);
            self.scope.depth -= 1;
            return;
        }
        let fill = |this: &mut Self, body: &mut Block| {
            this.scope.bounded.push(subject.clone());
            this.body(body);
        };
        let inside = self.nested(fill);
        let outside = match self.rng.u8(..4) {
            0 if self.slips() => self.nested(fill),
            0 => self.nested(Self::statement),
            _ => vec![],
        };
        let (yes, no) = if holds { (inside, outside) } else { (outside, inside) };
        block.push(Action::If(condition, yes, no).into());
    }

    /// An access in an operand that is evaluated only if a guard allows it.
    pub(super) fn guarded_expression(&mut self, block: &mut Block) {
        let (Bounded { index, limit }, store) = (self.subject(block), self.store());
        let (limit, holds) = (store.len.unwrap_or(limit), self.rng.bool());
        let mut test = self.range_test(&index, &limit, holds);
        if store.base.ty.is_pointer() && self.chance(25) {
            test = match (holds, self.rng.bool()) {
                (true, true) => store.base.op("&&", test),
                (true, false) => store.base.op("!=", int(0)).op("&&", test),
                (false, true) => store.base.unary("!").op("||", test),
                (false, false) => store.base.op("==", int(0)).op("||", test),
            };
        }
        let value = self.part(store.base.at(index), 0);
        let value = match (holds, self.rng.bool()) {
            (true, true) => test.choose(value, int(0)),
            (false, true) => test.choose(int(0), value),
            (true, false) => test.op("&&", value.op(">", int(2))),
            (false, false) => test.op("||", value.op(">", int(2))),
        };
        self.keep_all(block, value);
    }

    fn exit(&mut self) -> Option<Action> {
        if self.scope.is_in_loop && self.chance(80) {
            return Some(if self.rng.bool() { Action::Break } else { Action::Continue });
        }
        let result = self.scope.result.clone()?;
        Some(Action::Return((result != Type::Void).then(|| self.number(1))))
    }

    pub(super) fn leave(&mut self, block: &mut Block) {
        let Some(exit) = self.exit() else { return self.access(block) };
        let condition = self.condition(1);
        let body = self.nested(|this, body| {
            if this.chance(40) {
                this.change_integer(body);
            }
            body.push(exit.into());
        });
        block.push(Action::If(condition, body, vec![]).into());
    }

    pub(super) fn branch(&mut self, block: &mut Block) {
        self.branch_on_integer(block);
        self.access(block);
    }

    pub(super) fn branch_on_integer(&mut self, block: &mut Block) {
        self.declare_integer(block);
        let (condition, yes) = (self.condition(2), self.nested(Self::change_integer));
        let no = if self.rng.bool() { self.nested(Self::statement) } else { vec![] };
        block.push(Action::If(condition, yes, no).into());
    }

    pub(super) fn switch(&mut self, block: &mut Block) {
        self.declare_integer(block);
        let value = self.number(1);
        let mut labels = [None, Some(0), Some(1), Some(2), Some(3), Some(5)];
        self.rng.shuffle(&mut labels);
        let mut cases = Vec::new();
        for label in &labels[..self.rng.usize(2..5)] {
            let body = self.nested(|this, body| {
                this.scope.depth += 1;
                if this.rng.bool() {
                    this.change_integer(body)
                } else {
                    this.statement(body)
                }
                if this.chance(65) {
                    body.push(Action::Break.into());
                }
            });
            cases.push((*label, body));
        }
        block.push(Action::Switch(value, cases).into());
        self.access(block);
    }

    /// A loop of an `int` that stays below a small `limit`, so that it surely ends soon.
    pub(super) fn plain_header(&mut self, counter: &Expr, limit: &Expr) -> Header {
        let (stride, is_prefix) = (int(self.rng.i128(1..4)), self.rng.bool());
        let last = limit.op("-", int(1));
        let below = if self.slips() { "<=" } else { "<" };
        let up = counter.op(below, limit.clone());
        let (start, condition, step) = match self.rng.u8(..10) {
            0..3 => (int(0), up, counter.step("+", is_prefix)),
            3 => (int(self.rng.i128(0..3)), up, counter.assign("+", stride)),
            4 => (int(0), counter.op("<=", last), counter.assign("", counter.op("+", stride))),
            5 => (int(1), up, counter.assign(self.pick(&["*", "<<"]), int(2))),
            6 => (last, counter.op(">=", int(0)), counter.step("-", is_prefix)),
            7 => (last, counter.op(">", int(-1)), counter.assign("-", stride)),
            8 => (last, counter.op(">", int(0)), counter.assign(">>", int(1))),
            _ => (limit.op("/", int(2)), counter.op(">", int(0)), counter.assign("/", int(2))),
        };
        Header { start, condition, step }
    }

    /// A loop whose counter may wrap, miss its bound or run the wrong way.
    fn open_header(&mut self, counter: &Expr, limit: &Expr) -> Header {
        let mut header = self.plain_header(counter, limit);
        let scalar = counter.ty.scalar();
        for _ in 0..self.rng.u8(..3) {
            match self.rng.u8(..9) {
                0 | 1 => header.start = self.number(1),
                2 => header.condition = counter.op(self.pick(&COMPARISONS), self.number(1)),
                3 => header.condition = self.guard(counter, limit),
                4 => header.condition = counter.op("!=", limit.clone()),
                5 => header.step = counter.assign(self.pick(&["+", "+", "-"]), self.number(0)),
                6 => header.step = counter.assign("+", literal(scalar, extreme(self.rng, scalar))),
                7 => header.step = counter.assign("+", work_item("global_size", 0)),
                _ => header.step = self.change(counter.clone()),
            }
        }
        header
    }

    /// A loop at the end of the counter's range, and the index that counts its iterations.
    fn far_header(&mut self, counter: &Expr) -> (Header, Expr) {
        let (scalar, span) = (counter.ty.scalar(), self.size());
        let stride = int(self.rng.i128(1..4));
        let is_up = self.chance(65);
        let edge = literal(scalar, if is_up { scalar.max() } else { scalar.min() });
        let [towards, away] = if is_up { ["+", "-"] } else { ["-", "+"] };
        let tests = if is_up { ["<", "<="] } else { [">", ">="] };
        let start = edge.op(away, span.op("&", int(7)));
        let bound = edge.op(away, self.size().op("&", int(3)));
        let index =
            if is_up { counter.op("-", start.clone()) } else { start.op("-", counter.clone()) };
        let step = if self.rng.bool() {
            counter.step(towards, false)
        } else {
            counter.assign(towards, stride)
        };
        (Header { start, condition: counter.op(self.pick(&tests), bound), step }, index)
    }

    pub(super) fn burn_fuel(&mut self, body: &mut Block) {
        let is_spent = self.scope.fuel.as_ref().unwrap().step("+", true).op(">", int(FUEL));
        body.push(Action::If(is_spent, vec![Action::Break.into()], vec![]).into());
    }

    /// A loop whose bounds come from memory, as over one row of a sparse matrix.
    fn row_loop(&mut self, block: &mut Block) {
        let ty = self.pick(&[Int, Int, UInt, Long, ULong]);
        let counter = self.variable("j", ty, Space::Private);
        let index = Expr::from(&counter);
        let mut start = self.load(0).to(Int).op("&", int(3));
        if self.slips() {
            start = start.op("-", int(2));
        }
        let mut limit = self.load(0).to(Int).op("&", int(7));
        if self.rng.bool() {
            limit = self.declare(block, "end", Int, Some(limit));
        }
        let condition = index.op(self.pick(&["<", "<", "<="]), limit);
        let step = index.assign("+", int(self.pick(&[1, 1, 2, 3])));
        let body = self.nested(|this, body| {
            this.scope.is_in_loop = true;
            this.scope.bounded.push(Bounded { index, limit: int(8) });
            this.body(body);
        });
        block.push(Action::For { counter, start, condition, step, body }.into());
    }

    pub(super) fn counted_loop(&mut self, block: &mut Block) {
        if self.uses_data && self.chance(25) {
            return self.row_loop(block);
        }
        let is_open = self.chance(55);
        let ty = if is_open { self.integer_type() } else { Int };
        let variable = self.variable("j", ty, Space::Private);
        let (counter, limit) = (Expr::from(&variable), self.limit());
        let (Header { start, condition, step }, index) = match is_open {
            true if self.chance(15) => self.far_header(&counter),
            true => (self.open_header(&counter, &limit), counter.clone()),
            false => (self.plain_header(&counter, &limit), counter.clone()),
        };
        // A variable that the loop carries along, such as a running offset.
        let carried = self.chance(25).then(|| {
            let (ty, start) = (self.integer_type(), self.number(0));
            self.declare(block, "t", ty, Some(start))
        });
        let mut body = self.nested(|this, body| {
            this.scope.is_in_loop = true;
            if is_open {
                this.burn_fuel(body);
            }
            this.scope.bounded.push(Bounded { index, limit: limit.clone() });
            if let Some(index) = carried.clone() {
                this.scope.bounded.push(Bounded { index, limit: limit.clone() });
            }
            if is_open && this.chance(30) {
                this.scope.mutable.push(counter.clone());
                if this.chance(50) {
                    let change = this.change(counter.clone());
                    body.push(Action::If(this.condition(0), vec![change.into()], vec![]).into());
                }
            }
            this.body(body);
            if let Some(carried) = carried.clone() {
                body.push(this.change(carried).into());
            }
        });
        if !is_open || self.chance(60) {
            block.push(Action::For { counter: variable, start, condition, step, body }.into());
        } else {
            block.push(Action::Declare(variable, Some(start)).into());
            block.push(Statement::from(match self.rng.u8(..5) {
                0 => Action::DoWhile(body, step.op(",", condition)),
                1 => Action::While(counter.step("-", false).op(">", int(0)), body),
                form => {
                    body.push(step.into());
                    if form == 2 {
                        Action::DoWhile(body, condition)
                    } else {
                        Action::While(condition, body)
                    }
                }
            }));
            // What it is after the loop depends on how that ended.
            self.scope.integers.extend([counter.clone(), counter]);
        }
        self.scope.integers.extend(carried);
    }
}
