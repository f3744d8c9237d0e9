//! Making and building programs.

use super::object::Origin;
use super::options::Options;
use super::stack::CodeSize;
use super::traced::Step;
use super::unit::Unit;
use crate::loader::{self, Owned, call, own};
use crate::spec::Status;
use crate::{Context, Device, Error, ErrorKind, Program, Result, sys};
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

const SPIRV_MAGIC: u32 = 0x0723_0203;

impl Program {
    /// Compiles OpenCL C for every device of `context`. `options` are the compiler's, such as
    /// `"-DTILE=16 -cl-fast-relaxed-math"`.
    ///
    /// If it does not compile, the error is of the kind [`Build`](ErrorKind::Build) and shows the
    /// log, with the source's own line numbers.
    ///
    /// A source with a constructor, or other code that would run without a launch, gets such an error too.
    ///
    /// # Options
    /// Options may span lines. A vendor's option may have its value as the next word, as in
    /// `-cl-nv-maxrregcount 32`, and a driver that does not know it gives a `Build` error.
    ///
    /// Malformed options crash some compilers, so a stray word, an open quote and `-D` without a value
    /// are refused. On rusticl, so is a quote inside a word, as in `-DNAME="a b"`. The
    /// [builder](Self::builder)'s `define` takes such a value on every driver.
    ///
    /// # Code that runs without a launch
    /// A CPU driver loads a program into your process, and runs its constructors there. Building is
    /// safe, so it refuses such sources. Variables, functions, comments and skipped branches may still
    /// use the same words.
    ///
    /// | A source has | Refused on |
    /// |---|---|
    /// | the attribute `constructor` or `destructor`, also through macros, headers and `-D` | every device |
    /// | the same behind a driver's own macro, in `[[…]]` or in a pragma; a C++ global whose initialiser is not constant | CPU devices but rusticl's, which runs none |
    /// | the attribute `section` or `ifunc`; `__asm__`, unless its text is one literal without a dot, such as `"nop"` | CPU devices |
    ///
    /// If a source may hide such a word, in pasted tokens, C++ or files that we cannot know, a CPU
    /// driver first compiles it without linking, and we look at the result. That needs OpenCL 1.2, so on
    /// an older device only the first row holds. [`from_il`](Self::from_il) and
    /// [`from_binary`](Self::from_binary) check none of this.
    ///
    /// # Deep nesting
    /// The compiler runs on a thread of its own, whose stack grows with the source from 64 MiB to 1 GiB
    /// of address space. So deeply nested source builds from any thread.
    #[doc(alias("clCreateProgramWithSource", "clBuildProgram"))]
    pub fn from_source(context: &Context, source: &str, options: &str) -> Result<Self> {
        Self::from_units(context, context.members(), &Unit::alone(source, options)?)
    }

    /// Builds a SPIR-V module for every device of `context`.
    ///
    /// # Safety
    /// `il` is a valid module. Only its header is checked, and drivers crash on damaged ones. If it
    /// has constructors, they may run in this process.
    #[doc(alias("clCreateProgramWithIL", "clCreateProgramWithILKHR"))]
    pub unsafe fn from_il(context: &Context, il: &[u8], options: &str) -> Result<Self> {
        let magic = il.first_chunk().copied().map(u32::from_le_bytes);
        let is_spirv =
            magic.is_some_and(|magic| magic == SPIRV_MAGIC || magic.swap_bytes() == SPIRV_MAGIC);
        if !is_spirv || il.len() < 20 || !il.len().is_multiple_of(4) {
            return Err(Error::invalid(
                "expected a SPIR-V module: a header and whole 32-bit words",
            ));
        }
        let text = Options::parse(options)?.for_driver(context.driver(), &[])?;
        let create = il_function(context)?;
        // Drivers read it as words.
        let words: Vec<u32> = il.chunks_exact(4).map(bytemuck::pod_read_unaligned).collect();
        let driver = context.driver();
        let (release, mut status) = (driver.clReleaseProgram()?, 0);
        let size = CodeSize(words.len() / 4);
        let build = || {
            // SAFETY: the context is live, the caller vouches for the module, and the new reference goes to `Owned`.
            let handle = unsafe {
                let _lock = driver.lock();
                let raw = create(context.as_raw(), words.as_ptr().cast(), il.len(), &mut status);
                Owned::new(loader::created("clCreateProgramWithIL", raw, status)?, driver, release)
            };
            let program = Self::new(handle, context, context.members(), Origin::Il, size);
            program.build(&text, options).inspect(Self::log_warnings)
        };
        Step::new("build SPIR-V", il.len(), options).run(|| size.compile(build))
    }

    /// Loads what [`binary`](Self::binary) gave, for one device of `context`.
    ///
    /// ```compile_fail,E0133
    /// fn load(context: &cl_info::Context, device: &cl_info::Device) {
    ///     cl_info::Program::from_binary(context, device, b"anything", "");
    /// }
    /// ```
    ///
    /// # Safety
    /// `binary` is whole and unchanged, and came from this driver. Drivers crash on damaged
    /// binaries, and some run code from them as they load.
    #[doc(alias = "clCreateProgramWithBinary")]
    pub unsafe fn from_binary(
        context: &Context,
        device: &Device,
        binary: &[u8],
        options: &str,
    ) -> Result<Self> {
        let options = Options::parse(options)?;
        // SAFETY: passed on from the caller.
        unsafe {
            Self::load(context, device, binary, Some(&options), Origin::Source(Box::default()))
        }
    }

    /// # Safety
    /// As for [`from_binary`](Self::from_binary).
    pub(super) unsafe fn load(
        context: &Context,
        device: &Device,
        binary: &[u8],
        options: Option<&Options>,
        origin: Origin,
    ) -> Result<Self> {
        let devices = std::slice::from_ref(device);
        require_members(context, devices)?;
        if binary.is_empty() {
            return Err(Error::invalid("the binary is empty"));
        }
        let text = options.map(|options| options.for_driver(context.driver(), &[])).transpose()?;
        let size = CodeSize::of_binary(binary);
        let given = options.map_or("", |options| &options.given);
        let load = || {
            let (raw, mut bytes, mut status) = (context.as_raw(), binary.as_ptr(), 0);
            // SAFETY: each list has one entry, and the caller vouches for the binary.
            let handle = unsafe {
                own!(
                    context.driver(),
                    clCreateProgramWithBinary(
                        raw,
                        1,
                        &device.as_raw(),
                        &binary.len(),
                        &mut bytes,
                        &mut status
                    ),
                    clReleaseProgram
                )
            }?;
            loader::check("clCreateProgramWithBinary", status)?;
            Self::new(handle, context, devices, origin, size)
                .build(&text.unwrap_or_default(), given)
        };
        Step::new("load binary", binary.len(), given).run(|| size.may_compile(load))
    }

    /// `given` is `options` as the user wrote them.
    pub(crate) fn build(self, options: &CStr, given: &str) -> Result<Self> {
        let devices: Vec<*mut c_void> = self.own_devices().iter().map(Device::as_raw).collect();
        let (raw, count, list) = (self.as_raw(), devices.len() as u32, devices.as_ptr());
        // SAFETY: the program and its devices are live, and without a callback the call blocks.
        match unsafe {
            call!(
                self.driver(),
                clBuildProgram(raw, count, list, options.as_ptr(), None, null_mut())
            )
        } {
            Ok(()) => Ok(self),
            Err(error) => Err(self.failure(error, given)),
        }
    }

    /// Logs what the compiler said of a build that succeeded.
    pub(super) fn log_warnings(&self) {
        if !log::log_enabled!(log::Level::Warn) {
            return;
        }
        for device in self.own_devices() {
            let text =
                self.build_info(device).and_then(|info| info.build_log()).unwrap_or_default();
            // Intel's runtime reports its progress in every log.
            let has_warning = text.to_ascii_lowercase().contains("warning");
            let level = if has_warning { log::Level::Warn } else { log::Level::Debug };
            if !text.trim().is_empty() {
                let name = device.name().unwrap_or("the device");
                log::log!(level, "build log of {name}:\n{}", text.trim_end());
            }
        }
    }

    /// Gives the failure of a build, a compile or a link its log.
    pub(crate) fn failure(&self, error: Error, options: &str) -> Error {
        let options = options.trim();
        let (status, mut message) = match error.status() {
            Some(status @ (Status::BUILD_PROGRAM_FAILURE | Status::COMPILE_PROGRAM_FAILURE)) => {
                // Some drivers report a bad option so too, with a log that does not name it.
                let with = if options.is_empty() {
                    String::new()
                } else {
                    format!(" with the options {options:?}")
                };
                (status, format!("the program did not build{with}"))
            }
            Some(status @ (Status::INVALID_BUILD_OPTIONS | Status::INVALID_COMPILER_OPTIONS)) => {
                (status, format!("the compiler refused the options {options:?}"))
            }
            Some(status @ Status::LINK_PROGRAM_FAILURE) => {
                (status, "the program did not link".to_owned())
            }
            _ => return error,
        };
        let mut logs = Vec::new();
        for device in self.own_devices() {
            let log = self.build_info(device).and_then(|info| info.build_log());
            let (name, log) = (
                device.name().unwrap_or("the device"),
                log.unwrap_or_else(|error| error.to_string()),
            );
            if !log.trim().is_empty() {
                message += &format!("\nlog of {name}:\n{}", log.trim_end());
                logs.push(log);
            }
        }
        Error::new(ErrorKind::Build, message).with_status(status).with_build_log(logs.join("\n"))
    }
}

pub(crate) fn require_members(context: &Context, devices: &[Device]) -> Result<()> {
    match devices.iter().all(|device| context.members().contains(device)) {
        true => Ok(()),
        false => Err(Error::invalid("the device is not one of the context's")),
    }
}

fn il_function(context: &Context) -> Result<sys::clCreateProgramWithIL> {
    let unsupported = || {
        Error::unsupported(
            "the device takes no SPIR-V: it needs OpenCL 2.1 or cl_khr_il_program, and a version in CL_DEVICE_IL_VERSION",
        )
    };
    let takes_il = |device: &Device| {
        device.il_version().is_ok_and(|versions| versions.iter().next().is_some())
    };
    let device = context
        .members()
        .first()
        .filter(|_| context.members().iter().all(takes_il))
        .ok_or_else(unsupported)?;
    let driver = device.driver();
    let from_extension = || driver.clCreateProgramWithILKHR(&|name| device.supports(name));
    driver.clCreateProgramWithIL().or_else(|lacking| from_extension().map_err(|_| lacking))
}
