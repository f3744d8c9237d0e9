//! Building, compiling and linking. Each is done before the call returns, since a failure may need
//! a second try; the program's callback comes after.

use super::features::{self, Feature};
use super::options::{self, Attempt};
use super::vendor_options::{self, ARM_UNEVEN_EXTENSION};
use super::{PROGRAMS, State, context_of, device_of, track, with_prelude};
use crate::boundary::{self, Outcome, Raw, lock};
use crate::layer::gate::Need;
use crate::layer::next::{self, call, function, query};
use crate::layer::parameters::Declared;
use crate::layer::session::{Session, session};
use crate::layer::violation::{Site, Violation};
use cl_info::Status;
use cl_info::spec::device;
use std::ffi::{CStr, CString, c_char};
use std::ptr::null_mut;

type Notify = Option<unsafe extern "C" fn(Raw, Raw)>;

/// One call of `clBuildProgram` or `clCompileProgram`.
struct Job<'a> {
    call: &'static str,
    /// The status of a source that does not compile.
    failure: Status,
    /// The status of an option that the compiler does not take.
    bad_option: Status,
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
        let (failure, bad_option) = (Status::BUILD_PROGRAM_FAILURE, Status::INVALID_BUILD_OPTIONS);
        Job { call: "clBuildProgram", failure, bad_option, program, options, run }
            .finish(notify, user_data)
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
        let (failure, bad_option) =
            (Status::COMPILE_PROGRAM_FAILURE, Status::INVALID_COMPILER_OPTIONS);
        Job { call: "clCompileProgram", failure, bad_option, program, options, run }
            .finish(notify, user_data)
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
        let asks = vendor_options::ask_for_uneven_groups(given);
        state.asks_for_uneven_groups =
            asks || known.source.is_none() && state.asks_for_uneven_groups;
        let changed = admit_vendor_options(session, Site::of(self.call), given, self.bad_option)
            .inspect_err(|_| {
                let refusal = Some("error: this build has another vendor's option".to_owned());
                *lock(&known.state) = State { refusal, ..state.clone() };
            })?;
        let given = changed.as_deref().map_or(given, CStr::to_bytes);
        let outcome = match &known.source {
            Some(source) => self.compile_source(session, source, given, &mut state),
            None => self.admit(session, given, &mut state).and_then(|()| {
                let options = changed.as_deref().map_or(self.options, CStr::as_ptr);
                self.blame_host(session, given, (self.run)(self.program, options))
            }),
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
        self.blame_host(session, given, outcome)?;
        self.check_nameless(session, site, (source, given), &attempt, state)?;

        // The source has passed as OpenCL C 1.x. Only a newer one gives this host uneven groups.
        let is_ours_to_do = state.asks_for_uneven_groups
            && session.device.supports(ARM_UNEVEN_EXTENSION)
            && !session.host.supports(ARM_UNEVEN_EXTENSION);
        match attempt.options_for_uneven_groups(session, given).filter(|_| is_ours_to_do) {
            Some(options) => (self.run)(self.program, options.as_ptr()).inspect_err(|_| {
                let cause = "the host needs a newer OpenCL C for uneven work-groups, in which the source does not build";
                session.ledger.host_refusal(&format!("{}: {cause}", self.call));
            }),
            None => Ok(()),
        }
    }

    /// Notes that the host, and not the layer, has refused an option.
    fn blame_host(&self, session: &Session, options: &[u8], outcome: Outcome) -> Outcome {
        // Oclgrind and rusticl fail as they do for a source with an error.
        const SIGNS: [&str; 2] = ["unknown argument", "create Clang invocation"];
        // SAFETY: the program is live.
        let log = unsafe { self.log_of_failure(self.program, outcome) }.unwrap_or_default();
        if [Err(self.bad_option), Err(Status::INVALID_BUILD_OPTIONS)].contains(&outcome)
            || SIGNS.iter().any(|sign| log.contains(sign))
        {
            let (call, options) = (self.call, String::from_utf8_lossy(options));
            let message = format!("{call}: the host's compiler does not take one of `{options}`");
            session.ledger.host_refusal(&message);
        }
        outcome
    }

    /// A use that no name shows is an error in the device's default language.
    fn check_nameless(
        &self,
        session: &Session,
        site: Site<'_>,
        (source, given): (&[u8], &[u8]),
        attempt: &Attempt,
        state: &mut State,
    ) -> Outcome {
        let nameless = attempt.nameless_features(session);
        if nameless.is_empty() {
            return Ok(());
        }
        let log = self.rehearse(session, source, &attempt.options_for_default(session, given));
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
        let mut log_of_default = None;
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
                (attempt.hidden, log_of_default) = (unused, None);
                state.lacking.extend(used);
            } else if std::mem::take(&mut attempt.is_held_to_default) {
                // Whether the host's own default takes it shows whether the version is the cause.
                log_of_default = Some(log);
            } else {
                return;
            }
            failure = self.rehearse(session, source, &attempt.options(session, given));
        }
        let Some(log) = log_of_default else { return };
        let cause =
            log.lines().find_map(|line| Some(line.split_once("error:")?.1)).unwrap_or_default();
        // The place of the error is a temporary file, which would make each report a new one.
        let cause = cause.rsplit(": ").next().unwrap_or_default().trim();
        let language = session.default_language();
        let asked = format!("more than OpenCL C {}.{}", language.major(), language.minor());
        let text =
            format!("asks for {asked} ({cause}), which is all that a build without -cl-std gets");
        let violation =
            session.violation(site, device::OPENCL_C_VERSION.param(), &asked, self.failure);
        let _ = session.report(Violation { text, ..violation });
        state.lacking.push(features::newer_than(language));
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

/// Refuses another vendor's options. Gives the options for the host, if they differ from `given`.
fn admit_vendor_options(
    session: &Session,
    site: Site<'_>,
    given: &[u8],
    status: Status,
) -> Outcome<Option<CString>> {
    let violations = vendor_options::violations(session, site, given, status);
    violations.into_iter().try_for_each(|violation| session.report(violation))?;
    Ok(vendor_options::removed(session, given))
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
        let (session, site) = (session()?, Site::of("clLinkProgram"));
        session.needs(site, &Need::Linker)?;
        // SAFETY: OpenCL requires null or a C string of the caller.
        let given = unsafe { boundary::text(options) };
        let changed = admit_vendor_options(session, site, given, Status::INVALID_LINKER_OPTIONS)?;
        let options = changed.as_deref().map_or(options, CStr::as_ptr);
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
            state.asks_for_uneven_groups |= part.asks_for_uneven_groups;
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
