//! The lines that go before every source, to give the host's compiler the device's macros and take
//! away what the device lacks. No build option can do that on every driver.
//!
//! A missing feature's names become unknown ones, which fail each real use and show in the log.
//! Each feature's part is switched on by a `-D` option, so that `--warn` can build again without it.

use super::features::{Feature, expand};
use crate::layer::session::Session;
use std::collections::BTreeSet;
use std::sync::OnceLock;

/// The type that takes the place of `half`. It can be stored, and has no arithmetic.
pub const HALF_STAND_IN: &str = "this_device_lacks_fp16_half";

/// Set by a `-D` option where the program names no language version.
pub const LANGUAGE: &str = "CL_INFO_EMULATE_LANGUAGE";

/// How our functions start. `static` is behind a macro, since OpenCL C 1.1 lacks it.
const OVERLOAD: &str =
    "CL_INFO_EMULATE_STATIC inline __attribute__((overloadable, always_inline, unused))";

/// How their names start. An overload of a built-in's own name would hide it from some compilers.
const OURS: &str = "cl_info_emulate_";
const ROUNDINGS: &str = "{,_rte,_rtz,_rtp,_rtn}";

pub fn switch(feature: &Feature) -> String {
    format!("CL_INFO_EMULATE_NO_{}", feature.name)
}

pub fn text(session: &Session) -> &'static str {
    static TEXT: OnceLock<String> = OnceLock::new();
    TEXT.get_or_init(|| {
        // A header that is given to `clCompileProgram` gets these lines too.
        let mut text = "#ifndef CL_INFO_EMULATE\n#define CL_INFO_EMULATE\n".to_owned();
        // A program may put its own `#define double float` over ours, even under `-Werror`.
        text += "#if defined(__clang_major__) && __clang_major__ > 3\n\
                 #pragma clang diagnostic ignored \"-Wmacro-redefined\"\n#endif\n";
        text += "#if __OPENCL_C_VERSION__ >= 120\n#define CL_INFO_EMULATE_STATIC static\n\
                 #else\n#define CL_INFO_EMULATE_STATIC\n#endif\n";
        for feature in session.lacking_features() {
            text += &format!("#ifdef {}\n{}#endif\n", switch(feature), hide(session, feature));
        }
        for name in absent_macros(session) {
            text += &format!("#undef {name}\n");
        }
        let version = session.device_version();
        let number = u32::from(version.major()) * 100 + u32::from(version.minor()) * 10;
        text += &define("__OPENCL_VERSION__", &number.to_string());
        text += &format!("#ifdef {LANGUAGE}\n{}#endif\n", define("__OPENCL_C_VERSION__", LANGUAGE));
        if session.device.profile().is_ok_and(|profile| profile == "EMBEDDED_PROFILE") {
            text += &define("__EMBEDDED_PROFILE__", "1");
        }
        text + "#endif\n#line 1\n"
    })
}

/// The macros that the host's compiler may have, and the device's has not.
pub fn absent_macros(session: &Session) -> BTreeSet<&'static str> {
    let (device, host) = (session.device, session.host);
    let extensions = [host.extensions(), host.platform_info().extensions()];
    let extensions = extensions.into_iter().flatten().flat_map(|names| names.iter());
    // A device older than 3.0 lists no features, and has those that its version requires.
    let features = host.opencl_c_features().unwrap_or_default().iter();
    let features = features.map(|feature| feature.name.as_str()).filter(|name| {
        device.opencl_c_features().is_ok_and(|all| !all.is_empty()) && !session.lists_feature(name)
    });
    let lacking = session.lacking_features().flat_map(|feature| feature.macros.split_whitespace());
    let unlisted = extensions.chain(features).filter(|name| !device.supports(name));
    // The names come from a driver, and go into source code.
    let is_identifier = |name: &&str| {
        name.starts_with(['c', '_', 'F'])
            && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
    };
    unlisted.chain(lacking).filter(is_identifier).collect()
}

fn define(name: &str, value: &str) -> String {
    format!("#undef {name}\n#define {name} {value}\n")
}

fn hide(session: &Session, feature: &Feature) -> String {
    let marker = feature.marker();
    let rename = |word: String| match word.as_str() {
        // After `unsigned`, an unknown name gives an error that does not show it.
        "long" => {
            define(&word, &format!("{marker}long _Pragma(\"GCC error \\\"{marker}long\\\"\")"))
        }
        // The program's own `-Ddouble=float` stands.
        "double" => format!("#ifndef double\n#define double {marker}double\n#endif\n"),
        _ => define(&word, &format!("{marker}{word}")),
    };
    let renamed: String = feature.words.split_whitespace().flat_map(expand).map(rename).collect();
    match feature.name {
        "fp16" => half_as_storage(session) + &renamed,
        "atomics64" => narrow_atomics(&marker) + &renamed,
        _ => renamed,
    }
}

/// `vload_half` and `vstore_half` need no extension, so `half` cannot simply go. Some hosts do
/// its arithmetic without listing the extension.
fn half_as_storage(session: &Session) -> String {
    let has_double = session.lacking_features().all(|feature| feature.name != "fp64");
    let stored: &[&str] = if has_double { &["float", "double"] } else { &["float"] };
    let named: String =
        ["__global", "__local", "__private"].map(|space| half_overloads(space, stored)).concat();
    let renamed: String = half_endings()
        .flat_map(|ending| {
            expand(&format!("vstore{ending}{ROUNDINGS}"))
                .into_iter()
                .chain([format!("vload{ending}")])
        })
        .map(|name| define(&name, &format!("{OURS}{name}")))
        .collect();
    format!(
        "typedef struct {{ ushort bits; }} {HALF_STAND_IN};\n{named}{}\
         #if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)\n{}#endif\n\
         {renamed}#define half {HALF_STAND_IN}\n",
        half_overloads("__constant", &[]),
        half_overloads("__generic", stored),
    )
}

/// What follows `vload` or `vstore` in a name.
fn half_endings() -> impl Iterator<Item = String> {
    ["_half".to_owned()].into_iter().chain(expand("{,a}_half{2,3,4,8,16}"))
}

/// The loads from one address space, and the stores of each type in `stored`.
fn half_overloads(space: &str, stored: &[&str]) -> String {
    let mut text = String::new();
    for ending in half_endings() {
        let lanes = ending.trim_start_matches(|letter: char| !letter.is_ascii_digit());
        text += &format!(
            "{OVERLOAD} float{lanes} {OURS}vload{ending}(size_t i, const {space} {HALF_STAND_IN}* p) \
             {{ return vload{ending}(i, (const {space} half*)p); }}\n"
        );
        for name in expand(&format!("vstore{ending}{ROUNDINGS}")) {
            for ty in stored {
                text += &format!(
                    "{OVERLOAD} void {OURS}{name}({ty}{lanes} x, size_t i, {space} {HALF_STAND_IN}* p) \
                     {{ {name}(x, i, ({space} half*)p); }}\n"
                );
            }
        }
    }
    text
}

/// The `atom_*` functions share their names with 32-bit ones, so they are told apart by size.
fn narrow_atomics(marker: &str) -> String {
    let operations =
        [("inc dec", ""), ("add sub xchg min max and or xor", ", a"), ("cmpxchg", ", a, b")];
    let mut text = String::new();
    for (name, rest) in
        operations.iter().flat_map(|(names, rest)| names.split(' ').map(move |name| (name, rest)))
    {
        let (name, ours) = (format!("atom_{name}"), format!("{OURS}atom_{name}"));
        let check =
            format!("(void)sizeof(struct {{ char {marker}[sizeof(*(p)) == 8 ? -1 : 1]; }})");
        // Where the name is the host's macro, functions keep what it stands for.
        text += &format!("#ifdef {name}\n");
        for (space, ty) in
            ["__global", "__local"].iter().flat_map(|space| [(space, "int"), (space, "uint")])
        {
            let values = rest.replace(", ", &format!(", {ty} "));
            text += &format!(
                "{OVERLOAD} {ty} {ours}(volatile {space} {ty}* p{values}) {{ return {name}(p{rest}); }}\n"
            );
        }
        text += &format!(
            "#undef {name}\n#define {name}(p{rest}) ({check}, {ours}(p{rest}))\n\
             #else\n#define {name}(p{rest}) ({check}, {name}(p{rest}))\n#endif\n"
        );
    }
    text
}
