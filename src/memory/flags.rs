//! Who may do what with a memory object.

use crate::spec::MemFlags;
use crate::{Error, Result};

/// What kernels may do with a buffer or an image. It does not limit the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// Some kernels read it and others write it.
    #[default]
    ReadWrite,
    /// Kernels only read it. More image formats are supported so.
    ReadOnly,
    /// Kernels only write it.
    WriteOnly,
}

/// What the host may do with a buffer. Fills and copies run on the device, and are always allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HostAccess {
    /// It reads and writes it.
    #[default]
    ReadWrite,
    /// It only reads it.
    ReadOnly,
    /// It only writes it.
    WriteOnly,
    /// It does neither.
    None,
}

/// Where a buffer's bytes are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Home {
    #[default]
    DriversChoice,
    HostAllocated,
    /// In memory that the program gave.
    Given,
}

/// How an allocation was made. An adopted one has the defaults, and is left to the driver's checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags {
    pub(crate) access: Access,
    pub(crate) host_access: HostAccess,
    pub(crate) home: Home,
}

impl Access {
    pub(crate) fn flags(self) -> MemFlags {
        match self {
            Self::ReadWrite => MemFlags::READ_WRITE,
            Self::ReadOnly => MemFlags::READ_ONLY,
            Self::WriteOnly => MemFlags::WRITE_ONLY,
        }
    }
}

impl HostAccess {
    #[inline]
    pub(crate) fn allows(self, writes: bool) -> bool {
        self == Self::ReadWrite || self == if writes { Self::WriteOnly } else { Self::ReadOnly }
    }

    /// Several drivers do not check this.
    #[inline]
    pub(crate) fn require(self, writes: bool) -> Result<()> {
        if self.allows(writes) {
            return Ok(());
        }
        let verb = if writes { "write" } else { "read" };
        Err(Error::invalid(format!(
            "the host cannot {verb} a buffer that has HostAccess::{self:?}"
        )))
    }
}

impl Flags {
    pub(crate) fn for_driver(self) -> MemFlags {
        let host = match self.host_access {
            HostAccess::ReadWrite => MemFlags::empty(),
            HostAccess::ReadOnly => MemFlags::HOST_READ_ONLY,
            HostAccess::WriteOnly => MemFlags::HOST_WRITE_ONLY,
            HostAccess::None => MemFlags::HOST_NO_ACCESS,
        };
        let home = match self.home {
            Home::DriversChoice => MemFlags::empty(),
            Home::HostAllocated => MemFlags::ALLOC_HOST_PTR,
            Home::Given => MemFlags::USE_HOST_PTR,
        };
        self.access.flags() | host | home
    }
}
