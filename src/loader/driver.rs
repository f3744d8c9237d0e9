//! What one platform's driver is and can do.

use super::functions::{ExtensionFunctions, Functions};
use super::open::Library;
use super::presence;
use super::turn::Turn;
use crate::quirks::{Identity, Quirk, Quirks};
use crate::spec::{Handle, Status, Version};
use crate::{Error, Result};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The functions and the faults of one platform. It lasts as long as the process, and every object
/// reaches it through its handle.
#[repr(C, align(64))]
pub(crate) struct Driver {
    /// Every command reads this and the next, which share a cache line.
    quirks: Quirks,
    serializes_commands: AtomicBool,
    pub(super) functions: Functions,
    pub(super) extensions: OnceLock<ExtensionFunctions>,
    pub(super) platform: Handle,
    pub(super) version: Version,
    identity: Identity,
}

impl Driver {
    /// # Safety
    /// `platform` is a live platform, whose driver has all the functions of `version`.
    pub(crate) unsafe fn new(
        platform: Handle,
        version: Version,
        identity: Identity,
    ) -> Result<Self> {
        let quirks = Quirks::of(&identity);
        Ok(Self {
            functions: Functions::new(Library::get()?, version),
            extensions: OnceLock::new(),
            platform,
            version,
            quirks,
            identity,
            serializes_commands: quirks.contains(Quirk::IsNotThreadSafe).into(),
        })
    }

    /// Stands in until the platform is known: to list platforms and devices, and to ask an adopted
    /// handle whose it is. It has what every driver has.
    pub(crate) fn any() -> Result<&'static Self> {
        static ANY: OnceLock<Result<Driver>> = OnceLock::new();
        let (platform, first) = (Handle::from_raw(std::ptr::null_mut()), Version::new(1, 0, 0));
        // SAFETY: no function of the first version is given the platform unasked.
        let any = ANY.get_or_init(|| unsafe { Self::new(platform, first, Identity::default()) });
        any.as_ref().map_err(Error::clone)
    }

    #[inline]
    pub(crate) fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(quirk)
    }

    pub(crate) fn has_any<const N: usize>(&self, quirks: [Quirk; N]) -> bool {
        quirks.into_iter().any(|quirk| self.has(quirk))
    }

    /// Whether it knows `CL_MAP_WRITE_INVALIDATE_REGION`.
    pub(crate) fn maps_to_overwrite(&self) -> bool {
        self.version >= Version::new(1, 2, 0)
    }

    /// The platform's name, for messages. Decisions go by [`has`](Self::has).
    pub(crate) fn name(&self) -> &str {
        &self.identity.platform
    }

    /// Whether this thread is so far into its end that the driver's own thread-local values are gone.
    #[inline]
    pub(crate) fn has_lost_thread(&self) -> bool {
        self.has(Quirk::CrashesInEndingThread) && thread_is_ending()
    }

    #[inline]
    pub(crate) fn require_thread(&self) -> Result<()> {
        if self.has_lost_thread() { Err(lost_thread()) } else { Ok(()) }
    }

    /// Keeps other threads out of a driver that cannot take two, and holds an exit that it could not
    /// take, until it is dropped. Turns nest.
    #[inline]
    pub(crate) fn turn(&self) -> Option<Turn> {
        let is_sole = self.has(Quirk::IsNotThreadSafe);
        (is_sole || self.has(Quirk::ExitCrashesOtherThreads)).then(|| Turn::take(is_sole))
    }

    /// The turn to hold while enqueueing, which some drivers need for that alone.
    #[inline]
    pub(crate) fn command_turn(&self) -> Option<Turn> {
        if presence::commands_are_stopped() && self.has(Quirk::ExitCrashesOtherThreads) {
            presence::pause();
        }
        self.serializes_commands.load(Relaxed).then(|| Turn::take(true))
    }

    /// Takes the [`command_turn`](Self::command_turn), and makes every later command take it.
    pub(crate) fn serialize_commands(&self) -> Turn {
        self.serializes_commands.store(true, Relaxed);
        Turn::take(true)
    }
}

/// Thread-local values go newest first. This one is made at the thread's first call, as the driver's are.
#[cold]
fn thread_is_ending() -> bool {
    thread_local!(static WITNESS: Vec<u8> = const { Vec::new() });
    WITNESS.try_with(|_| ()).is_err()
}

#[cold]
fn lost_thread() -> Error {
    Error::invalid(
        "this driver cannot be called from a thread-local value's destructor once its own have run: \
         do this before the thread ends",
    )
    // With a status, it is not kept as a query's answer.
    .with_status(Status::INVALID_OPERATION)
}
