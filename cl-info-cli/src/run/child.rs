//! Running a program in our place: it gets the signals that we get, and we outlive it to tidy up.

use crate::output::Failure;
use std::ffi::OsString;
use std::process::{Command, ExitStatus};

pub use system::Runner;

/// The program named after `--`.
pub fn command(words: &[OsString]) -> Result<Command, Failure> {
    let (program, arguments) =
        words.split_first().ok_or(Failure::Usage("name a command after `--`".to_owned()))?;
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

fn cannot_run(command: &Command, error: std::io::Error) -> Failure {
    Failure::Failed(format!("cannot run {}: {error}", command.get_program().display()))
}

/// As a shell gives it: 128 and the signal's number, if one ended the program. On Windows it has 32 bits.
pub fn exit_code(status: ExitStatus) -> u32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal.cast_unsigned();
    }
    status.code().map_or(1, i32::cast_unsigned)
}

#[cfg(unix)]
mod system {
    use super::{Command, ExitStatus, Failure, cannot_run};
    use libc::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithRawSiginfo;
    use std::os::unix::process::ExitStatusExt;

    /// Linux's `si_code` for a signal that no process sent.
    const FROM_THE_KERNEL: i32 = 0x80;

    /// While it exists no signal ends this process, so make it before anything that needs tidying.
    pub struct Runner(SignalsInfo<WithRawSiginfo>);

    impl Runner {
        pub fn new() -> Result<Self, Failure> {
            let ending = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];
            // A signal that we catch would no longer be ignored in the program, as `nohup` asks.
            let caught = ending.into_iter().filter(|&signal| !is_ignored(signal));
            SignalsInfo::new(caught.chain([SIGCHLD]))
                .map(Self)
                .map_err(|error| Failure::Failed(format!("cannot catch signals: {error}")))
        }

        /// If a signal has come already, the program does not start, and counts as ended by it.
        pub fn run(&mut self, command: &mut Command) -> Result<ExitStatus, Failure> {
            if let Some(early) = self.0.pending().find(|signal| signal.si_signo != SIGCHLD) {
                return Ok(ExitStatus::from_raw(early.si_signo));
            }
            let mut child = command.spawn().map_err(|error| cannot_run(command, error))?;
            loop {
                if let Some(status) =
                    child.try_wait().map_err(|error| cannot_run(command, error))?
                {
                    return Ok(status);
                }
                for signal in self.0.wait() {
                    // The terminal sends its keys' signals to the program too.
                    let has_it = [SIGINT, SIGQUIT].contains(&signal.si_signo)
                        && signal.si_code == FROM_THE_KERNEL;
                    if signal.si_signo != SIGCHLD && !has_it {
                        // SAFETY: the call touches no memory. The id is the child's until it is waited for.
                        unsafe { libc::kill(child.id() as libc::pid_t, signal.si_signo) };
                    }
                }
            }
        }
    }

    fn is_ignored(signal: i32) -> bool {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    }
}

#[cfg(not(unix))]
mod system {
    use super::{Command, ExitStatus, Failure, cannot_run};

    /// The console sends Ctrl-C to the program too.
    pub struct Runner;

    impl Runner {
        pub fn new() -> Result<Self, Failure> {
            Ok(Self)
        }

        pub fn run(&mut self, command: &mut Command) -> Result<ExitStatus, Failure> {
            command.status().map_err(|error| cannot_run(command, error))
        }
    }
}
