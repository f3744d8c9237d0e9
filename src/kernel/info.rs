//! Answers that need a device or a parameter as well as an object.

use crate::handle::answers;
use crate::query::{Cache, Query};
use crate::spec::{self, *};
use crate::{Device, Error, Kernel, Result};
use std::fmt;

/// A kernel's limits on one device: see [`Kernel::work_group_info`].
pub struct WorkGroupInfo<'a> {
    kernel: &'a Kernel,
    device: &'a Device,
    cache: Cache,
}

/// What the driver says of one parameter: see [`Kernel::arg_info`].
pub struct ArgInfo<'a> {
    kernel: &'a Kernel,
    index: u32,
    cache: Cache,
}

answers!(
    WorkGroupInfo<'_>,
    kernel_work_group,
    |this| this.kernel.handle.driver(),
    this.cache,
    clGetKernelWorkGroupInfo(this.kernel.handle.raw(), this.device.as_raw())
);
answers!(
    ArgInfo<'_>,
    kernel_arg,
    |this| this.kernel.handle.driver(),
    this.cache,
    clGetKernelArgInfo(this.kernel.handle.raw(), this.index)
);

impl Kernel {
    /// Its work-group limits and memory use on `device`.
    #[doc(alias = "clGetKernelWorkGroupInfo")]
    pub fn work_group_info<'a>(&'a self, device: &'a Device) -> Result<WorkGroupInfo<'a>> {
        self.program.require_device(device)?;
        Ok(WorkGroupInfo { kernel: self, device, cache: Cache::default() })
    }

    /// The name, type and qualifiers of the parameter at `index`. A driver need not know them for
    /// a program that was loaded from a binary.
    #[doc(alias = "clGetKernelArgInfo")]
    pub fn arg_info(&self, index: u32) -> Result<ArgInfo<'_>> {
        self.handle.driver().clGetKernelArgInfo()?;
        match self.num_args()? {
            count if index < count => Ok(ArgInfo { kernel: self, index, cache: Cache::default() }),
            count => Err(Error::invalid(format!(
                "kernel `{}` has {count} parameters, and none at {index}",
                self.name
            ))),
        }
    }
}

macro_rules! views {
    ($($type:ident($subject:ident): $family:ident, $getters:ident;)*) => {$(
        impl $type<'_> {
            #[doc = concat!("The answer to a key of [`spec::", stringify!($family), "`].")]
            pub fn get<T: Info>(&self, key: Key<spec::$family::Family, T>) -> Result<T> {
                self.owned(key)
            }

            $getters!();
        }

        impl fmt::Debug for $type<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($type)).field(&self.$subject).finish()
            }
        }
    )*};
}

views! {
    WorkGroupInfo(device): kernel_work_group, kernel_work_group_getters;
    ArgInfo(index): kernel_arg, kernel_arg_getters;
}
