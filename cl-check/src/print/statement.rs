//! Statements. Each has the line of the user's, so a driver's messages name that.

use super::Printer;
use super::expression::integer;
use super::zeroing::LARGEST_INITIALIZER;
use crate::tree::{Case, Expr, Node, Statement};
use cl_source::{Line, Scalar};

/// Where a kernel's `return` goes, so that its fault is still reported.
pub(super) const END: &str = "cl_info_end";

impl Printer<'_> {
    pub(super) fn line(&mut self, text: &str) {
        let body = &mut self.body;
        body.text.extend(std::iter::repeat_n("    ", body.indent).chain([text, "\n"]));
        body.line.iter_mut().for_each(|line| line.number = line.number.wrapping_add(1));
    }

    /// Says that the next line is `line`.
    pub(super) fn mark(&mut self, line: Line) {
        let known = self.body.line.replace(line);
        let number = line.number.clamp(1, i32::MAX as u32);
        if known.is_none_or(|known| known.file != line.file) {
            let is_special = |letter: char| "\"\\?".contains(letter) || letter.is_control();
            let name = self.context.files[line.file as usize].replace(is_special, "_");
            self.body.text += &format!("#line {number} \"{name}\"\n");
        } else if known != Some(line) {
            self.body.text += &format!("#line {number}\n");
        }
    }

    pub(super) fn line_of(&mut self, expr: &Expr, text: &str) {
        self.mark(expr.line);
        self.line(text);
    }

    pub(super) fn statements(&mut self, body: &[Statement]) {
        self.body.indent += 1;
        body.iter().for_each(|statement| self.statement(statement));
        self.body.indent -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Evaluate(expr) => {
                let text = self.expression(expr).text;
                self.line_of(expr, &(text + ";"));
            }
            Statement::Declare(assignment) => self.declare(assignment),
            Statement::Block(body) => {
                self.line("{");
                self.statements(body);
                self.line("}");
            }
            Statement::If(arms, otherwise) => self.branches(arms, otherwise),
            Statement::Loop(repeated) => self.repeat(repeated),
            Statement::Switch(value, cases) => self.switch(value, cases),
            Statement::Break => self.line("break;"),
            Statement::Continue => self.line("continue;"),
            Statement::Return(Some(assignment)) => {
                let value = self.expression(&assignment.operands[1]).text;
                self.line_of(assignment, &format!("return {value};"));
            }
            Statement::Return(None) if self.body.kernel.is_some() => {
                self.body.has_early_return = true;
                self.line(&format!("goto {END};"));
            }
            Statement::Return(None) => self.line("return;"),
            Statement::Contract(setting) => {
                self.line(&format!("#pragma OPENCL FP_CONTRACT {setting}"))
            }
        }
    }

    fn declare(&mut self, assignment: &Expr) {
        let (place, value) = (&assignment.operands[0], &assignment.operands[1]);
        let variable = place.variable().unwrap_or_default();
        let declared = self.declaration(variable);
        let text = match value.node {
            Node::Zero if value.kind().size() > LARGEST_INITIALIZER => {
                format!("{declared}; {}", self.zeroing_of_variable(variable))
            }
            _ => format!("{declared} = {};", self.initializer(value)),
        };
        self.line_of(assignment, &text);
    }

    fn branches(&mut self, arms: &[(Expr, Vec<Statement>)], otherwise: &[Statement]) {
        for (index, (condition, body)) in arms.iter().enumerate() {
            let (start, text) =
                (if index == 0 { "" } else { "} else " }, self.expression(condition).text);
            self.line_of(condition, &format!("{start}if ({text}) {{"));
            self.statements(body);
        }
        if !otherwise.is_empty() {
            self.line("} else {");
            self.statements(otherwise);
        }
        self.line("}");
    }

    fn switch(&mut self, value: &Expr, cases: &[Case]) {
        let (text, scalar) =
            (self.expression(value).text, value.kind().integer().unwrap_or(Scalar::Int));
        self.line_of(value, &format!("switch ({text}) {{"));
        for case in cases {
            let label = |label: &Option<i128>| {
                label
                    .map_or("default: ".into(), |it| format!("case {}: ", integer(it, scalar).text))
            };
            self.line(&(String::from_iter(case.labels.iter().map(label)) + "{"));
            self.statements(&case.body);
            self.line("}");
        }
        self.line("}");
    }
}
