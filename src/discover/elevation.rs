//! Whether Khronos's loader for Windows ignores the variables that name drivers and layers.

/// Whether this process's integrity level is above that of a user's ordinary programs, as under
/// "Run as administrator". The loader makes the same test.
#[cfg(windows)]
pub(super) fn is_elevated() -> bool {
    use std::ffi::c_void;

    const THIS_PROCESS_TOKEN: isize = -4;
    const TOKEN_INTEGRITY_LEVEL: u32 = 25;
    const MEDIUM: u32 = 0x2000;

    /// `TOKEN_MANDATORY_LABEL`, and room for the security identifier that it points to.
    #[repr(C)]
    struct Label {
        identifier: *mut c_void,
        attributes: u32,
        room: [u32; 32],
    }

    #[link(name = "advapi32")]
    unsafe extern "system" {
        fn GetTokenInformation(
            token: isize,
            class: u32,
            answer: *mut Label,
            room: u32,
            size: *mut u32,
        ) -> i32;
        fn GetSidSubAuthority(identifier: *mut c_void, index: u32) -> *const u32;
    }

    let mut label = Label { identifier: std::ptr::null_mut(), attributes: 0, room: [0; 32] };
    let (room, mut size) = (size_of::<Label>() as u32, 0);
    // SAFETY: the label has the room that the call is told of. If the call succeeds, the label points
    // to an identifier whose one sub-authority is the level.
    unsafe {
        GetTokenInformation(THIS_PROCESS_TOKEN, TOKEN_INTEGRITY_LEVEL, &mut label, room, &mut size)
            != 0
            && *GetSidSubAuthority(label.identifier, 0) > MEDIUM
    }
}

#[cfg(not(windows))]
pub(super) fn is_elevated() -> bool {
    false
}
