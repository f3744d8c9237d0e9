//! All that generated code needs. Nothing here is stable.

pub use super::argument::{four_lanes, passed};
pub use super::bodies::{
    Captures, Holder, Launchable, bound, checked_launch, checked_launch_with_event, hold, holder,
    launch, launch_with_event,
};
pub use super::data::{Padding, holding, member};
pub use super::embedded::{Embedded, Signature};
pub use super::module::Module;
pub use super::{ArgFor, Compiler, Unaligned};
pub use crate::event::Submit;
pub use crate::kernel::arg::Chain;
pub use crate::kernel::{Args, Pointer};
pub use crate::{
    Buffer, CheckedKernel, DeviceQueue, Event, Grid, Half, Image, Kernel, Local, Memory, Program,
    Result, Sampler, Takes,
};
pub use bytemuck::{Pod, Zeroable};
pub use cl_info_kernels::kernels;
