//! Remedies that concern every call to a driver. The loader applies them as plain settings.

use super::drivers::Identity;
use super::set::Quirks;
use super::table::Quirk;
use crate::error::{Error, Result};
use crate::loader::Settings;
use crate::spec::Status;

/// How to call the driver with this identity. It is asked once for each driver.
pub(crate) fn driver_settings(identity: Identity) -> Settings {
    let quirks = Quirks::of(&identity);
    let Identity { platform, release, .. } = identity;
    log::debug!("workarounds for {platform} {release}: [{}]", quirks.names().join(", "));
    Settings {
        name: platform,
        quirk_bits: quirks.0,
        // Oclgrind's state is global and unguarded.
        one_call_at_a_time: quirks.contains(Quirk::IsNotThreadSafe),
        calls_hold_exit: quirks.contains(Quirk::ExitCrashesOtherThreads),
        refused_after_exit: refused_after_exit(quirks),
        check_thread: quirks.contains(Quirk::CrashesInEndingThread).then_some(refuse_ending_thread),
    }
}

/// An exit handler that is older than the driver runs after the driver's own. Transfers still work then.
fn refused_after_exit(quirks: Quirks) -> Vec<&'static str> {
    let mut functions = Vec::new();
    if quirks.contains(Quirk::BuildsCrashAfterExit) {
        functions.extend(["clBuildProgram", "clCompileProgram", "clLinkProgram"]);
    }
    if quirks.contains(Quirk::LaunchesCrashAfterExit) {
        functions.push("clEnqueueNDRangeKernel");
    }
    functions
}

/// Oclgrind corrupts the heap if it is called after its own thread-local values have been destroyed.
/// Such values go newest first, and ours is made at the thread's first call, as Oclgrind's are.
fn refuse_ending_thread() -> Result<()> {
    thread_local!(static WITNESS: Vec<u8> = const { Vec::new() });
    WITNESS.try_with(|_| ()).map_err(|_| {
        Error::invalid(
            "this driver cannot be called from a thread-local value's destructor once its own have run: \
             do this before the thread ends",
        )
        // With a status, it is not kept as a query's answer.
        .with_status(Status::INVALID_OPERATION)
    })
}
