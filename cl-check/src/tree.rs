//! A source as a typed tree. The parser makes it, the analyses read it, and the printer writes it.
//!
//! It has fewer forms than C. Every conversion and every read of memory is a node. `p[i]` is
//! `*(p + i)`, `x += 1` is `x = x + 1`, and a variable without an initialiser starts as zero.

use crate::types::{Kind, Type};
use cl_source::{Line, Pixels, Space};
use std::ops::Range;
use std::rc::Rc;

/// Why something cannot be checked.
#[derive(Clone, Debug)]
pub(crate) struct Stop {
    pub line: Line,
    pub reason: String,
    /// It is one of the [`limits`](crate::limits).
    pub is_limit: bool,
}

pub(crate) type Result<T> = std::result::Result<T, Stop>;

pub(crate) fn stop<T>(line: Line, reason: impl Into<String>) -> Result<T> {
    Err(Stop { line, reason: reason.into(), is_limit: false })
}

/// `what` ends in the limit's value.
pub(crate) fn past_limit<T>(line: Line, what: String) -> Result<T> {
    Err(Stop { line, reason: what, is_limit: true })
}

#[derive(Default)]
pub(crate) struct Unit {
    pub functions: Vec<Function>,
    /// Those that have a body, in order.
    pub defined: Vec<usize>,
    pub variables: Vec<Variable>,
    /// The assignment that gives each variable in constant memory its value, in order.
    pub constants: Vec<Expr>,
    /// Kernels whose heads could not be read.
    pub lost_kernels: Vec<(Rc<str>, Stop)>,
    /// Those that `#pragma OPENCL EXTENSION` enables.
    pub extensions: Vec<Rc<str>>,
    /// Something in it was not understood.
    pub has_refusals: bool,
    pub has_met_limit: bool,
}

pub(crate) struct Function {
    pub name: Rc<str>,
    pub line: Line,
    pub is_kernel: bool,
    pub result: Kind,
    pub parameter_kinds: Vec<Kind>,
    /// Those that are printed again, such as `reqd_work_group_size(8, 8, 1)`.
    pub attributes: Vec<String>,
    pub definition: Result<Definition>,
}

pub(crate) struct Definition {
    /// The variable that `return` assigns to, the parameters, and then all the others.
    pub variables: Range<usize>,
    pub parameters: Range<usize>,
    pub body: Vec<Statement>,
}

pub(crate) struct Variable {
    pub name: Rc<str>,
    pub ty: Type,
    pub role: Role,
    /// The indices of the first and the last token of its block.
    pub scope: Range<usize>,
    /// A pointer may point to it.
    pub is_addressed: bool,
    /// It is changed after its declaration.
    pub is_assigned: bool,
    pub is_restrict: bool,
    /// It is a constant integer with this value.
    pub value: Option<i128>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Declared,
    Parameter,
    /// It keeps a value that the tree needs twice.
    Temporary,
    Result,
}

pub(crate) enum Statement {
    Evaluate(Expr),
    /// An assignment that also declares its variable.
    Declare(Expr),
    Block(Vec<Statement>),
    /// Each `if` and `else if`, and then the `else`.
    If(Vec<(Expr, Vec<Statement>)>, Vec<Statement>),
    Loop(Box<Loop>),
    Switch(Expr, Vec<Case>),
    Break,
    Continue,
    /// With an assignment to the function's result.
    Return(Option<Expr>),
    /// `#pragma OPENCL FP_CONTRACT` with this word, at the start of a block.
    Contract(Rc<str>),
}

pub(crate) struct Loop {
    pub condition: Expr,
    pub step: Option<Expr>,
    pub body: Vec<Statement>,
    /// False for `do`.
    pub tests_first: bool,
    /// What follows `#pragma` above it.
    pub pragma: Option<String>,
}

pub(crate) struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<i128>>,
    pub body: Vec<Statement>,
}

#[derive(Clone)]
pub(crate) struct Expr {
    pub node: Node,
    pub operands: Vec<Expr>,
    /// Only a place has qualifiers.
    pub ty: Type,
    pub line: Line,
    /// The analyses file what they find under it. A copy of an expression has the same.
    pub id: u32,
    pub height: u32,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Node {
    Integer(i128),
    /// With its text, so that the driver rounds it as it would have.
    Float(f64, Rc<str>),
    /// Of any type. As a pointer it is null.
    Zero,
    /// A string, which only `printf` takes.
    Text(Rc<[u8]>),
    Sampler(u32),

    // Places.
    Variable(usize),
    Deref,
    /// These three are places if their operand is. An element is one of an array or of a vector.
    Element,
    Member(usize),
    Lanes(Vec<u8>),

    Read,
    /// A pointer whose bounds are those of its operand: a variable, or an array inside one.
    Address,
    /// A pointer plus an integer times so many bytes.
    Offset(i64),
    Assign,
    /// A compound assignment to floating-point numbers.
    Update(Operator),
    Convert,
    /// Of floating-point numbers.
    Negate,
    /// Both operands have one type, except in a shift.
    Binary(Operator),
    And,
    Or,
    Choose,
    /// The comma operator, with any number of operands.
    Sequence,
    Call(usize),
    Builtin(Builtin),
    /// A vector of its operands' lanes.
    Vector,
    /// The first elements or members of an array or a struct. The others are zero.
    List,
    /// A union with this member.
    Union(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    /// Of integers.
    Min,
    Max,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Builtin {
    /// Its result depends only on its arguments.
    Pure(Rc<str>),
    WorkItem(Query, u8),
    /// Its result differs between work-items.
    Varying(Rc<str>),
    /// It is given the address of each operand that is a place.
    Memory {
        name: Rc<str>,
        writes: bool,
    },
    /// A fence or a barrier, with its flags.
    Fence {
        name: Rc<str>,
        flags: u32,
        is_barrier: bool,
    },
    /// Every work-item of a group must reach it.
    Collective(Rc<str>),
    /// Its operands are the image, maybe a sampler, the coordinates, and maybe a pixel to write.
    Image {
        name: Rc<str>,
        pixels: Pixels,
        writes: bool,
    },
    /// An image's size along this axis.
    ImageSize(u8),
    Printf,
}

/// What a work-item can ask about one axis of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Query {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    GroupCount,
    GlobalOffset,
}

impl Query {
    pub(crate) const ALL: [(Self, &str); 7] = [
        (Self::GlobalId, "get_global_id"),
        (Self::LocalId, "get_local_id"),
        (Self::GroupId, "get_group_id"),
        (Self::GlobalSize, "get_global_size"),
        (Self::LocalSize, "get_local_size"),
        (Self::GroupCount, "get_num_groups"),
        (Self::GlobalOffset, "get_global_offset"),
    ];
}

impl Operator {
    pub(crate) const ALL: [(Self, &str); 18] = [
        (Self::Add, "+"),
        (Self::Subtract, "-"),
        (Self::Multiply, "*"),
        (Self::Divide, "/"),
        (Self::Remainder, "%"),
        (Self::ShiftLeft, "<<"),
        (Self::ShiftRight, ">>"),
        (Self::BitAnd, "&"),
        (Self::BitOr, "|"),
        (Self::BitXor, "^"),
        (Self::Less, "<"),
        (Self::LessOrEqual, "<="),
        (Self::Greater, ">"),
        (Self::GreaterOrEqual, ">="),
        (Self::Equal, "=="),
        (Self::NotEqual, "!="),
        (Self::Min, "min"),
        (Self::Max, "max"),
    ];

    pub(crate) fn named(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|(_, own)| *own == text).map(|(operator, _)| operator)
    }

    pub(crate) fn text(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub(crate) fn compares(self) -> bool {
        (Self::Less as u8..=Self::NotEqual as u8).contains(&(self as u8))
    }

    pub(crate) fn divides(self) -> bool {
        matches!(self, Self::Divide | Self::Remainder)
    }

    pub(crate) fn shifts(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    /// Whether C leaves it undefined if its signed result does not fit.
    pub(crate) fn may_overflow(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::ShiftLeft)
    }
}

impl Expr {
    pub(crate) fn kind(&self) -> &Kind {
        &self.ty.kind
    }

    pub(crate) fn constant(&self) -> Option<i128> {
        if let Node::Integer(value) = self.node { Some(value) } else { None }
    }

    /// What is left behind all members, lanes and elements.
    pub(crate) fn root(&self) -> &Self {
        match self.node {
            Node::Element | Node::Member(_) | Node::Lanes(_) => self.operands[0].root(),
            _ => self,
        }
    }

    pub(crate) fn is_place(&self) -> bool {
        matches!(self.root().node, Node::Variable(_) | Node::Deref)
    }

    pub(crate) fn variable(&self) -> Option<usize> {
        if let Node::Variable(variable) = self.node { Some(variable) } else { None }
    }

    /// The variable whose value it is.
    pub(crate) fn read_variable(&self) -> Option<usize> {
        if self.node == Node::Read { self.operands[0].variable() } else { None }
    }

    /// The place that it writes.
    pub(crate) fn target(&self) -> Option<&Self> {
        match self.node {
            Node::Assign | Node::Update(_) => self.operands.first(),
            Node::Builtin(Builtin::Memory { writes: true, .. }) => {
                self.operands.iter().find(|operand| operand.is_place())
            }
            _ => None,
        }
    }

    /// Calls `visit` with it and with all that is inside it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        for operand in &self.operands {
            operand.walk(visit);
        }
    }
}

impl Statement {
    /// Calls `visit` with each whole expression in it.
    pub(crate) fn expressions<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match self {
            Self::Evaluate(expr) | Self::Declare(expr) | Self::Return(Some(expr)) => visit(expr),
            Self::Block(body) => expressions(body, visit),
            Self::If(arms, otherwise) => {
                for (condition, body) in arms {
                    visit(condition);
                    expressions(body, visit);
                }
                expressions(otherwise, visit);
            }
            Self::Loop(repeated) => repeated.expressions(visit),
            Self::Switch(value, cases) => {
                visit(value);
                cases.iter().for_each(|case| expressions(&case.body, visit));
            }
            Self::Break | Self::Continue | Self::Return(None) | Self::Contract(_) => {}
        }
    }
}

impl Loop {
    pub(crate) fn expressions<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(&self.condition);
        expressions(&self.body, visit);
        self.step.iter().for_each(visit);
    }
}

pub(crate) fn expressions<'a>(body: &'a [Statement], visit: &mut dyn FnMut(&'a Expr)) {
    body.iter().for_each(|statement| statement.expressions(visit));
}

/// Calls `visit` with each statement of `body`, and with all that are inside those.
pub(crate) fn statements<'a>(body: &'a [Statement], visit: &mut dyn FnMut(&'a Statement)) {
    for statement in body {
        visit(statement);
        match statement {
            Statement::Block(body) => statements(body, visit),
            Statement::If(arms, otherwise) => {
                arms.iter()
                    .map(|arm| &arm.1)
                    .chain([otherwise])
                    .for_each(|body| statements(body, visit));
            }
            Statement::Loop(repeated) => statements(&repeated.body, visit),
            Statement::Switch(_, cases) => {
                cases.iter().for_each(|case| statements(&case.body, visit))
            }
            _ => {}
        }
    }
}

impl Definition {
    pub(crate) fn result(&self) -> usize {
        self.variables.start
    }

    /// Calls `visit` with every node.
    pub(crate) fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        expressions(&self.body, &mut |expr| expr.walk(visit));
    }
}

impl Variable {
    /// Whether only its own work-item changes it, and only by its name.
    pub(crate) fn is_plain(&self) -> bool {
        self.ty.space() == Space::Private && !self.is_addressed && !self.ty.is_volatile
    }
}
