//! Functions and kernels: their signatures, and what comes before and after the user's statements.

use super::statement::END;
use super::types::aligned;
use super::{Body, Needs, Printer, zeroing};
use crate::limits;
use crate::plan::{Build, Hidden, Parameter};
use crate::subset::Checkable;
use crate::tree::{Definition, Result, Role, Statement, stop};
use crate::types::Kind;
use cl_source::{Scalar, Space};

/// What surrounds the user's statements.
#[derive(Default)]
struct Frame {
    /// All before the `(` of the parameters, but for attributes.
    head: String,
    parameters: Vec<String>,
    before: Vec<String>,
    after: Vec<String>,
}

impl<'a> Printer<'a> {
    /// Adds to `code` the kernel, and those of its callees that are not there yet.
    pub(super) fn kernel_with_callees(
        &mut self,
        kernel: &Checkable<'a>,
        code: &mut String,
    ) -> Result<Vec<Hidden>> {
        for (index, definition) in
            kernel.functions.iter().filter(|(index, _)| *index != kernel.index)
        {
            if !self.functions.contains_key(index) {
                let needs = self.function(*index, definition, code);
                self.functions.insert(*index, needs);
            }
            self.functions[index].clone()?;
        }
        self.kernel(kernel, code)
    }

    fn begin(&mut self, definition: &'a Definition, is_kernel: bool) {
        self.body = Body { kernel: is_kernel.then_some(definition), ..Body::default() };
        self.statements(split_contraction(definition).1);
    }

    fn function(
        &mut self,
        index: usize,
        definition: &'a Definition,
        code: &mut String,
    ) -> Result<Needs> {
        self.begin(definition, false);
        let (function, needs) = (&self.context.unit.functions[index], self.body.needs);
        let mut frame = Frame::default();
        frame.parameters.extend((needs.checks > 0).then(|| "private cl_info_state* state".into()));
        definition.parameters.clone().for_each(|variable| self.parameter(variable, &mut frame));
        if function.result != Kind::Void && needs.checks > 0 {
            // A fault can end a loop that only `return` would leave.
            let (declared, zero) =
                (self.declaration(definition.result()), self.zero(&function.result));
            frame.after = vec![
                format!("{declared} = {zero};"),
                format!("return {};", self.variable_name(definition.result())),
            ];
        }
        let is_inlined = function.attributes.iter().any(|attribute| attribute == "always_inline");
        let start = if is_inlined { "CL_INFO_HELPER" } else { "CL_INFO_STATIC" };
        frame.head =
            format!("{start} {} {}", self.type_name(&function.result), self.function_name(index));
        self.end(index, definition, frame, code).map(|()| needs)
    }

    /// One that has the same type as in the source.
    fn parameter(&mut self, variable: usize, frame: &mut Frame) {
        let kind = &self.context.unit.variables[variable].ty.kind;
        let mut name = self.variable_name(variable);
        // PoCL gives the work-items of a group one struct, so each would see what the others write.
        let may_be_shared = self.body.kernel.is_some() && matches!(kind, Kind::Record(_));
        if may_be_shared || self.context.findings.alignments.contains_key(&variable) {
            name += "_given";
            frame.before.push(format!("{} = {name};", self.declaration(variable)));
        }
        frame.parameters.push(format!("{} {name}", self.type_name(kind)));
    }

    fn kernel(&mut self, kernel: &Checkable<'a>, code: &mut String) -> Result<Vec<Hidden>> {
        let (unit, definition) = (self.context.unit, kernel.definition);
        self.begin(definition, true);
        let (mut frame, mut zeroed) = (Frame::default(), Vec::new());
        for (variable, parameter) in definition.parameters.clone().zip(&kernel.parameters) {
            match unit.variables[variable].ty.kind.pointee() {
                Some(to) => self.pointer_parameter(
                    variable,
                    parameter,
                    &to.kind,
                    to.space(),
                    &mut frame,
                    &mut zeroed,
                ),
                None => self.parameter(variable, &mut frame),
            }
        }
        for variable in
            definition.variables.clone().filter(|it| unit.variables[*it].ty.space() == Space::Local)
        {
            frame.before.push(self.declaration(variable) + ";");
            zeroed.push(self.zeroing_of_variable(variable));
        }
        if !zeroed.is_empty() {
            frame.before.extend(zeroed.into_iter().chain(["barrier(CLK_LOCAL_MEM_FENCE);".into()]));
        }
        let mut hidden = Vec::new();
        for variable in self.body.lengths.clone() {
            frame.parameters.push(format!("{} {}", self.size_name(), self.length(variable)));
            hidden.push(Hidden::Length(variable - definition.parameters.start));
        }
        frame.after.extend(self.body.has_early_return.then(|| format!("{END}:;")));
        if self.body.needs.checks > 0 {
            hidden.extend([Hidden::Record, Hidden::Tag]);
            self.keep_state(&mut frame);
        }
        let function = &unit.functions[kernel.index];
        let attributes =
            function.attributes.iter().filter(|attribute| *attribute != "always_inline");
        let attributes =
            String::from_iter(attributes.map(|attribute| format!("__attribute__(({attribute})) ")));
        frame.head = format!("kernel {attributes}void {}", symbol(&function.name));
        self.end(kernel.index, definition, frame, code).map(|()| hidden)
    }

    fn pointer_parameter(
        &mut self,
        variable: usize,
        parameter: &Parameter,
        pointee: &Kind,
        space: Space,
        frame: &mut Frame,
        zeroed: &mut Vec<String>,
    ) {
        let mut name = self.variable_name(variable);
        if self.context.unit.variables[variable].is_assigned {
            name += "_given";
            let (declared, value) =
                (self.declaration(variable), self.bounded_argument(variable, &name, space));
            frame.before.push(format!("{declared} = {};", value.text));
        }
        let mut declared = pointee.clone();
        if space == Space::Local {
            zeroed.push(zeroing::of_memory(space, &name, &self.length(variable), pointee));
            // OpenCL aligns local memory only for the parameter's type.
            if parameter.access_align > parameter.align {
                declared = with_alignment(parameter.access_align);
            }
        }
        let is_const = space == Space::Global && !parameter.is_written;
        let is_restrict = parameter.is_restrict && self.build == Build::Proven;
        let (start, end) =
            (if is_const { "const " } else { "" }, if is_restrict { " restrict" } else { "" });
        frame
            .parameters
            .push(format!("{start}{}{end} {name}", self.raw_pointer(space, false, &declared)));
    }

    /// Gives a kernel its state, and has it report that as it ends.
    fn keep_state(&mut self, frame: &mut Frame) {
        frame.parameters.extend(["global uchar* cl_info_record".into(), "uint cl_info_tag".into()]);
        let mut local_sink = "0";
        if let bytes @ 1.. = self.body.needs.local_sink_bytes {
            let align = bytes.next_power_of_two().min(limits::ALIGNMENT);
            frame
                .before
                .push(format!("local uchar cl_info_sink[{bytes}]{};", aligned(Some(align))));
            local_sink = "cl_info_sink";
        }
        frame.before.extend([
            "cl_info_state cl_info_own;".into(),
            "private cl_info_state* state = &cl_info_own;".into(),
            "state->site = 0, state->index = 0, state->length = 0;".into(),
            format!("state->global_sink = cl_info_record, state->local_sink = {local_sink};"),
        ]);
        frame.after.push(format!("{}(state, cl_info_record, cl_info_tag);", self.report_helper()));
    }

    fn end(
        &mut self,
        index: usize,
        definition: &Definition,
        mut frame: Frame,
        code: &mut String,
    ) -> Result<()> {
        let (unit, function) = (self.context.unit, &self.context.unit.functions[index]);
        for variable in
            definition.variables.clone().filter(|it| unit.variables[*it].role == Role::Temporary)
        {
            frame.before.push(format!(
                "{} = {};",
                self.declaration(variable),
                self.zero(&unit.variables[variable].ty.kind)
            ));
        }
        let Body { text: statements, sinks, .. } = std::mem::take(&mut self.body);
        let parameters =
            if frame.parameters.is_empty() { "void".into() } else { frame.parameters.join(", ") };
        self.mark(function.line);
        self.line(&format!("{}({parameters}) {{", frame.head));
        self.statements(split_contraction(definition).0);
        self.body.indent = 1;
        frame.before.iter().chain(&sinks).for_each(|line| self.line(line));
        self.body.text += &statements;
        frame.after.iter().for_each(|line| self.line(line));
        if bracket_depth(&self.body.text) > limits::PRINTED_BRACKETS {
            return stop(
                function.line,
                "with its checks, this function nests deeper than compilers allow",
            );
        }
        code.extend([&self.body.text, "}\n"]);
        Ok(())
    }
}

/// A kernel's name in the checked source. It stays, unless it would hide a built-in function that the rewrite calls.
pub(crate) fn symbol(kernel: &str) -> String {
    let is_called = matches!(
        kernel,
        "min" | "max" | "clamp" | "select" | "fmin" | "fmax" | "mul_hi" | "barrier"
    );
    if is_called { format!("cl_info_kernel_{kernel}") } else { kernel.into() }
}

/// The pragma that must stay at the start of a function, if there is one, and the other statements.
fn split_contraction(definition: &Definition) -> (&[Statement], &[Statement]) {
    definition
        .body
        .split_at(usize::from(matches!(definition.body.first(), Some(Statement::Contract(_)))))
}

fn with_alignment(align: u64) -> Kind {
    match align {
        ..4 => Kind::Scalar(Scalar::UShort),
        4..=64 => Kind::numeric(Scalar::UInt, align as u8 / 4),
        _ => Kind::Vector(Scalar::ULong, 16),
    }
}

fn bracket_depth(text: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for byte in text.lines().filter(|line| !line.starts_with('#')).flat_map(str::bytes) {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
