//! A function with a result must not reach its end.

use crate::parse::quote;
use crate::tree::{Definition, Function, Result, Statement, stop};
use crate::types::Kind;

/// The ways in which statements can be left, other than `return`.
#[derive(Clone, Copy, Default)]
struct Exits {
    ends: bool,
    breaks: bool,
    continues: bool,
}

impl Exits {
    fn or(self, other: Self) -> Self {
        Self {
            ends: self.ends || other.ends,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
        }
    }
}

pub(super) fn check(function: &Function, definition: &Definition) -> Result<()> {
    match function.result != Kind::Void && exits(&definition.body).ends {
        true => stop(
            function.line,
            format!("{} can end without returning a value", quote(&function.name)),
        ),
        false => Ok(()),
    }
}

fn exits(body: &[Statement]) -> Exits {
    let mut all = Exits { ends: true, ..Exits::default() };
    for statement in body {
        if all.ends {
            all = Exits { ends: false, ..all }.or(statement_exits(statement));
        }
    }
    all
}

fn statement_exits(statement: &Statement) -> Exits {
    let none = Exits::default();
    match statement {
        Statement::Block(body) => exits(body),
        Statement::If(arms, otherwise) => {
            arms.iter().map(|arm| exits(&arm.1)).fold(exits(otherwise), Exits::or)
        }
        Statement::Loop(repeated) => {
            let inside = exits(&repeated.body);
            let is_tested = repeated.tests_first || inside.ends || inside.continues;
            let can_fail = repeated.condition.constant().is_none_or(|value| value == 0);
            Exits { ends: inside.breaks || is_tested && can_fail, ..none }
        }
        Statement::Switch(_, cases) => {
            let each = Vec::from_iter(cases.iter().map(|case| exits(&case.body)));
            let has_default = cases.iter().any(|case| case.labels.contains(&None));
            let inside = each.iter().copied().fold(none, Exits::or);
            let ends = !has_default || inside.breaks || each.last().is_none_or(|last| last.ends);
            Exits { ends, breaks: false, continues: inside.continues }
        }
        Statement::Break => Exits { breaks: true, ..none },
        Statement::Continue => Exits { continues: true, ..none },
        Statement::Return(_) => none,
        Statement::Evaluate(_) | Statement::Declare(_) | Statement::Contract(_) => {
            Exits { ends: true, ..none }
        }
    }
}
