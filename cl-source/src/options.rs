//! Build options: their words, and what they mean for the preprocessor.

use std::path::PathBuf;

/// The options whose value is the next word.
const TAKE_A_VALUE: [&str; 17] = [
    "-D",
    "-I",
    "-U",
    "-s",
    "-x",
    "-include",
    "-imacros",
    "-iquote",
    "-isystem",
    "-idirafter",
    "-mllvm",
    "-Xclang",
    "-cl-nv-arch",
    "-cl-nv-maxrregcount",
    "-cl-nv-opt-level",
    "-cl-intel-reqd-eu-thread-count",
    "-igc_opts",
];

/// How the options start that change neither declarations nor which files are read.
const HARMLESS: [&str; 8] = ["-cl-", "-O", "-W", "-nv-", "-ze-", "-fbin-", "-fno-bin-", "-qcom-"];

/// One `-D` or `-U`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// With its parameters, if it has any: `MAX(a,b)`.
    pub name: String,
    /// `None` for `-U`.
    pub value: Option<String>,
    /// It was written with quotes, which some drivers remove and others keep.
    pub was_quoted: bool,
}

impl Definition {
    /// What `-D` makes of `NAME` or `NAME=VALUE`.
    pub fn new(text: &str) -> Self {
        let (name, value) = text.split_once('=').unwrap_or((text, "1"));
        // As in Clang, a value ends with its first line.
        let value = value.split(['\n', '\r']).next().map(str::to_owned);
        Self { name: name.replace(['\n', '\r'], " "), value, was_quoted: false }
    }

    /// What `-U` makes of `name`.
    pub fn removing(name: &str) -> Self {
        Self { value: None, ..Self::new(name) }
    }

    /// The name without parameters.
    pub fn macro_name(&self) -> &str {
        self.name.split(['(', ' ']).next().unwrap_or_default()
    }

    /// The directive that does the same, without a line end.
    pub fn directive(&self) -> String {
        match &self.value {
            // The comment keeps a last backslash from joining the next line.
            Some(value) if value.trim_end().ends_with(['\\', '/']) => {
                format!("#define {} {value} /**/", self.name)
            }
            Some(value) => format!("#define {} {value}", self.name),
            None => format!("#undef {}", self.name),
        }
    }
}

/// What build options say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Every word as it was written. Quotes keep a word together, and stay in it.
    pub words: Vec<String>,
    /// The words that neither define macros nor name headers or their folders.
    pub other_words: Vec<String>,
    /// `-D` and `-U`, in order.
    pub definitions: Vec<Definition>,
    /// `-I`, then `-isystem` and `-idirafter`.
    pub include_folders: Vec<PathBuf>,
    /// `-include`.
    pub forced_includes: Vec<PathBuf>,
    /// `-cl-std`, as `__OPENCL_C_VERSION__` has it: 120 for `CL1.2`.
    pub language: Option<u32>,
    /// Options that may change declarations or read files in ways that are not followed.
    pub unfollowed: Vec<String>,
}

impl Options {
    /// Reads options as `clBuildProgram` takes them. The error says what is wrong.
    pub fn parse(text: &str) -> Result<Self, String> {
        let words = words(text)?;
        let (mut options, mut late_folders) = (Self::default(), Vec::new());
        let mut rest = words.iter();
        while let Some(&word) = rest.next() {
            let (bare, at) = (unquoted(word), words.len() - rest.len() - 1);
            let (flag, value, was_quoted) = if TAKE_A_VALUE.contains(&bare.as_str()) {
                let value =
                    rest.next().ok_or_else(|| format!("the build option {word} needs a value"))?;
                (bare.as_str(), unquoted(value), value.contains('"'))
            } else if bare.strip_prefix('-').is_none_or(str::is_empty) {
                // A compiler takes it for a second input file, and Oclgrind and rusticl crash.
                return Err(format!(
                    "`{word}` in the build options is no option, nor the value of one"
                ));
            } else {
                let joined = ["-D", "-U", "-I", "-cl-std="].into_iter().find_map(|flag| {
                    Some((flag, bare.strip_prefix(flag)?.to_owned(), word.contains('"')))
                });
                joined.unwrap_or((&bare, String::new(), false))
            };
            if !["-D", "-U", "-I", "-isystem", "-idirafter", "-include"].contains(&flag) {
                let own = &words[at..words.len() - rest.len()];
                options.other_words.extend(own.iter().map(|word| (*word).to_owned()));
            }
            match flag {
                "-D" => {
                    options.definitions.push(Definition { was_quoted, ..Definition::new(&value) })
                }
                "-U" => options.definitions.push(Definition::removing(&value)),
                "-I" => options.include_folders.push(value.into()),
                "-isystem" | "-idirafter" => late_folders.push(value.into()),
                "-include" => options.forced_includes.push(value.into()),
                "-cl-std=" => match language(&value) {
                    Some(version) => options.language = Some(version),
                    None => options.unfollowed.push(bare.clone()),
                },
                _ if is_harmless(flag) => {}
                _ => options.unfollowed.push(flag.to_owned()),
            }
        }
        options.include_folders.append(&mut late_folders);
        options.words = words.into_iter().map(str::to_owned).collect();
        Ok(options)
    }
}

fn is_harmless(flag: &str) -> bool {
    let whole = ["-w", "-g", "-s", "-mllvm", "-igc_opts"];
    !flag.starts_with("-Wp,")
        && (whole.contains(&flag) || HARMLESS.iter().any(|start| flag.starts_with(start)))
}

fn language(name: &str) -> Option<u32> {
    match name.as_bytes() {
        [b'C' | b'c', b'L' | b'l', major @ b'1'..=b'9', b'.', minor @ b'0'..=b'9'] => {
            Some(u32::from(major - b'0') * 100 + u32::from(minor - b'0') * 10)
        }
        _ => None,
    }
}

fn words(options: &str) -> Result<Vec<&str>, String> {
    let (mut quoted, mut escaped) = (false, false);
    let between_words = |character: char| {
        quoted ^= character == '"' && !escaped;
        escaped = character == '\\';
        !quoted && character.is_whitespace()
    };
    let words = options.split(between_words).filter(|word| !word.is_empty()).collect();
    if quoted { Err("the build options have a quote that is not closed".into()) } else { Ok(words) }
}

/// Drops the quotes that group, and keeps those behind a backslash.
fn unquoted(word: &str) -> String {
    word.split("\\\"").map(|part| part.replace('"', "")).collect::<Vec<_>>().join("\"")
}
