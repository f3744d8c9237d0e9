//! Refusing sources with code that runs when the program is loaded, without any launch.
//!
//! A CPU driver loads a program into this process. Intel's runtime runs its constructors when the
//! first kernel is created, and PoCL opens it as a shared library to give its binary. Safe code makes
//! both calls, so safe building must refuse such sources.
//!
//! Our reading cannot decide that, since it does not know the driver's macros. It only picks the few
//! sources that could have such code. The driver then compiles each to an object, which is never
//! loaded. Constructors show in that object, and the other ways in are made compile errors.

use super::unit::Unit;
use crate::spec::DeviceType;
use crate::{Device, DeviceInfo, Error, ErrorKind, Result};
use cl_source::{Source, Vocabulary};

const CONSTRUCTORS: [&str; 4] = ["constructor", "__constructor__", "destructor", "__destructor__"];
/// These can add to `.init_array`, or name a function for the dynamic linker to call.
const LINKER_WORDS: [&str; 6] =
    ["__asm", "__asm__", "ifunc", "__ifunc__", "__section__", "section"];
/// LLVM's lists of constructors and destructors. C++'s initialisers of globals are there too.
const LLVM_LISTS: [&[u8]; 2] = [b"llvm.global_ctors", b"llvm.global_dtors"];
const MARKER: &str = "cl_info_refuses_section";

/// Compiles the unit with some text ahead of its source, and gives the object for each device.
pub(super) type Compile<'a> = &'a dyn Fn(&str) -> Result<Vec<Vec<u8>>>;

/// Whether kernels for `device` become code in this process.
pub(super) fn runs_in_process(device: &Device) -> bool {
    let is_cpu = |it: &DeviceInfo| it.device_type().is_ok_and(|it| it.contains(DeviceType::CPU));
    is_cpu(device) || device.behind_emulation().is_some_and(|real| is_cpu(&real))
}

/// Fails if the source plainly has a constructor. This holds on every device.
pub(super) fn refuse_plain_constructor(sources: &[Source]) -> Result<()> {
    let position = |source: &Source| Some(source.position(source.constructor?));
    match sources.iter().find_map(position) {
        Some(position) => Err(refusal(&format!("a constructor or destructor at {position}"))),
        None => Ok(()),
    }
}

/// Fails if the driver finds such code in `unit`. `sources` are all that it may see, if they are known.
pub(super) fn refuse_hidden_code(
    unit: &Unit,
    sources: Option<&[Source]>,
    compile: Compile<'_>,
) -> Result<()> {
    let vocabularies = Vec::from_iter(sources.unwrap_or_default().iter().map(Source::vocabulary));
    let in_sources =
        |test: &dyn Fn(&Vocabulary) -> bool| sources.is_none() || vocabularies.iter().any(test);
    let may_spell = |word: &&str| in_sources(&|it| it.may_spell(word));
    if !CONSTRUCTORS.iter().chain(&LINKER_WORDS).any(may_spell) {
        return Ok(());
    }
    refuse_words_ahead_of_source(unit, &vocabularies)?;

    // A poisoned word is an error wherever it is used, even as the result of `##`.
    let mut prefix = String::new();
    for word in LINKER_WORDS.into_iter().filter(may_spell) {
        // A variable may have this name. Only a directive could get round the macro.
        if word == "section" && !in_sources(&|it| it.directive_has(word)) {
            prefix += &format!("#define section(...) _Pragma(\"GCC error \\\"{MARKER}\\\"\")\n");
        } else {
            prefix += &format!("#pragma GCC poison {word}\n");
        }
    }
    let objects = match compile(&(prefix + "#line 1\n")) {
        Ok(objects) => objects,
        Err(error) if error.kind() == ErrorKind::Build => {
            let log = error.build_log().unwrap_or_default();
            if !log.contains("poisoned") && !log.contains(MARKER) {
                // A mistake in the source gets its own error, with its own line numbers.
                compile("")?;
            }
            let what = format!("`asm`, `ifunc` or `section`\n{}", log.trim_end());
            return Err(refusal(&what).with_build_log(log.to_owned()));
        }
        Err(error) => return Err(error),
    };
    let has = |object: &[u8], name: &[u8]| object.windows(name.len()).any(|it| it == name);
    if objects.iter().any(|object| LLVM_LISTS.iter().any(|name| has(object, name))) {
        return Err(refusal("a constructor, a destructor, or a global that needs one"));
    }
    Ok(())
}

/// The compiler reads `-D` and `-include` before our text, and poison spares what came earlier.
fn refuse_words_ahead_of_source(unit: &Unit, vocabularies: &[Vocabulary]) -> Result<()> {
    let options = &unit.options.parsed;
    let mut text = String::from_iter(unit.variables.iter().map(|(_, value)| format!("{value}\n")));
    for definition in &options.definitions {
        text += &format!("{}\n", definition.directive());
    }
    let defined = Vocabulary::of(text.as_bytes());
    let included = if options.forced_includes.is_empty() { &[] } else { vocabularies };
    let is_ahead = |word: &&str| defined.has(word) || included.iter().any(|it| it.has(word));
    match LINKER_WORDS.into_iter().find(is_ahead) {
        Some(word) => Err(refusal(&format!("`{word}` in its options, or beside `-include`"))),
        None => Ok(()),
    }
}

fn refusal(what: &str) -> Error {
    let why = "the source is refused, since it could run code in this process without a launch";
    Error::new(ErrorKind::Build, format!("{why}: it has {what}"))
}
