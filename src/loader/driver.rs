//! What one platform's driver is and can do.

use super::functions::{ExtensionFunctions, Functions};
use super::lock::{DriverLock, Excludes};
use super::open::Library;
use super::presence::{self, Stopped};
use crate::spec::{Handle, Version};
use crate::{Error, Result};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// How a driver must be called. The default suits one that keeps to the specification.
#[derive(Default)]
pub(crate) struct Settings {
    /// The platform's name, for messages.
    pub name: String,
    /// The driver's faults. Only the `quirks` module knows what the bits mean.
    pub quirk_bits: u128,
    pub one_call_at_a_time: bool,
    /// Whether the process's exit waits for calls that have begun, and holds back new ones.
    pub calls_hold_exit: bool,
    /// The functions that must not be called once the driver's own exit handlers have run.
    pub refused_after_exit: Vec<&'static str>,
    /// Fails on a thread that must not call the driver.
    pub check_thread: Option<fn() -> Result<()>>,
}

/// The functions and the settings of one platform. It lasts as long as the process, and every object
/// reaches it through its handle.
pub(crate) struct Driver {
    settings: Settings,
    serializes_commands: AtomicBool,
    pub(super) functions: Functions,
    pub(super) extensions: OnceLock<ExtensionFunctions>,
    pub(super) platform: Handle,
    pub(super) version: Version,
}

impl Driver {
    /// # Safety
    /// `platform` is a live platform, whose driver has all the functions of `version`.
    pub(crate) unsafe fn new(
        platform: Handle,
        version: Version,
        settings: Settings,
    ) -> Result<Self> {
        Ok(Self {
            functions: Functions::new(Library::get()?, version),
            extensions: OnceLock::new(),
            platform,
            version,
            serializes_commands: settings.one_call_at_a_time.into(),
            settings,
        })
    }

    /// Stands in until the platform is known: to list platforms and devices, and to ask an adopted
    /// handle whose it is. It has what every driver has.
    pub(crate) fn any() -> Result<&'static Self> {
        static ANY: OnceLock<Result<Driver>> = OnceLock::new();
        let (platform, first) = (Handle::from_raw(std::ptr::null_mut()), Version::new(1, 0, 0));
        // SAFETY: no function of the first version is given the platform unasked.
        let any = ANY.get_or_init(|| unsafe { Self::new(platform, first, Settings::default()) });
        any.as_ref().map_err(Error::clone)
    }

    #[inline]
    pub(crate) fn quirk_bits(&self) -> u128 {
        self.settings.quirk_bits
    }

    /// The platform's name, for messages and never for decisions.
    pub(crate) fn name(&self) -> &str {
        &self.settings.name
    }

    /// Fails if this thread must not call the driver.
    #[inline]
    pub(crate) fn require_thread(&self) -> Result<()> {
        self.settings.check_thread.map_or(Ok(()), |check| check())
    }

    /// Fails if the process's exit has taken apart what `function` needs.
    #[inline]
    pub(super) fn require_intact(&self, function: &str) -> Result<()> {
        if super::exit::drivers_have_ended() && self.settings.refused_after_exit.contains(&function)
        {
            return Err(Error::invalid(format!(
                "{function} would crash, since the process is ending and the driver has shut down: \
                 do this before `main` returns"
            )));
        }
        Ok(())
    }

    /// To be held during a call. Where the settings ask for it, it keeps other threads out of the
    /// driver, and makes the process's exit wait. A thread may take it again.
    #[inline]
    pub(crate) fn lock(&self) -> Option<DriverLock> {
        if self.settings.one_call_at_a_time {
            return Some(DriverLock::take(Excludes::AllCopies));
        }
        self.settings.calls_hold_exit.then(|| DriverLock::take(Excludes::Nobody))
    }

    /// To be held while enqueueing. Some drivers need a lock for that alone.
    #[inline]
    pub(crate) fn lock_commands(&self) -> Option<DriverLock> {
        while self.settings.calls_hold_exit && presence::is_stopped(Stopped::Commands) {
            presence::pause(Stopped::Commands);
        }
        self.serializes_commands().then(|| self.lock_exclusively())
    }

    #[inline]
    pub(crate) fn serializes_commands(&self) -> bool {
        self.serializes_commands.load(Relaxed)
    }

    /// Takes the lock of [`lock_commands`](Self::lock_commands), and makes every later command take it.
    pub(crate) fn serialize_commands(&self) -> DriverLock {
        self.serializes_commands.store(true, Relaxed);
        self.lock_exclusively()
    }

    fn lock_exclusively(&self) -> DriverLock {
        let is_global = self.settings.one_call_at_a_time;
        DriverLock::take(if is_global { Excludes::AllCopies } else { Excludes::ThisCopy })
    }
}
