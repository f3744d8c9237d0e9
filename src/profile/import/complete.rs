//! What follows from a partial profile's answers, so that programs can run on it.

use crate::profile::Profile;
use crate::profile::analysis::view::View;
use crate::profile::document::{Entry, PlatformEntry};
use crate::query::Recorded;
use crate::spec::{device::*, *};
use cl_core::{Layout, Shape};

const V3_0: Version = Version::new(3, 0, 0);

impl Profile {
    /// The profile with what follows from its other answers added, so that programs can run on it.
    ///
    /// Only a [partial](Self::is_partial) profile changes, and no recorded value does. It gains
    /// answers that its version and extensions promise: numeric versions and versioned lists, those
    /// of a root device, zeros for features that it lacks, and the flags that every device must
    /// have. Limits that nothing implies stay unrecorded.
    #[must_use]
    pub fn completed(&self) -> Self {
        if !self.is_partial() {
            return self.clone();
        }
        let mut document = self.0.document.clone();
        let layout = document.layout;
        for platform in &mut document.platforms {
            complete_platform(platform, layout);
            let version = View::of_platform(&platform.entry).version;
            for device in &mut platform.devices {
                Filler::run(device, |entry| View::of_device(entry), layout, &|filler| {
                    filler.identity(version)
                });
                // The second round draws on the first.
                (0..2).for_each(|_| {
                    Filler::run(device, |entry| View::of_device(entry), layout, &|filler| {
                        filler.device()
                    })
                });
                tidy(device, &[VERSION.param(), OPENCL_C_VERSION.param()]);
            }
        }
        Self::new(document, self.0.warnings.clone())
    }
}

fn complete_platform(platform: &mut PlatformEntry, layout: Layout) {
    let devices: Vec<View<'_>> = platform.devices.iter().map(View::of_device).collect();
    let text = |key| devices.iter().find_map(|device| device.get(key));
    let version = devices.iter().filter_map(|device| device.version).max();
    Filler::run(&mut platform.entry, |entry| View::of_platform(entry), layout, &|filler| {
        filler.set(platform::NAME, Some("Unnamed platform".to_owned()));
        filler.set(platform::VENDOR, text(VENDOR).or(Some(String::new())));
        filler.set(platform::PROFILE, text(PROFILE).or(Some("FULL_PROFILE".to_owned())));
        filler.set(platform::VERSION, Some(version_text("OpenCL", version)));
        filler.set(platform::EXTENSIONS, Some(Extensions::default()));
    });
    Filler::run(&mut platform.entry, |entry| View::of_platform(entry), layout, &|filler| {
        filler.set(platform::NUMERIC_VERSION, filler.view.version);
        filler.set(
            platform::EXTENSIONS_WITH_VERSION,
            filler.view.extensions.as_ref().map(with_versions),
        );
        // Zero says that there is no host timer, as is true of a replay.
        filler.set(platform::HOST_TIMER_RESOLUTION, Some(0));
    });
    tidy(&mut platform.entry, &[platform::VERSION.param()]);
}

/// Gives back what a report cannot show of the driver's bytes.
fn tidy(entry: &mut Entry, versions: &[&Param]) {
    for (&index, answer) in &mut entry.answers {
        match &mut answer.outcome {
            // The space after the number is required, and pyopencl fails without it.
            Ok(Value::Text(text))
                if versions.iter().any(|param| param.index == index)
                    && text
                        .rsplit(' ')
                        .next()
                        .is_some_and(|last| last.parse::<Version>().is_ok())
                    && text.split(' ').filter(|word| *word != "C").count() == 2 =>
            {
                answer.raw.get_or_insert_with(|| format!("{text} \0").into_bytes());
            }
            // The answer was too long for clinfo's buffer, and its bytes are not known.
            Err(fault) if fault.status == Status::SUCCESS && answer.raw.is_none() => {
                fault.status = Status::INVALID_VALUE;
            }
            _ => {}
        }
    }
}

/// Collects the answers to add to one platform or device.
struct Filler<'a> {
    view: View<'a>,
    added: Vec<(&'static Param, Value)>,
}

impl Filler<'_> {
    fn run(
        entry: &mut Entry,
        view: fn(&Entry) -> View<'_>,
        layout: Layout,
        fill: &dyn Fn(&mut Filler<'_>),
    ) {
        let mut filler = Filler { view: view(entry), added: Vec::new() };
        fill(&mut filler);
        for (param, value) in filler.added {
            if param.shape.holds_addresses()
                || cl_core::encode(&param.shape, &value, layout).is_ok()
            {
                entry
                    .answers
                    .entry(param.index)
                    .or_insert(Recorded { outcome: Ok(value), raw: None });
            }
        }
    }

    /// Of two values for one parameter, the first counts.
    fn set<F, T: Info>(&mut self, key: Key<F, T>, value: Option<T>) {
        self.set_value(key.param(), value.map(|value| value.to_value()));
    }

    fn set_value(&mut self, param: &'static Param, value: Option<Value>) {
        self.added.extend(value.filter(|_| self.view.brings(param)).map(|value| (param, value)));
    }

    /// What clients cannot list a device without.
    fn identity(&mut self, platform_version: Option<Version>) {
        for param in device::Family::PARAMS {
            let part = self.view.entry.partly_shown(param);
            self.added.extend(part.map(|part| (param, part.shown.clone())));
        }
        let version = self.view.get(NUMERIC_VERSION).or(platform_version);
        let versioned = self.view.get(EXTENSIONS_WITH_VERSION).unwrap_or_default();
        self.set(NAME, Some("Unnamed device".to_owned()));
        self.set(DEVICE_TYPE, Some(DeviceType::DEFAULT));
        self.set(VERSION, Some(version_text("OpenCL", version)));
        self.set(EXTENSIONS, Some(versioned.into_iter().map(|item| item.name).collect()));
        self.set(AVAILABLE, Some(true));
        self.set_value(PLATFORM.param(), Some(Value::Object(Object::Platform)));
    }

    fn device(&mut self) {
        self.root_device();
        self.versions();
        self.features();
        for param in device::Family::PARAMS {
            let value = match (self.view.minimum(param), param.shape) {
                (Some((0, false)), Shape::Integer(_)) => Some(Value::Integer(0)),
                (Some((number, _)), Shape::Flags(names)) => {
                    Some(Value::Flags(Symbol::new(number, names)))
                }
                (Some((1, _)), Shape::Bool) => Some(Value::Bool(true)),
                _ if param.image_limit && self.view.get(IMAGE_SUPPORT) == Some(false) => {
                    Some(Value::Integer(0))
                }
                _ => None,
            };
            self.set_value(param, value);
        }
    }

    fn root_device(&mut self) {
        self.set(REFERENCE_COUNT, Some(1));
        self.set(REFERENCE_COUNT_EXT, Some(1));
        self.set(PARENT_DEVICE, Some(None));
        self.set(PARENT_DEVICE_EXT, Some(None));
        self.set(PARTITION_TYPE, Some(None));
        self.set(PARTITION_STYLE_EXT, Some(None));
        // A replayed device cannot be partitioned.
        self.set(PARTITION_MAX_SUB_DEVICES, Some(0));
        self.set(PARTITION_PROPERTIES, Some(Vec::new()));
        self.set(PARTITION_AFFINITY_DOMAIN, Some(AffinityDomain::empty()));
    }

    fn versions(&mut self) {
        let view = self.view.clone();
        let c_version = view.get(OPENCL_C_VERSION).and_then(|text| text.number());
        self.set(NUMERIC_VERSION, view.version);
        self.set(OPENCL_C_NUMERIC_VERSION_KHR, c_version);
        self.set(
            OPENCL_C_VERSION,
            view.required_c_version().map(|version| version_text("OpenCL C", Some(version))),
        );
        let mut all = view.required_c_versions();
        all.extend(c_version.filter(|version| !all.contains(version)));
        self.set(
            OPENCL_C_ALL_VERSIONS,
            Some(all.into_iter().map(|version| named("OpenCL C", version)).collect()),
        );
        self.set(EXTENSIONS_WITH_VERSION, view.extensions.as_ref().map(with_versions));

        // clinfo prints `(n/a)` for these where they are empty.
        let kernels = view.get(BUILT_IN_KERNELS).unwrap_or_default();
        self.set(BUILT_IN_KERNELS_WITH_VERSION, Some(with_versions(&kernels.iter().collect())));
        self.set(BUILT_IN_KERNELS, Some(kernels));
        let languages = view.get(IL_VERSION).unwrap_or_default();
        let versioned = languages.iter().filter_map(|language| {
            let (name, version) = language.rsplit_once('_')?;
            Some(named(name, version.parse().ok()?))
        });
        self.set(ILS_WITH_VERSION, Some(versioned.collect()));
        self.set(IL_VERSION, Some(languages));
        self.set(SPIR_VERSIONS, Some(Vec::new()));
    }

    fn features(&mut self) {
        let view = self.view.clone();
        let zero_if = |lacks: bool| lacks.then_some(0);
        self.set(LINKER_AVAILABLE, view.get(COMPILER_AVAILABLE));
        self.set(
            MAX_WORK_ITEM_DIMENSIONS,
            view.get(MAX_WORK_ITEM_SIZES).and_then(|sizes| sizes.len().try_into().ok()),
        );
        let no_cache = view.get(GLOBAL_MEM_CACHE_TYPE) == Some(CacheType::NONE);
        self.set(GLOBAL_MEM_CACHE_SIZE, zero_if(no_cache).map(u64::from));
        self.set(GLOBAL_MEM_CACHELINE_SIZE, zero_if(no_cache));
        self.set(
            LOCAL_MEM_SIZE,
            (view.get(LOCAL_MEM_TYPE) == Some(LocalMemType::NONE)).then_some(0),
        );
        for key in [IMAGE_PITCH_ALIGNMENT, IMAGE_BASE_ADDRESS_ALIGNMENT] {
            self.set(key, zero_if(!view.lists("cl_khr_image2d_from_buffer")));
        }
        for key in [PREFERRED_VECTOR_WIDTH_HALF, NATIVE_VECTOR_WIDTH_HALF] {
            self.set(key, zero_if(!view.lists("cl_khr_fp16")));
        }
        let basic = FpConfig::ROUND_TO_NEAREST | FpConfig::INF_NAN;
        self.set(HALF_FP_CONFIG, Some(basic));
        let double = view.floor(DOUBLE_FP_CONFIG.param()).filter(|_| view.lists("cl_khr_fp64"));
        self.set(DOUBLE_FP_CONFIG, Some(FpConfig::from_bits_retain(double.unwrap_or(0))));

        if view.version >= Some(V3_0) {
            self.set(PIPE_SUPPORT, view.get(MAX_PIPE_ARGS).map(|count| count > 0));
            let enqueue = view.get(MAX_ON_DEVICE_QUEUES).map(|count| match count {
                0 => DeviceEnqueueCapabilities::empty(),
                _ => DeviceEnqueueCapabilities::SUPPORTED,
            });
            self.set(DEVICE_ENQUEUE_CAPABILITIES, enqueue);
            let needs_generic =
                view.get(PIPE_SUPPORT) == Some(true) || enqueue.is_some_and(|all| !all.is_empty());
            self.set(GENERIC_ADDRESS_SPACE_SUPPORT, needs_generic.then_some(true));
        }
    }
}

fn version_text(prefix: &str, version: Option<Version>) -> VersionText {
    let version = version.unwrap_or(Version::new(1, 0, 0));
    format!("{prefix} {}.{}", version.major(), version.minor()).into()
}

fn named(name: &str, version: Version) -> NameVersion {
    NameVersion { name: name.to_owned(), version }
}

fn with_versions(names: &Extensions) -> Vec<NameVersion> {
    names.iter().map(|name| named(name, Version::new(1, 0, 0))).collect()
}
