//! Makes a random kernel. It only aims at a right or a wrong one: the model has the last word.
//!
//! Whatever the data and the arguments, every loop ends soon.

mod accesses;
mod barriers;
mod control;
mod helpers;
mod numbers;
mod pointers;

use crate::tree::*;
use crate::types::{INTEGERS, Record, Scalar, Scalar::*, Space, Type};
use fastrand::Rng;
use std::rc::Rc;

/// An array or a pointer that may be subscripted.
#[derive(Clone)]
struct Store {
    base: Expr,
    /// How many elements it has, unless that is for the launch to choose.
    len: Option<Expr>,
    /// If work-items share and write it, the index that is this one's alone.
    own: Option<Expr>,
    is_writable: bool,
}

/// An integer that a guard or a loop has put at or above zero and below `limit`.
#[derive(Clone)]
struct Bounded {
    index: Expr,
    limit: Expr,
}

#[derive(Clone, Default)]
struct Scope {
    integers: Vec<Expr>,
    /// The `int`s that are near zero in every launch, and the same in all work-items.
    sizes: Vec<Expr>,
    /// The integers that any statement may change.
    mutable: Vec<Expr>,
    floats: Vec<Expr>,
    vectors: Vec<Expr>,
    bounded: Vec<Bounded>,
    /// In the order of their declarations, so each outlives those after it.
    stores: Vec<Store>,
    images: Vec<Expr>,
    /// What values are added to, so that they reach the output.
    sum: Option<Expr>,
    /// What counts the accesses that run, so that it depends on the way through the kernel.
    tally: Option<Expr>,
    /// Counts the iterations of loops that might not end.
    fuel: Option<Expr>,
    /// The function's result type, unless it may not return early.
    result: Option<Type>,
    is_in_loop: bool,
    /// Whether expressions must not fault.
    is_pure: bool,
    depth: usize,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    name: &'a str,
    is_careless: bool,
    /// Whether indices and conditions may depend on memory, which no launch can prove.
    uses_data: bool,
    uses_groups: bool,
    /// Whether it has few accesses, so that the proof for one is not hidden behind another's.
    is_lean: bool,
    axes: usize,
    /// The usual element type, so that pointers can have several origins.
    favourite: Type,
    scope: Scope,
    helpers: Vec<Rc<Function>>,
    variables: usize,
}

pub fn generate(rng: &mut Rng, name: &str, is_careless: bool) -> Unit {
    let is_lean = rng.u8(..100) < 35;
    let mut generator = Generator {
        uses_data: !is_lean && rng.u8(..100) < 45,
        is_lean,
        uses_groups: rng.u8(..100) < 25,
        axes: [1, 1, 1, 2, 2, 3][rng.usize(..6)],
        rng,
        name,
        is_careless,
        favourite: Int.into(),
        scope: Scope::default(),
        helpers: Vec::new(),
        variables: 0,
    };
    generator.favourite = generator.element_type();
    generator.unit()
}

impl Generator<'_> {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    /// Whether to make a mistake here.
    fn slips(&mut self) -> bool {
        self.is_careless && self.chance(22)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    /// Prefers the last items, which are the nearest declarations.
    fn pick_recent<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len()).max(self.rng.usize(..items.len()))].clone()
    }

    fn variable(&mut self, stem: &str, ty: impl Into<Type>, space: Space) -> Rc<Variable> {
        let slot = self.variables;
        self.variables += 1;
        Rc::new(Variable { name: format!("{stem}{slot}"), ty: ty.into(), space, slot })
    }

    fn declare(
        &mut self,
        block: &mut Block,
        stem: &str,
        ty: impl Into<Type>,
        value: Option<Expr>,
    ) -> Expr {
        let variable = self.variable(stem, ty, Space::Private);
        block.push(Action::Declare(variable.clone(), value).into());
        (&variable).into()
    }

    /// A block with a scope of its own.
    fn nested(&mut self, fill: impl FnOnce(&mut Self, &mut Block)) -> Block {
        let (outer, mut block) = (self.scope.clone(), Block::new());
        self.scope.depth += 1;
        fill(self, &mut block);
        self.scope = outer;
        block
    }

    fn integer_type(&mut self) -> Scalar {
        if self.chance(40) { Int } else { self.pick(&INTEGERS) }
    }

    fn element_type(&mut self) -> Type {
        match self.rng.u8(..20) {
            0..9 => self.favourite.clone(),
            9..11 => Float.into(),
            11..13 => Type::Vector(Int, 4),
            13..15 => Type::Record(Record::Item),
            _ => self.pick(&INTEGERS).into(),
        }
    }

    fn unit(mut self) -> Unit {
        let (mut parameters, mut tables, mut body) = (Vec::new(), Block::new(), Block::new());
        let id = self.ids(&mut body);
        let out = self.buffers(&mut parameters, &id);
        self.scalars(&mut parameters);
        if self.chance(10) {
            let ty = self.element_type().array(self.rng.usize(1..8));
            let table = self.variable(&format!("{}_table", self.name), ty, Space::Constant);
            let values = self.initialiser(&table.ty, true);
            self.add_array((&table).into());
            tables.push(Action::Declare(table, Some(values)).into());
        }
        let sum = self.start_function(&mut body);
        let may_diverge = self.is_careless && self.chance(8);
        if !self.is_lean && self.chance(18) {
            self.cooperate(&mut parameters, &mut body);
        }
        self.scope.result = Some(Type::Void);
        if may_diverge {
            self.doubtful_barrier(&mut body);
        } else if self.is_lean {
            let forms =
                [Self::far_reach, Self::guarded, Self::counted_loop, Self::guarded_expression];
            self.pick(&forms)(&mut self, &mut body);
        } else {
            (0..self.rng.u8(1..=3)).for_each(|_| self.statement(&mut body));
        }
        body.push(out.at(id).assign("", sum).into());
        let kernel = Function { name: self.name.into(), result: Type::Void, parameters, body };
        Unit {
            tables,
            helpers: self.helpers,
            kernel,
            variables: self.variables,
            axes: self.axes,
            may_diverge,
        }
    }

    /// Declares the function's sum, which it gives, and its fuel.
    fn start_function(&mut self, body: &mut Block) -> Expr {
        let sum = self.declare(body, "sum", UInt, Some(int(1)));
        self.scope.sum = Some(sum.clone());
        self.scope.fuel = Some(self.declare(body, "fuel", Int, Some(int(0))));
        sum
    }

    /// Declares the global ids, and gives a number that no other work-item has.
    fn ids(&mut self, body: &mut Block) -> Expr {
        let subtracts_offset = self.axes > 1 || self.chance(50);
        let mut linear: Option<Expr> = None;
        for axis in (0..self.axes).rev() {
            let ty = if self.chance(85) {
                self.pick(&[Int, Int, UInt, ULong])
            } else {
                self.integer_type()
            };
            let mut position = work_item("global_id", axis);
            let id = self.declare(body, "i", ty, Some(position.clone()));
            self.scope.integers.extend([id.clone(), id.clone()]);
            if subtracts_offset {
                position = position.op("-", work_item("global_offset", axis));
            } else if self.chance(70) {
                return id;
            }
            linear = Some(match linear {
                Some(outer) => outer.op("*", work_item("global_size", axis)).op("+", position),
                None => position,
            });
        }
        let ty = self.pick(&[Int, Int, UInt, ULong]);
        self.declare(body, "id", ty, linear)
    }

    /// Adds the parameters that are buffers and images, and gives the output.
    fn buffers(&mut self, parameters: &mut Vec<Rc<Variable>>, id: &Expr) -> Expr {
        let mut add = |this: &mut Self, stem, ty| {
            parameters.push(this.variable(stem, ty, Space::Private));
            Expr::from(parameters.last().unwrap())
        };
        let out = add(self, "out", Type::from(UInt).pointer(Space::Global, false));
        for _ in 0..self.pick(&[1, 1, 2]) {
            let space = if self.chance(20) { Space::Constant } else { Space::Global };
            let ty = self.element_type().pointer(space, true);
            let base = add(self, "in", ty);
            self.scope.stores.push(Store { base, len: None, own: None, is_writable: false });
        }
        if self.chance(45) {
            let ty = self.element_type().pointer(Space::Global, false);
            let (base, own) = (add(self, "both", ty), Some(id.clone()));
            self.scope.stores.push(Store { base, len: None, own, is_writable: true });
        }
        for is_written in [false, true] {
            if self.chance(4) {
                let image = add(self, "image", Type::Image { is_written });
                self.scope.images.push(image);
            }
        }
        out
    }

    /// Adds the parameters that are passed by value. A launch keeps those named `n` small.
    fn scalars(&mut self, parameters: &mut Vec<Rc<Variable>>) {
        for _ in 0..self.rng.u8(1..=2) {
            let size = self.variable("n", Int, Space::Private);
            self.scope.sizes.push((&size).into());
            self.scope.integers.push((&size).into());
            parameters.push(size);
        }
        for _ in 0..self.rng.u8(1..=2) {
            let ty = match self.rng.u8(..12) {
                0 => Type::Record(Record::Settings),
                1 => Type::Vector(Int, 4),
                2 => Float.into(),
                _ => self.integer_type().into(),
            };
            parameters.push(self.variable("a", ty, Space::Private));
            let value = Expr::from(parameters.last().unwrap());
            let parts = match value.ty {
                Type::Record(record) => {
                    let mut fields =
                        Vec::from_iter(record.fields().into_iter().map(|it| value.member(it)));
                    let table = fields.pop().unwrap();
                    fields.push(table.at(int(self.rng.i128(0..3))));
                    self.add_array(table);
                    vec![self.pick(&fields), self.pick(&fields)]
                }
                Type::Vector(..) => {
                    self.scope.vectors.push(value.clone());
                    vec![
                        value.swizzle(vec![self.rng.usize(..4)]),
                        value.swizzle(vec![self.rng.usize(..4)]),
                    ]
                }
                Type::Scalar(Float) => {
                    self.scope.floats.push(value);
                    continue;
                }
                _ => vec![value],
            };
            self.scope.integers.extend(parts.clone());
            if self.chance(40) {
                self.scope.mutable.extend(parts);
            }
        }
    }

    fn add_array(&mut self, base: Expr) {
        let Type::Array(_, len) = base.ty else { unreachable!("`{base}` is no array") };
        let (len, is_writable) = (Some(int(len as i128)), !base.home().1);
        self.scope.stores.push(Store { base, len, own: None, is_writable });
    }

    /// Adds one statement, or a few that belong together.
    fn statement(&mut self, block: &mut Block) {
        if !self.scope.images.is_empty() && self.chance(40) {
            return self.image_access(block);
        }
        let last = [100, 78, 48][self.scope.depth.min(2)];
        match self.rng.u8(..last) {
            0..16 => self.access(block),
            16..22 => self.change_integer(block),
            22..26 => self.declare_integer(block),
            26..29 => self.vector_access(block),
            29..32 => self.atomic(block),
            32..35 => self.float_statement(block),
            35..38 => self.vector_statement(block),
            38..41 => self.guarded_expression(block),
            41..44 => self.leave(block),
            44..48 => self.pointer_variable(block),
            48..56 | 78..84 => self.guarded(block),
            56..66 | 84..92 => self.counted_loop(block),
            66..68 => self.walk(block),
            68 => self.shadow(block),
            69 | 95 => self.switch(block),
            70..72 => self.branch(block),
            72..75 | 92..95 => self.call_with_pointer(block),
            _ => self.private_object(block),
        }
    }

    /// A block with a variable of the same name as one outside it.
    fn shadow(&mut self, block: &mut Block) {
        let Some(Bounded { index, limit }) = self.scope.bounded.last().cloned() else {
            return self.guarded(block);
        };
        let name = index.to_string();
        if !matches!(*index.kind, Kind::Variable(_)) || !name.starts_with(['t', 'j']) {
            return self.access(block);
        }
        let body = self.nested(|this, body| {
            let is_visible = |expr: &Expr| !expr.to_string().contains(&name);
            let scope = &mut this.scope;
            scope.tally.take_if(|it| !is_visible(it));
            scope.integers.retain(is_visible);
            scope.mutable.retain(is_visible);
            scope.bounded.retain(|it| is_visible(&it.index) && is_visible(&it.limit));
            let (ty, value) = (this.integer_type(), this.number(1));
            let twin = Rc::into_inner(this.variable("", ty, Space::Private)).unwrap();
            let twin = Rc::new(Variable { name: name.clone(), ..twin });
            body.push(Action::Declare(twin.clone(), Some(value)).into());
            if is_visible(&limit) {
                this.scope.bounded.push(Bounded { index: (&twin).into(), limit });
            }
            this.access(body);
        });
        block.push(Action::If(self.condition(0), body, vec![]).into());
    }

    /// Statements that end with an access, which is likely to use the newest index and store.
    fn body(&mut self, block: &mut Block) {
        for _ in 0..self.pick(&[0, 0, 1, 1, 2]) {
            match self.rng.u8(..3) {
                _ if !self.is_lean => self.statement(block),
                0 => self.change_integer(block),
                1 => self.leave(block),
                _ => {}
            }
        }
        self.access(block);
    }

    /// Mixes an integer into the sum.
    fn keep(&mut self, block: &mut Block, value: Expr) {
        let sum = self.scope.sum.clone().unwrap();
        // A wider value would make the addition signed, and hide its upper half.
        let value = match value.ty.scalar() {
            Long | ULong => value.to(ULong).op("%", literal(UInt, 0xffff_fffb)),
            _ => value,
        };
        block.push(sum.assign("", sum.op("*", int(31)).op("+", value)).into());
    }
}
