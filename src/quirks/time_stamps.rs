//! Turning an event's time stamps into the nanoseconds that the specification promises.

use super::table::Quirk;
use crate::loader::Driver;
use crate::spec::Value;
use std::sync::LazyLock;

/// `stamp` in nanoseconds. Apple's driver gives ticks of the system's clock.
pub(crate) fn in_nanoseconds(driver: &Driver, stamp: Value) -> Value {
    static TICK: LazyLock<Option<Tick>> = LazyLock::new(system_tick);
    if driver.has(Quirk::TimeStampsAreTicks)
        && let (Value::Integer(ticks), Some(tick)) = (&stamp, *TICK)
    {
        let nanoseconds = ticks * i128::from(tick.numerator) / i128::from(tick.denominator);
        return Value::Integer(nanoseconds.min(u64::MAX.into()));
    }
    stamp
}

/// A tick's length in nanoseconds: 125/3 on Apple's processors, and 1 on Intel's.
#[repr(C)]
#[derive(Clone, Copy)]
struct Tick {
    numerator: u32,
    denominator: u32,
}

/// The function is looked up, since only Apple's systems have it.
#[cfg(unix)]
fn system_tick() -> Option<Tick> {
    let process = libloading::os::unix::Library::this();
    let mut tick = Tick { numerator: 0, denominator: 0 };
    // SAFETY: that is the function's type, and it writes only the struct.
    let status = unsafe {
        process.get::<unsafe extern "C" fn(*mut Tick) -> i32>("mach_timebase_info").ok()?(&mut tick)
    };
    (status == 0 && tick.denominator != 0).then_some(tick)
}

#[cfg(not(unix))]
fn system_tick() -> Option<Tick> {
    None
}
