//! The thread that checks and runs all commands, one at a time.

use crate::boundary::{Outcome, breach_by};
use crate::context::Context;
use crate::faults::{Mapped, Moment};
use crate::schedule::{self, Schedule, WORK};
use crate::work::{Action, Blocking, Work};
use opencl_sys::{CL_COMMAND_READ_BUFFER, CL_COMMAND_WRITE_BUFFER, CL_RUNNING};
use std::ops::Range;
use std::sync::MutexGuard;
use std::time::{Duration, Instant};

type Guard = MutexGuard<'static, Schedule>;

pub fn run() {
    let mut schedule = schedule::get();
    loop {
        let now = Instant::now;
        schedule = match schedule.next() {
            None => WORK.wait(schedule).unwrap(),
            Some((_, due)) if due > now() => WORK.wait_timeout(schedule, due - now()).unwrap().0,
            Some((id, _)) => run_command(schedule, id),
        };
    }
}

fn run_command(mut schedule: Guard, id: u64) -> Guard {
    let command = schedule.pending.get_mut(&id).expect("a ready command is pending");
    let mut work = command.work.take().expect("a command runs once");
    let context = command.event.context.clone();
    command.event.advance(CL_RUNNING);
    let allocate = |()| work.accesses.iter().try_for_each(|it| it.storage.charge_at(Moment::Run));
    let mut outcome = command.fate.and_then(allocate);
    if outcome.is_ok() {
        let call = schedule.unsynchronized[&id].call;
        check(&mut schedule, id, call, &work);
        if is_slow_transfer(&schedule, &context, &work) {
            schedule = unlocked(schedule, || std::thread::sleep(Duration::from_millis(100))).0;
        }
        let results;
        (schedule, results) = perform(schedule, id, call, &mut work);
        outcome = results.map(|results| {
            for addresses in results.into_iter().filter(|_| work.blocking != Blocking::Yes) {
                // SAFETY: the command has just written them.
                unsafe { schedule.hidden.hide(id, call, addresses) };
            }
        });
    }
    end(&mut schedule, &context, id, Some(work), outcome);
    if context.faults().is_lost() {
        lose(&mut schedule, &context, outcome);
    }
    schedule
}

fn is_slow_transfer(schedule: &Schedule, context: &Context, work: &Work) -> bool {
    let host = match (&work.action, work.kind) {
        (Action::Copy { from, .. }, CL_COMMAND_WRITE_BUFFER) => from,
        (Action::Copy { to, .. }, CL_COMMAND_READ_BUFFER) => to,
        _ => return false,
    };
    let mapped = context.faults().settings.mapped;
    host.span().len() >= 1 << 20
        && match mapped {
            Mapped::Pinned => !schedule.mappings.show(host),
            Mapped::Card => schedule.mappings.show(host),
            Mapped::Plain | Mapped::Slow => false,
        }
}

fn end(schedule: &mut Schedule, context: &Context, id: u64, work: Option<Work>, outcome: Outcome) {
    if let Err(status) = outcome {
        context.faults().note_failed_command(status);
        schedule.mappings.note_failure(id, &mut schedule.hidden);
    }
    // Its memory is free by the time that a wait returns.
    drop(work);
    schedule.end(id, outcome);
}

/// Fails every command of a context, whatever it waits for.
fn lose(schedule: &mut Schedule, context: &Context, failure: Outcome) {
    let address = context.identity.address();
    let records =
        schedule.unsynchronized.iter().filter(|it| it.1.context == address && it.1.queue != 0);
    let ids = Vec::from_iter(records.map(|it| *it.0));
    for id in &ids {
        if let Some(work) = schedule.pending.get_mut(id).map(|command| command.work.take()) {
            end(schedule, context, *id, work, failure);
        }
    }
    // No wait will succeed any more, and the program must be able to free its memory.
    schedule.synchronize(&ids);
}

fn check(schedule: &mut Schedule, id: u64, call: &str, work: &Work) {
    schedule.mappings.forget_released(&mut schedule.hidden);
    for access in &work.accesses {
        if !matches!(work.action, Action::Map | Action::Unmap) {
            schedule.mappings.check_command(call, access);
        }
        let storage = access.storage.id;
        for &(_, earlier) in schedule.assumed.range((storage, 0)..(storage, id)) {
            let record = &schedule.unsynchronized[&earlier];
            let Some(assumption) = record.assumption.filter(|it| it.since < id) else { continue };
            let conflicts = record.touches.iter().any(|touch| {
                touch.storage == storage
                    && (touch.writes || access.writes)
                    && touch.rows.overlaps(&access.rows)
            });
            if conflicts && !schedule.is_ordered(earlier, id) {
                let detail = format!(
                    "it uses the same memory as an earlier {}, with nothing to order the two but {}",
                    record.call, assumption.ground
                );
                breach_by(call, "Synchronization Points", &detail);
            }
        }
    }
}

/// Gives the bytes that it wrote where the host can see them.
fn perform(
    mut schedule: Guard,
    id: u64,
    call: &str,
    work: &mut Work,
) -> (Guard, Outcome<Vec<Range<usize>>>) {
    let Schedule { mappings, hidden, .. } = &mut *schedule;
    let results = match std::mem::replace(&mut work.action, Action::Nothing) {
        Action::Nothing | Action::Marker | Action::Barrier => Vec::new(),
        Action::Map => mappings.begin(id, call, hidden),
        Action::Unmap => {
            mappings.finish(id, call, hidden);
            Vec::new()
        }
        Action::Copy { from, to, host_sees_it } => {
            hidden.reveal_bytes(&from.span());
            hidden.reveal_bytes(&to.span());
            // SAFETY: the command keeps the device's memory, and the program must keep the host's.
            schedule = unlocked(schedule, || unsafe { from.copy_to(to) }).0;
            to.each().filter(|_| host_sees_it).collect()
        }
        Action::Fill { to, pattern, host_sees_it } => {
            hidden.reveal_bytes(&to.span());
            // SAFETY: the command keeps the memory, and its size was checked against the pattern's.
            schedule = unlocked(schedule, || unsafe { to.fill(&pattern) }).0;
            to.each().filter(|_| host_sees_it).collect()
        }
        Action::Free(free) => {
            schedule = unlocked(schedule, free).0;
            Vec::new()
        }
        Action::Launch(launch) => {
            launch.shared.iter().for_each(|svm| hidden.reveal_bytes(&svm.view.rows().span()));
            let mapped = mappings.mapped_storage();
            return unlocked(schedule, move || launch.run(&mapped));
        }
    };
    (schedule, Ok(results))
}

fn unlocked<T>(schedule: Guard, job: impl FnOnce() -> T) -> (Guard, T) {
    drop(schedule);
    let result = job();
    (schedule::get(), result)
}
