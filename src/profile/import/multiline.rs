//! Answers that are spread over several lines. One that lacks a line is not recorded.

use super::answer::{self, Reported, Style};
use super::labels::{Label, Labelled};
use super::paste::marks_a_gap;
use crate::spec::{Codec, FpAtomicCapabilities, FpConfig, Param, QueueFlags, Symbol, device};
use cl_core::{Names, Shape};

/// An answer whose first line has been read, and which may go on.
pub(super) struct MultilineAnswer {
    pub param: &'static Param,
    /// The number and text of its first line.
    pub first: (usize, String),
    style: Style,
    kind: Kind,
    text: String,
    /// Whether lines have been left out of it.
    has_gap: bool,
}

enum Kind {
    /// A row for each flag.
    Flags {
        names: &'static Names,
        seen: i128,
        set: i128,
    },
    /// Extension names, which mail wraps.
    Extensions,
    Versioned,
    /// Intel's queue families, three lines each.
    Families,
    /// Work-item sizes, and how many have come.
    Sizes(usize),
}

impl MultilineAnswer {
    /// The answer that `line` starts, if it is of a kind that may go on.
    pub(super) fn start(line: Labelled<'_>, first: (usize, &str)) -> Option<Self> {
        let (param, kind) = match line.label {
            _ if line.value.starts_with('<') || line.value == "(n/a)" => return None,
            Label::Block(param) => {
                let Shape::Flags(names) = param.shape else { return None };
                (param, Kind::Flags { names, seen: 0, set: 0 })
            }
            Label::Dimension(0) => (device::MAX_WORK_ITEM_SIZES.param(), Kind::Sizes(1)),
            Label::One(param) if answer::is_extension_list(param) => (param, Kind::Extensions),
            _ if line.style == Style::Raw => return None,
            Label::One(param) if answer::is_versioned_list(param) => (param, Kind::Versioned),
            Label::One(param) if param == device::QUEUE_FAMILY_PROPERTIES_INTEL.param() => {
                (param, Kind::Families)
            }
            _ => return None,
        };
        let text = match kind {
            Kind::Families => family(line.value)?,
            _ => line.value.to_owned(),
        };
        let first = (first.0, first.1.to_owned());
        Some(Self { param, first, style: line.style, kind, text, has_gap: false })
    }

    /// Adds `line` to the answer if it belongs there.
    pub(super) fn takes(&mut self, line: &str, labelled: Option<Labelled<'_>>) -> bool {
        let more = match (&mut self.kind, labelled.map(|line| (line.label, line.value))) {
            (Kind::Flags { names, seen, set }, Some((Label::Row(name), value))) => {
                let Some((bit, is_set)) = names.number_of(name).zip(answer::boolean(value)) else {
                    return false;
                };
                // A row that disagrees with an earlier one is from a block whose heading is lost.
                self.has_gap |= *seen & bit != 0 && (*set & bit != 0) != is_set;
                *seen |= bit;
                *set |= if is_set { bit } else { 0 };
                Some(String::new())
            }
            (Kind::Sizes(count), Some((Label::Dimension(index), value))) if index == *count => {
                *count += 1;
                Some(format!(" {value}"))
            }
            (Kind::Families, _) => {
                let properties = line.strip_prefix("Queue properties");
                match properties.filter(|_| !self.text.ends_with(": ")) {
                    Some(properties) => Some(format!("{properties}: ")),
                    None if line.starts_with("Capabilities") => {
                        // The next family has run into this line.
                        self.has_gap |= family(line).is_some();
                        Some(String::new())
                    }
                    None => family(line).filter(|_| labelled.is_none()),
                }
            }
            (Kind::Extensions, None) => more_extensions(line),
            (Kind::Versioned, None) => are_versioned_items(line).then(|| format!(" {line}")),
            _ => None,
        };
        if more.is_none() && labelled.is_none() {
            self.has_gap |= match self.kind {
                Kind::Versioned | Kind::Families => marks_a_gap(line) || line.contains("0x"),
                Kind::Extensions => line.contains(" cl_"),
                Kind::Flags { .. } | Kind::Sizes(_) => false,
            };
        }
        more.map(|more| self.text += &more).is_some()
    }

    /// Whether only the next label shows where it ends.
    pub(super) fn is_open_ended(&self) -> bool {
        matches!(self.kind, Kind::Versioned | Kind::Families)
    }

    pub(super) fn finish(&self) -> Option<Reported> {
        match self.kind {
            _ if self.has_gap => None,
            Kind::Flags { names, seen, set } => {
                let (printed, optional) = rows(self.param.shape, names);
                let missing = printed & !seen;
                (missing & !optional == 0)
                    .then(|| answer::some_flags(Symbol::new(set, names), missing))
            }
            Kind::Sizes(count) if count < 3 => None,
            _ => answer::parse(self.param, &self.text, self.style),
        }
    }
}

/// The flags that a block should have rows for, and those among them that some reports never print.
fn rows(shape: Shape, names: &Names) -> (i128, i128) {
    type Atomic = FpAtomicCapabilities;
    let all = names.entries.iter().fold(0, |all, entry| all | entry.1);
    if shape == QueueFlags::SHAPE {
        (
            (QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE | QueueFlags::PROFILING_ENABLE)
                .bits()
                .into(),
            0,
        )
    } else if shape == FpConfig::SHAPE {
        (all, (FpConfig::SOFT_FLOAT | FpConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT).bits().into())
    } else if shape == Atomic::SHAPE {
        let local = Atomic::LOCAL_FP_ATOMIC_LOAD_STORE_EXT
            | Atomic::LOCAL_FP_ATOMIC_ADD_EXT
            | Atomic::LOCAL_FP_ATOMIC_MIN_MAX_EXT;
        (all, local.bits().into())
    } else {
        (all, 0)
    }
}

/// `name   (count)`, as `--raw` would start it.
fn family(line: &str) -> Option<String> {
    let (name, count) = line.strip_suffix(')')?.rsplit_once('(')?;
    Some(format!("{name}:{}:", count.parse::<u32>().ok()?))
}

/// The rest of a wrapped list. It may start in the middle of a name.
fn more_extensions(line: &str) -> Option<String> {
    let is_plain = line.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c.is_whitespace());
    let is_name = |word: &str| word.starts_with("cl_") || word.starts_with("cles_");
    let mut words = line.split_whitespace();
    match (words.next().is_some_and(is_name), words.next().map(is_name)) {
        _ if !is_plain => None,
        (true, None | Some(true)) => Some(format!(" {line}")),
        (false, Some(true)) => Some(line.to_owned()),
        _ => None,
    }
}

/// There are several where line breaks were lost.
fn are_versioned_items(line: &str) -> bool {
    let is_name = |name: &str| name == "OpenCL C" || !name.contains(' ');
    line.ends_with(')')
        && answer::versioned(line)
            .is_some_and(|items| !items.is_empty() && items.iter().all(|it| is_name(&it.name)))
}
