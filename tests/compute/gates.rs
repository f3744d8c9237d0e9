//! Checks that a command or a call really waits for a closed user event, which the tests call a gate.

use crate::*;
use cl_info::Event;
use cl_info::event::UserEvent;
use cl_info::spec::ExecutionStatus;
use std::sync::mpsc;

impl Rig {
    /// Runs some commands that depend on nothing, from start to end. They are newer than every
    /// flushed command, so one of those that nothing held back has ended too.
    pub fn let_free_commands_end(&self) -> Outcome {
        let queue = self.second_queue();
        let buffer = self.counting(1);
        (0..8).try_for_each(|value| buffer.fill(&queue, .., value)?.wait())
    }

    /// Asserts that the command of `event`, which has been flushed, lets newer commands pass it.
    #[track_caller]
    pub fn assert_held_back(&self, event: &Event) {
        self.let_free_commands_end().unwrap();
        let status = event.command_execution_status().unwrap();
        let is_waiting = [ExecutionStatus::QUEUED, ExecutionStatus::SUBMITTED].contains(&status);
        assert!(is_waiting, "{:?} is {status:?} behind a closed gate", event.command_type());
    }

    /// Makes `call` on another thread, asserts that it blocks, opens `gate`, and gives its result.
    #[track_caller]
    pub fn blocks_until_opened<T: Send>(
        &self,
        gate: UserEvent,
        call: impl FnOnce() -> T + Send,
    ) -> T {
        let (sender, started) = mpsc::channel();
        let (has_blocked, result) = std::thread::scope(|scope| {
            let caller = scope.spawn(move || {
                sender.send(Task::current()).unwrap();
                call()
            });
            let task = started.recv().unwrap();
            let settle = || {
                eventually("the call blocks or returns", || caller.is_finished() || task.waits());
            };
            settle();
            // It may be waiting for a command of its own that has wrongly passed the gate.
            self.let_free_commands_end().unwrap();
            settle();
            let has_blocked = !caller.is_finished();
            gate.complete().unwrap();
            (has_blocked, caller.join().unwrap())
        });
        assert!(has_blocked, "the call returned while the gate was closed");
        result
    }
}

/// A thread's folder under `/proc`, on a system that has those.
struct Task(Option<std::path::PathBuf>);

impl Task {
    fn current() -> Self {
        Self(std::fs::canonicalize("/proc/thread-self").ok())
    }

    /// Whether the thread is asleep, or has been spinning for two clock ticks.
    fn waits(&self) -> bool {
        let Some(folder) = &self.0 else {
            skip("without /proc, nothing shows that a thread has reached its wait");
            return true;
        };
        let Ok(stat) = std::fs::read_to_string(folder.join("stat")) else { return false };
        // The fields after the thread's name, as proc_pid_stat(5) lists them.
        let fields = Vec::from_iter(stat.rsplit(')').next().unwrap().split_whitespace());
        let state = fields[0];
        let ticks: u64 = fields[11..=12].iter().map(|field| field.parse::<u64>().unwrap()).sum();
        state == "S" || ticks >= 2
    }
}

/// The checks must fail where nothing waits for the gate.
#[test]
fn what_passes_the_gate_is_caught() -> Outcome {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    let rig = Rig::new();
    let buffer = rig.counting(1);
    // Another thread's progress is up to the system, so one miss proves nothing.
    eventually("a free command is caught", || {
        let filled = buffer.fill(&rig.queue, .., 7).unwrap();
        rig.queue.flush().unwrap();
        catch_unwind(AssertUnwindSafe(|| rig.assert_held_back(&filled))).is_err()
    });
    eventually("a free call is caught", || {
        let gate = UserEvent::new(&rig.context).unwrap();
        let read = || rig.blocks_until_opened(gate, || buffer.to_vec(&rig.queue));
        catch_unwind(AssertUnwindSafe(read)).is_err()
    });
    Ok(())
}
