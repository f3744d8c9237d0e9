//! What `cl-info emulate` and its loader layer tell each other, through the files of one folder.
//! It is an implementation detail of [`cl-info`](https://docs.rs/cl-info).

use serde::de::{Deserialize, Deserializer, Error};
use serde::ser::{Serialize, SerializeStruct, Serializer};
use serde_json::{Map, Value, from_value, json};
use std::collections::BTreeMap;

/// The environment variable that names the folder.
pub const VARIABLE: &str = "CL_INFO_EMULATION";

/// The command's [`Plan`].
pub const PLAN_FILE: &str = "plan.json";
/// The command's profile of the device to show.
pub const DEVICE_FILE: &str = "device.json";
/// The command's profile of the device that runs the kernels.
pub const HOST_FILE: &str = "host.json";
/// An empty file that the layer writes while there is no plan, to show that the loader has layers.
pub const LAYERS_WORK_FILE: &str = "layers-work";
/// The extension of the file in which the layer keeps one process's [`Record`]s.
pub const LEDGER_EXTENSION: &str = "ledger";
/// The extension of a file that names a program whose loader has started. The layer removes it.
pub const UNCHECKED_EXTENSION: &str = "unchecked";

/// Structs that are JSON objects with a key for each field. Serde's derive would do the same, but
/// the layer is a build of its own, which would then compile that macro a second time.
macro_rules! objects {
    ($(#[$doc:meta] pub struct $name:ident { $(#[$field_doc:meta] pub $field:ident: $type:ty,)* })*) => {$(
        #[$doc]
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $(#[$field_doc] pub $field: $type,)*
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let count = [$(stringify!($field)),*].len();
                let mut object = serializer.serialize_struct(stringify!($name), count)?;
                $(object.serialize_field(stringify!($field), &self.$field)?;)*
                object.end()
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let mut object = Map::deserialize(deserializer)?;
                Ok(Self {$(
                    $field: from_value(object.remove(stringify!($field)).unwrap_or_default())
                        .map_err(|cause| Error::custom(format!("{}: {cause}", stringify!($field))))?,
                )*})
            }
        }
    )*};
}

objects! {
    /// How the layer is to run.
    pub struct Plan {
        /// Violations are reported, and not refused.
        pub warn: bool,
        /// The host's place among its platform's devices.
        pub index: usize,
        /// Where the host can do less than the profile.
        pub lowered: Lowered,
    }

    /// An answer of the profile that the program does not get.
    pub struct Change {
        /// The profile's answer.
        pub profile: Value,
        /// The one that the program gets.
        pub given: Value,
        /// For a list, the items that were taken out.
        pub missing: Option<Vec<String>>,
    }

    /// The most that a program asked of one limit, refused or not.
    pub struct Peak {
        /// The parameter's C name, with an index if its answer is a list.
        pub limit: String,
        /// What was asked for.
        pub peak: u64,
        /// What the device allows.
        pub allowed: u64,
    }

    /// Something that a program asked for and the device lacks.
    pub struct Violation {
        /// The C function.
        pub call: String,
        /// The kernel that it concerned.
        pub kernel: Option<String>,
        /// As in a [`Peak`].
        pub limit: String,
        /// A number or a text.
        pub asked: Value,
        /// A number or a text.
        pub allowed: Value,
        /// The status that the device would return.
        pub status: i32,
        /// All that in a sentence.
        pub message: String,
        /// The profile itself allows it.
        pub host_only: bool,
        /// How often it happened.
        pub count: u64,
    }
}

/// Each [`Change`], by its parameter's C name.
pub type Lowered = BTreeMap<String, Change>;

/// One line of a process's ledger.
#[derive(Clone, Debug, PartialEq)]
pub enum Record {
    /// The process has made its first call through the layer.
    Start,
    /// Why the layer cannot do its job.
    Fault(String),
    /// What the host refused, although the layer knows of nothing that the device would refuse in it.
    HostRefusal(String),
    /// How near the process came to a limit.
    Peak(Peak),
    /// What went past one.
    Violation(Violation),
}

impl Record {
    /// Its line, without the line break.
    pub fn to_line(&self) -> String {
        let tagged = match self {
            Self::Start => json!(["start", null]),
            Self::Fault(message) => json!(["fault", message]),
            Self::HostRefusal(message) => json!(["host refusal", message]),
            Self::Peak(peak) => json!(["peak", peak]),
            Self::Violation(violation) => json!(["violation", violation]),
        };
        tagged.to_string()
    }

    /// `None` for a line that is not whole, as one that a running process is writing.
    pub fn from_line(line: &[u8]) -> Option<Self> {
        let (tag, value): (&str, Value) = serde_json::from_slice(line).ok()?;
        match tag {
            "start" => Some(Self::Start),
            "fault" => from_value(value).ok().map(Self::Fault),
            "host refusal" => from_value(value).ok().map(Self::HostRefusal),
            "peak" => from_value(value).ok().map(Self::Peak),
            "violation" => from_value(value).ok().map(Self::Violation),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_is_read_back_from_its_whole_line_only() {
        let violation = Violation {
            call: "clBuildProgram".into(),
            kernel: None,
            limit: "CL_DEVICE_EXTENSIONS".into(),
            asked: 7.into(),
            allowed: "none".into(),
            status: -11,
            message: "two\nlines".into(),
            host_only: true,
            count: u64::MAX,
        };
        for record in [
            Record::Start,
            Record::Fault("no \"host\"".into()),
            Record::HostRefusal("-x".into()),
            Record::Peak(Peak { limit: "CL_DEVICE_MAX_SAMPLERS".into(), peak: 3, allowed: 2 }),
            Record::Violation(violation),
        ] {
            let line = record.to_line();
            assert!(!line.contains('\n'));
            assert_eq!(Record::from_line(&line.as_bytes()[..line.len() - 1]), None);
            assert_eq!(Record::from_line((line + "   ").as_bytes()), Some(record));
        }
    }
}
