//! A program's answers for one device.

use crate::handle::answers;
use crate::query::{Cache, Query};
use crate::spec::{self, *};
use crate::{Device, Program, Result};
use std::fmt;

/// How a program was built for one device: see [`Program::build_info`].
pub struct BuildInfo<'a> {
    program: &'a Program,
    device: &'a Device,
    cache: Cache,
}

answers!(
    BuildInfo<'_>,
    program_build,
    |this| this.program.driver(),
    this.cache,
    clGetProgramBuildInfo(this.program.as_raw(), this.device.listed_as().as_raw())
);

impl Program {
    /// The log, options and status of the build for `device`.
    #[doc(alias = "clGetProgramBuildInfo")]
    pub fn build_info<'a>(&'a self, device: &'a Device) -> Result<BuildInfo<'a>> {
        self.require_device(device)?;
        Ok(BuildInfo { program: self, device, cache: Cache::default() })
    }
}

impl BuildInfo<'_> {
    /// The answer to a key of [`spec::program_build`].
    pub fn get<T: Info>(&self, key: Key<spec::program_build::Family, T>) -> Result<T> {
        self.owned(key)
    }

    program_build_getters!();
}

impl fmt::Debug for BuildInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BuildInfo").field(&self.device).finish()
    }
}
