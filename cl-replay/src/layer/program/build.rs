//! Building, compiling and linking. Each is done before the call returns, since a failure may need
//! a second try; the program's callback comes after.

use super::features::{self, Feature};
use super::options::{self, Attempt};
use super::{PROGRAMS, State, context_of, device_of, track, with_prelude};
use crate::boundary::{self, Outcome, Raw, lock};
use crate::layer::gate::Need;
use crate::layer::next::{self, call, function, query};
use crate::layer::parameters::Declared;
use crate::layer::session::{Session, session};
use crate::layer::violation::{Site, Violation};
use cl_info::Status;
use cl_info::spec::device;
use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

type Notify = Option<unsafe extern "C" fn(Raw, Raw)>;

/// One call of `clBuildProgram` or `clCompileProgram`.
struct Job<'a> {
    call: &'static str,
    /// The status of a source that does not compile.
    failure: Status,
    program: Raw,
    options: *const c_char,
    /// Makes the host's call on a program, with these options.
    run: &'a dyn Fn(Raw, *const c_char) -> Outcome,
}

pub unsafe extern "C" fn build(
    program: Raw,
    count: u32,
    devices: *const Raw,
    options: *const c_char,
    notify: Notify,
    user_data: Raw,
) -> i32 {
    // SAFETY: the program's own arguments are passed on, with options that are a C string.
    boundary::status(|| unsafe {
        let run = &|program, options| {
            call!(clBuildProgram(program, count, devices, options, None, null_mut()))
        };
        let failure = Status::BUILD_PROGRAM_FAILURE;
        Job { call: "clBuildProgram", failure, program, options, run }.finish(notify, user_data)
    })
}

pub unsafe extern "C" fn compile(
    program: Raw,
    count: u32,
    devices: *const Raw,
    options: *const c_char,
    header_count: u32,
    headers: *const Raw,
    names: *mut *const c_char,
    notify: Notify,
    user_data: Raw,
) -> i32 {
    // SAFETY: the program's own arguments are passed on, with options that are a C string.
    boundary::status(|| unsafe {
        let run = &|program, options| {
            call!(clCompileProgram(
                program,
                count,
                devices,
                options,
                header_count,
                headers,
                names,
                None,
                null_mut()
            ))
        };
        let failure = Status::COMPILE_PROGRAM_FAILURE;
        Job { call: "clCompileProgram", failure, program, options, run }.finish(notify, user_data)
    })
}

impl Job<'_> {
    /// # Safety
    /// The job's fields and these two are as OpenCL requires of its call.
    unsafe fn finish(&self, notify: Notify, user_data: Raw) -> Outcome {
        if notify.is_none() && !user_data.is_null() {
            return Err(Status::INVALID_VALUE);
        }
        let (session, known) = (session()?, PROGRAMS.get(self.program)?);
        // SAFETY: passed on from the caller.
        let given = unsafe { boundary::text(self.options) };
        let mut state =
            State { options: Some(given.to_vec()), refusal: None, ..lock(&known.state).clone() };
        let outcome = match &known.source {
            Some(source) => self.compile_source(session, source, given, &mut state),
            None => self
                .admit(session, given, &mut state)
                .and_then(|()| (self.run)(self.program, self.options)),
        };
        // Any other error leaves the program as it was.
        if outcome.is_ok() || outcome == Err(self.failure) {
            *lock(&known.state) = state;
            if let Some(notify) = notify {
                // SAFETY: the program gave the two together.
                unsafe { notify(self.program, user_data) };
            }
        }
        outcome
    }

    /// Checks the options, and what code that is already compiled needs.
    fn admit(&self, session: &Session, given: &[u8], state: &mut State) -> Outcome {
        let kernels = kernel_names(&state.declared);
        let site = Site { call: self.call, kernel: kernels.as_deref() };
        for violation in options::violations(session, site, given, self.failure) {
            let log = format!("error: this build {}", violation.text);
            session.report(violation).inspect_err(|_| state.refusal = Some(log))?;
        }
        for feature in &state.lacking {
            let log = format!("error: this device lacks {}", feature.name);
            feature
                .report(session, site, self.failure)
                .inspect_err(|_| state.refusal = Some(log))?;
        }
        Ok(())
    }

    fn compile_source(
        &self,
        session: &Session,
        source: &[u8],
        given: &[u8],
        state: &mut State,
    ) -> Outcome {
        if !session.device.compiler_available().unwrap_or(true) {
            let (site, status) = (Site::of(self.call), Status::COMPILER_NOT_AVAILABLE);
            session.lacks(site, device::COMPILER_AVAILABLE, "a compiler", status)?;
        }
        let mut attempt = Attempt::new(session, source, given);
        (state.declared, state.lacking) = (attempt.declared.clone(), Vec::new());
        state.local_bytes = attempt.local_bytes.clone();
        self.admit(session, given, state)?;
        let kernels = kernel_names(&state.declared);
        let site = Site { call: self.call, kernel: kernels.as_deref() };

        if session.warns {
            let first = self.rehearse(session, source, &attempt.options(session, given));
            self.explain(session, site, (source, given), &mut attempt, first, state);
        }
        let outcome = (self.run)(self.program, attempt.options(session, given).as_ptr());
        if !session.warns {
            // SAFETY: the program is live.
            let failure = unsafe { self.log_of_failure(self.program, outcome) };
            self.explain(session, site, (source, given), &mut attempt, failure, state);
        }
        outcome?;

        // A use that no name shows is an error in OpenCL C 1.2.
        let nameless = attempt.nameless_features(session);
        if nameless.is_empty() {
            return Ok(());
        }
        let log = self.rehearse(session, source, &attempt.options_for_1_2(session, given));
        let log = log.unwrap_or_default();
        for (feature, sign) in nameless {
            if log.contains(sign) {
                let refused = feature.report(session, site, self.failure);
                refused.inspect_err(|_| state.refusal = Some(log.clone()))?;
                state.lacking.push(feature);
            }
        }
        Ok(())
    }

    /// Reports what of the device's lacks made `attempt` fail with this log, and changes the attempt
    /// to do without them.
    fn explain(
        &self,
        session: &Session,
        site: Site<'_>,
        (source, given): (&[u8], &[u8]),
        attempt: &mut Attempt,
        mut failure: Option<String>,
        state: &mut State,
    ) {
        let mut log_of_1_2 = None;
        while let Some(log) = failure {
            let (used, unused): (Vec<&Feature>, _) =
                attempt.hidden.iter().partition(|feature| feature.use_in(&log).is_some());
            if !used.is_empty() {
                if used
                    .iter()
                    .map(|it| it.report(session, site, self.failure))
                    .fold(Ok(()), Outcome::and)
                    .is_err()
                {
                    return;
                }
                (attempt.hidden, log_of_1_2) = (unused, None);
                state.lacking.extend(used);
            } else if std::mem::take(&mut attempt.is_held_to_1_2) {
                // Whether the host's own default takes it shows whether the version is the cause.
                log_of_1_2 = Some(log);
            } else {
                return;
            }
            failure = self.rehearse(session, source, &attempt.options(session, given));
        }
        let Some(log) = log_of_1_2 else { return };
        let cause =
            log.lines().find_map(|line| Some(line.split_once("error:")?.1)).unwrap_or_default();
        // The place of the error is a temporary file, which would make each report a new one.
        let cause = cause.rsplit(": ").next().unwrap_or_default().trim();
        let asked = "more than OpenCL C 1.2";
        let text =
            format!("asks for {asked} ({cause}), which is all that a build without -cl-std gets");
        let violation =
            session.violation(site, device::OPENCL_C_VERSION.param(), asked, self.failure);
        let _ = session.report(Violation { text, ..violation });
        state.lacking.push(features::NEWER_LANGUAGE);
    }

    /// Builds a copy, since some drivers never build a program again once it has failed. Returns
    /// the log if it fails.
    fn rehearse(&self, session: &Session, source: &[u8], options: &CStr) -> Option<String> {
        // SAFETY: the program is live, and its copy is released once, after its last use.
        let rehearsed = || unsafe {
            let copy = with_prelude(session, context_of(self.program)?, source)?;
            let log = self.log_of_failure(copy, (self.run)(copy, options.as_ptr()));
            call!(clReleaseProgram(copy)).map(|()| log)
        };
        rehearsed().unwrap_or(Some(String::new()))
    }

    /// # Safety
    /// `program` is live, and `outcome` is that of building it.
    unsafe fn log_of_failure(&self, program: Raw, outcome: Outcome) -> Option<String> {
        // Some drivers give a build's status for a compile.
        outcome
            .err()
            .filter(|status| [self.failure, Status::BUILD_PROGRAM_FAILURE].contains(status))?;
        let param = opencl_sys::CL_PROGRAM_BUILD_LOG;
        // SAFETY: passed on from the caller, and the device is the program's.
        unsafe {
            let device = device_of(program).ok()?;
            Some(next::text(query!(clGetProgramBuildInfo(program, device, param))))
        }
    }
}

/// The first few, to tell the user which source is meant.
fn kernel_names(declared: &Declared) -> Option<String> {
    const SHOWN: usize = 3;
    let names = Vec::from_iter(declared.keys().take(SHOWN).map(String::as_str)).join(" or ");
    match declared.len() {
        0 => None,
        1..=SHOWN => Some(names),
        count => Some(format!("{names} or {} others", count - SHOWN)),
    }
}

pub unsafe extern "C" fn link(
    context: Raw,
    count: u32,
    devices: *const Raw,
    options: *const c_char,
    part_count: u32,
    parts: *const Raw,
    notify: Notify,
    user_data: Raw,
    status_out: *mut i32,
) -> Raw {
    // A link that fails may still give a program, for its log.
    let mut linked = null_mut();
    let status = boundary::status(|| {
        if notify.is_none() && !user_data.is_null() {
            return Err(Status::INVALID_VALUE);
        }
        session()?.needs(Site::of("clLinkProgram"), &Need::Linker)?;
        let (mut state, mut status) = (State::default(), 0);
        // SAFETY: OpenCL requires that many programs of the caller.
        for &part in unsafe { boundary::items(parts, part_count) } {
            let part = lock(&PROGRAMS.get(part)?.state).clone();
            if part.refusal.is_some() {
                return Err(Status::INVALID_OPERATION);
            }
            state.declared.extend(part.declared);
            state.local_bytes.extend(part.local_bytes);
            state.lacking.extend(part.lacking);
        }
        // SAFETY: the program's own arguments are passed on.
        linked = unsafe {
            function!(clLinkProgram)(
                context,
                count,
                devices,
                options,
                part_count,
                parts,
                None,
                null_mut(),
                &mut status,
            )
        };
        if !linked.is_null() {
            track(linked, state);
            if let Some(notify) = notify {
                // SAFETY: the program gave the two together.
                unsafe { notify(linked, user_data) };
            }
        }
        next::checked(status)
    });
    // SAFETY: OpenCL requires null or a writable status of the caller.
    unsafe { boundary::write(status_out, status) };
    linked
}
