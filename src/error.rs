//! The one error type.

pub(crate) mod replay;

use crate::spec::{Param, Status};
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words that name the cause. It is one pointer wide and cheap to clone.
///
/// ```
/// # let device = cl_info::test_device()?;
/// match device.warp_size_nv() {
///     Ok(size) => println!("warps of {size}"),
///     Err(error) if error.is_unsupported() => println!("{error}"),
///     Err(error) => return Err(error),
/// }
/// # Ok::<(), cl_info::Error>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Error(Arc<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    status: Option<Status>,
    param: Option<&'static Param>,
    build_log: Option<String>,
    /// It is only ever read, so a panic cannot leave it half changed.
    source: AssertUnwindSafe<Option<Arc<dyn std::error::Error + Send + Sync>>>,
}

impl Clone for Details {
    fn clone(&self) -> Self {
        let (message, build_log) = (self.message.clone(), self.build_log.clone());
        Self { message, build_log, source: AssertUnwindSafe(self.source.clone()), ..*self }
    }
}

/// The kinds of [`Error`] that a program may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No OpenCL library could be opened.
    NoLoader,
    /// The OpenCL library found no driver.
    NoPlatform,
    /// No device is as asked for.
    NoDevice,
    /// The platform or device does not have this, and never claimed to.
    Unsupported,
    /// A partial profile does not say.
    NotRecorded,
    /// The driver failed a call. [`Error::status`] has its code.
    Driver,
    /// The driver reported success, but its answer makes no sense.
    BadAnswer,
    /// The program asked for something that no device could do.
    InvalidArgument,
    /// A profile, report or cache export cannot be read.
    InvalidData,
    /// A program did not compile. The message and [`Error::build_log`] hold the log.
    Build,
    /// A file could not be read or written.
    Io,
    /// A wait with a time limit has reached it.
    TimedOut,
    /// A checked kernel went out of bounds, or divided by zero. The message has the file and the line. No
    /// other memory was harmed, and the queue works on.
    KernelFault,
}

impl Error {
    /// Which kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the device lacks what was asked for, as opposed to failing at it.
    pub fn is_unsupported(&self) -> bool {
        self.0.kind == ErrorKind::Unsupported
    }

    /// The code that the driver returned, if it returned one.
    pub fn status(&self) -> Option<Status> {
        self.0.status
    }

    /// The parameter that was being read, if one was.
    pub fn param(&self) -> Option<&'static Param> {
        self.0.param
    }

    /// What the compiler wrote, if a program did not build. The logs of several devices follow
    /// one another.
    pub fn build_log(&self) -> Option<&str> {
        self.0.build_log.as_deref()
    }

    /// An error of your own, for a library that is built on this one.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let (status, param, build_log, source) = Default::default();
        Self(Arc::new(Details { kind, message: message.into(), status, param, build_log, source }))
    }

    #[cold]
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    #[cold]
    pub(crate) fn invalid_data(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidData, message)
    }

    #[cold]
    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    /// The driver function `call` returned `status`.
    #[cold]
    pub(crate) fn driver(call: &str, status: Status) -> Self {
        let why = replay::explain_refusal(call, status);
        Self::new(ErrorKind::Driver, format!("{call} failed with {}{why}", describe(status)))
            .with_status(status)
    }

    pub(crate) fn with_status(mut self, status: Status) -> Self {
        Arc::make_mut(&mut self.0).status = Some(status);
        self
    }

    pub(crate) fn with_param(mut self, param: &'static Param) -> Self {
        Arc::make_mut(&mut self.0).param = Some(param);
        self
    }

    pub(crate) fn with_build_log(mut self, log: String) -> Self {
        Arc::make_mut(&mut self.0).build_log = Some(log);
        self
    }

    /// Keeps the failure of the system or of another library that the message tells of.
    pub(crate) fn with_source(
        mut self,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Arc::make_mut(&mut self.0).source.0 = Some(Arc::new(source));
        self
    }

    /// Says what was being done, ahead of the cause.
    pub(crate) fn context(mut self, doing: impl fmt::Display) -> Self {
        let details = Arc::make_mut(&mut self.0);
        details.message = format!("{doing}: {}", details.message);
        self
    }
}

/// A status by name and number.
pub(crate) fn describe(status: Status) -> String {
    format!("{} ({})", status.name().unwrap_or("an unknown status"), status.raw())
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// Readable, since this is what `main` prints when it returns an error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.0.kind, self.0.message)
    }
}

impl std::error::Error for Error {
    /// The underlying failure, such as a [`std::io::Error`]. The message tells of it too.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&**self.0.source.as_ref()?)
    }
}
