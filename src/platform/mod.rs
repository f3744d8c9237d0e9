//! Platforms, one for each driver, and their devices. Each leads to the other, so they share a module.

mod device;
mod partition;
mod stand_in;

pub use device::{Device, DeviceInfo};

use crate::loader::{Driver, identified_by_handle};
use crate::query::{self, Adopt, Cache, Query, Source};
use crate::spec::{self, *};
use crate::{Error, ErrorKind, Reading, Result, Summary, discover, quirks};
use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

/// Every platform on this machine. The first call opens the OpenCL library, and any thread may make it.
///
/// # Finding the library
/// `CL_INFO_LIBRARY` names the file to open. Without it, these are tried:
///
/// | System | Names tried |
/// |---|---|
/// | Linux | `libOpenCL.so.1`, `libOpenCL.so`, then `/usr/local/lib` and `/usr/lib64` |
/// | Windows | `OpenCL.dll` |
/// | macOS | The OpenCL framework, `libOpenCL.dylib`, `libOpenCL.so` |
/// | Android | `libOpenCL.so`, its `-pixel` and `-car` forms, Mali's and PowerVR's libraries, also under `/system` |
///
/// On Android, a name that does not open in the usual way is tried in the vendor's linker namespace. A
/// Pixel phone's library is switched on with `enableOpenCL`, and its functions come from
/// `loadOpenCLPointer`. Any other library that exports no `clGetPlatformIDs` is skipped.
///
/// # Errors
/// [`ErrorKind::NoLoader`] or [`ErrorKind::NoPlatform`], with what was tried and what to install.
/// The list is never empty.
pub fn platforms() -> Result<Vec<Platform>> {
    static PLATFORMS: OnceLock<Vec<Platform>> = OnceLock::new();
    discover::once(&PLATFORMS, || {
        quirks::check_switches()?;
        let handles = discover::platforms()?;
        let get_info = Driver::any()?.clGetPlatformInfo()?;
        let platform = |&handle| {
            let info = Arc::new(PlatformInfo::new(Source::Live(handle, get_info)));
            Platform(Arc::new(Inner { info, devices: OnceLock::new() }))
        };
        Ok(handles.iter().map(platform).collect())
    })
}

/// What may give `platform` a device, if it lists none.
pub fn no_device_hint(platform: &PlatformInfo) -> Option<&'static str> {
    quirks::devices::no_device_hint(platform.name().ok()?)
}

/// A live platform. It has every getter of [`PlatformInfo`].
#[derive(Clone)]
pub struct Platform(Arc<Inner>);

struct Inner {
    info: Arc<PlatformInfo>,
    devices: OnceLock<Vec<Device>>,
}

identified_by_handle!(Platform);

impl Platform {
    /// The platform's devices, of every type. There may be none.
    #[doc(alias = "clGetDeviceIDs")]
    pub fn devices(&self) -> Result<Vec<Device>> {
        discover::once(&self.0.devices, || {
            // SAFETY: platforms last as long as the process.
            let handles = unsafe { discover::devices(self.as_raw()) }?;
            let mut devices = Vec::new();
            for handle in handles {
                // SAFETY: the driver has just listed it as this platform's.
                devices.push(unsafe { Device::root(handle, devices.len(), self.shared_info()) }?);
            }
            Ok(devices)
        })
    }

    /// The `cl_platform_id`.
    #[doc(alias = "cl_platform_id")]
    pub fn as_raw(&self) -> *mut c_void {
        self.source.handle()
    }

    /// The platform with this `cl_platform_id`. The handle is only compared, so any value is safe.
    pub fn from_raw(raw: *mut c_void) -> Result<Self> {
        let unknown = || Error::invalid(format!("{raw:p} is no platform on this machine"));
        platforms()?.into_iter().find(|platform| platform.as_raw() == raw).ok_or_else(unknown)
    }

    /// Whether this is a recording served by `cl-info replay`, which runs no kernels.
    pub fn is_replayed(&self) -> bool {
        stand_in::is_replayed(self)
    }

    /// Whether this runs under `cl-info emulate`: its answers and limits are a profile's, while
    /// another device runs the kernels.
    pub fn is_emulated(&self) -> bool {
        stand_in::is_emulated(self)
    }

    pub(crate) fn shared_info(&self) -> Arc<PlatformInfo> {
        Arc::clone(&self.0.info)
    }
}

impl Adopt for Platform {
    unsafe fn adopt(raw: *mut c_void) -> Result<Self> {
        let unknown = "expected a platform that the loader lists, got another handle";
        Self::from_raw(raw).map_err(|_| Error::new(ErrorKind::BadAnswer, unknown))
    }
}

impl std::ops::Deref for Platform {
    type Target = PlatformInfo;

    #[inline]
    fn deref(&self) -> &PlatformInfo {
        &self.0.info
    }
}

/// What a platform answers, live or recorded.
pub struct PlatformInfo {
    pub(crate) source: Source,
    /// A live platform's, made when its first device is found.
    pub(crate) driver: OnceLock<&'static Driver>,
    cache: Cache,
}

impl PlatformInfo {
    pub(crate) fn new(source: Source) -> Self {
        Self { source, driver: OnceLock::new(), cache: Cache::default() }
    }

    /// The answer to a key of [`spec::platform`].
    #[doc(alias = "clGetPlatformInfo")]
    pub fn get<T: Info>(&self, key: Key<spec::platform::Family, T>) -> Result<T> {
        self.owned(key)
    }

    /// The answer to a platform parameter chosen at run time.
    pub fn value(&self, param: &'static Param) -> Result<Value> {
        crate::reading::require_family(param, "platform")?;
        self.read(param)
    }

    /// Every platform parameter with its answer or its error, asked as the iterator advances.
    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        spec::platform::Family::PARAMS.iter().map(|param| Reading::new(param, self.read(param)))
    }

    /// The few answers that describe the platform.
    pub fn summary(&self) -> Summary {
        Summary::new(spec::platform::Family::PARAMS, &|param| self.read(param))
    }

    pub(crate) fn require_thread(&self) -> Result<()> {
        self.driver.get().map_or(Ok(()), |driver| driver.require_thread())
    }

    /// Why this platform must answer `param`, if it must.
    pub(crate) fn promise(&self, param: &Param) -> Option<String> {
        query::promise(
            param,
            self.version().ok().and_then(VersionText::number),
            self.extensions().ok(),
        )
    }

    platform_getters!();
}

impl Query<spec::platform::Family> for PlatformInfo {
    #[inline]
    fn cache(&self) -> &Cache {
        &self.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        self.require_thread()?;
        self.source.read(param, &|| self.promise(param), &mut |_| ())
    }
}

impl std::fmt::Debug for PlatformInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("PlatformInfo").field(&self.name().unwrap_or("?")).finish()
    }
}
