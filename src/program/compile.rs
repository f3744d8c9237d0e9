//! From units to a program: in one build, or compiled one by one and linked.

use super::bitcode;
use super::build::require_members;
use super::object::Origin;
use super::unit::{self, Unit, Units};
use crate::loader::{self, Owned, call, own};
use crate::quirks::Quirk;
use crate::spec::{Status, Version};
use crate::{Context, Device, Error, ErrorKind, Program, Result};
use std::collections::HashSet;
use std::ffi::{CString, c_char, c_void};
use std::hash::{BuildHasher, RandomState};
use std::ptr::{NonNull, null, null_mut};

/// Makes a driver keep the names and types of parameters.
const DESCRIBE: &str = "-cl-kernel-arg-info";

/// One try at making a program.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    context: &'a Context,
    devices: &'a [Device],
    /// The driver is asked to keep what it knows of parameters.
    describes: bool,
    /// Rusticl gives each unit the lowest SPIR-V version that it needs, and cannot link two
    /// versions. With this, each gets a function that needs the highest.
    evens_versions: bool,
    /// What was compiled ahead can serve.
    is_first: bool,
}

impl Program {
    /// Builds `units` for some of the context's devices.
    pub(crate) fn from_units(context: &Context, devices: &[Device], units: &Units) -> Result<Self> {
        require_members(context, devices)?;
        for compiled in units.iter().filter_map(|unit| unit.compiled.get()) {
            crate::context::same_context(context, compiled.own_context(), "a compiled unit")?;
        }
        // Drivers link only what was compiled for the same devices.
        let devices =
            if units.iter().any(|it| it.is_compiled()) { context.members() } else { devices };
        attempts(context, devices, &|attempt| match unit::single(units) {
            Some(unit) => attempt.build(unit, units),
            None => attempt.link(units),
        })
    }
}

/// Compiles `unit` for every device of `context`, to be linked later.
pub(crate) fn compile(context: &Context, unit: &Unit) -> Result<()> {
    let compiled = attempts(context, context.members(), &|attempt| attempt.compile(unit))?;
    unit.compiled.get_or_init(|| compiled);
    Ok(())
}

fn attempts(
    context: &Context,
    devices: &[Device],
    make: &dyn Fn(Attempt<'_>) -> Result<Program>,
) -> Result<Program> {
    let can_describe = |device: &Device| {
        device.api_version().is_ok_and(|version| version >= Version::new(1, 2, 0))
    };
    let describes = devices.iter().all(can_describe);
    let first = Attempt { context, devices, describes, evens_versions: false, is_first: true };
    make(first).or_else(|error| {
        let (log, again) =
            (error.build_log().unwrap_or_default(), Attempt { is_first: false, ..first });
        // A link that fails need not leave a log.
        let is_unexplained = log.is_empty() && error.status() == Some(Status::LINK_PROGRAM_FAILURE);
        if context.driver().has(Quirk::ArgumentInfoBreaksEmptyKernels)
            && (log.contains("Parsing error near '}'") || is_unexplained)
        {
            make(Attempt { describes: false, ..again })
        } else if context.driver().has(Quirk::LinkerWantsOneSpirvVersion)
            && log.contains("Conflicting SPIR-V versions")
        {
            make(Attempt { evens_versions: true, ..again })
        } else {
            Err(error)
        }
    })
}

impl Attempt<'_> {
    fn build(self, unit: &Unit, units: &Units) -> Result<Program> {
        self.with_options(unit, &|options| {
            self.create(&unit.source, units)?.build(options, unit.given_options())
        })
    }

    fn compile(self, unit: &Unit) -> Result<Program> {
        if self.context.has_device_with(Quirk::SeparateCompilationCrashes) {
            let message = "the driver cannot link, or take headers from memory: give it one source";
            return Err(Error::unsupported(message));
        }
        let (mut names, mut headers) = (Vec::new(), Vec::new());
        for (name, text) in &unit.headers {
            names.push(c_string(name)?);
            // Drivers refuse an empty text.
            headers.push(self.create(&format!("{text}\n"), &[])?);
        }
        let mut source = unit.source.clone();
        if self.evens_versions {
            let name = format!("cl_info_{:x}", RandomState::new().hash_one(()));
            source +=
                &format!("\n\nint {name}(int _x);\nint {name}(int _x) {{ return _x + 1; }}\n");
        }
        self.with_options(unit, &|options| {
            let (program, devices) = (self.create(&source, &[])?, self.raw_devices());
            let headers = Vec::from_iter(headers.iter().map(Program::as_raw));
            let mut names: Vec<*const c_char> = names.iter().map(|name| name.as_ptr()).collect();
            let (count, headers, names) = match headers.len() {
                0 => (0, null(), null_mut()),
                count => (count as u32, headers.as_ptr(), names.as_mut_ptr()),
            };
            // SAFETY: every object is live, each list has its count, and without a callback the call blocks.
            let outcome = unsafe {
                call!(
                    self.context.driver(),
                    clCompileProgram(
                        program.as_raw(),
                        devices.len() as u32,
                        devices.as_ptr(),
                        options.as_ptr(),
                        count,
                        headers,
                        names,
                        None,
                        null_mut()
                    )
                )
            };
            outcome.map_err(|error| program.failure(error, unit.given_options()))?;
            Ok(program)
        })
    }

    fn link(self, units: &Units) -> Result<Program> {
        let driver = self.context.driver();
        let (link, release) = (driver.clLinkProgram()?, driver.clReleaseProgram()?);
        let mut objects = Vec::new();
        for unit in units {
            objects.push(match unit.compiled.get().filter(|_| self.is_first) {
                Some(compiled) => compiled.clone(),
                None => self.compile(unit)?,
            });
        }
        if driver.has(Quirk::LinkerExitsOnDuplicateNames) {
            self.refuse_names_defined_twice(&objects)?;
        }
        let (objects, devices) =
            (Vec::from_iter(objects.iter().map(Program::as_raw)), self.raw_devices());
        let mut status = 0;
        // SAFETY: every object is live, each list has its count, and without a callback the call
        // blocks. The new reference goes to `Owned`.
        let handle = unsafe {
            let _lock = driver.lock();
            // With any options, even empty ones, PoCL forgets the parameters.
            let raw = link(
                self.context.as_raw(),
                devices.len() as u32,
                devices.as_ptr(),
                null(),
                objects.len() as u32,
                objects.as_ptr(),
                None,
                null_mut(),
                &mut status,
            );
            NonNull::new(raw).map(|raw| Owned::new(raw, driver, release))
        };
        let origin = Origin::Described(units.into());
        let program = handle.map(|handle| Program::new(handle, self.context, self.devices, origin));
        match (program, loader::check("clLinkProgram", status)) {
            (Some(program), Ok(())) => Ok(program),
            (Some(program), Err(error)) => Err(program.failure(error, "")),
            (None, Err(error)) if error.status() == Some(Status::LINK_PROGRAM_FAILURE) => {
                let message = "the program did not link, and the driver gives no log: a function may be defined twice, or not at all";
                Err(Error::new(ErrorKind::Build, message).with_status(Status::LINK_PROGRAM_FAILURE))
            }
            (None, Err(error)) => Err(error),
            (None, Ok(())) => Err(Error::new(
                ErrorKind::BadAnswer,
                "clLinkProgram: expected an object, got success and null",
            )),
        }
    }

    fn refuse_names_defined_twice(self, objects: &[Program]) -> Result<()> {
        let (mut seen, [device, ..]) = (HashSet::new(), self.devices) else { return Ok(()) };
        for object in objects {
            for name in bitcode::defined_names(&object.binary(device)?).unwrap_or_default() {
                if let Some(name) = seen.replace(name) {
                    let message = format!("the program did not link: two units define `{name}`");
                    return Err(Error::new(ErrorKind::Build, message));
                }
            }
        }
        Ok(())
    }

    /// Runs the compiler between two looks at the files that it reads.
    fn with_options(
        self,
        unit: &Unit,
        run: &dyn Fn(&CString) -> Result<Program>,
    ) -> Result<Program> {
        let (driver, reading) = (self.context.driver(), unit.outside_reading(self.devices));
        // A driver's own cache must not take this build for an earlier one.
        let mark = reading.and_then(|reading| {
            let overlooks = unit.may_read_files && driver.has(Quirk::OwnCacheOverlooksHeaders);
            let fresh = (overlooks || reading.uses_clock).then(|| RandomState::new().hash_one(()));
            Some(format!("-DCL_INFO_BUILD_{:x}", fresh.or_else(|| reading.files.fingerprint())?))
        });
        let added =
            Vec::from_iter(mark.as_deref().into_iter().chain(self.describes.then_some(DESCRIBE)));
        let program = run(&unit.options.for_driver(driver, &added)?)?;
        if let Some(reading) = reading {
            reading.confirm();
        }
        Ok(program)
    }

    fn create(self, text: &str, units: &Units) -> Result<Program> {
        let text = c_string(text)?;
        let (raw, mut strings) = (self.context.as_raw(), [text.as_ptr()]);
        // SAFETY: the context is live, and without a length the one string ends at its NUL.
        let handle = unsafe {
            own!(
                self.context.driver(),
                clCreateProgramWithSource(raw, 1, strings.as_mut_ptr(), null()),
                clReleaseProgram
            )
        }?;
        Ok(Program::new(handle, self.context, self.devices, Origin::Described(units.into())))
    }

    fn raw_devices(self) -> Vec<*mut c_void> {
        self.devices.iter().map(Device::as_raw).collect()
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|error| Error::invalid(error.to_string()))
}
