//! From the macro's input to the module's items.

use crate::guard::Dialect;
use crate::input::Input;
use crate::model::Model;
use crate::{guard, methods, types, valid};
use cl_check::Plan;
use cl_source::{Disk, Files, Flat, Kind, Options, Reader, Stretch};
use std::path::{Path, PathBuf};

/// The items, and the mistake that leaves them without `Kernels`, if there is one.
pub(crate) fn module(input: &Input) -> (String, Option<String>) {
    let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let root = std::path::absolute(root.join(".")).unwrap_or(root);
    let path = root.join(&input.path);
    let text = match Disk.read(&path) {
        Ok(Some(text)) => text,
        Ok(None) => {
            let hint = "paths start at the folder of the crate's Cargo.toml";
            return (String::new(), Some(format!("there is no file {}: {hint}", input.path)));
        }
        Err(error) => return (String::new(), Some(format!("cannot read {}: {error}", input.path))),
    };
    let mut options = input.options.clone();
    for path in options.include_folders.iter_mut().chain(&mut options.forced_includes) {
        *path = root.join(&path);
    }
    let source = Reader::new(&options).read(Some(&path), &text, &mut Disk);
    let mut model = Model::new(&source, &root);
    model.constants.take("Kernels");
    let flat = match valid::fault(&model, &input.path) {
        Some(fault) => Err(fault),
        None => source.flatten(&options, &root, &mut Disk),
    };
    let items = types::items(&mut model, flat.is_err());
    let flat = match flat {
        Ok(flat) => flat,
        Err(fault) => return (items, Some(fault)),
    };
    let tracked: String = flat.files.iter().map(|(_, path)| track(path)).collect();
    let plan = foresee(&flat, &options);
    let methods = methods::items(&mut model, &plan);
    (tracked + &items + &methods + &embedded(&model, flat, &plan, &options, &input.path), None)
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

/// Cargo rebuilds for a file that the compiler reads, and not for one that a macro does.
fn track(path: &Path) -> String {
    format!("const _: &[u8] = ::core::include_bytes!({:?});", path.to_string_lossy())
}

/// All that the library needs at run time.
fn embedded(model: &Model<'_>, flat: Flat, plan: &Plan, options: &Options, path: &str) -> String {
    let source = model.source;
    let kernels = source.kernels.iter().map(|kernel| {
        let parameters: Vec<_> = kernel.parameters.iter().map(|it| (&it.name, source.spell(&it.ty))).collect();
        let packed = kernel.parameters.iter().position(|parameter| {
            matches!(parameter.ty.kind, Kind::Record(index) if model.shapes[index].is_some_and(|it| it.is_packed))
        });
        let (name, packed) = (&kernel.name, format!("::core::option::Option::{packed:?}"));
        format!("__cl::Signature {{ name: {name:?}, parameters: &{parameters:?}, packed: {packed}, is_sure: {}, is_checked: {} }},", kernel.is_sure, plan.verdict(name).is_ok())
    });
    let kernels: String = kernels.collect();
    let files: Vec<&String> = flat.files.iter().map(|(name, _)| name).collect();
    let stretches: Vec<_> =
        flat.stretches.iter().map(|Stretch { start, file, line }| (start, file, line)).collect();
    let (guard_start, guard_line) = (flat.text.len(), flat.text.matches('\n').count() + 2);
    let [guard, plain_guard] =
        [Dialect::Gnu, Dialect::Plain].map(|dialect| guard::text(model, &flat.macros, dialect));
    let text = format!("{}#line 1 \"cl-info/guard\"\n{guard}", flat.text);
    format!(
        "static __EMBEDDED: __cl::Embedded = __cl::Embedded {{
            path: {path:?}, text: {text:?}, guard_start: {guard_start}, guard_line: {guard_line},
            options: {:?}, files: &{files:?}, stretches: &{stretches:?}, header_macros: &{:?},
            kernels: &[{kernels}], plain_guard: {plain_guard:?},
        }};",
        options.other_words.join(" "),
        source.header_macros,
    )
}
