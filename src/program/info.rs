//! A program's answers for one device.

use crate::query::{Cache, Query, ask};
use crate::quirks::lines;
use crate::spec::{self, *};
use crate::{Device, Program, Result};
use std::fmt;

/// How a program was built for one device: see [`Program::build_info`].
pub struct BuildInfo<'a> {
    program: &'a Program,
    device: &'a Device,
    cache: Cache,
}

impl Query<spec::program_build::Family> for BuildInfo<'_> {
    fn cache(&self) -> &Cache {
        &self.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        let (program, driver) = (self.program, self.program.driver());
        let device = self.device.listed_as().as_raw();
        // SAFETY: `self` keeps both handles live.
        match unsafe { ask!(driver, param, clGetProgramBuildInfo(program.as_raw(), device)) }? {
            Value::Text(log) if param == spec::program_build::BUILD_LOG.param() => {
                Ok(Value::Text(lines::log::relocated(driver, log, || program.text_for_driver())))
            }
            answer => Ok(answer),
        }
    }
}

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
