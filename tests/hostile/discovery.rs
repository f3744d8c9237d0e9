//! Bad platforms beside a good one.

use crate::mock::{self, ABSURD, BROKEN, EMPTY, GOOD};
use cl_info::{ErrorKind, Selector, Status};

#[test]
fn a_bad_platform_hides_no_other() {
    mock::start();
    let platforms = cl_info::platforms().unwrap();
    let good = platforms[GOOD].devices().unwrap();
    assert_eq!(good.iter().map(|device| device.name().unwrap()).collect::<Vec<_>>(), ["Root"]);
    assert_eq!(platforms[EMPTY].devices().unwrap(), []);
    assert_eq!(platforms[BROKEN].name().unwrap_err().kind(), ErrorKind::Driver);
    assert_eq!(platforms[BROKEN].devices().unwrap_err().status(), Some(Status::OUT_OF_HOST_MEMORY));
    assert_eq!(
        platforms[ABSURD].devices().unwrap_err().to_string(),
        "clGetDeviceIDs: expected a count of at most 4096, got 4294967295"
    );
    assert_eq!("ROO".parse::<Selector>().unwrap().devices().unwrap(), good);
}

#[test]
fn a_selector_that_matches_nothing_lists_what_there_is() {
    mock::start();
    let error = "gpu".parse::<Selector>().unwrap().devices().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoDevice);
    assert!(
        error
            .to_string()
            .contains("\n  0:0 Root\n  2: clGetDeviceIDs failed with CL_OUT_OF_HOST_MEMORY (-6)"),
        "{error}"
    );
}

#[test]
#[cfg(feature = "profile")]
fn a_recording_keeps_the_errors() {
    mock::start();
    let profile: cl_info::profile::Profile =
        cl_info::profile::Profile::record().unwrap().to_json().parse().unwrap();
    for (recorded, live) in profile.platforms().iter().zip(cl_info::platforms().unwrap()) {
        assert_eq!(format!("{:?}", recorded.name()), format!("{:?}", live.name()));
        assert_eq!(
            format!("{:?}", recorded.devices().map(<[_]>::len)),
            format!("{:?}", live.devices().map(|all| all.len()))
        );
    }
    assert_eq!(profile.platforms().len(), 5);
}
