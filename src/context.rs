//! Contexts.

#[cfg(feature = "compute")]
mod tracked;

use crate::loader::{self, Driver, Owned, identified_by_handle, own, retain};
use crate::query::{Adopt, Cache, Query, ask, ask_stranger, bad_answer};
use crate::spec::{self, *};
use crate::{Device, DeviceInfo, Error, Result};
use std::ffi::c_void;
use std::sync::Arc;

/// The scope in which devices share memory, programs and events. Clones refer to the same context.
#[derive(Clone)]
pub struct Context(Arc<Inner>);

struct Inner {
    #[cfg(feature = "compute")]
    tracked: tracked::Tracked,
    handle: Arc<Owned>,
    /// At least one.
    devices: Vec<Device>,
    cache: Cache,
}

identified_by_handle!(Context);

impl Context {
    fn wrap(handle: Owned, devices: Vec<Device>) -> Self {
        Self(Arc::new(Inner {
            #[cfg(feature = "compute")]
            tracked: tracked::Tracked::default(),
            handle: Arc::new(handle),
            devices,
            cache: Cache::default(),
        }))
    }

    /// A context for one device.
    #[doc(alias = "clCreateContext")]
    pub fn new(device: &Device) -> Result<Self> {
        Self::with_properties(std::slice::from_ref(device), ContextProperties::new())
    }

    /// A context for some devices of one platform. The platform key is filled in.
    ///
    /// A key whose extension a device lacks is an error, and so is one that holds a pointer:
    /// those need [`with_shared_handles`](Self::with_shared_handles).
    pub fn with_properties(devices: &[Device], properties: ContextProperties) -> Result<Self> {
        let is_plain = |key: u64| {
            let row = ContextProperties::ROWS.iter().find(|row| row.number == key);
            key == ContextProperties::PLATFORM.row().number
                || row.is_some_and(|row| !row.shape.holds_addresses())
        };
        if let Some((key, _)) = properties.0.pairs().find(|pair| !is_plain(pair.0)) {
            let key = ContextKey::from_raw(key as isize);
            return Err(Error::invalid(format!(
                "{key} holds a pointer: use Context::with_shared_handles"
            )));
        }
        // SAFETY: the list holds no pointer but the platform, which is replaced.
        unsafe { Self::with_shared_handles(devices, properties) }
    }

    /// As [`with_properties`](Self::with_properties), for a context that shares objects with OpenGL.
    ///
    /// # Safety
    /// Each handle in `properties` is what its key says, and outlives the context.
    pub unsafe fn with_shared_handles(
        devices: &[Device],
        properties: ContextProperties,
    ) -> Result<Self> {
        let first =
            devices.first().ok_or_else(|| Error::invalid("a context needs at least one device"))?;
        let platform = first.platform_info().source.handle();
        let mut unique: Vec<Device> = Vec::new();
        for device in devices {
            if device.platform_info().source.handle() != platform {
                return Err(Error::invalid("the devices of a context must be on one platform"));
            }
            check_list(device, &properties.0.pairs().collect::<Vec<_>>())?;
            if !unique.contains(device) {
                unique.push(device.clone());
            }
        }
        let properties = properties.with(ContextProperties::PLATFORM, Handle::from_raw(platform));
        let handles: Vec<*mut c_void> = unique.iter().map(Device::as_raw).collect();
        let (list, count) = (properties.as_slice().as_ptr(), handles.len() as u32);
        let (driver, members, no_data) = (first.driver(), handles.as_ptr(), std::ptr::null_mut());
        // SAFETY: the list ends with a zero, and the devices are live.
        let handle = unsafe {
            own!(driver, clCreateContext(list, count, members, None, no_data), clReleaseContext)
        }
        .map_err(crate::quirks::devices::explain_refused_context)?;
        Ok(Self::wrap(handle, unique))
    }

    /// The `cl_context`, valid while `self` lives.
    #[inline]
    #[doc(alias = "cl_context")]
    pub fn as_raw(&self) -> *mut c_void {
        self.0.handle.raw()
    }

    /// Adopts a context from other code. It takes a reference of its own.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_context`.
    #[doc(alias("clRetainContext", "clReleaseContext"))]
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        let handle = loader::non_null(raw, "context")?;
        // SAFETY: the caller vouches for the handle.
        let handles: Vec<Handle> =
            unsafe { ask_stranger!(spec::context::DEVICES, clGetContextInfo(handle)) }?;
        // SAFETY: a context keeps its devices valid.
        let devices = handles.iter().map(|device| unsafe { Device::from_raw(device.as_raw()) });
        let devices: Vec<Device> = devices.collect::<Result<_>>()?;
        let none = || bad_answer(spec::context::DEVICES.param(), "expected a device, got none");
        let driver = devices.first().ok_or_else(none)?.driver();
        // SAFETY: the caller vouches for the handle.
        let handle = unsafe { retain!(driver, clRetainContext(handle), clReleaseContext) }?;
        Ok(Self::wrap(handle, devices))
    }

    /// The devices, without asking the driver.
    pub(crate) fn members(&self) -> &[Device] {
        &self.0.devices
    }

    #[inline]
    pub(crate) fn driver(&self) -> &'static Driver {
        self.0.handle.driver()
    }

    /// The answer to a key of [`spec::context`].
    #[doc(alias = "clGetContextInfo")]
    pub fn get<T: Info>(&self, key: Key<spec::context::Family, T>) -> Result<T> {
        self.owned(key)
    }

    context_getters!();
    context_object_getters!();
}

/// Several drivers take an object from another context without a word, and then crash.
#[inline]
pub(crate) fn same_context(ours: &Context, theirs: &Context, what: &str) -> Result<()> {
    if ours == theirs {
        Ok(())
    } else {
        Err(Error::invalid(format!("{what} belongs to another context")))
    }
}

/// Whether `device` knows each key of a list.
pub(crate) fn check_list(device: &DeviceInfo, pairs: &[(u64, u64)]) -> Result<()> {
    for (index, &(number, _)) in pairs.iter().enumerate() {
        let key = ContextKey::from_raw(number as isize);
        if pairs[..index].iter().any(|earlier| earlier.0 == number) {
            return Err(Error::invalid(format!("{key} is given twice")));
        }
        match ContextProperties::ROWS.iter().find(|row| row.number == number) {
            Some(row) => device.require_extension(row.name, row.extensions)?,
            None if key.name().is_none() => {
                return Err(Error::invalid(format!("{key} is no context property")));
            }
            None => {}
        }
    }
    Ok(())
}

impl Query<spec::context::Family> for Context {
    #[inline]
    fn cache(&self) -> &Cache {
        &self.0.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        // PoCL answers these two for the root of any sub-devices.
        if param == spec::context::DEVICES.param() {
            let handles = self.members().iter().map(|device| Handle::from_raw(device.as_raw()));
            return Ok(Vec::from_iter(handles).to_value());
        }
        if param == spec::context::NUM_DEVICES.param() {
            return Ok(Value::Integer(self.members().len() as i128));
        }
        // SAFETY: the context is live.
        unsafe { ask!(self.driver(), param, clGetContextInfo(self.as_raw())) }
    }
}

impl Adopt for Context {
    unsafe fn adopt(raw: *mut c_void) -> Result<Self> {
        // SAFETY: a live object keeps its context valid.
        unsafe { Self::from_raw(raw) }
    }
}
