//! Devices, and what they answer.

use super::{Platform, PlatformInfo};
use crate::loader::{self, Driver, Owned, identified_by_handle, retain};
use crate::query::{self, Adopt, Cache, Query, Source};
use crate::spec::{self, *};
use crate::sync::lock;
use crate::{Error, ErrorKind, Reading, Result, Summary, quirks};
use std::ffi::c_void;
use std::sync::{Arc, Mutex, Weak};

/// A live device. It has every getter of [`DeviceInfo`], and clones share what has been read.
#[derive(Clone)]
pub struct Device(Arc<Inner>);

struct Inner {
    info: DeviceInfo,
    driver: &'static Driver,
    /// Its place on its platform; a sub-device has none.
    index: Option<usize>,
    /// A sub-device's own reference, and its parent, kept known for `parent_device`.
    holds: Option<(Owned, Option<Device>)>,
}

/// Every device that the program holds. A handle in an answer is looked up here, never trusted.
static KNOWN: Mutex<Vec<Weak<Inner>>> = Mutex::new(Vec::new());

identified_by_handle!(Device);

impl Device {
    /// # Safety
    /// `handle` is a root device of `platform`.
    pub(crate) unsafe fn root(
        handle: Handle,
        index: usize,
        platform: Arc<PlatformInfo>,
    ) -> Result<Self> {
        let info =
            DeviceInfo::new(Source::Live(handle, Driver::any()?.clGetDeviceInfo()?), platform);
        Ok(Self::register(Inner {
            driver: info.live_driver()?,
            info,
            index: Some(index),
            holds: None,
        }))
    }

    /// # Safety
    /// `handle` is a new sub-device of this device.
    pub(crate) unsafe fn child(&self, handle: Owned) -> Result<Self> {
        let driver = self.driver();
        let source = Source::Live(Handle::from_raw(handle.raw()), driver.clGetDeviceInfo()?);
        let info = DeviceInfo::new(source, Arc::clone(&self.platform));
        let holds = Some((handle, Some(self.clone())));
        Ok(Self::register(Inner { info, driver, index: None, holds }))
    }

    fn register(inner: Inner) -> Self {
        let device = Arc::new(inner);
        let mut known = lock(&KNOWN);
        known.retain(|weak| weak.strong_count() > 0);
        known.push(Arc::downgrade(&device));
        Self(device)
    }

    fn known(raw: *mut c_void) -> Option<Self> {
        let known = lock(&KNOWN).clone();
        known.iter().filter_map(Weak::upgrade).map(Self).find(|device| device.as_raw() == raw)
    }

    /// The `cl_device_id`, valid while `self` lives.
    #[inline]
    #[doc(alias = "cl_device_id")]
    pub fn as_raw(&self) -> *mut c_void {
        self.source.handle()
    }

    /// Adopts a device or sub-device from other code. It takes a reference of its own.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_device_id`.
    #[doc(alias("clRetainDevice", "clReleaseDevice"))]
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        let handle = loader::non_null(raw, "device")?;
        if let Some(device) = Self::known(raw) {
            return Ok(device);
        }
        let source = Source::Live(Handle::from_raw(raw), Driver::any()?.clGetDeviceInfo()?);
        let param = spec::device::PLATFORM.param();
        let platform: Handle = query::typed(param, source.read(param, &|| None, &mut |_| ())?)?;
        let platform = Platform::from_raw(platform.as_raw())?;
        if let Some(root) = platform.devices()?.into_iter().find(|root| root.as_raw() == raw) {
            return Ok(root);
        }

        let info = DeviceInfo::new(source, platform.shared_info());
        let parent =
            info.owned(spec::device::PARENT_DEVICE)?.filter(|parent| parent.as_raw() != raw);
        // SAFETY: a sub-device keeps its parent valid.
        let parent = parent.map(|parent| unsafe { Self::from_raw(parent.as_raw()) }).transpose()?;
        let driver = info.live_driver()?;
        // SAFETY: the caller vouches for the handle.
        let owned = unsafe { retain!(driver, clRetainDevice(handle), clReleaseDevice) }?;
        let holds = Some((owned, parent));
        let device = Self::register(Inner { info, driver, index: None, holds });
        quirks::devices::adopted_sub_device(driver, &device);
        Ok(device)
    }

    #[inline]
    pub(crate) fn driver(&self) -> &'static Driver {
        self.0.driver
    }

    /// The handle that stands for this device in the driver's lists.
    pub(crate) fn listed_as(&self) -> Handle {
        let own = Handle::from_raw(self.as_raw());
        match &self.0.holds {
            Some((_, Some(parent))) => {
                quirks::devices::listed_as(self.driver(), own, parent.listed_as())
            }
            _ => own,
        }
    }

    /// Every workaround, and whether this device gets it. It is no part of the public API.
    #[doc(hidden)]
    pub fn workarounds(&self) -> Vec<quirks::listing::Workaround> {
        quirks::listing::workarounds(self.driver(), self.version().map_or("", |it| it.as_str()))
    }

    device_object_getters!();
}

impl Adopt for Device {
    unsafe fn adopt(raw: *mut c_void) -> Result<Self> {
        let unknown = "expected a device that was listed or adopted, got another handle";
        Self::known(raw).ok_or_else(|| Error::new(ErrorKind::BadAnswer, unknown))
    }
}

impl Query<spec::device::Family> for Device {
    fn cache(&self) -> &Cache {
        &self.0.info.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        self.0.info.read(param)
    }
}

impl std::ops::Deref for Device {
    type Target = DeviceInfo;

    #[inline]
    fn deref(&self) -> &DeviceInfo {
        &self.0.info
    }
}

/// What a device answers, live or recorded. Code that takes `&DeviceInfo` works on both.
///
/// An answer that cannot change is read once; after that its getter makes no driver call and no
/// allocation. A getter always asks the driver, even where the version or extension that its
/// documentation names is absent: drivers answer more than they advertise.
///
/// # When a driver misbehaves
/// Every getter of every object checks its answer in the same way.
///
/// | The driver | You get |
/// |---|---|
/// | Omits a string's NUL, or leaves stale bytes after it | The text up to the NUL |
/// | Pads a string with blanks | The text without them (source code and build logs keep theirs) |
/// | Gives text that is not UTF-8 | U+FFFD for each bad byte; a profile keeps the bytes |
/// | Answers a number in 1, 2, 4 or 8 bytes | Its value, or an error if it does not fit the type |
/// | Gives any non-zero boolean | `true` |
/// | Reports success and writes nothing, or leaves out whole elements | An error |
/// | Gives an array of a ragged size, or a struct of the wrong one | An error |
/// | Lets an answer grow between two calls | The whole answer, after up to 8 tries |
/// | Announces more than 16 MiB (1 GiB for a program's text), or more than 4,096 devices | An error, before any allocation |
/// | Uses a flag bit, enum value or status that we don't know | That number, kept |
/// | Gives stale memory for a LUID that it calls invalid (NVIDIA) | Zeros |
/// | Names a platform or device that was never listed or adopted | An error; the handle is not followed |
/// | Has a platform that is empty or broken | An empty list or an error for that platform alone |
/// | Cannot start up on two threads at once | Discovery, one thread at a time |
///
/// Two things cannot be caught: a driver that writes past the size that it was given, and one that
/// returns a wild pointer for a context, a queue or a SPIR-V string.
pub struct DeviceInfo {
    pub(crate) source: Source,
    cache: Cache,
    platform: Arc<PlatformInfo>,
}

impl DeviceInfo {
    /// Fails unless it lists one of the `extensions` that `what` needs, if that needs any.
    pub(crate) fn require_extension(&self, what: &str, extensions: &[&str]) -> Result<()> {
        if extensions.is_empty() || extensions.iter().any(|name| self.supports(name)) {
            return Ok(());
        }
        // If the list could not be read, that is the cause.
        self.extensions()?;
        let needed = extensions.join(" or ");
        Err(Error::unsupported(format!("{what} needs {needed}, which the device does not list")))
    }

    pub(crate) fn new(source: Source, platform: Arc<PlatformInfo>) -> Self {
        Self { source, cache: Cache::default(), platform }
    }

    /// What the device's platform answers.
    pub fn platform_info(&self) -> &PlatformInfo {
        &self.platform
    }

    /// Whether the device, or its platform on behalf of all its devices, lists this extension.
    pub fn supports(&self, extension: &str) -> bool {
        let lists =
            |extensions: Result<&Extensions>| extensions.is_ok_and(|all| all.contains(extension));
        lists(self.extensions()) || lists(self.platform.extensions())
    }

    /// The OpenCL version whose functions can be called: the older of the device's and its platform's.
    pub fn api_version(&self) -> Result<Version> {
        let text = self.version()?;
        let device = text.number().or(self.numeric_version().ok()).ok_or_else(|| {
            let cause = format!("expected \"OpenCL <major>.<minor> …\", got {:?}", text.as_str());
            query::bad_answer(spec::device::VERSION.param(), &cause)
        })?;
        let platform = self.platform.version().ok().and_then(VersionText::number);
        Ok(device.min(platform.unwrap_or(device)))
    }

    /// The answer to a key of [`spec::device`]. Keys of handles are refused: [`Device`] has getters for those.
    #[doc(alias = "clGetDeviceInfo")]
    pub fn get<T: Info>(&self, key: Key<spec::device::Family, T>) -> Result<T> {
        if key.param().shape.holds_addresses() && key.param().shape != cl_core::Shape::Strings {
            let (name, getter) = (key.param().name, key.param().getter);
            let message = format!("{name} is an object: call `Device::{getter}`");
            return Err(Error::invalid(message).with_param(key.param()));
        }
        self.owned(key)
    }

    /// The answer to a device parameter chosen at run time.
    pub fn value(&self, param: &'static Param) -> Result<Value> {
        crate::reading::require_family(param, "device")?;
        self.read(param).map(|value| self.without_addresses(value))
    }

    /// Every device parameter with its answer or its error, asked as the iterator advances.
    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        spec::device::Family::PARAMS.iter().map(|param| Reading::new(param, self.value(param)))
    }

    /// The few answers that describe the device.
    pub fn summary(&self) -> Summary {
        Summary::new(spec::device::Family::PARAMS, &|param| self.value(param))
    }

    /// Asks now. A live driver's bytes are also shown to `witness`.
    pub(crate) fn read_witnessed(
        &self,
        param: &'static Param,
        witness: &mut dyn FnMut(&[u8]),
    ) -> Result<Value> {
        self.platform.require_thread()?;
        let promise = || self.promise(param);
        let lacks_luid = || matches!(self.luid_valid(), Ok(false));
        if matches!(self.source, Source::Live(..))
            && let Some(replacement) = quirks::devices::replacement_answer(param, &lacks_luid)
        {
            return self.source.read(param, &promise, &mut |_| ()).map(|_| replacement);
        }
        self.source.read(param, &promise, witness)
    }

    /// Why this device must answer `param`, if it must.
    pub(crate) fn promise(&self, param: &Param) -> Option<String> {
        query::promise(
            param,
            self.version().ok().and_then(VersionText::number),
            self.extensions().ok(),
        )
    }

    /// The driver of a live device's platform.
    fn live_driver(&self) -> Result<&'static Driver> {
        let platform = &self.platform;
        if let Some(driver) = platform.driver.get() {
            return Ok(driver);
        }
        // Where the platform does not give its version, its device's must do.
        let version = platform.version().ok().and_then(VersionText::number);
        let version = version.or_else(|| self.api_version().ok()).unwrap_or(Version::new(1, 0, 0));
        let settings = quirks::driver_settings(platform.identity(self));
        let handle = Handle::from_raw(platform.source.handle());
        // SAFETY: platforms last as long as the process, and the version is the driver's own word.
        let driver = unsafe { Driver::new(handle, version, settings) }?;
        Ok(platform.driver.get_or_init(|| Box::leak(Box::new(driver))))
    }

    /// Names the objects in `value` by their places.
    pub(crate) fn without_addresses(&self, value: Value) -> Value {
        match value {
            Value::List(items) => {
                Value::List(items.into_iter().map(|item| self.without_addresses(item)).collect())
            }
            Value::Object(Object::Address(address))
                if address == self.platform.source.handle().addr() =>
            {
                Value::Object(Object::Platform)
            }
            Value::Object(Object::Address(address)) => {
                let device = Device::known(std::ptr::without_provenance_mut(address));
                let sibling = device.filter(|device| Arc::ptr_eq(&device.platform, &self.platform));
                Value::Object(
                    sibling.and_then(|device| device.0.index).map_or(Object::Other, Object::Device),
                )
            }
            other => other,
        }
    }

    device_getters!();
}

impl Query<spec::device::Family> for DeviceInfo {
    #[inline]
    fn cache(&self) -> &Cache {
        &self.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        self.read_witnessed(param, &mut |_| ())
    }
}

impl std::fmt::Debug for DeviceInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("DeviceInfo").field(&self.name().unwrap_or("?")).finish()
    }
}
