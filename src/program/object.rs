//! Programs.

use super::signature::Signatures;
use super::stack::CodeSize;
use super::unit::Units;
use crate::handle::adopt;
use crate::loader::{Driver, Owned, call, identified_by_handle};
use crate::query::{Adopt, Cache, Query, among, ask, bad_answer, typed};
use crate::quirks::{compiler, prelude};
use crate::spec::{self, *};
use crate::sync::lock;
use crate::zeroed::zeroed;
use crate::{Context, Device, Error, ErrorKind, Result, sys};
use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard};

/// Built device code, from which [`Kernel`](crate::Kernel)s are made. Clones refer to the same
/// program, and threads can share it.
///
/// ```
/// # use cl_info::*;
/// # let device = cl_info::test_device()?;
/// # let context = Context::new(&device)?;
/// let source = "kernel void set(global int* x) { x[0] = VALUE; }";
/// let program = Program::from_source(&context, source, "-DVALUE=7")?;
/// assert_eq!(program.kernel_names()?, ["set"]);
///
/// let error = Program::from_source(&context, source, "").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Build);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Program(Arc<Inner>);

struct Inner {
    handle: Owned,
    context: Context,
    /// Those that it is built for.
    devices: Vec<Device>,
    origin: Origin,
    size: CodeSize,
    /// Of the kernels that have been made, and of those that an earlier build stored with the binary.
    signatures: Mutex<Signatures>,
    /// The names of the kernels that have been launched.
    launched: Mutex<Vec<String>>,
    cache: Cache,
}

/// What a program was made from, which decides what is known of its parameters' types.
pub(crate) enum Origin {
    /// The driver names the types, and these units explain them. There are none for a user's binary.
    Source(Box<Units>),
    /// The driver has to guess the names of types.
    Il,
}

identified_by_handle!(Program);

impl Query<spec::program::Family> for Program {
    #[inline]
    fn cache(&self) -> &Cache {
        &self.0.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        // NVIDIA's driver crashes when asked to name no kernels.
        if param == spec::program::KERNEL_NAMES.param() && self.num_kernels()? == 0 {
            return Ok(Value::List(Vec::new()));
        }
        if param == spec::program::BINARY_SIZES.param() {
            return Ok(Value::List(
                self.0
                    .size
                    .may_compile(|| self.sizes())?
                    .into_iter()
                    .map(|size| Value::Integer(size as i128))
                    .collect(),
            ));
        }
        if param == spec::program::DEVICES.param() {
            return Ok(self.associated()?.to_value());
        }
        if param == spec::program::NUM_DEVICES.param() {
            return Ok(Value::Integer(self.associated()?.len() as i128));
        }
        match self.ask(param)? {
            Value::Text(source) if param == spec::program::SOURCE.param() => {
                Ok(Value::Text(prelude::remove(&source).into()))
            }
            answer => Ok(answer),
        }
    }

    fn parent<O: Adopt>(&self) -> Option<O> {
        among(&[&self.0.context])
    }
}

impl Adopt for Program {
    unsafe fn adopt(raw: *mut c_void) -> Result<Self> {
        // SAFETY: a live kernel keeps its program valid.
        unsafe { Self::from_raw(raw) }
    }
}

impl Program {
    pub(crate) fn new(
        handle: Owned,
        context: &Context,
        devices: &[Device],
        origin: Origin,
        size: CodeSize,
    ) -> Self {
        Self(Arc::new(Inner {
            handle,
            context: context.clone(),
            devices: devices.to_vec(),
            origin,
            size,
            signatures: Mutex::default(),
            launched: Mutex::default(),
            cache: Cache::default(),
        }))
    }

    #[inline]
    pub(crate) fn own_context(&self) -> &Context {
        &self.0.context
    }

    pub(crate) fn driver(&self) -> &'static Driver {
        self.0.handle.driver()
    }

    pub(crate) fn own_devices(&self) -> &[Device] {
        &self.0.devices
    }

    #[inline]
    pub(crate) fn require_device(&self, device: &Device) -> Result<()> {
        if self.0.devices.contains(device) {
            Ok(())
        } else {
            Err(Error::invalid("the program was not built for this device"))
        }
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.0.origin
    }

    pub(crate) fn units(&self) -> &Units {
        match &self.0.origin {
            Origin::Source(units) => units,
            Origin::Il => &[],
        }
    }

    pub(crate) fn code_size(&self) -> CodeSize {
        self.0.size
    }

    /// Never held during a driver call.
    pub(crate) fn known_signatures(&self) -> MutexGuard<'_, Signatures> {
        lock(&self.0.signatures)
    }

    /// How many clones there are. Each kernel has one.
    #[cfg(feature = "environment")]
    pub(crate) fn clone_count(&self) -> usize {
        Arc::strong_count(&self.0)
    }

    /// How many of its kernels have been launched.
    #[cfg(feature = "environment")]
    pub(crate) fn launched_kernels(&self) -> usize {
        lock(&self.0.launched).len()
    }

    /// A kernel calls this at its first launch. It takes no other lock, and calls no driver.
    pub(crate) fn note_launch(&self, kernel: &str) {
        let mut launched = lock(&self.0.launched);
        if !launched.iter().any(|name| name == kernel) {
            launched.push(kernel.to_owned());
        }
    }

    /// Its binary for `device`, which [`from_binary`](Self::from_binary) loads. `CL_PROGRAM_BINARIES` in C.
    ///
    /// PoCL compiles every kernel to answer, which can take seconds.
    ///
    /// Rusticl before 25 has no binary for a program without kernels, which gives an `Unsupported`
    /// error.
    #[doc(alias = "CL_PROGRAM_BINARIES")]
    pub fn binary(&self, device: &Device) -> Result<Vec<u8>> {
        self.require_device(device)?;
        if self.lacks_binary() {
            let driver = self.driver().name();
            return Err(Error::unsupported(format!(
                "{driver} gives no binary for a program without kernels"
            )));
        }
        self.0.size.may_compile(|| self.read_binary(device))
    }

    fn read_binary(&self, device: &Device) -> Result<Vec<u8>> {
        let broken = |cause: String| {
            Error::new(ErrorKind::BadAnswer, format!("CL_PROGRAM_BINARIES: {cause}"))
        };
        // Not every driver skips a null entry, so each gets room.
        let (mut binaries, mut places, mut ours) = (Vec::new(), Vec::new(), None);
        for &(listed, size) in &self.answered_sizes()? {
            let mut binary = zeroed::<u8>(size)?;
            ours = ours.or((listed == device.listed_as()).then_some(places.len()));
            places.push(if size == 0 { std::ptr::null_mut() } else { binary.as_mut_ptr() });
            binaries.push(binary);
        }
        let (name, size) = (sys::CL_PROGRAM_BINARIES, size_of_val(places.as_slice()));
        // SAFETY: there is a place for each device, with the room that the driver asked for.
        unsafe {
            call!(
                self.driver(),
                clGetProgramInfo(
                    self.as_raw(),
                    name,
                    size,
                    places.as_mut_ptr().cast(),
                    std::ptr::null_mut()
                )
            )
        }?;
        let ours = ours.map(|at| binaries.swap_remove(at));
        let written = ours.filter(|binary| binary.iter().any(|byte| *byte != 0));
        written.ok_or_else(|| broken("expected a binary for the device, got none".to_owned()))
    }

    fn ask(&self, param: &'static Param) -> Result<Value> {
        // SAFETY: the program is live.
        unsafe { ask!(self.driver(), param, clGetProgramInfo(self.as_raw())) }
    }

    /// The source with its prelude, if it was made from one.
    pub(super) fn text_for_driver(&self) -> Option<String> {
        let param = spec::program::SOURCE.param();
        typed(param, self.ask(param).ok()?).ok()
    }

    pub(super) fn lacks_binary(&self) -> bool {
        !compiler::empty_program_has_binary(self.driver()) && !matches!(self.num_kernels(), Ok(1..))
    }

    fn listed(&self) -> Result<Vec<Handle>> {
        let param = spec::program::DEVICES.param();
        typed(param, self.ask(param)?)
    }

    /// The driver's list of devices, with the context's sub-devices where it names their root.
    fn associated(&self) -> Result<Vec<Handle>> {
        let (listed, members) = (self.listed()?, self.0.context.members());
        let own = |device: &Device| Handle::from_raw(device.as_raw());
        if members.iter().all(|device| device.listed_as() == own(device)) {
            return Ok(listed);
        }
        Ok(members.iter().filter(|device| listed.contains(&device.listed_as())).map(own).collect())
    }

    /// The size of the binary for each of the program's devices, built for or not.
    fn sizes(&self) -> Result<Vec<usize>> {
        let answered = if self.lacks_binary() { Vec::new() } else { self.answered_sizes()? };
        let size = |device: &Device| {
            answered.iter().find(|(of, _)| *of == device.listed_as()).map_or(0, |(_, size)| *size)
        };
        Ok(self.devices()?.iter().map(size).collect())
    }

    /// The devices that the driver has binaries for, in its order, and their sizes.
    fn answered_sizes(&self) -> Result<Vec<(Handle, usize)>> {
        let param = spec::program::BINARY_SIZES.param();
        let sizes: Vec<usize> = typed(param, self.ask(param)?)?;
        let mut devices = self.listed()?;
        // PoCL 3.1 leaves out those that the program was not built for.
        if sizes.len() < devices.len() && sizes.len() == self.0.devices.len() {
            devices = self.0.devices.iter().map(Device::listed_as).collect();
        }
        if sizes.len() != devices.len() {
            let cause = format!("expected {} sizes, got {}", devices.len(), sizes.len());
            return Err(bad_answer(param, &cause));
        }
        Ok(devices.into_iter().zip(sizes).collect())
    }

    /// The `cl_program`, valid while `self` lives.
    #[inline]
    #[doc(alias = "cl_program")]
    pub fn as_raw(&self) -> *mut c_void {
        self.0.handle.raw()
    }

    /// Adopts a built program from other code. It takes a reference of its own. Arguments can be
    /// checked if it was built with `-cl-kernel-arg-info`.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_program`, which is not built again while `self` lives.
    #[doc(alias("clRetainProgram", "clReleaseProgram"))]
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle, which keeps its context valid.
        let (handle, context) = unsafe {
            adopt!(raw, "program", program, clGetProgramInfo, clRetainProgram, clReleaseProgram)
        }?;
        // SAFETY: the program is live.
        let read = |param| unsafe { ask!(context.driver(), param, clGetProgramInfo(raw)) };
        let devices = spec::program::DEVICES.param();
        let listed: Vec<Handle> = typed(devices, read(devices)?)?;
        let mut devices = context.members().to_vec();
        devices.retain(|device| listed.contains(&Handle::from_raw(device.as_raw())));
        let has_il =
            matches!(read(spec::program::IL.param()), Ok(Value::Bytes(il)) if il.len() > 4);
        Ok(Self::new(
            handle,
            &context,
            &devices,
            if has_il { Origin::Il } else { Origin::Source(Box::default()) },
            CodeSize::UNKNOWN,
        ))
    }

    /// The answer to a key of [`spec::program`].
    #[doc(alias = "clGetProgramInfo")]
    pub fn get<T: Info>(&self, key: Key<spec::program::Family, T>) -> Result<T> {
        self.owned(key)
    }

    program_getters!();
    program_object_getters!();
}
