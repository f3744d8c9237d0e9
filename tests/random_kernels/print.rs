//! Prints a tree as OpenCL C, with a line for each statement and no needless parentheses.

use crate::tree::{Action, Block, Expr, Function, Kind, Operator, Statement, Unit, Variable};
use crate::types::{RECORDS, Record, Scalar, Type};
use std::fmt::{self, Display, Formatter};

/// What a program starts with.
pub fn preamble() -> String {
    let mut text = String::new();
    for record in RECORDS {
        let keyword = if record == Record::Overlay { "union" } else { "struct" };
        let fields = Vec::from_iter(record.fields().iter().map(|it| it.ty.declare(it.name)));
        text += &format!("typedef {keyword} {{ {}; }} {};\n", fields.join("; "), record.name());
    }
    for (name, mode) in [("to_edge", "CLAMP_TO_EDGE"), ("unclamped", "NONE")] {
        text += &format!(
            "constant sampler_t {name} = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_{mode} | CLK_FILTER_NEAREST;\n"
        );
    }
    text
}

/// Also tells each statement its line, counted from 1.
pub fn print(unit: &Unit) -> String {
    let mut printer = Printer { lines: Vec::new(), depth: 0 };
    unit.tables.iter().for_each(|table| printer.statement(table));
    unit.helpers.iter().for_each(|helper| printer.function("", helper));
    printer.function("kernel ", &unit.kernel);
    printer.lines.concat()
}

struct Printer {
    lines: Vec<String>,
    depth: usize,
}

impl Printer {
    fn line(&mut self, text: impl Display) {
        self.lines.push(format!("{}{text}\n", "    ".repeat(self.depth)));
    }

    fn block(&mut self, opening: impl Display, block: &Block) {
        self.line(format_args!("{opening} {{"));
        self.depth += 1;
        block.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
    }

    fn closed_block(&mut self, opening: impl Display, block: &Block) {
        self.block(opening, block);
        self.line("}");
    }

    fn function(&mut self, prefix: &str, function: &Function) {
        let parameters = Vec::from_iter(function.parameters.iter().map(|it| declaration(it)));
        let head = function.result.declare(&function.name);
        self.closed_block(format!("{prefix}{head}({})", parameters.join(", ")), &function.body);
    }

    fn statement(&mut self, statement: &Statement) {
        statement.line.set(self.lines.len() + 1);
        match &statement.action {
            Action::Declare(variable, None) => self.line(declaration(variable) + ";"),
            Action::Declare(variable, Some(value)) => {
                self.line(format!("{} = {};", declaration(variable), Operand(value, ASSIGNMENT)))
            }
            Action::Evaluate(expr) => self.line(format!("{expr};")),
            Action::If(condition, yes, no) => {
                self.block(format!("if ({condition})"), yes);
                if !no.is_empty() {
                    self.block("} else", no);
                }
                self.line("}");
            }
            Action::For { counter, start, condition, step, body } => {
                let (counter, start) = (declaration(counter), Operand(start, ASSIGNMENT));
                self.closed_block(format!("for ({counter} = {start}; {condition}; {step})"), body);
            }
            Action::While(condition, body) => {
                self.closed_block(format!("while ({condition})"), body)
            }
            Action::DoWhile(body, condition) => {
                self.block("do", body);
                statement.line.set(self.lines.len() + 1);
                self.line(format!("}} while ({condition});"));
            }
            Action::Switch(value, cases) => {
                self.line(format!("switch ({value}) {{"));
                for (label, body) in cases {
                    let label = label.map_or("default:".into(), |it| format!("case {it}:"));
                    self.closed_block(label, body);
                }
                self.line("}");
            }
            Action::Break => self.line("break;"),
            Action::Continue => self.line("continue;"),
            Action::Return(None) => self.line("return;"),
            Action::Return(Some(value)) => self.line(format!("return {value};")),
            Action::Barrier => self.line("barrier(CLK_LOCAL_MEM_FENCE);"),
        }
    }
}

fn declaration(variable: &Variable) -> String {
    variable.space.prefix().to_owned() + &variable.ty.declare(&variable.name)
}

const ASSIGNMENT: usize = 1;
const CONDITIONAL: usize = 2;
const PREFIX: usize = 13;
const POSTFIX: usize = 14;

fn binary_precedence(operator: Operator) -> usize {
    match operator {
        "," => 0,
        "||" => 3,
        "&&" => 4,
        "|" => 5,
        "^" => 6,
        "&" => 7,
        "==" | "!=" => 8,
        "<" | "<=" | ">" | ">=" => 9,
        "<<" | ">>" => 10,
        "+" | "-" => 11,
        _ => 12,
    }
}

fn precedence(expr: &Expr) -> usize {
    match &*expr.kind {
        Kind::Binary(operator, ..) => binary_precedence(operator),
        Kind::Assign(..) => ASSIGNMENT,
        Kind::Choose(..) => CONDITIONAL,
        Kind::Integer(..0) | Kind::Real(_) | Kind::List(_) | Kind::Step { is_prefix: true, .. } => {
            PREFIX
        }
        Kind::Unary(..) | Kind::Cast(_) | Kind::Deref(_) | Kind::Address(_) => PREFIX,
        _ => POSTFIX,
    }
}

/// An expression where one of at least this precedence is needed.
struct Operand<'a>(&'a Expr, usize);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if precedence(self.0) < self.1 { write!(f, "({})", self.0) } else { self.0.fmt(f) }
    }
}

fn list(items: &[Expr]) -> String {
    Vec::from_iter(items.iter().map(|it| Operand(it, ASSIGNMENT).to_string())).join(", ")
}

fn integer(scalar: Scalar, value: i128) -> String {
    match scalar {
        _ if value < 0 && value == scalar.min() => format!("({} - 1)", integer(scalar, value + 1)),
        // These two get their type from their size.
        Scalar::UInt if value > Scalar::Int.max() => format!("{value:#x}"),
        Scalar::Long if value > Scalar::Int.max() => format!("{value}"),
        Scalar::UInt => format!("{value}u"),
        Scalar::Long => format!("{value}L"),
        Scalar::ULong => format!("{value}UL"),
        _ => format!("{value}"),
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let postfix = |expr| Operand(expr, POSTFIX);
        let prefix = |expr| Operand(expr, PREFIX);
        match &*self.kind {
            Kind::Integer(value) => f.write_str(&integer(self.ty.scalar(), *value)),
            Kind::Real(value) => write!(f, "{value:?}f"),
            Kind::Word(word) => f.write_str(word),
            Kind::Variable(variable) => f.write_str(&variable.name),
            // Two minus signs in a row would be one token.
            Kind::Unary("-", operand) => write!(f, "-{}", postfix(operand)),
            Kind::Unary(operator, operand) => write!(f, "{operator}{}", prefix(operand)),
            Kind::Binary(operator, left, right) => {
                let level = binary_precedence(operator);
                // Intel's compiler refuses `a < b < c`.
                let left = Operand(left, level + usize::from(level == binary_precedence("<")));
                write!(f, "{left} {operator} {}", Operand(right, level + 1))
            }
            Kind::Choose(condition, yes, no) => {
                let condition = Operand(condition, CONDITIONAL + 1);
                write!(f, "{condition} ? {yes} : {}", Operand(no, CONDITIONAL))
            }
            Kind::Cast(operand) => write!(f, "({}){}", self.ty.name(), prefix(operand)),
            Kind::Assign(operator, place, value) => {
                write!(f, "{place} {operator}= {}", Operand(value, ASSIGNMENT))
            }
            Kind::Step { operator, place, is_prefix: true } => {
                write!(f, "{operator}{operator}{}", prefix(place))
            }
            Kind::Step { operator, place, .. } => {
                write!(f, "{}{operator}{operator}", postfix(place))
            }
            Kind::Index(base, index) => write!(f, "{}[{index}]", postfix(base)),
            Kind::Deref(pointer) => write!(f, "*{}", prefix(pointer)),
            Kind::Address(place) => write!(f, "&{}", prefix(place)),
            Kind::Member(base, field) => match &*base.kind {
                Kind::Deref(pointer) => write!(f, "{}->{}", postfix(pointer), field.name),
                _ => write!(f, "{}.{}", postfix(base), field.name),
            },
            Kind::Swizzle(base, lanes) => {
                let is_short = matches!(base.ty, Type::Vector(_, ..=4));
                let (start, names) = if is_short { ("", "xyzw") } else { ("s", "01234567") };
                let names = String::from_iter(lanes.iter().map(|lane| &names[*lane..=*lane]));
                write!(f, "{}.{start}{names}", postfix(base))
            }
            Kind::List(items) => match self.ty {
                Type::Vector(..) => write!(f, "({})({})", self.ty.name(), list(items)),
                _ => write!(f, "{{{}}}", list(items)),
            },
            Kind::Builtin(name, arguments) => write!(f, "{name}({})", list(arguments)),
            Kind::Call(function, arguments) => write!(f, "{}({})", function.name, list(arguments)),
        }
    }
}
