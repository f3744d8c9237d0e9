//! Writing the checked source.
//!
//! Nothing of the user's text is copied but numbers and kernels' names. Every other name gets a number, so
//! that it meets no macro of the driver's. A pointer becomes a struct of its memory's start, that memory's
//! length and an offset. A function that can fault takes the work-item's `state` as its first parameter.

mod access;
mod builtin;
mod expression;
mod function;
mod helpers;
mod loops;
mod statement;
mod types;
mod zeroing;

pub(crate) use function::symbol;

use crate::intervals::Proven;
use crate::plan::{Build, Class, Hidden};
use crate::subset::{Checkable, Findings};
use crate::tree::{Definition, Expr, Node, Result, Unit};
use crate::{Target, limits};
use cl_source::{Line, Space};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// A null pointer to larger elements is refused, since the scratch memory stands in for it.
const LARGEST_STAND_IN: u64 = 4096;

/// OpenCL C 1.1 has no `static`.
const PRELUDE: &str = "#if __OPENCL_C_VERSION__ >= 120\n#define CL_INFO_STATIC static inline\n#else\n\
    #define CL_INFO_STATIC\n#endif\n#define CL_INFO_HELPER CL_INFO_STATIC __attribute__((always_inline))\n";

pub(crate) struct Context<'a> {
    pub unit: &'a Unit,
    pub findings: &'a Findings,
    pub proven: &'a HashMap<u32, Proven>,
    pub target: &'a Target,
    pub files: &'a [String],
    pub scratch_bytes: u64,
}

pub(crate) struct Printed {
    pub text: String,
    /// Each kernel's hidden parameters, or why it is left out.
    pub kernels: Vec<Result<Vec<Hidden>>>,
}

/// What a function needs of the kernel that calls it.
#[derive(Clone, Copy, Default)]
struct Needs {
    /// How many checks it has. With any, it needs the state.
    checks: usize,
    /// How many of those the proven build lacks.
    provable_checks: usize,
    local_sink_bytes: u64,
}

/// The function that is being written.
#[derive(Default)]
struct Body<'a> {
    /// Set if it is written as a kernel, and not for being called.
    kernel: Option<&'a Definition>,
    text: String,
    indent: usize,
    /// The line that a compiler takes the next one for.
    line: Option<Line>,
    needs: Needs,
    /// The kernel's parameters whose lengths are used.
    lengths: BTreeSet<usize>,
    /// The declarations of its private sinks.
    sinks: Vec<String>,
    has_early_return: bool,
    /// The sites, in order, that the present loop's condition checks.
    covered: Vec<u32>,
}

struct Printer<'a> {
    context: &'a Context<'a>,
    build: Build,
    /// The definitions of structs and arrays, each after those that it uses.
    types: String,
    /// The name of each, by the number of a struct or the element and length of an array.
    type_names: HashMap<(String, u64), String>,
    /// By name.
    helpers: BTreeMap<String, String>,
    used_constants: BTreeSet<usize>,
    /// Those that have been written.
    functions: HashMap<usize, Result<Needs>>,
    body: Body<'a>,
}

/// The global memory that faulting accesses may use in place of their own.
pub(crate) fn scratch_bytes(kernels: &[Checkable<'_>], findings: &Findings) -> u64 {
    let mut bytes = 1;
    for kernel in kernels {
        let pointers = kernel.parameters.iter().filter(|it| matches!(it.class, Class::Pointer(_)));
        bytes = pointers.map(|it| it.size.min(LARGEST_STAND_IN)).fold(bytes, u64::max);
        kernel.walk(&mut |expr| {
            if expr.node == Node::Deref
                && expr.ty.space() == Space::Global
                && findings.of(expr).needs_sink
            {
                bytes = bytes.max(expr.kind().size());
            }
        });
    }
    bytes.next_multiple_of(limits::ALIGNMENT)
}

pub(crate) fn source<'a>(
    context: &'a Context<'a>,
    kernels: &[Checkable<'a>],
    build: Build,
) -> Printed {
    let mut printer = Printer {
        context,
        build,
        types: String::new(),
        type_names: HashMap::new(),
        helpers: BTreeMap::new(),
        used_constants: BTreeSet::new(),
        functions: HashMap::new(),
        body: Body::default(),
    };
    let mut code = String::new();
    let kernels =
        kernels.iter().map(|kernel| printer.kernel_with_callees(kernel, &mut code)).collect();
    let constants = printer.constants();
    let mut text = String::new();
    for extension in &context.unit.extensions {
        text += &format!("#pragma OPENCL EXTENSION {extension} : enable\n");
    }
    text += PRELUDE;
    text.extend(printer.helpers.into_values().chain([printer.types, constants, code]));
    Printed { text, kernels }
}

impl Printer<'_> {
    /// Whether this build does without the check of `site`.
    fn is_proven(&self, site: &Expr) -> bool {
        let needed = if self.build == Build::Proven { Proven::AtLaunch } else { Proven::Always };
        self.context.proven.get(&site.id).is_some_and(|own| *own >= needed)
            || self.body.covered.binary_search(&site.id).is_ok()
    }

    /// The first arguments of a helper that can note a fault.
    fn site(&mut self, site: &Expr) -> String {
        self.body.needs.checks += 1;
        self.body.needs.provable_checks +=
            usize::from(self.context.proven.get(&site.id) == Some(&Proven::AtLaunch));
        self.need_state();
        format!("state, {}u", site.id * crate::record::AXES)
    }

    fn variable_name(&self, variable: usize) -> String {
        format!("{}_{variable}", plain(&self.context.unit.variables[variable].name))
    }

    fn function_name(&self, function: usize) -> String {
        format!("{}_f{function}", plain(&self.context.unit.functions[function].name))
    }

    /// The variables in constant memory that are used. One may use those before it.
    fn constants(&mut self) -> String {
        let mut definitions = Vec::new();
        for assignment in self.context.unit.constants.iter().rev() {
            if let Some(variable) =
                assignment.operands[0].variable().filter(|it| self.used_constants.contains(it))
            {
                let (declared, value) =
                    (self.declaration(variable), self.initializer(&assignment.operands[1]));
                definitions.push(format!("{declared} = {value};\n"));
            }
        }
        definitions.into_iter().rev().collect()
    }
}

/// The start of a name that is like no macro's, and no built-in's once it has a number.
fn plain(name: &str) -> String {
    let letters = name.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '_');
    let name = String::from_iter(letters.skip_while(|it| !it.is_ascii_alphabetic()).take(40));
    if name.is_empty() || name.to_ascii_lowercase().starts_with("cl_") {
        "unnamed".into()
    } else {
        name.to_ascii_lowercase()
    }
}
