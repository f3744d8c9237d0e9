//! `Kernels`, with three methods for each kernel.

use crate::docs;
use crate::model::Model;
use crate::names::{Names, bare};
use cl_source::{Kernel, Kind};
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
    let (mut methods, mut markers) = (String::new(), Vec::new());
    for (index, (kernel, name)) in kernels.iter().zip(&own_names).enumerate() {
        let others =
            ["with_event", "bound"].map(|suffix| names.take(&format!("{}_{suffix}", bare(name))));
        methods +=
            &three_methods(model, kernel, index, [name, &others[0], &others[1]], &mut markers);
    }
    let mut seen = HashSet::new();
    markers.retain(|name| seen.insert(name.clone()));
    let markers: String = markers.iter().map(|name| format!("pub enum {name} {{}}")).collect();
    format!(
        "#[doc(hidden)] pub mod parameter {{ {markers} }}
        #[doc = \"The kernels, ready to launch. It can move to another thread, but two cannot share it.\"]
        #[derive(::core::fmt::Debug)]
        pub struct Kernels(__cl::Module);
        impl Kernels {{ {basics} {methods} }}"
    )
}

fn three_methods(
    model: &Model<'_>,
    kernel: &Kernel,
    index: usize,
    [name, with_event, bound]: [&str; 3],
    markers: &mut Vec<String>,
) -> String {
    let mut variables = Names::without("Kernels __EMBEDDED");
    let (mut parameters, mut arguments, mut prototype) = (String::new(), Vec::new(), Vec::new());
    for (position, parameter) in kernel.parameters.iter().enumerate() {
        let wanted = if parameter.name.is_empty() {
            format!("unnamed_{position}")
        } else {
            parameter.name.clone()
        };
        let (own, ty) =
            (variables.take_avoiding(&wanted, &model.constants), model.argument(&parameter.ty));
        // The marker's only job is to put the name into the message about a wrong argument.
        parameters += &format!("{own}: impl __cl::ArgFor<{ty}, parameter::{own}>,");
        arguments.push(match parameter.ty.kind {
            Kind::Vector(_, 3) => format!("__cl::four_lanes({own}),"),
            _ => format!("{own},"),
        });
        prototype.push(format!("{} {}", model.source.spell(&parameter.ty), parameter.name));
        markers.push(own);
    }
    let [queue, grid] =
        ["queue", "grid"].map(|name| variables.take_avoiding(name, &model.constants));
    let arguments = chain(&arguments);
    let launch = |doc: String, name: &str, function: &str, result: &str| {
        format!(
            "{doc} #[inline] pub unsafe fn {name}<'a>(
                &self,
                {queue}: impl ::core::convert::Into<__cl::Submit<'a>>,
                {grid}: impl ::core::convert::Into<__cl::Grid>,
                {parameters}
            ) -> __cl::Result<{result}> {{
                unsafe {{ self.0.kernel({index})?.{function}({queue}, {grid}, {arguments}) }}
            }}"
        )
    };
    let at = docs::text(&model.at(kernel.place));
    let ours = format!("Launches `{}({})` of {at}.\n\n{SAFETY}", kernel.name, prototype.join(", "));
    let event_doc = format!("As `{}`, with an event.\n\n{SAFETY}", bare(name));
    let bound_doc = format!(
        "The kernel `{}` and these arguments, for the profiling queue and the tuner.",
        kernel.name
    );
    format!(
        "{} {} {} pub fn {bound}<'a>(&'a self, {parameters}) -> __cl::Result<(&'a __cl::Kernel, impl __cl::Args)> {{
            ::core::result::Result::Ok((self.0.kernel({index})?, {arguments}))
        }}",
        launch(docs::attribute(model.source.comment_above(kernel.place), &ours), name, "launch", "()"),
        launch(docs::attribute(None, &event_doc), with_event, "launch_with_event", "__cl::Event"),
        docs::attribute(None, &bound_doc),
    )
}

/// Any number of arguments, as a balanced tree of tuples.
fn chain(arguments: &[String]) -> String {
    if arguments.len() <= TUPLE {
        return format!("({})", arguments.concat());
    }
    let (first, second) = arguments.split_at(arguments.len() / 2);
    format!("__cl::Chain({}, {})", chain(first), chain(second))
}
