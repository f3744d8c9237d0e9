//! Build options: those that the device would refuse, and those that the layer adds.

use super::features::Feature;
use super::prelude;
use crate::layer::local_memory::{self, LocalBytes};
use crate::layer::parameters::{self, Declared};
use crate::layer::session::{Session, V1_0, V1_1, V1_2, V2_0, V3_0};
use crate::layer::violation::{Site, Violation};
use cl_info::spec::{FpConfig, VersionText, device};
use cl_info::{Status, Version};
use cl_source::{Definition, Disk, Options, Reader};
use std::ffi::CString;

const EXACT_DIVISION: &str = "-cl-fp32-correctly-rounded-divide-sqrt";

fn words(options: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(options);
    let plainly = |_| text.split_whitespace().map(str::to_owned).collect();
    let words = Options::parse(&text).map_or_else(plainly, |options| options.other_words);
    words.iter().map(|word: &String| word.replace('"', "")).collect()
}

/// Drivers differ on which of two counts, so every one does.
fn languages(words: &[String]) -> impl Iterator<Item = &str> {
    words.iter().filter_map(|word| word.strip_prefix("-cl-std="))
}

fn language_number(name: &str) -> Option<Version> {
    name.get(2..).filter(|_| name[..2].eq_ignore_ascii_case("CL"))?.parse().ok()
}

fn without_language(options: &[u8]) -> Vec<u8> {
    let words = options.split(|&byte| byte == b' ');
    Vec::from_iter(words.filter(|word| !word.starts_with(b"-cl-std="))).join(&b' ')
}

impl Session {
    fn language(&self) -> Version {
        let stated = self.device.opencl_c_version().ok().and_then(VersionText::number);
        stated.unwrap_or(self.device_version().min(V1_2))
    }

    /// The language of a build without `-cl-std`: the device's highest OpenCL C 1.x.
    pub(super) fn default_language(&self) -> Version {
        [V1_2, V1_1].into_iter().find(|&version| self.takes_language(version)).unwrap_or(V1_0)
    }

    /// Whether the compiler takes this `-cl-std`.
    pub(super) fn takes_language(&self, wanted: Version) -> bool {
        let listed = self.device.opencl_c_all_versions().unwrap_or_default();
        let is_wanted = |it: Version| (it.major(), it.minor()) == (wanted.major(), wanted.minor());
        // OpenCL C 3.0 does not include 2.0.
        let implied = if self.language() >= V3_0 { V1_2 } else { self.language() };
        wanted <= implied
            || wanted <= self.device_version() && listed.iter().any(|it| is_wanted(it.version))
    }
}

/// What in `options` the device would refuse.
pub fn violations<'a>(
    session: &Session,
    site: Site<'a>,
    options: &[u8],
    status: Status,
) -> Vec<Violation<'a>> {
    let (words, mut found) = (words(options), Vec::new());
    let mut add = |param, asked: &str| found.push(session.violation(site, param, asked, status));
    for name in languages(&words) {
        match language_number(name) {
            Some(version) if !session.takes_language(version) => {
                let asked =
                    format!("OpenCL C {}.{} (-cl-std={name})", version.major(), version.minor());
                match session.device.opencl_c_all_versions().is_ok_and(|all| !all.is_empty()) {
                    true => add(device::OPENCL_C_ALL_VERSIONS.param(), &asked),
                    false => add(device::OPENCL_C_VERSION.param(), &asked),
                }
            }
            None if name.contains("++") && !session.device.supports("cl_ext_cxx_for_opencl") => {
                add(device::EXTENSIONS.param(), "C++ for OpenCL (cl_ext_cxx_for_opencl)");
            }
            _ => {}
        }
    }
    let exact = FpConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if words.iter().any(|word| word == EXACT_DIVISION)
        && session.device.single_fp_config().is_ok_and(|config| !config.contains(exact))
    {
        add(device::SINGLE_FP_CONFIG.param(), &format!("{exact} ({EXACT_DIVISION})"));
    }
    found
}

/// One try at compiling a source.
#[derive(Clone)]
pub struct Attempt {
    pub hidden: Vec<&'static Feature>,
    /// The layer asks for the device's default language, since the host's may be newer.
    pub is_held_to_default: bool,
    /// The program's own `-cl-std`, if it has one.
    language: Option<Version>,
    pub declared: Declared,
    pub local_bytes: LocalBytes,
}

impl Attempt {
    pub fn new(session: &Session, source: &[u8], options: &[u8]) -> Self {
        let parsed = Options::parse(&String::from_utf8_lossy(options)).unwrap_or_default();
        let absent = prelude::absent_macros(session).into_iter().map(Definition::removing);
        let listed =
            session.device.extensions().into_iter().flat_map(|all| all.iter()).map(Definition::new);
        let reader = listed.chain(absent).fold(Reader::new(&parsed), Reader::predefined);
        let read = reader.read(None, source, &mut Disk);
        let mentions = |word: &str| {
            let headers = read.headers().map(|file| file.bytes.as_slice());
            let holds = |text: &[u8]| text.windows(word.len()).any(|it| it == word.as_bytes());
            !read.absent.is_empty() && read.first_error().is_some()
                || headers.chain([source, options]).any(holds)
        };
        let language =
            languages(&words(options)).map(|it| language_number(it).unwrap_or(V3_0)).max();
        let matters = |feature: &&Feature| feature.keyword.is_none_or(mentions);
        Self {
            hidden: session.lacking_features().filter(matters).collect(),
            is_held_to_default: language.is_none()
                && match session.host_version >= V2_0 {
                    // Under that option some hosts lose the functions of images and sub-groups.
                    true => !["image", "sub_group"].into_iter().any(mentions),
                    false => session.default_language() < session.host_version.min(V1_2),
                },
            language,
            declared: parameters::declared_in(&read),
            local_bytes: local_memory::declared_in(&read),
        }
    }

    /// What the host may have let through that the device lacks and that no name shows, each with the
    /// error that it is in the device's default language.
    pub fn nameless_features(&self, session: &Session) -> Vec<(&'static Feature, &'static str)> {
        if self.is_1_x() || session.host_version < V2_0 {
            return Vec::new();
        }
        // Some hosts take these without listing them.
        self.hidden.iter().filter_map(|&feature| Some((feature, feature.error_in_1_x?))).collect()
    }

    fn is_1_x(&self) -> bool {
        self.language.map_or(self.is_held_to_default, |language| language < V2_0)
    }

    /// As [`options`](Self::options), with the device's default language in place of the program's.
    pub fn options_for_default(&self, session: &Session, given: &[u8]) -> CString {
        let older = Self { is_held_to_default: true, language: None, ..self.clone() };
        older.options(session, &without_language(given))
    }

    /// The options that give a source in OpenCL C 1.x the uneven work-groups of a newer version.
    /// `None` if it is in a newer one.
    pub fn options_for_uneven_groups(&self, session: &Session, given: &[u8]) -> Option<CString> {
        let language = self.language.unwrap_or(session.default_language());
        let newer = if session.host_version >= V3_0 { V3_0 } else { V2_0 };
        (language < V2_0).then(|| {
            self.options_with(session, &without_language(given), Some(language), Some(newer))
        })
    }

    /// The options for the host: ours, and then the program's.
    pub fn options(&self, session: &Session, given: &[u8]) -> CString {
        let default = session.default_language();
        // OpenCL C 1.0 has no name for `-cl-std`, so the prelude hides what 1.1 added.
        let compiled = self.is_held_to_default.then_some(default.max(V1_1));
        self.options_with(session, given, self.language.is_none().then_some(default), compiled)
    }

    /// The source sees the version `shown` in its macros, and the host is asked for `compiled`.
    fn options_with(
        &self,
        session: &Session,
        given: &[u8],
        shown: Option<Version>,
        compiled: Option<Version>,
    ) -> CString {
        let hidden = self.hidden.iter().filter(|feature| !(feature.is_new && self.is_1_x()));
        let mut ours: Vec<String> = hidden.map(|it| format!("-D{}", prelude::switch(it))).collect();
        ours.extend(
            shown.map(|it| format!("-D{}={}{}0", prelude::LANGUAGE, it.major(), it.minor())),
        );
        ours.extend(compiled.map(|it| format!("-cl-std=CL{}.{}", it.major(), it.minor())));
        let has_no_empty_kernel = self.declared.values().all(|parameters| !parameters.is_empty());
        for (option, is_wanted) in [
            // Literals such as `1.0` would keep the host's precision.
            ("-cl-single-precision-constant", self.hidden.iter().any(|it| it.name == "fp64")),
            // Some compilers fail to describe a kernel that has no parameters.
            ("-cl-kernel-arg-info", session.host_version >= V1_2 && has_no_empty_kernel),
        ] {
            if is_wanted && !words(given).iter().any(|word| word == option) {
                ours.push(option.to_owned());
            }
        }
        let all = [ours.join(" ").as_bytes(), b" ", given].concat();
        CString::new(all.trim_ascii()).unwrap_or_default()
    }
}
