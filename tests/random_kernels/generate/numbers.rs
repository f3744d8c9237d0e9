//! Expressions and statements of arithmetic.

use super::Generator;
use crate::launch::extreme;
use crate::tree::*;
use crate::types::{INTEGERS, Scalar::*, Type};

impl Generator<'_> {
    pub(super) fn constant(&mut self) -> Expr {
        let scalar = if self.chance(75) { Int } else { self.pick(&INTEGERS) };
        match self.rng.u8(..20) {
            0 => literal(scalar, extreme(self.rng, scalar)),
            1 => literal(scalar, self.rng.i128(-4..0)),
            _ => literal(scalar, self.rng.i128(0..9)),
        }
    }

    /// An `int` that is near zero and the same in all work-items.
    pub(super) fn size(&mut self) -> Expr {
        let sizes = self.scope.sizes.clone();
        if self.chance(70) { self.pick(&sizes) } else { int(self.rng.i128(1..9)) }
    }

    fn leaf(&mut self) -> Expr {
        match self.rng.u8(..20) {
            0..4 => self.constant(),
            4..6 => {
                let all = [
                    "global_id",
                    "global_size",
                    "global_offset",
                    "local_id",
                    "local_size",
                    "group_id",
                    "num_groups",
                ];
                let what = self.pick(&all[..if self.uses_groups { 7 } else { 3 }]);
                let axes = if self.chance(10) { 3 } else { self.axes };
                work_item(what, self.rng.usize(..axes))
            }
            6..11 if !self.scope.bounded.is_empty() => {
                self.pick_recent(&self.scope.bounded.clone()).index
            }
            _ => self.pick(&self.scope.integers.clone()),
        }
    }

    /// An integer without side effects.
    pub(super) fn number(&mut self, depth: usize) -> Expr {
        if depth == 0 || self.chance(20) {
            return self.leaf();
        }
        let left = self.number(depth - 1);
        let right = if self.chance(60) { self.leaf() } else { self.number(depth - 1) };
        match self.rng.u8(..42) {
            0..6 => left.op("+", right),
            6..9 => left.op("-", right),
            9..12 => left.op("*", right),
            12..14 => left.op("*", self.size()).op("+", right),
            14..18 | 36.. if self.scope.is_pure => left.op("-", right),
            14..18 => left.op(self.pick(&["/", "%"]), self.divisor(right)),
            18..21 => left.op(self.pick(&["&", "&", "|", "^"]), right),
            21..24 => left.op(self.pick(&["<<", ">>", ">>"]), self.shift(right)),
            24..27 => left.cast(self.pick(&INTEGERS)),
            27 => left.unary(self.pick(&["-", "-", "~", "!", "+(bool)"])),
            28..30 => self.condition(depth - 1).choose(left, right),
            30 => left.op(self.pick(&COMPARISONS), right),
            31..33 => {
                uniform_builtin(self.integer_type(), self.pick(&["min", "max"]), [left, right])
            }
            33..35 => self.integer_function(left, right),
            35 => {
                let value = self.float(depth);
                self.truncate(value)
            }
            36 => self.pure_call(left, right),
            37 if self.chance(30) => {
                left.op("+", builtin(ULong, "sizeof", [right.op("/", int(1))]))
            }
            _ if self.uses_data && !self.scope.stores.is_empty() => self.load(depth - 1),
            _ => left.op("+", self.constant()),
        }
    }

    fn divisor(&mut self, any: Expr) -> Expr {
        match self.rng.u8(..8) {
            _ if self.slips() => any,
            0..3 => literal(self.integer_type(), self.rng.i128(1..9)),
            3..5 => self.size(),
            5 => any.op("&", int(7)).op("+", int(1)),
            6 => uniform_builtin(self.integer_type(), "max", [any, int(1)]),
            _ => any.op("|", int(1)),
        }
    }

    /// OpenCL takes a shift's count modulo the width.
    fn shift(&mut self, any: Expr) -> Expr {
        match self.rng.u8(..8) {
            0..5 => int(self.rng.i128(0..4)),
            5 => int(self.pick(&[7, 8, 15, 24, 28, 30, 31, 32, 33, 61, 63, 64, 65])),
            _ => any,
        }
    }

    fn integer_function(&mut self, left: Expr, right: Expr) -> Expr {
        let (scalar, wide) = (self.integer_type(), self.pick(&[Int, UInt]));
        match self.rng.u8(..10) {
            0 | 1 => builtin(scalar.unsigned(), "abs", [left.to(scalar)]),
            2 => builtin(scalar.unsigned(), "abs_diff", [left.to(scalar), right.to(scalar)]),
            3 => uniform_builtin(scalar, self.pick(&["popcount", "clz"]), [left]),
            4 => uniform_builtin(scalar, self.pick(&["hadd", "add_sat", "sub_sat"]), [left, right]),
            5 => uniform_builtin(wide, "mul24", [left, right]),
            6 => uniform_builtin(wide, "mad24", [left, self.size(), right]),
            7 => uniform_builtin(scalar, "select", [left, right, self.condition(0)]),
            8 => builtin(
                scalar,
                &format!("convert_{}{}", scalar.name(), self.pick(&["", "_sat"])),
                [left],
            ),
            _ => {
                let to = left.ty.scalar().unsigned();
                builtin(to, &format!("as_{}", to.name()), [left])
            }
        }
    }

    /// An `int` that is 0 or 1.
    pub(super) fn condition(&mut self, depth: usize) -> Expr {
        match self.rng.u8(..10) {
            0..2 if depth > 0 => {
                self.condition(depth - 1).op(self.pick(&["&&", "||"]), self.condition(depth - 1))
            }
            2 if depth > 0 => self.condition(depth - 1).unary("!"),
            3 => self.leaf().op("&", int(1)).op("==", int(0)),
            _ => self.number(depth).op(self.pick(&COMPARISONS), self.leaf()),
        }
    }

    /// Products are by powers of two, so that fusing them with a sum changes nothing.
    pub(super) fn float(&mut self, depth: usize) -> Expr {
        match self.rng.u8(..8) {
            0..3 if !self.scope.floats.is_empty() => self.pick(&self.scope.floats.clone()),
            _ if depth == 0 => self.leaf().cast(Float),
            0..4 => self.float(depth - 1).op("*", real(self.pick(&[0.25, 0.5, 2.0]))),
            4 if self.slips() => {
                self.float(depth - 1).op("*", real(self.pick(&[-256.0, 4294967296.0])))
            }
            4..6 => self.float(depth - 1).op(self.pick(&["+", "+", "-"]), self.leaf()),
            _ => self.number(depth - 1).op("+", real(self.pick(&[0.25, 0.5, 1.75]))),
        }
    }

    pub(super) fn truncate(&mut self, float: Expr) -> Expr {
        let to = self.integer_type();
        match self.rng.u8(..5) {
            0 => builtin(to, &format!("convert_{}", to.name()), [float]),
            1 => builtin(to, &format!("convert_{}_sat", to.name()), [float]),
            _ => float.cast(to),
        }
    }

    /// An assignment of any kind to a scalar.
    pub(super) fn change(&mut self, place: Expr) -> Expr {
        if place.ty == Float.into() {
            return place.assign(self.pick(&["", "", "+", "-"]), self.float(1));
        }
        let value = self.number(1);
        match self.rng.u8(..20) {
            0..6 => place.assign("", value),
            6..10 => place.step(self.pick(&["+", "+", "-"]), self.rng.bool()),
            10..15 => place.assign(self.pick(&["+", "+", "-", "*", "&", "|", "^"]), value),
            15..17 => place.assign(self.pick(&["/", "%"]), self.divisor(value)),
            17..19 => place.assign(self.pick(&["<<", ">>"]), self.shift(value)),
            _ => place.assign(self.pick(&["", "+", "-"]), self.float(1)),
        }
    }

    pub(super) fn change_integer(&mut self, block: &mut Block) {
        if self.scope.mutable.is_empty() {
            return self.declare_integer(block);
        }
        let place = self.pick_recent(&self.scope.mutable.clone());
        if !matches!(*place.kind, Kind::Swizzle(..)) && self.chance(20) {
            // An analysis that only looks for the variable's name misses these.
            if self.rng.bool() {
                return block.push(self.changing_call(place).into());
            }
            let alias = self.declare(block, "alias", place.address().ty, Some(place.address()));
            block.push(self.change(alias.pointee()).into());
            return self.scope.mutable.push(alias.pointee());
        }
        block.push(self.change(place).into());
    }

    pub(super) fn declare_integer(&mut self, block: &mut Block) {
        let (ty, value) = (self.integer_type(), self.number(2));
        let variable = if self.slips() || self.chance(15) {
            let variable = self.declare(block, "t", ty, None);
            let otherwise = if self.is_careless {
                vec![]
            } else {
                vec![variable.assign("", self.leaf()).into()]
            };
            block.push(
                Action::If(self.condition(1), vec![variable.assign("", value).into()], otherwise)
                    .into(),
            );
            variable
        } else {
            self.declare(block, "t", ty, Some(value))
        };
        self.scope.integers.extend([variable.clone(), variable.clone()]);
        self.scope.mutable.push(variable.clone());
        self.keep(block, variable);
    }

    /// A float that is split by a built-in function, which writes one part through a pointer.
    pub(super) fn float_statement(&mut self, block: &mut Block) {
        let name = self.pick(&["fract", "modf", "frexp", "sincos"]);
        let second = Type::from(if name == "frexp" { Int } else { Float });
        let store = match self.store_where(|it| it.is_writable && it.base.ty.element() == second) {
            Some(store) => store,
            None => {
                let len = self.rng.usize(1..6);
                self.private_array(block, second.array(len))
            }
        };
        let x = if name == "sincos" { real(0.0) } else { self.float(1) };
        let call = builtin(Float, name, [x, self.element(&store, 1).address()]);
        let variable = self.declare(block, "f", Float, Some(call));
        self.scope.floats.push(variable.clone());
        self.keep(block, variable.op("*", real(64.0)).cast(Int));
        let written = self.element(&store, 1);
        self.keep_all(block, written);
    }

    /// A vector of this type.
    pub(super) fn vector(&mut self, ty: &Type) -> Expr {
        let Type::Vector(scalar, count) = *ty else { unreachable!("{ty:?} is no vector") };
        let alike = Vec::from_iter(
            self.scope.vectors.iter().filter(|it| it.ty.scalar() == scalar).cloned(),
        );
        if !alike.is_empty() && self.chance(50) {
            let source = self.pick(&alike);
            let len = source.ty.scalars().len();
            return source.swizzle((0..count).map(|_| self.rng.usize(..len)).collect());
        }
        if self.chance(20) {
            return self.leaf().to(scalar).cast(ty.clone());
        }
        Expr::new(ty.clone(), Kind::List((0..count).map(|_| self.leaf().to(scalar)).collect()))
    }

    pub(super) fn vector_statement(&mut self, block: &mut Block) {
        let (scalar, count) =
            (self.pick(&[Int, Int, UInt, UChar, Short, Long]), self.pick(&[2, 3, 4, 4, 8]));
        let ty = Type::Vector(scalar, count);
        let start = self.vector(&ty);
        let vector = self.declare(block, "v", ty.clone(), Some(start));
        self.scope.vectors.push(vector.clone());
        let operand = self.vector(&ty);
        let change = match self.rng.u8(..8) {
            0..2 => vector.assign(self.pick(&["+", "-", "*", "^", ">>"]), operand),
            2..4 => {
                let divisor =
                    if self.slips() { operand } else { operand.op("|", literal(scalar, 1)) };
                vector.assign("", vector.op(self.pick(&["/", "%"]), divisor))
            }
            4 => {
                let mut lanes = Vec::from_iter(0..count);
                self.rng.shuffle(&mut lanes);
                let pair = vector.swizzle(lanes[..2].to_vec());
                pair.assign(self.pick(&["", "+"]), self.vector(&pair.ty))
            }
            5 => {
                let floats = self.vector(&Type::Vector(Float, count));
                vector.assign("", builtin(ty.clone(), &format!("convert_{}", ty.name()), [floats]))
            }
            _ => {
                let lane = vector.swizzle(vec![self.rng.usize(..count)]);
                self.change(lane)
            }
        };
        block.push(change.into());
        let lane = vector.swizzle(vec![self.rng.usize(..count)]);
        self.scope.integers.push(lane.clone());
        self.scope.mutable.push(lane);
        self.keep_all(block, vector);
    }
}
