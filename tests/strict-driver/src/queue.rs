//! Queues, and the way of a command into the schedule.

use crate::boundary::{Answer, In, Out, Outcome, many, one, require};
use crate::context::Context;
use crate::device::Device;
use crate::event::Event;
use crate::faults::Moment;
use crate::handles::{self, Handle, Identity, Object};
use crate::schedule::{self, Schedule};
use crate::work::{Action, Blocking, Work};
use crate::{callbacks, wait};
use opencl_sys::*;
use std::sync::Arc;

pub struct Queue {
    pub identity: Identity,
    pub context: Arc<Context>,
    pub device: Arc<Device>,
    pub flags: u64,
    properties: Vec<u64>,
}

impl Object for Queue {
    const KIND: &'static str = "queue";
    const INVALID: i32 = CL_INVALID_COMMAND_QUEUE;

    fn context(self: &Arc<Self>) -> Option<Arc<Context>> {
        Some(self.context.clone())
    }

    fn is_kept_by_others(&self) -> bool {
        true
    }
}

impl Queue {
    pub fn is_out_of_order(&self) -> bool {
        self.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0
    }
}

/// What every `clEnqueue*` call has.
pub struct Submit {
    pub queue: Arc<Queue>,
    wait_list: Vec<Arc<Event>>,
    event: Option<Out<usize>>,
}

impl Submit {
    pub fn new(
        queue: Handle<Queue>,
        count: u32,
        list: In<Handle<Event>>,
        event: Out<usize>,
    ) -> Outcome<Self> {
        Ok(Self { event: Some(event), ..Self::after(queue, count, list)? })
    }

    fn bare(queue: Handle<Queue>) -> Outcome<Self> {
        Ok(Self { queue: queue.get()?, wait_list: Vec::new(), event: None })
    }

    fn after(queue: Handle<Queue>, count: u32, list: In<Handle<Event>>) -> Outcome<Self> {
        let mut submit = Self::bare(queue)?;
        require((count == 0) == list.is_null(), CL_INVALID_EVENT_WAIT_LIST)?;
        for event in list.list(count as usize) {
            let event = event.get().map_err(|_| CL_INVALID_EVENT_WAIT_LIST)?;
            submit.queue.context.require_same(&event.context)?;
            submit.wait_list.push(event);
        }
        Ok(submit)
    }

    pub fn enqueue(self, work: Work) -> Outcome {
        self.enqueue_with(work, |_, _| ())
    }

    /// `accepted` gets the command's number, before it can run.
    pub fn enqueue_with(self, work: Work, accepted: impl FnOnce(&mut Schedule, u64)) -> Outcome {
        let Self { queue, wait_list, event: event_out } = self;
        for access in &work.accesses {
            queue.context.require_same(&access.storage.context)?;
            access.storage.charge_at(Moment::Enqueue)?;
        }
        let blocking = work.blocking;
        let mut schedule = schedule::get();
        queue.context.faults().require_context()?;
        let event = Event::new(schedule.tick(), &queue.context, Some(queue.clone()), work.kind);
        let id = event.id;
        accepted(&mut schedule, id);
        schedule.add_command(&queue, event.clone(), &wait_list, work);
        if blocking != Blocking::No {
            schedule.flush(&queue);
            schedule = wait::until_ended(schedule, &queue.context, &[id]);
            if blocking == Blocking::Write && event.status() == CL_COMPLETE {
                let record = schedule.unsynchronized.get(&id);
                let earlier = Vec::from_iter(record.into_iter().flat_map(|it| it.earlier()));
                schedule.synchronize(&earlier);
                schedule.assume(
                    id,
                    "the return of a blocking write, which other queues may not see yet",
                );
            } else {
                schedule.synchronize(&[id]);
            }
            queue.context.faults().require_context()?;
            require(event.status() == CL_COMPLETE, event.status())?;
        }
        if let Some(out) = event_out.filter(|out| !out.is_null()) {
            out.set(handles::add_reference(event.identity.address(), event));
        }
        Ok(())
    }
}

fn create_queue(
    context: Handle<Context>,
    device: Handle<Device>,
    flags: u64,
    properties: Vec<u64>,
) -> Outcome<usize> {
    callbacks::forbid_inside();
    let context = context.get()?;
    let device = context.device(device)?;
    let offered = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    require(
        flags & !(offered | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) == 0,
        CL_INVALID_VALUE,
    )?;
    require(flags & !offered == 0, CL_INVALID_QUEUE_PROPERTIES)?;
    let (queue, handle) =
        handles::register(|identity| Queue { identity, context, device, flags, properties });
    schedule::get().add_queue(&queue);
    Ok(handles::add_reference(handle.address(), queue))
}

pub fn create_with_flags(
    context: Handle<Context>,
    device: Handle<Device>,
    flags: u64,
) -> Outcome<usize> {
    create_queue(context, device, flags, Vec::new())
}

pub fn create(
    context: Handle<Context>,
    device: Handle<Device>,
    properties: In<u64>,
) -> Outcome<usize> {
    let properties = properties.properties();
    let flags = match properties[..] {
        [] | [0] => 0,
        [key, flags, 0] if key == u64::from(CL_QUEUE_PROPERTIES) => flags,
        _ => return Err(CL_INVALID_VALUE),
    };
    create_queue(context, device, flags, properties)
}

pub fn release(queue: Handle<Queue>) -> Outcome {
    flush(queue)?;
    handles::release(queue)
}

pub fn flush(queue: Handle<Queue>) -> Outcome {
    let queue = queue.get()?;
    schedule::get().flush(&queue);
    Ok(())
}

pub fn finish(queue: Handle<Queue>) -> Outcome {
    let queue = queue.get()?;
    let mut schedule = schedule::get();
    schedule.flush(&queue);
    let latest = schedule.lane(&queue).latest.clone();
    schedule = wait::until_ended(schedule, &queue.context, &latest);
    schedule.synchronize(&latest);
    let failure = schedule.lane(&queue).failure.take();
    let mut faults = queue.context.faults();
    faults.require_context()?;
    require(failure.is_none() || !faults.settings.finish_reports_failure, CL_OUT_OF_RESOURCES)
}

pub fn marker(submit: Submit) -> Outcome {
    submit.enqueue(Work::new(CL_COMMAND_MARKER, Vec::new(), Action::Marker))
}

pub fn barrier(submit: Submit) -> Outcome {
    submit.enqueue(Work::new(CL_COMMAND_BARRIER, Vec::new(), Action::Barrier))
}

pub fn old_marker(queue: Handle<Queue>, event: Out<usize>) -> Outcome {
    require(!event.is_null(), CL_INVALID_VALUE)?;
    marker(Submit { event: Some(event), ..Submit::bare(queue)? })
}

pub fn old_barrier(queue: Handle<Queue>) -> Outcome {
    barrier(Submit::bare(queue)?)
}

pub fn old_wait(queue: Handle<Queue>, count: u32, list: In<Handle<Event>>) -> Outcome {
    require(count > 0, CL_INVALID_VALUE)?;
    barrier(Submit::after(queue, count, list)?)
}

pub fn info(queue: Handle<Queue>, name: u32) -> Answer {
    let queue = queue.get()?;
    match name {
        CL_QUEUE_CONTEXT => one(queue.context.identity.address()),
        CL_QUEUE_DEVICE => one(queue.device.identity.address()),
        CL_QUEUE_REFERENCE_COUNT => one(queue.identity.references()),
        CL_QUEUE_PROPERTIES => one(queue.flags),
        CL_QUEUE_PROPERTIES_ARRAY => many(&queue.properties),
        CL_QUEUE_DEVICE_DEFAULT => one(0_usize),
        CL_QUEUE_SIZE => Err(CL_INVALID_COMMAND_QUEUE),
        _ => Err(CL_INVALID_VALUE),
    }
}
