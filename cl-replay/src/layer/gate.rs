//! A function of any OpenCL signature that first asks whether the device has it at all.

use super::session::{Session, session};
use super::table;
use super::violation::Site;
use crate::boundary::{Outcome, guarded};
use crate::refusal::Failed;
use cl_info::spec::{device, platform};
use cl_info::{Status, Version};

/// What a function needs besides its version.
pub enum Need {
    Nothing,
    Images,
    Svm,
    Pipes,
    Il,
    SubGroups,
    HostTimer,
    NativeKernels,
    Linker,
    Extension(&'static str),
}

/// One slot's conditions.
pub trait Gate {
    const NAME: &'static str;
    /// Where the slot lies in a dispatch table.
    const OFFSET: usize;
    const SINCE: Version;
    const NEED: Need;
}

/// An entry of the dispatch table, behind the gate `G`.
pub trait Gated<G> {
    const GATED: Self;
}

fn admit(call: &'static str, since: Version, need: &Need) -> Outcome {
    let (session, site) = (session()?, Site::of(call));
    if since > session.version {
        let asked = format!("a call of OpenCL {}.{}", since.major(), since.minor());
        session.lacks(site, platform::VERSION, &asked, Status::INVALID_OPERATION)?;
    }
    session.needs(site, need)?;
    // An older driver's slot is empty, and the loader would crash on it.
    if since > session.host_version { Err(Status::INVALID_OPERATION) } else { Ok(()) }
}

impl Session {
    pub fn needs(&self, site: Site<'_>, need: &Need) -> Outcome {
        let info = self.device;
        let (param, asked) = match *need {
            Need::Images if !self.has_images() => (device::IMAGE_SUPPORT.param(), "images"),
            Need::Svm if self.svm().is_empty() => {
                (device::SVM_CAPABILITIES.param(), "shared virtual memory")
            }
            Need::Pipes if !self.has_pipes() => (device::MAX_PIPE_ARGS.param(), "pipes"),
            Need::Il if !info.il_version().is_ok_and(|languages| !languages.is_empty()) => {
                (device::IL_VERSION.param(), "a program in SPIR-V")
            }
            Need::SubGroups if !self.has_sub_groups() => {
                (device::MAX_NUM_SUB_GROUPS.param(), "sub-groups")
            }
            Need::HostTimer if info.platform_info().host_timer_resolution().unwrap_or(0) == 0 => {
                (platform::HOST_TIMER_RESOLUTION.param(), "the host's timer")
            }
            Need::NativeKernels
                if !info
                    .execution_capabilities()
                    .is_ok_and(|can| can.bits() & opencl_sys::CL_EXEC_NATIVE_KERNEL != 0) =>
            {
                (device::EXECUTION_CAPABILITIES.param(), "CL_EXEC_NATIVE_KERNEL")
            }
            Need::Linker if !info.linker_available().unwrap_or(true) => {
                let status = Status::LINKER_NOT_AVAILABLE;
                return self.lacks(site, device::LINKER_AVAILABLE, "a linker", status);
            }
            Need::Extension(name) if !info.supports(name) => (device::EXTENSIONS.param(), name),
            _ => return Ok(()),
        };
        self.report(self.violation(site, param, asked, Status::INVALID_OPERATION))
    }
}

/// Implements [`Gated`] for functions of each number of arguments, up to one more than those named.
macro_rules! gated_entries {
    (@one $($argument:ident)*) => {
        impl<G: Gate, $($argument,)* Last: 'static, Out: Failed> Gated<G>
            for Option<unsafe extern "C" fn($($argument,)* Last) -> Out>
        {
            const GATED: Self = {
                #[allow(non_snake_case)]
                unsafe extern "C" fn pass<G: Gate, $($argument,)* Last: 'static, Out: Failed>(
                    $($argument: $argument,)* last: Last,
                ) -> Out {
                    type Function<$($argument,)* Last, Out> =
                        Option<unsafe extern "C" fn($($argument,)* Last) -> Out>;
                    let inner = std::ptr::from_ref(table::inner());
                    // SAFETY: this function stands in the slot at that offset, so it has its type.
                    let slot = unsafe { *inner.byte_add(G::OFFSET).cast::<Function<$($argument,)* Last, Out>>() };
                    match (guarded(|| admit(G::NAME, G::SINCE, &G::NEED)), slot) {
                        // SAFETY: the program's own arguments are passed on.
                        (Ok(()), Some(function)) => unsafe { function($($argument,)* last) },
                        // SAFETY: OpenCL requires null or a writable status of the caller.
                        _ => unsafe { Out::failed(&last) },
                    }
                }
                Some(pass::<G, $($argument,)* Last, Out>)
            };
        }
    };
    () => { gated_entries!(@one); };
    ($first:ident $($rest:ident)*) => { gated_entries!(@one $first $($rest)*); gated_entries!($($rest)*); };
}

gated_entries!(A B C D E F H I J K L M N);
