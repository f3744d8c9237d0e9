//! From units to a program: in one build, or compiled one by one and linked.

use super::build::require_members;
use super::object::Origin;
use super::options::Options;
use super::stack::CodeSize;
use super::startup;
use super::traced::Step;
use super::unit::{self, Unit, Units};
use crate::loader::{self, Owned, call, own};
use crate::quirks::compiler::{self, Retry};
use crate::quirks::prelude;
use crate::spec::{Status, Version};
use crate::{Context, Device, Error, ErrorKind, Program, Result};
use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_void};
use std::hash::{BuildHasher, RandomState};
use std::ptr::{NonNull, null, null_mut};
use std::sync::Arc;

/// Makes a driver keep the names and types of parameters.
const ARGUMENT_INFO: &str = "-cl-kernel-arg-info";

/// One try at making a program.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    context: &'a Context,
    devices: &'a [Device],
    size: CodeSize,
    /// What is changed after a first attempt has failed.
    retry: Option<Retry>,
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
        let make = |attempt: Attempt<'_>| match unit::single(units) {
            Some(unit) => attempt.build(unit, units),
            None => attempt.link(units),
        };
        Step::build(units).run(|| Attempt::first(context, devices, units).run(units, &make))
    }
}

/// Compiles `unit` for every device of `context`, to be linked later.
pub(crate) fn compile(context: &Context, unit: &Arc<Unit>) -> Result<()> {
    let units = std::slice::from_ref(unit);
    let compiled = Step::compile(units).run(|| {
        Attempt::first(context, context.members(), units)
            .run(units, &|attempt| attempt.compile(unit))
    })?;
    unit.compiled.get_or_init(|| compiled);
    Ok(())
}

/// Fails as a build of `units` would if they have code that runs without a launch.
#[cfg(feature = "environment")]
pub(crate) fn refuse_startup_code(
    context: &Context,
    devices: &[Device],
    units: &Units,
) -> Result<()> {
    let attempt = Attempt::first(context, devices, units);
    attempt.size.compile(|| attempt.refuse_startup_code(units))
}

/// Asks the driver whether it defines any of these macros by itself, by building a small program.
pub(super) fn defines_any(
    context: &Context,
    devices: &[Device],
    options: &Options,
    names: &[&str],
) -> Result<bool> {
    let mut source = String::from("kernel void always(global int* _x) {}\n");
    source
        .extend(names.iter().map(|name| format!("#ifdef {name}\n#define CL_INFO_FOUND\n#endif\n")));
    source += "#ifdef CL_INFO_FOUND\nkernel void found(global int* _x) {}\n#endif\n";
    let options = options.without_macros_and_headers().for_driver(context.driver(), &[])?;
    let attempt = Attempt { context, devices, size: CodeSize(0), retry: None };
    let on = |device| {
        let alone = Attempt { devices: std::slice::from_ref(device), ..attempt };
        Ok::<_, Error>(alone.create(&source, &[])?.build(&options, "")?.kernel_names()?.len() > 1)
    };
    attempt.size.compile(|| devices.iter().try_fold(false, |any, device| Ok(any || on(device)?)))
}

impl<'a> Attempt<'a> {
    fn first(context: &'a Context, devices: &'a [Device], units: &Units) -> Self {
        let size = units.iter().map(|unit| unit.reading(context, devices).code_size(unit).0).sum();
        Self { context, devices, size: CodeSize(size), retry: None }
    }

    /// Checks `units`, and calls `make` on a large stack. It calls it again if a workaround is known.
    fn run(
        self,
        units: &Units,
        make: &(dyn Fn(Self) -> Result<Program> + Sync),
    ) -> Result<Program> {
        self.size.compile(|| {
            self.refuse_startup_code(units)?;
            make(self).or_else(|error| match Retry::after(self.context.driver(), &error) {
                None => Err(error),
                retry => make(Self { retry, ..self }),
            })
        })
    }

    fn refuse_startup_code(self, units: &Units) -> Result<()> {
        let can_probe = self.has_opencl_1_2() && self.compiles_separately();
        let must_probe = can_probe && self.devices.iter().any(startup::runs_in_process);
        for unit in units.iter().filter(|unit| !unit.is_compiled()) {
            let reading = unit.reading(self.context, self.devices);
            startup::refuse_plain_constructor(reading.sources())?;
            let objects = |prefix: &str| {
                let source = unit.source.strip_prefix('\u{feff}').unwrap_or(&unit.source);
                let object = self.compile_text(unit, &format!("{prefix}{source}"))?;
                let has_binary = |_: &&Device| !object.lacks_binary();
                self.devices.iter().filter(has_binary).map(|device| object.binary(device)).collect()
            };
            if must_probe {
                let sources = reading.knows_files().then(|| reading.sources());
                startup::refuse_hidden_code(unit, sources, &objects)?;
            }
        }
        Ok(())
    }

    fn has_opencl_1_2(self) -> bool {
        let has = |it: &Device| it.api_version().is_ok_and(|it| it >= Version::new(1, 2, 0));
        self.devices.iter().all(has)
    }

    fn compiles_separately(self) -> bool {
        let mut versions = self.context.members().iter().filter_map(|it| it.version().ok());
        versions.all(|version| compiler::compiles_separately(version.as_str()))
    }

    fn build(self, unit: &Unit, units: &Units) -> Result<Program> {
        let program = self.with_options(unit, &|options| {
            let source = self.with_prelude(unit, &unit.source);
            self.create(&source, units)?.build(options, unit.given_options())
        });
        program.inspect(Program::log_warnings)
    }

    fn compile(self, unit: &Unit) -> Result<Program> {
        let suffix = self.retry.map(Retry::source_suffix).unwrap_or_default();
        self.compile_text(unit, &format!("{}{suffix}", unit.source)).inspect(Program::log_warnings)
    }

    /// Compiles `source` with the options and headers of `unit`.
    fn compile_text(self, unit: &Unit, source: &str) -> Result<Program> {
        if !self.compiles_separately() {
            let message = "the driver cannot link, or take headers from memory: give it one source";
            return Err(Error::unsupported(message));
        }
        let (mut names, mut headers) = (Vec::new(), Vec::new());
        for (name, text) in &unit.headers {
            names.push(c_string(name)?);
            // Drivers refuse an empty text.
            headers.push(self.create(&format!("{text}\n"), &[])?);
        }
        self.with_options(unit, &|options| {
            let source = self.with_prelude(unit, source);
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
            objects.push(match unit.compiled.get().filter(|_| self.retry.is_none()) {
                Some(compiled) => compiled.clone(),
                None => self.compile(unit)?,
            });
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
        let origin = Origin::Source(units.into());
        let program = handle
            .map(|handle| Program::new(handle, self.context, self.devices, origin, self.size));
        match (program, loader::check("clLinkProgram", status)) {
            (Some(program), Ok(())) => Ok(program).inspect(Program::log_warnings),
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

    /// Runs the compiler with the unit's options and ours, and then looks whether its files changed.
    fn with_options(self, unit: &Unit, run: &dyn Fn(&CStr) -> Result<Program>) -> Result<Program> {
        let driver = self.context.driver();
        let reading = unit.reading(self.context, self.devices);
        // A macro that changes with the files keeps the driver's own cache from giving a stale build.
        let overlooks = unit.may_read_files && compiler::own_cache_overlooks_headers(driver);
        let number = match overlooks || reading.uses_clock {
            true => Some(RandomState::new().hash_one(())),
            false => reading.files.fingerprint(),
        };
        let mark = number.map(|number| format!("-DCL_INFO_BUILD_{number:x}"));
        let mut added = Vec::from_iter(mark.as_deref());
        added.extend(prelude::options(driver));
        if self.has_opencl_1_2() && self.retry.is_none_or(Retry::allows_argument_info) {
            added.push(ARGUMENT_INFO);
        }
        let program = run(&unit.options.for_driver(driver, &added)?)?;
        reading.confirm();
        Ok(program)
    }

    fn with_prelude<'t>(self, unit: &Unit, text: &'t str) -> Cow<'t, str> {
        prelude::add(
            self.context.driver(),
            text,
            unit.reading(self.context, self.devices).sources(),
        )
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
        Ok(Program::new(
            handle,
            self.context,
            self.devices,
            Origin::Source(units.into()),
            self.size,
        ))
    }

    fn raw_devices(self) -> Vec<*mut c_void> {
        self.devices.iter().map(Device::as_raw).collect()
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|error| Error::invalid(error.to_string()))
}
