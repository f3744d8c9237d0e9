//! A driver with Apple's name, whose time stamps are ticks of a Mac's clock.

use crate::{child, mock};
use cl_info::Event;
use cl_info::spec::{context, event, profiling};

/// An event of `platform` that began at tick 3,000 and took 24,000, which on a Mac is a millisecond.
fn event_on(platform: usize) -> Event {
    let address = |object: &mock::Object| object.raw().addr().to_ne_bytes();
    let context = mock::blank().bytes(context::DEVICES, address(mock::device_on(platform)));
    let event = mock::blank()
        .bytes(event::CONTEXT, address(context))
        .bytes(event::COMMAND_QUEUE, 0_usize.to_ne_bytes())
        .bytes(event::COMMAND_EXECUTION_STATUS, 0_i32.to_ne_bytes())
        .bytes(profiling::COMMAND_START, 3_000_u64.to_ne_bytes())
        .bytes(profiling::COMMAND_END, 27_000_u64.to_ne_bytes())
        .bytes(profiling::COMMAND_QUEUED, u64::MAX.to_ne_bytes());
    // SAFETY: to the mock this is a valid event, and it is never freed.
    unsafe { Event::from_raw(event.raw()) }.unwrap()
}

#[test]
fn time_stamps_are_nanoseconds() {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
    mock::start();
    if !child::is_child() {
        child::rerun(None, &[]);
        return;
    }
    // SAFETY: this is our own library. With global scope, its clock is the process's.
    let _clock =
        unsafe { Library::open(std::env::var_os("CL_INFO_LIBRARY"), RTLD_GLOBAL | RTLD_LAZY) }
            .unwrap();
    mock::platform(mock::EMPTY).text(cl_info::spec::platform::NAME, "Apple");

    let stamps = |event: Event| {
        [event.command_start(), event.command_end(), event.command_queued()].map(Result::unwrap)
    };
    assert_eq!(stamps(event_on(mock::EMPTY)), [125_000, 1_125_000, u64::MAX]);
    assert_eq!(stamps(event_on(mock::GOOD)), [3_000, 27_000, u64::MAX]);
}
