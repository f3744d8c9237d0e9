//! One device's answers and its platform's, by parameter, in the form that a profile writes them.

use cl_info::Version;
use cl_info::profile::Profile;
use cl_info::spec::VersionText;
use serde_json::Value;

pub struct Answers(Value);

/// Where the answer to a parameter stands.
fn owner(name: &str) -> &'static str {
    if name.starts_with("CL_PLATFORM_") { "/platforms/0" } else { "/platforms/0/devices/0" }
}

impl Answers {
    /// Those of the first device. What the profile leaves out counts as not recorded.
    pub fn of(profile: &Profile) -> Self {
        let mut document: Value = serde_json::from_str(&profile.to_json()).unwrap_or_default();
        document["partial"] = true.into();
        Self(document)
    }

    pub fn to_profile(&self) -> cl_info::Result<Profile> {
        self.0.to_string().parse()
    }

    /// Null if there is none.
    pub fn get(&self, name: &str) -> &Value {
        self.0.pointer(owner(name)).map_or(&Value::Null, |owner| &owner["info"][name])
    }

    /// Null removes the answer.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        let value = value.into();
        if value == *self.get(name) {
            return;
        }
        let Some(owner) = self.0.pointer_mut(owner(name)) else { return };
        for part in ["info", "raw", "errors", "partly"] {
            owner.get_mut(part).and_then(Value::as_object_mut).map(|part| part.remove(name));
        }
        if !value.is_null() {
            owner["info"][name] = value;
        }
    }

    pub fn name(&self) -> &str {
        self.get("CL_DEVICE_NAME").as_str().unwrap_or_default()
    }

    pub fn list(&self, name: &str) -> &[Value] {
        self.get(name).as_array().map(Vec::as_slice).unwrap_or_default()
    }

    /// The number in a text such as `OpenCL 1.2 …`.
    pub fn version(&self, name: &str) -> Option<Version> {
        VersionText::from(self.get(name).as_str()?.to_owned()).number()
    }

    pub fn supports(&self, extension: &str) -> bool {
        let lists = ["CL_DEVICE_EXTENSIONS", "CL_PLATFORM_EXTENSIONS"];
        lists.iter().flat_map(|list| self.list(list)).any(|listed| listed == extension)
    }

    /// For a device without the type `of`, such as `HALF`.
    pub fn zero_vector_widths(&mut self, of: &str, is_wanted: impl Fn(&Self, &str) -> bool) {
        for kind in ["PREFERRED", "NATIVE"] {
            let name = format!("CL_DEVICE_{kind}_VECTOR_WIDTH_{of}");
            if is_wanted(self, &name) {
                self.set(&name, 0);
            }
        }
    }
}
