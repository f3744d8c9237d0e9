//! `Kernels`, with five methods for each kernel, and the kernels that hold their arguments.

use crate::docs;
use crate::model::Model;
use crate::names::{Names, bare};
use cl_check::Plan;
use cl_source::{Kernel, Kind, Scalar};
use std::collections::HashSet;

/// The most that a tuple of arguments holds.
const TUPLE: usize = 16;

const CONSTRUCTORS: &str = r#"
    #[doc = "Builds the file on an `Environment`, through its cache, or on a `Context`."]
    pub fn new(__on: &impl __cl::Compiler) -> __cl::Result<Self> { Self::with_options(__on, "") }
    #[doc = "As `new`, with more build options, such as `\"-DTILE=16\"`. If they change a type, it fails."]
    pub fn with_options(__on: &impl __cl::Compiler, __options: &str) -> __cl::Result<Self> {
        __cl::Module::new(__on, &__EMBEDDED, &[], __options).map(|__module| Self(__Unchecked { module: __module }))
    }
"#;

/// In their place, for a source that lacks headers until it is built.
const WITH_HEADERS: &str = r#"
    #[doc = "Builds the file with the name and text of each header that it lacks, and with more build options."]
    #[doc = "If they change a type, it fails."]
    pub fn with_headers(__on: &impl __cl::Compiler, __headers: &[(&str, &str)], __options: &str) -> __cl::Result<Self> {
        __cl::Module::new(__on, &__EMBEDDED, __headers, __options).map(|__module| Self(__Unchecked { module: __module }))
    }
"#;

const PROGRAM: &str = r#"
    #[doc = "The program of the source as it is written, without checks."]
    pub fn program(&self) -> &__cl::Program { self.0.module.program() }
"#;

const SAFETY: &str = "# Safety\nWith this grid and these arguments, the kernel stays inside its \
    memory and has no other undefined behaviour.";
const CHECKED: &str = "Every access is checked. One that is out of bounds gives a `KernelFault` at the next \
    wait, or read of what the kernel writes.";
const UNDECIDED: &str =
    "If it cannot be checked with the headers that were given, it gives `Unsupported`.";

/// The names that one kernel's methods have, and have in them.
struct Methods {
    launch: String,
    with_event: String,
    bound: String,
    held: String,
    kernel: String,
    queue: String,
    grid: String,
}

/// One set of a kernel's methods.
struct Variant<'a> {
    is_checked: bool,
    /// The `Module`, from `self`.
    module: &'a str,
    /// What the documentation of a launch ends with.
    safety: String,
}

/// There is no `plan` for a source that lacks headers.
pub(crate) fn items(model: &mut Model<'_>, plan: Option<&Plan>) -> String {
    let (kernels, unchecked_type) = (&model.source.kernels, model.types.take("Unchecked"));
    let (constructors, mut names) = match plan {
        Some(_) => (CONSTRUCTORS, Names::without("new with_options program")),
        None => (WITH_HEADERS, Names::without("new with_options with_headers program")),
    };
    // Kernels have the first right to a name.
    let own_names: Vec<String> = kernels.iter().map(|kernel| names.take(&kernel.name)).collect();
    let suffixed =
        |name: &String, suffix, names: &mut Names| names.take(&format!("{}_{suffix}", bare(name)));
    let later_names = Vec::from_iter(
        own_names
            .iter()
            .map(|name| ["with_event", "bound", "held"].map(|it| suffixed(name, it, &mut names))),
    );
    let unchecked = names.take("unchecked");
    let mut basics =
        constructors.replace("__Unchecked", &format!("self::{unchecked_type}")) + PROGRAM;
    for (hidden, shown) in [("__on", "on"), ("__headers", "headers"), ("__options", "options")] {
        basics = basics.replace(hidden, &Names::default().take_avoiding(shown, &model.constants));
    }
    let (mut methods, mut unchecked_methods) = (String::new(), String::new());
    let (mut holders, mut setters, mut markers, mut seen) =
        (String::new(), String::new(), String::new(), HashSet::new());
    for (index, ((kernel, name), [with_event, bound, held])) in
        kernels.iter().zip(&own_names).zip(later_names).enumerate()
    {
        let mut variables = Names::without("Kernels __EMBEDDED");
        let parameters = parameters(model, kernel, &mut variables);
        let [queue, grid] =
            ["queue", "grid"].map(|name| variables.take_avoiding(name, &model.constants));
        let own = Methods {
            launch: name.clone(),
            with_event,
            bound,
            held,
            kernel: suffixed(name, "kernel", &mut names),
            queue,
            grid,
        };
        let verdict = plan.map(|plan| plan.verdict(&kernel.name));
        let (is_checked, safety) = match verdict {
            Some(Ok(_)) => (true, CHECKED.into()),
            Some(Err(why)) => {
                (false, format!("{SAFETY}\n\nIt cannot be checked: {}.", docs::text(why)))
            }
            None => (true, format!("{CHECKED} {UNDECIDED}")),
        };
        let usual = Variant { is_checked, module: "self.0.module", safety };
        methods += &launches(model, kernel, index, &own, &parameters, &usual);
        let as_written =
            Variant { is_checked: false, module: "self.module", safety: SAFETY.into() };
        unchecked_methods += &launches(model, kernel, index, &own, &parameters, &as_written);
        holders += &holder(kernel, name, &usual);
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
        #[doc = \"The kernels, ready to launch. Threads can share it, and clones are cheap.\"]
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        pub struct Kernels({unchecked_type});
        impl Kernels {{
            {basics}
            #[doc = \"The kernels as they are written, without checks.\"]
            #[inline] pub fn {unchecked}(&self) -> &{unchecked_type} {{ &self.0 }}
            {methods}
        }}
        #[doc = \"The kernels as they are written. Their launches are `unsafe`.\"]
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        pub struct {unchecked_type} {{ module: __cl::Module }}
        impl {unchecked_type} {{ {unchecked_methods} }}"
    )
}

impl Variant<'_> {
    fn kernel_type(&self) -> &'static str {
        if self.is_checked { "__cl::CheckedKernel" } else { "__cl::Kernel" }
    }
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
    names: &Methods,
    parameters: &[Parameter],
    variant: &Variant<'_>,
) -> String {
    let Methods { launch: name, with_event, bound, held, kernel: getter, queue, grid } = names;
    let Variant { module, safety, .. } = variant;
    let declared: String = parameters.iter().map(|it| it.declared.as_str()).collect();
    let given: String = parameters.iter().map(|it| it.name.clone() + ",").collect();
    let (arguments, ty) = (chain(parameters), variant.kernel_type());
    let (keyword, prefix) = if variant.is_checked { ("", "checked_") } else { ("unsafe", "") };
    let launch = |doc: String, name: &str, function: &str, result: &str| {
        format!(
            "{doc} #[inline] pub {keyword} fn {name}<'a>(
                &'a self,
                {queue}: impl ::core::convert::Into<__cl::Submit<'a>>,
                {grid}: impl ::core::convert::Into<__cl::Grid>,
                {declared}
            ) -> __cl::Result<{result}> {{
                {keyword} {{ __cl::{prefix}{function}(self.{bound}({given}), {queue}, {grid}) }}
            }}"
        )
    };
    let at = docs::text(&model.at(kernel.place));
    let prototype = Vec::from_iter(parameters.iter().map(|it| it.spelt.as_str())).join(", ");
    let launch_doc = format!("Launches `{}({prototype})` of {at}.\n\n{safety}", kernel.name);
    let launch_doc = docs::attribute(model.source.comment_above(kernel.place), &launch_doc);
    let event_doc =
        docs::attribute(None, &format!("As `{}`, with an event.\n\n{safety}", bare(name)));
    let doc = |start: &str, end: &str| {
        docs::attribute(None, &format!("{start} kernel `{}`{end}.", kernel.name))
    };
    format!(
        "{} {}
        {} #[inline] pub fn {getter}(&self) -> __cl::Result<&{ty}> {{ {module}.{prefix}kernel({index}) }}
        {} #[inline] pub fn {bound}<'a>(&'a self, {declared})
            -> __cl::Result<(&'a {ty}, impl __cl::Args + __cl::Captures<'a>)> {{
            __cl::bound(self.{getter}(), {arguments})
        }}
        {} #[inline] pub fn {held}(&self) -> __cl::Result<held::{name}<{ty}>> {{ __cl::holder(self.{getter}()) }}",
        launch(launch_doc, name, "launch", "()"),
        launch(event_doc, with_event, "launch_with_event", "__cl::Event"),
        doc("The", ", for its limits and other getters"),
        doc("The", " and these arguments, for profiling and tuning"),
        doc("A new", ", which holds its arguments"),
    )
}

fn holder(kernel: &Kernel, name: &str, usual: &Variant<'_>) -> String {
    let ours = format!(
        "The kernel `{}`, with the arguments that have been set. Launch it with `kernel::Held`.",
        kernel.name
    );
    format!(
        "{} #[derive(::core::fmt::Debug)] pub struct {name}<__K = super::{}> {{ pub(super) kernel: __K }}",
        docs::attribute(None, &ours),
        usual.kernel_type(),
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
        "impl<__K: __cl::Launchable> held::{name}<__K> {{ {} }}
        impl<__K: __cl::Launchable> __cl::Holder for held::{name}<__K> {{
            type Kernel = __K;
            #[inline] fn new(__kernel: __K) -> Self {{ Self {{ kernel: __kernel }} }}
            #[inline] fn kernel(&mut self) -> &mut __K {{ &mut self.kernel }}
        }}
        impl<__K> ::core::ops::Deref for held::{name}<__K> {{
            type Target = __K;
            #[inline] fn deref(&self) -> &__K {{ &self.kernel }}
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
