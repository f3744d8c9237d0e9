//! `Kernels`, with four methods for each kernel, and the kernels that hold their arguments.

use crate::docs;
use crate::model::Model;
use crate::names::{Names, bare};
use cl_source::{Kernel, Kind, Scalar};
use std::collections::HashSet;

/// The most that a tuple of arguments holds.
const TUPLE: usize = 16;

const BASICS: &str = r#"
    #[doc = "Builds the file on an `Environment`, through its cache, or on a `Context`."]
    pub fn new(__on: &impl __cl::Compiler) -> __cl::Result<Self> { Self::with_options(__on, "") }
    #[doc = "As `new`, with more build options, such as `\"-DTILE=16\"`. If they change a type, it fails."]
    pub fn with_options(__on: &impl __cl::Compiler, __options: &str) -> __cl::Result<Self> {
        __cl::Module::new(__on, &__EMBEDDED, __options).map(Self)
    }
    #[doc = "The program that the kernels are of."]
    pub fn program(&self) -> &__cl::Program { self.0.program() }
"#;

const SAFETY: &str = "# Safety\nWith this grid and these arguments, the kernel stays inside its \
    memory and has no other undefined behaviour. It has finished before its memory is mapped.";

pub(crate) fn items(model: &Model<'_>) -> String {
    let kernels = &model.source.kernels;
    let mut names = Names::without("new with_options program");
    // Kernels have the first right to a name.
    let own_names: Vec<String> = kernels.iter().map(|kernel| names.take(&kernel.name)).collect();
    let mut basics = BASICS.to_owned();
    for (hidden, shown) in [("__on", "on"), ("__options", "options")] {
        basics = basics.replace(hidden, &Names::default().take_avoiding(shown, &model.constants));
    }
    let (mut methods, mut holders, mut setters) = (String::new(), String::new(), String::new());
    let (mut markers, mut seen) = (String::new(), HashSet::new());
    for (index, (kernel, name)) in kernels.iter().zip(&own_names).enumerate() {
        let [with_event, bound, held] = ["with_event", "bound", "held"]
            .map(|suffix| names.take(&format!("{}_{suffix}", bare(name))));
        let mut variables = Names::without("Kernels __EMBEDDED");
        let parameters = parameters(model, kernel, &mut variables);
        let [queue, grid] =
            ["queue", "grid"].map(|name| variables.take_avoiding(name, &model.constants));
        let names = [name, &with_event, &bound, &queue, &grid].map(String::as_str);
        methods += &launches(model, kernel, index, names, &parameters);
        let ours = format!("A new kernel `{}`, which holds its arguments.", kernel.name);
        methods += &format!(
            "{} #[inline] pub fn {held}(&self) -> __cl::Result<held::{name}> {{
                self.0.holder({index})
            }}",
            docs::attribute(None, &ours),
        );
        holders += &holder(kernel, name);
        setters += &holder_methods(name, &parameters);
        for Parameter { name, .. } in parameters {
            if seen.insert(name.clone()) {
                markers += &format!("pub enum {name} {{}}");
            }
        }
    }
    format!(
        "#[doc(hidden)] pub mod parameter {{ {markers} }}
        #[doc = \"Kernels that hold their arguments.\"] pub mod held {{ {holders} }} {setters}
        #[doc = \"The kernels, ready to launch. Threads can share it.\"]
        #[derive(::core::fmt::Debug)]
        pub struct Kernels(__cl::Module);
        impl Kernels {{ {basics} {methods} }}"
    )
}

/// One parameter, as pieces of Rust.
struct Parameter {
    name: String,
    /// With its type, and a comma.
    declared: String,
    /// What a launch is given for it.
    passed: String,
    /// Its type, if it takes only values of that size.
    only_type: Option<String>,
    is_number: bool,
    /// As OpenCL C.
    spelt: String,
}

fn parameters(model: &Model<'_>, kernel: &Kernel, variables: &mut Names) -> Vec<Parameter> {
    let each = kernel.parameters.iter().enumerate().map(|(position, parameter)| {
        let wanted = if parameter.name.is_empty() {
            format!("unnamed_{position}")
        } else {
            parameter.name.clone()
        };
        let (name, ty) =
            (variables.take_avoiding(&wanted, &model.constants), model.argument(&parameter.ty));
        let is_three = matches!(parameter.ty.kind, Kind::Vector(_, 3));
        let has_one_type = matches!(
            parameter.ty.kind,
            Kind::Scalar(_) | Kind::Vector(..) | Kind::Enum(_) | Kind::Record(_)
        ) && !is_three
            && !matches!(parameter.ty.kind, Kind::Scalar(Scalar::Half));
        Parameter {
            // The marker's only job is to put the name into the message about a wrong argument.
            declared: format!("{name}: impl __cl::ArgFor<{ty}, parameter::{name}>,"),
            passed: format!("__cl::{}({name})", if is_three { "four_lanes" } else { "passed" }),
            spelt: format!("{} {}", model.source.spell(&parameter.ty), parameter.name),
            only_type: has_one_type.then_some(ty),
            is_number: matches!(parameter.ty.kind, Kind::Scalar(_) | Kind::Enum(_)),
            name,
        }
    });
    each.collect()
}

fn launches(
    model: &Model<'_>,
    kernel: &Kernel,
    index: usize,
    [name, with_event, bound, queue, grid]: [&str; 5],
    parameters: &[Parameter],
) -> String {
    let declared: String = parameters.iter().map(|it| it.declared.as_str()).collect();
    let given: String = parameters.iter().map(|it| it.name.clone() + ",").collect();
    let arguments = chain(parameters);
    let launch = |doc: String, name: &str, function: &str, result: &str| {
        format!(
            "{doc} #[inline] pub unsafe fn {name}<'a>(
                &'a self,
                {queue}: impl ::core::convert::Into<__cl::Submit<'a>>,
                {grid}: impl ::core::convert::Into<__cl::Grid>,
                {declared}
            ) -> __cl::Result<{result}> {{
                unsafe {{ __cl::{function}(self.{bound}({given}), {queue}, {grid}) }}
            }}"
        )
    };
    let at = docs::text(&model.at(kernel.place));
    let prototype = Vec::from_iter(parameters.iter().map(|it| it.spelt.as_str())).join(", ");
    let ours = format!("Launches `{}({prototype})` of {at}.\n\n{SAFETY}", kernel.name);
    let event_doc = format!("As `{}`, with an event.\n\n{SAFETY}", bare(name));
    let bound_doc = format!(
        "The kernel `{}` and these arguments, for the profiling queue and the tuner.",
        kernel.name
    );
    format!(
        "{} {} {} #[inline] pub fn {bound}<'a>(&'a self, {declared})
            -> __cl::Result<(&'a __cl::Kernel, impl __cl::Args + __cl::Captures<'a>)> {{
            self.0.bound({index}, {arguments})
        }}",
        launch(
            docs::attribute(model.source.comment_above(kernel.place), &ours),
            name,
            "launch",
            "()"
        ),
        launch(docs::attribute(None, &event_doc), with_event, "launch_with_event", "__cl::Event"),
        docs::attribute(None, &bound_doc),
    )
}

fn holder(kernel: &Kernel, name: &str) -> String {
    let ours = format!(
        "The kernel `{}`, with the arguments that have been set. Launch it with `kernel::Held`.",
        kernel.name
    );
    format!(
        "{} #[derive(::core::fmt::Debug)] pub struct {name} {{ pub(super) kernel: super::__cl::Kernel }}",
        docs::attribute(None, &ours)
    )
}

/// They are outside the module `held`, where the file's types have their names.
fn holder_methods(name: &str, parameters: &[Parameter]) -> String {
    let setters = parameters.iter().enumerate().map(|(position, parameter)| {
        let Parameter { name, declared, passed, only_type, is_number, spelt } = parameter;
        let result = "-> __cl::Result<&mut Self>";
        // A setter's own name says what is wrong, and one that is not generic compiles faster.
        let (signature, passed) = match only_type {
            Some(ty) if *is_number => (format!("(&mut self, {name}: {ty}) {result}"), name),
            // Unlike `ArgFor`, this bound lets the compiler infer the type of `Default::default()`.
            Some(ty) => (
                format!(
                    "<__A: __cl::Pod>(&mut self, {name}: __A) {result} where {ty}: __cl::Takes<__A>"
                ),
                name,
            ),
            None => (format!("<'a>(&mut self, {declared}) {result}"), passed),
        };
        format!(
            "{} #[inline] pub fn set_{}{signature} {{
                __cl::hold(self, {position}, {passed})
            }}",
            docs::attribute(None, &format!("Holds `{spelt}`.")),
            bare(name),
        )
    });
    format!(
        "impl held::{name} {{ {} }}
        impl __cl::Holder for held::{name} {{
            #[inline] fn new(__kernel: __cl::Kernel) -> Self {{ Self {{ kernel: __kernel }} }}
            #[inline] fn kernel(&mut self) -> &mut __cl::Kernel {{ &mut self.kernel }}
        }}
        impl ::core::ops::Deref for held::{name} {{
            type Target = __cl::Kernel;
            #[inline] fn deref(&self) -> &__cl::Kernel {{ &self.kernel }}
        }}",
        String::from_iter(setters)
    )
}

/// Any number of arguments, as a balanced tree of tuples.
fn chain(parameters: &[Parameter]) -> String {
    if parameters.len() <= TUPLE {
        return format!(
            "({})",
            String::from_iter(parameters.iter().map(|it| it.passed.clone() + ","))
        );
    }
    let (first, second) = parameters.split_at(parameters.len() / 2);
    format!("__cl::Chain({}, {})", chain(first), chain(second))
}
