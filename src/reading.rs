//! Answers put into words: one at a time, or as a summary.

use crate::spec::{Param, Unit, Value};
use crate::{Error, ErrorKind, Result};
use std::fmt;

pub(crate) fn require_family(param: &'static Param, family: &str) -> Result<()> {
    if param.family == family {
        return Ok(());
    }
    let message = format!("{} is a {} parameter, not a {family} one", param.name, param.family);
    Err(Error::invalid(message).with_param(param))
}

/// A parameter with its answer or its error.
///
/// It displays as the answer with its unit, on one line, with the driver's text escaped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// What was asked.
    pub param: &'static Param,
    /// What came.
    pub value: Result<Value>,
}

impl Reading {
    pub(crate) fn new(param: &'static Param, value: Result<Value>) -> Self {
        Self { param, value }
    }

    /// The getter's name as words, such as `Max compute units`.
    pub fn label(&self) -> String {
        const CAPITALS: &str = "amd arm avc eu fp icd id il img ip khr ext luid me nv opencl p2p pci pcie \
                                qcom simd spir spirv svm uuid yuv c cxx gfxip gpu intel altera";
        let word = |word: &str| match word {
            "opencl" => "OpenCL".to_owned(),
            _ if CAPITALS.split_whitespace().any(|known| known == word) => {
                word.to_ascii_uppercase()
            }
            _ => word.to_owned(),
        };
        let mut label = self.param.getter.split('_').map(word).collect::<Vec<_>>().join(" ");
        if let Some(first) = label.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        label
    }

    /// The answer's parts, each with its unit and escaped: one for each element or flag, else just one.
    pub fn items(&self) -> Vec<String> {
        let mut items = match &self.value {
            Ok(Value::List(items)) => {
                items.iter().map(|item| with_unit(item, self.param.unit)).collect()
            }
            Ok(Value::Flags(flags)) => flags.flag_names(),
            Ok(value) => vec![with_unit(value, self.param.unit)],
            Err(error) if error.is_unsupported() => vec!["(not supported)".to_owned()],
            Err(error) if error.kind() == ErrorKind::NotRecorded => {
                vec!["(not recorded)".to_owned()]
            }
            Err(error) => vec![format!("(error: {error})")],
        };
        for item in &mut items {
            if let std::borrow::Cow::Owned(escaped) = cl_core::escape(item) {
                *item = escaped;
            }
        }
        if items.is_empty() { vec!["(none)".to_owned()] } else { items }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.items().join(", "))
    }
}

fn with_unit(value: &Value, unit: Option<Unit>) -> String {
    match (value, unit) {
        (Value::None, _) => "(none)".to_owned(),
        (Value::Bool(flag), _) => (if *flag { "yes" } else { "no" }).to_owned(),
        (&Value::Integer(number), Some(unit)) => match unit {
            Unit::Bytes => bytes(number),
            Unit::Kibibytes => bytes(number * 1024),
            Unit::Bits => format!("{number} bits"),
            Unit::Megahertz => format!("{number} MHz"),
            Unit::Nanoseconds => format!("{number} ns"),
            Unit::Pixels => format!("{number} pixels"),
            Unit::Celsius => format!("{number} °C"),
            Unit::Hex => format!("{number:#x}"),
            _ => number.to_string(),
        },
        _ => value.to_string(),
    }
}

fn bytes(count: i128) -> String {
    let prefixes = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"].into_iter().zip(1..);
    match prefixes
        .map(|(name, power)| (name, 1_i128 << (10 * power)))
        .filter(|step| step.1 <= count)
        .last()
    {
        Some((name, step)) if count % step == 0 => {
            format!("{} {name} ({count} bytes)", count / step)
        }
        Some((name, step)) => format!("{:.2} {name} ({count} bytes)", count as f64 / step as f64),
        None if count == 1 => "1 byte".to_owned(),
        None => format!("{count} bytes"),
    }
}

/// The few answers that describe a platform or a device. One that fails does not hide the others.
///
/// ```
/// let platform = &cl_info::platforms()?[0];
/// print!("{}{}", platform.summary(), platform.devices()?[0].summary());
/// # Ok::<(), cl_info::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Summary(Vec<Reading>);

impl Summary {
    pub(crate) fn new(
        params: &'static [Param],
        read: &dyn Fn(&'static Param) -> Result<Value>,
    ) -> Self {
        Self(
            params
                .iter()
                .filter(|param| param.summary)
                .map(|param| Reading::new(param, read(param)))
                .collect(),
        )
    }

    /// Its lines.
    pub fn readings(&self) -> &[Reading] {
        &self.0
    }
}

/// One aligned line for each reading.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.0.iter().map(|reading| reading.label().len()).max().unwrap_or(0);
        self.0.iter().try_for_each(|reading| writeln!(f, "{:width$}  {reading}", reading.label()))
    }
}
