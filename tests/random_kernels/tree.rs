//! The syntax tree of a generated kernel. Its constructors give each expression its type.

use crate::types::{Field, Scalar, Scalar::*, Space, Type};
use std::cell::Cell;
use std::rc::Rc;

pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub space: Space,
    /// Its number among all the variables of a kernel and its helpers.
    pub slot: usize,
}

#[derive(Clone)]
pub struct Expr {
    pub ty: Type,
    pub kind: Rc<Kind>,
}

pub type Operator = &'static str;

pub enum Kind {
    Integer(i128),
    Real(f32),
    /// A name that the model need not know, such as a sampler's.
    Word(&'static str),
    Variable(Rc<Variable>),
    Unary(Operator, Expr),
    Binary(Operator, Expr, Expr),
    Choose(Expr, Expr, Expr),
    Cast(Expr),
    /// The operator is empty for a plain assignment.
    Assign(Operator, Expr, Expr),
    /// `++` or `--`, for the operator `+` or `-`.
    Step {
        operator: Operator,
        place: Expr,
        is_prefix: bool,
    },
    Index(Expr, Expr),
    Deref(Expr),
    Address(Expr),
    Member(Expr, Field),
    Swizzle(Expr, Vec<usize>),
    /// A vector literal, or the initialiser of an array or a struct.
    List(Vec<Expr>),
    Builtin(String, Vec<Expr>),
    Call(Rc<Function>, Vec<Expr>),
}

pub const COMPARISONS: [Operator; 6] = ["<", "<=", ">", ">=", "==", "!="];

pub fn int(value: i128) -> Expr {
    literal(Int, value)
}

pub fn literal(scalar: Scalar, value: i128) -> Expr {
    match scalar {
        Float => real(value as f32),
        _ if scalar.size() < 4 => int(scalar.wrap(value)).cast(scalar),
        _ => Expr::new(scalar, Kind::Integer(scalar.wrap(value))),
    }
}

pub fn real(value: f32) -> Expr {
    Expr::new(Float, Kind::Real(value))
}

pub fn builtin<const N: usize>(ty: impl Into<Type>, name: &str, arguments: [Expr; N]) -> Expr {
    Expr::new(ty, Kind::Builtin(name.into(), arguments.into()))
}

/// A built-in function whose arguments and result all have one type.
pub fn uniform_builtin<const N: usize>(scalar: Scalar, name: &str, arguments: [Expr; N]) -> Expr {
    builtin(scalar, name, arguments.map(|it| it.to(scalar)))
}

/// Such as `get_global_id(0)`.
pub fn work_item(what: &str, axis: usize) -> Expr {
    builtin(ULong, &format!("get_{what}"), [int(axis as i128)])
}

impl From<&Rc<Variable>> for Expr {
    fn from(variable: &Rc<Variable>) -> Self {
        Self::new(variable.ty.clone(), Kind::Variable(variable.clone()))
    }
}

impl Expr {
    pub fn new(ty: impl Into<Type>, kind: Kind) -> Self {
        Self { ty: ty.into(), kind: Rc::new(kind) }
    }

    pub fn unary(&self, operator: Operator) -> Self {
        let ty = match (operator, &self.ty) {
            ("!" | "+(bool)", _) => Int.into(),
            (_, Type::Scalar(scalar)) => scalar.promoted().into(),
            (_, vector) => vector.clone(),
        };
        Self::new(ty, Kind::Unary(operator, self.clone()))
    }

    pub fn op(&self, operator: Operator, right: Self) -> Self {
        let ty = match (self.value_type(), right.value_type()) {
            (_, right) if operator == "," => right,
            _ if COMPARISONS.contains(&operator) || matches!(operator, "&&" | "||") => Int.into(),
            (Type::Pointer { .. }, Type::Pointer { .. }) => Long.into(),
            (Type::Scalar(left), _) if matches!(operator, "<<" | ">>") => left.promoted().into(),
            (Type::Scalar(left), Type::Scalar(right)) => left.common(right).into(),
            (Type::Scalar(_), other) | (other, _) => other,
        };
        Self::new(ty, Kind::Binary(operator, self.clone(), right))
    }

    pub fn choose(&self, yes: Self, no: Self) -> Self {
        let ty = match (yes.value_type(), &no.ty) {
            (Type::Scalar(yes), Type::Scalar(no)) => yes.common(*no).into(),
            (other, _) => other,
        };
        Self::new(ty, Kind::Choose(self.clone(), yes, no))
    }

    pub fn cast(&self, ty: impl Into<Type>) -> Self {
        Self::new(ty, Kind::Cast(self.clone()))
    }

    /// With a cast only if it has another type.
    pub fn to(&self, scalar: Scalar) -> Self {
        if self.ty == scalar.into() { self.clone() } else { self.cast(scalar) }
    }

    pub fn assign(&self, operator: Operator, value: Self) -> Self {
        Self::new(self.ty.clone(), Kind::Assign(operator, self.clone(), value))
    }

    pub fn step(&self, operator: Operator, is_prefix: bool) -> Self {
        Self::new(self.ty.clone(), Kind::Step { operator, place: self.clone(), is_prefix })
    }

    pub fn at(&self, index: Self) -> Self {
        Self::new(self.ty.element(), Kind::Index(self.clone(), index))
    }

    pub fn pointee(&self) -> Self {
        Self::new(self.ty.element(), Kind::Deref(self.clone()))
    }

    pub fn address(&self) -> Self {
        let (space, is_const) = self.home();
        Self::new(self.ty.clone().pointer(space, is_const), Kind::Address(self.clone()))
    }

    pub fn member(&self, field: Field) -> Self {
        Self::new(field.ty.clone(), Kind::Member(self.clone(), field))
    }

    pub fn swizzle(&self, lanes: Vec<usize>) -> Self {
        let ty = match lanes.len() {
            1 => self.ty.element(),
            count => Type::Vector(self.ty.scalar(), count),
        };
        Self::new(ty, Kind::Swizzle(self.clone(), lanes))
    }

    /// Its type once an array has become a pointer.
    pub fn value_type(&self) -> Type {
        match &self.ty {
            Type::Array(..) => {
                let (space, is_const) = self.home();
                self.ty.element().pointer(space, is_const)
            }
            other => other.clone(),
        }
    }

    /// The address space of a place, and whether it is `const`.
    pub fn home(&self) -> (Space, bool) {
        match &*self.kind {
            Kind::Variable(variable) => (variable.space, variable.space == Space::Constant),
            Kind::Index(base, _)
            | Kind::Deref(base)
            | Kind::Member(base, _)
            | Kind::Swizzle(base, _) => match base.ty {
                Type::Pointer { space, is_const, .. } => (space, is_const),
                _ => base.home(),
            },
            _ => unreachable!("`{self}` is no place"),
        }
    }
}

pub type Block = Vec<Statement>;

pub struct Statement {
    pub action: Action,
    /// The line of its expressions within the kernel's text. Printing sets it.
    pub line: Cell<usize>,
}

pub enum Action {
    Declare(Rc<Variable>, Option<Expr>),
    Evaluate(Expr),
    If(Expr, Block, Block),
    For {
        counter: Rc<Variable>,
        start: Expr,
        condition: Expr,
        step: Expr,
        body: Block,
    },
    While(Expr, Block),
    DoWhile(Block, Expr),
    /// A case without a value is the default.
    Switch(Expr, Vec<(Option<i128>, Block)>),
    Break,
    Continue,
    Return(Option<Expr>),
    Barrier,
}

impl From<Action> for Statement {
    fn from(action: Action) -> Self {
        Self { action, line: Cell::new(0) }
    }
}

impl From<Expr> for Statement {
    fn from(expr: Expr) -> Self {
        Action::Evaluate(expr).into()
    }
}

pub struct Function {
    pub name: String,
    pub result: Type,
    pub parameters: Vec<Rc<Variable>>,
    pub body: Block,
}

/// A kernel and all that it uses.
pub struct Unit {
    /// Declarations in the `constant` address space.
    pub tables: Block,
    pub helpers: Vec<Rc<Function>>,
    pub kernel: Function,
    pub variables: usize,
    /// How many axes the kernel expects its grid to have.
    pub axes: usize,
    /// Whether it has a barrier that may depend on the work-item, and so may be refused.
    pub may_diverge: bool,
}
