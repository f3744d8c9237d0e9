//! From the macro's input to the module's items.

use crate::guard::Dialect;
use crate::input::Input;
use crate::model::Model;
use crate::{guard, methods, types, valid};
use cl_check::Plan;
use cl_source::{Disk, Flat, Gap, Kind, Options, Stretch};

/// The items, and the mistake that leaves them without `Kernels`, if there is one.
pub(crate) fn module(input: &Input) -> (String, Option<String>) {
    let (parts, mut options) = (&input.parts, input.options.clone());
    let source = match parts.read(&mut options) {
        Ok(source) => source,
        Err(fault) => return (String::new(), Some(fault)),
    };
    let mut model = Model::new(&source, parts);
    model.constants.take("Kernels");
    let flat = valid::check(&model).and_then(|()| {
        model.named_types = valid::named_types(&model, &input.types)?;
        let flat = source.flatten(&options, &parts.root, &mut &*parts)?;
        valid::check_headers(parts, &flat).map(|()| flat)
    });
    let items = types::items(&mut model, flat.is_err());
    let flat = match flat {
        Ok(flat) => flat,
        Err(fault) => return (items, Some(fault)),
    };
    // A header can decide for any kernel whether it can be checked, so then only the library can tell.
    let plan = flat.gaps.is_empty().then(|| foresee(&flat, &options));
    let methods = methods::items(&mut model, plan.as_ref());
    let embedded = embedded(&model, &flat, plan.as_ref(), &options);
    (tracking(input, &flat) + &items + &methods + &embedded, None)
}

/// Which kernels can be checked. It reads the text and the options that the library will have.
fn foresee(flat: &Flat, options: &Options) -> Plan {
    match Options::parse(&options.other_words.join(" ")) {
        Ok(options) => {
            cl_check::Input { path: None, text: flat.text.as_bytes(), options: &options }
                .foresee(&mut Disk)
        }
        Err(why) => Plan { failure: Some(why), ..Plan::default() },
    }
}

/// Cargo rebuilds for a file or a variable that the compiler reads, and not for one that a macro does.
fn tracking(input: &Input, flat: &Flat) -> String {
    let files = flat.files.iter().filter(|(_, path)| input.parts.is_file(path)).map(|(_, path)| {
        format!("const _: &[u8] = ::core::include_bytes!({:?});", path.to_string_lossy())
    });
    let variables =
        input.variables.iter().map(|name| format!("const _: &str = ::core::env!({name:?});"));
    files.chain(variables).collect()
}

/// All that the library needs at run time.
fn embedded(model: &Model<'_>, flat: &Flat, plan: Option<&Plan>, options: &Options) -> String {
    let source = model.source;
    let kernels = source.kernels.iter().map(|kernel| {
        let parameters: Vec<_> = kernel.parameters.iter().map(|it| (&it.name, source.spell(&it.ty))).collect();
        let packed = kernel.parameters.iter().position(|parameter| {
            matches!(parameter.ty.kind, Kind::Record(index) if model.shapes[index].is_some_and(|it| it.is_packed))
        });
        let (name, packed) = (&kernel.name, format!("::core::option::Option::{packed:?}"));
        let is_sure = kernel.is_sure && flat.gaps.is_empty();
        let is_checked = plan.is_none_or(|plan| plan.verdict(name).is_ok());
        format!("__cl::Signature {{ name: {name:?}, parameters: &{parameters:?}, packed: {packed}, is_sure: {is_sure}, is_checked: {is_checked} }},")
    });
    let kernels: String = kernels.collect();
    let files: Vec<&String> = flat.files.iter().map(|(name, _)| name).collect();
    let stretches: Vec<_> =
        flat.stretches.iter().map(|Stretch { start, file, line }| (start, file, line)).collect();
    let gaps = Vec::from_iter(flat.gaps.iter().map(|Gap { offset, header }| (offset, header)));
    let path = model.parts.title();
    let (guard_start, guard_line) = (flat.text.len(), flat.text.matches('\n').count() + 2);
    let [guard, plain_guard] =
        [Dialect::Gnu, Dialect::Plain].map(|dialect| guard::text(model, &flat.macros, dialect));
    let text = format!("{}#line 1 \"cl-info/guard\"\n{guard}", flat.text);
    format!(
        "static __EMBEDDED: __cl::Embedded = __cl::Embedded {{
            path: {path:?}, text: {text:?}, guard_start: {guard_start}, guard_line: {guard_line},
            options: {:?}, files: &{files:?}, stretches: &{stretches:?}, header_macros: &{:?},
            kernels: &[{kernels}], plain_guard: {plain_guard:?}, gaps: &{gaps:?},
        }};",
        options.other_words.join(" "),
        source.header_macros,
    )
}
