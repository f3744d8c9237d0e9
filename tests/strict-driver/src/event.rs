//! Events.

use crate::boundary::{self, Answer, In, Outcome, lock, one, require};
use crate::context::Context;
use crate::handles::{self, Handle, Identity, Object};
use crate::queue::Queue;
use crate::{callbacks, schedule, wait};
use opencl_sys::*;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Instant;

type Notify = extern "C" fn(usize, cl_int, usize);

struct Callback {
    function: Notify,
    data: usize,
    /// The status that it was set for.
    status: cl_int,
}

struct Progress {
    status: cl_int,
    /// When each status from `CL_COMPLETE` to `CL_QUEUED` was reached.
    times: [u64; 4],
    callbacks: Vec<Callback>,
}

pub struct Event {
    pub identity: Identity,
    /// Its number in the schedule.
    pub id: u64,
    pub context: Arc<Context>,
    /// None for a user event.
    pub queue: Option<Arc<Queue>>,
    kind: u32,
    progress: Mutex<Progress>,
}

impl Object for Event {
    const KIND: &'static str = "event";
    const INVALID: i32 = CL_INVALID_EVENT;

    fn context(self: &Arc<Self>) -> Option<Arc<Context>> {
        Some(self.context.clone())
    }
}

fn nanoseconds() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64 + 1
}

impl Event {
    pub fn new(id: u64, context: &Arc<Context>, queue: Option<Arc<Queue>>, kind: u32) -> Arc<Self> {
        let status = if queue.is_some() { CL_QUEUED } else { CL_SUBMITTED };
        let progress =
            Mutex::new(Progress { status, times: [nanoseconds(); 4], callbacks: Vec::new() });
        let context = context.clone();
        handles::register(|identity| Self { identity, id, context, queue, kind, progress }).0
    }

    pub fn status(&self) -> cl_int {
        lock(&self.progress).status
    }

    pub fn advance(&self, status: cl_int) {
        let mut progress = lock(&self.progress);
        progress.status = status;
        progress.times[status.max(CL_COMPLETE) as usize] = nanoseconds();
    }

    pub fn end(self: &Arc<Self>, outcome: Outcome) {
        self.advance(boundary::status(outcome));
        self.post_callbacks();
    }

    /// All callbacks come at the end, which is as late as they may.
    fn post_callbacks(self: &Arc<Self>) {
        let calls_back_on_failure = self.context.faults().settings.calls_back_on_failure;
        let mut progress = lock(&self.progress);
        let status = progress.status;
        if status > CL_COMPLETE {
            return;
        }
        let callbacks = std::mem::take(&mut progress.callbacks);
        if status < CL_COMPLETE && !calls_back_on_failure {
            return;
        }
        for callback in callbacks {
            // The handle stays valid for the callback.
            let handle = handles::add_reference(self.identity.address(), self.clone());
            let id = self.id;
            callbacks::post(move || {
                if callback.status == CL_COMPLETE {
                    schedule::get().synchronize(&[id]);
                }
                (callback.function)(
                    handle,
                    if status < 0 { status } else { callback.status },
                    callback.data,
                );
                handles::release(Handle::<Self>::new(handle)).expect("it is an event");
            });
        }
    }
}

pub fn create_user(context: Handle<Context>) -> Outcome<usize> {
    let context = context.get()?;
    let mut schedule = schedule::get();
    let event = Event::new(schedule.tick(), &context, None, CL_COMMAND_USER);
    schedule.add_user_event(event.clone());
    Ok(handles::add_reference(event.identity.address(), event))
}

pub fn set_user_status(event: Handle<Event>, status: cl_int) -> Outcome {
    let event = event.get()?;
    require(event.queue.is_none(), CL_INVALID_EVENT)?;
    require(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
    let mut schedule = schedule::get();
    require(event.status() > CL_COMPLETE, CL_INVALID_OPERATION)?;
    schedule.end(event.id, require(status == CL_COMPLETE, status));
    schedule.synchronize(&[event.id]);
    Ok(())
}

pub fn set_callback(
    event: Handle<Event>,
    status: cl_int,
    function: Option<Notify>,
    data: usize,
) -> Outcome {
    let event = event.get()?;
    require((CL_COMPLETE..=CL_SUBMITTED).contains(&status), CL_INVALID_VALUE)?;
    let function = function.ok_or(CL_INVALID_VALUE)?;
    lock(&event.progress).callbacks.push(Callback { function, data, status });
    event.post_callbacks();
    Ok(())
}

pub extern "C" fn wait_for_events(count: u32, list: In<Handle<Event>>) -> cl_int {
    let list = list.list(count as usize);
    let first = list.first().map_or(0, |event| event.address());
    boundary::status(boundary::enter("clWaitForEvents", first, || {
        let events = list.iter().map(|event| event.get()).collect::<Outcome<Vec<_>>>()?;
        let context = &events.first().ok_or(CL_INVALID_VALUE)?.context;
        events.iter().try_for_each(|event| context.require_same(&event.context))?;
        let ids = Vec::from_iter(events.iter().map(|event| event.id));
        let mut schedule = schedule::get();
        events.iter().flat_map(|event| &event.queue).for_each(|queue| schedule.flush(queue));
        wait::until_ended(schedule, context, &ids).synchronize(&ids);
        context.faults().require_context()?;
        let have_completed = events.iter().all(|event| event.status() == CL_COMPLETE);
        require(have_completed, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    }))
}

pub fn info(event: Handle<Event>, name: u32) -> Answer {
    let event = event.get()?;
    match name {
        CL_EVENT_COMMAND_QUEUE => one(event.queue.as_ref().map_or(0, |it| it.identity.address())),
        CL_EVENT_CONTEXT => one(event.context.identity.address()),
        CL_EVENT_COMMAND_TYPE => one(event.kind),
        CL_EVENT_REFERENCE_COUNT => one(event.identity.references()),
        CL_EVENT_COMMAND_EXECUTION_STATUS => {
            let status = event.status();
            if status == CL_COMPLETE {
                schedule::get().assume(event.id, "a status from clGetEventInfo");
            }
            one(status)
        }
        _ => Err(CL_INVALID_VALUE),
    }
}

pub fn profiling_info(event: Handle<Event>, name: u32) -> Answer {
    let event = event.get()?;
    let progress = lock(&event.progress);
    let is_profiled =
        event.queue.as_ref().is_some_and(|it| it.flags & CL_QUEUE_PROFILING_ENABLE != 0);
    require(is_profiled && progress.status == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE)?;
    let status = match name {
        CL_PROFILING_COMMAND_QUEUED => CL_QUEUED,
        CL_PROFILING_COMMAND_SUBMIT => CL_SUBMITTED,
        CL_PROFILING_COMMAND_START => CL_RUNNING,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => CL_COMPLETE,
        _ => return Err(CL_INVALID_VALUE),
    };
    one(progress.times[status as usize])
}
