//! The environment variables that change what a driver compiles.

use crate::program::outside::{
    OPTION_VARIABLES, OptionVariables, names_a_file, names_the_clock, option_variables,
};
use crate::quirks::Quirk;
use std::sync::OnceLock;

/// How the names start of those that name a file or a program which goes into the build.
const NAME_FILES: [&str; 2] = ["CL_CONFIG_REPLACE_IR_", "POCL_BITCODE_FINALIZER"];

/// The variables of one driver, by how their names start.
struct Family {
    /// The drivers that read them. `None` stands for drivers that we cannot tell from others.
    read_by: Option<Quirk>,
    starts: &'static [&'static str],
    /// Those that change only logs, dumps, threads, limits or where files are.
    harmless: &'static str,
}

const FAMILIES: [Family; 4] = [
    Family {
        read_by: Some(Quirk::ConfigVariablesChangeTheBuild),
        starts: &["CL_CONFIG_", "VOLCANO_", "OPENCL_PROGRAM_COMPILE_OPTIONS"],
        harmless: "CPU_FORCE_GLOBAL_MEM_SIZE CPU_FORCE_MAX_MEM_ALLOC_SIZE CPU_TBB_ DUMP_ \
            ENABLE_PARALLEL_COPY LOG_ USER_LOGGER USE_ITT_API USE_LOGGER",
    },
    Family {
        read_by: Some(Quirk::PoclVariablesChangeTheBuild),
        starts: &["POCL_"],
        harmless: "AFFINITY AQL_ CACHE_DIR CPU_LOCAL_MEM_SIZE CPU_MAX_CU_COUNT CUDA_DISABLE_QUEUE_ \
            CUDA_DUMP_ CUDA_VERIFY_ DEBUG DEVICES DISCOVERY DUMP_ ENABLE_UNINIT KERNEL_CACHE LEAVE_ \
            LLVM_VERIFY LOG MAX_COMPUTE_UNITS MAX_PTHREAD_COUNT MEMORY_LIMIT PTHREAD_MIN_THREADS \
            REMOTE_ SIGFPE_ SIGUSR2_ STARTUP_DELAY TBB_ TRACING TRAFFIC_ VECTORIZER_REMARKS \
            VULKAN_VALIDATE",
    },
    Family {
        read_by: Some(Quirk::OclgrindVariablesChangeTheBuild),
        starts: &["OCLGRIND_DISABLE_PCH", "OCLGRIND_INTERACTIVE", "OCLGRIND_PCH_DIR"],
        harmless: "",
    },
    Family {
        read_by: None,
        starts: &[
            "AMD_COMGR_DRIVER_OPTIONS",
            "AMD_OCL_LINK_OPTIONS",
            "CLOVER_EXTRA_LINK_OPTIONS",
            "CLVK_CLSPV_",
            "IGC_",
        ],
        harmless: "Dump ShaderDump",
    },
];

impl Family {
    fn changes_the_build(&self, name: &str) -> bool {
        let matters = |rest: &str| !self.harmless.split_whitespace().any(|it| rest.starts_with(it));
        self.starts.iter().any(|start| name.strip_prefix(start).is_some_and(matters))
    }
}

/// Those that are set, with their values.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Variables {
    /// Every key has these, whatever the driver.
    options: OptionVariables,
    /// In the order of their names.
    others: Vec<(String, String)>,
    /// The process had other values earlier, and the driver may have kept those.
    have_changed: bool,
}

impl Variables {
    /// Those of this process, for a driver that `has` some faults.
    pub fn read(has: &dyn Fn(Quirk) -> bool) -> Self {
        static FIRST: OnceLock<Variables> = OnceLock::new();
        let mut now = Self { options: option_variables(), ..Self::default() };
        for (name, value) in std::env::vars_os() {
            let name = name.to_string_lossy();
            if is_in_key(&name, &|_| true) {
                let at = now.others.partition_point(|(other, _)| **other < *name);
                now.others.insert(at, (name.into_owned(), value.display().to_string()));
            }
        }
        now.have_changed = *FIRST.get_or_init(|| now.clone()) != now;
        now.others.retain(|(name, _)| is_in_key(name, has));
        now
    }

    /// What the device's key takes from them.
    pub fn spelling(&self) -> String {
        let mut lines = Vec::new();
        for (name, value) in &self.options {
            lines.push(format!("{name}={value}"));
        }
        for (name, value) in &self.others {
            lines.push(format!("{name}={value:?}"));
        }
        lines.join("\n")
    }

    /// Whether their values say all that they do to a build. Some drivers read those that hold
    /// options at every build, so a change from then to `now` counts.
    pub fn settle_the_build(&self, now: &OptionVariables) -> bool {
        let names_file = |name: &str| NAME_FILES.iter().any(|start| name.starts_with(start));
        let is_open = |it: &str| it.split_whitespace().any(names_a_file) || names_the_clock(it);
        !self.have_changed
            && self.options == *now
            && !self.options.iter().any(|(_, value)| is_open(value))
            && !self.others.iter().any(|(name, value)| names_file(name) || is_open(value))
    }
}

/// Whether it is among the `others` of a driver that `has` some faults.
fn is_in_key(name: &str, has: &dyn Fn(Quirk) -> bool) -> bool {
    let counts = |it: &Family| it.changes_the_build(name) && it.read_by.is_none_or(has);
    FAMILIES.iter().any(counts) && !OPTION_VARIABLES.contains(&name)
}

/// Whether PoCL unpacks a binary into a folder that is named in it, and deletes that folder with
/// the first program to be released.
pub(super) fn unpacked_binaries_are_deleted() -> bool {
    let value = std::env::var_os("POCL_KERNEL_CACHE");
    value.is_some_and(|value| !value.as_encoded_bytes().starts_with(b"1"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_in_key(name: &str, has_quirks: bool) -> bool {
        super::is_in_key(name, &|_| has_quirks)
    }

    #[test]
    fn only_what_can_change_a_build_is_in_the_key() {
        for name in [
            "CL_CONFIG_USE_FAST_RELAXED_MATH",
            "CL_CONFIG_CPU_TARGET_ARCH",
            "CL_CONFIG_OF_A_LATER_RELEASE",
            "POCL_WORK_GROUP_METHOD",
            "POCL_LLVM_CPU_NAME",
            "OCLGRIND_INTERACTIVE",
        ] {
            assert!(is_in_key(name, true) && !is_in_key(name, false), "{name}");
        }
        assert!(is_in_key("AMD_OCL_LINK_OPTIONS_APPEND", false));
        for name in [
            "PATH",
            "CL_CONFIG_DUMP_ASM",
            "POCL_CACHE_DIR",
            "POCL_DEBUG",
            "POCL_DEVICES",
            "POCL_EXTRA_BUILD_FLAGS",
            "OCLGRIND_DATA_RACES",
            "IGC_ShaderDumpEnable",
        ] {
            assert!(!is_in_key(name, true), "{name}");
        }
    }

    #[test]
    fn options_are_spelt_as_in_format_1() {
        let options = [("A", "-x y"), ("B", "")].map(|(a, b)| (a, b.to_owned())).into();
        assert_eq!(Variables { options, ..Variables::default() }.spelling(), "A=-x y\nB=");
    }
}
