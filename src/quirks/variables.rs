//! The variables and configuration files that change what a driver compiles, for the cache's key.

use super::compiler::OPTION_VARIABLES;
use super::intel_config;
use super::table::Quirk;
use crate::loader::Driver;
use std::sync::OnceLock;

/// The starts of the variables whose value is a file or a program that goes into the build.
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

/// One driver's settings, apart from the variables that hold options.
#[derive(Clone, Default)]
pub(crate) struct DriverVariables {
    /// In the order of their names, and then those from `cl.cfg`.
    settings: Vec<(String, String)>,
    /// The text of `cl.cfg`, on Intel's runtime.
    config: Option<String>,
    /// The process had other values earlier, and the driver may have kept those.
    have_changed: bool,
}

impl DriverVariables {
    pub(crate) fn read(driver: &Driver) -> Self {
        static FIRST_VARIABLES: OnceLock<Vec<(String, String)>> = OnceLock::new();
        static FIRST_CONFIG: OnceLock<String> = OnceLock::new();
        let mut settings: Vec<(String, String)> = Vec::new();
        for (name, value) in std::env::vars_os() {
            let name = name.to_string_lossy();
            if is_in_key(&name, &|_| true) {
                let at = settings.partition_point(|(other, _)| **other < *name);
                settings.insert(at, (name.into_owned(), value.display().to_string()));
            }
        }
        let mut have_changed = *FIRST_VARIABLES.get_or_init(|| settings.clone()) != settings;
        let has = |quirk| driver.has(quirk);
        settings.retain(|(name, _)| is_in_key(name, &has));

        // If the file cannot be read, `obstacle` says so.
        let config = has(Quirk::ConfigVariablesChangeTheBuild)
            .then(|| intel_config::read().unwrap_or_default());
        if let Some(text) = &config {
            have_changed |= FIRST_CONFIG.get_or_init(|| text.clone()) != text;
            for (name, value) in intel_config::edited_settings(text) {
                if is_in_key(name, &has) {
                    settings.push((format!("{name} in cl.cfg"), value.to_owned()));
                }
            }
        }
        Self { settings, config, have_changed }
    }

    /// Each name and value.
    pub(crate) fn settings(&self) -> &[(String, String)] {
        &self.settings
    }

    /// Why the settings do not say all that a build would now depend on, if they do not.
    pub(crate) fn obstacle(&self) -> Option<&'static str> {
        let names_file = |name: &str| NAME_FILES.iter().any(|start| name.starts_with(start));
        let is_current = |text: &String| intel_config::read().is_ok_and(|now| now == *text);
        if self.have_changed {
            Some("the driver's settings have changed since the process started")
        } else if self.settings.iter().any(|(name, _)| names_file(name)) {
            Some("a setting of the driver names a file")
        } else if !self.config.iter().all(is_current) {
            Some("cl.cfg has changed, or cannot be read")
        } else {
            None
        }
    }
}

/// Whether this variable changes builds on a driver that `has` some faults, and holds no options.
fn is_in_key(name: &str, has: &dyn Fn(Quirk) -> bool) -> bool {
    let counts = |it: &Family| it.changes_the_build(name) && it.read_by.is_none_or(has);
    FAMILIES.iter().any(counts) && !OPTION_VARIABLES.contains(&name)
}

#[cfg(test)]
mod tests {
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
}
