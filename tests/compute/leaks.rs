use crate::*;
use cl_info::event::UserEvent;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// The bytes that this thread has not freed.
    static HEAP: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.set(HEAP.get() + layout.size() as isize);
        // SAFETY: passed on from the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        HEAP.set(HEAP.get() - layout.size() as isize);
        // SAFETY: passed on from the caller.
        unsafe { System.dealloc(start, layout) }
    }
}

/// What this thread has allocated and not freed.
pub fn bytes_in_use() -> isize {
    HEAP.get()
}

/// Drivers give references back on their own threads, a little after an event completes.
fn settles(expected: [u32; 5], counts: impl Fn() -> Result<[u32; 5], Error>) -> Outcome {
    let within = |counts: [u32; 5]| counts.iter().zip(expected).all(|(count, most)| *count <= most);
    for _ in 0..1000 {
        if within(counts()?) {
            return Ok(());
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("reference counts went from {expected:?} to {:?}", counts()?);
}

#[test]
fn ten_thousand_launches_leak_nothing() -> Outcome {
    let rig = Rig::new();
    let Rig { queue, context, .. } = &rig;
    let (saxpy, y) = (rig.kernel(SAXPY, "saxpy"), Buffer::<f32>::zeros(context, 1)?);
    let xs = [Buffer::from_slice(context, &[1_f32])?, Buffer::from_slice(context, &[2_f32])?];
    let args = |round: usize| (1_u32, (round % 2) as f32, &xs[round % 2], &y);
    rig.run(&saxpy, 1, args(1))?;
    let ready = queue.marker()?;
    ready.wait()?;
    let counts = || {
        Ok([
            y.reference_count()?,
            xs[1].reference_count()?,
            saxpy.reference_count()?,
            queue.reference_count()?,
            context.reference_count()?,
        ])
    };
    let (references, heap) = (counts()?, HEAP.get());

    for round in 0..10_000 {
        // SAFETY: both buffers have the one element.
        unsafe { saxpy.launch(queue.after(&[&ready][..round % 2]), 1, args(round)) }?;
    }
    for round in 0..1000 {
        rig.run(&saxpy, 1, args(round))?;
    }
    assert!(HEAP.get() <= heap + (64 << 10));
    assert_eq!(y.to_vec(queue)?, [11_002.0]);
    // A driver may keep the last event of the queue and of each buffer, and those hold references.
    settles(references.map(|count| count + 4), counts)
}

#[test]
fn finished_commands_and_dropped_transfers_are_freed() -> Outcome {
    const LEN: usize = 1 << 18;
    let rig = Rig::new();
    let (buffer, before) = (rig.counting(LEN), HEAP.get());
    for _ in 0..1000 {
        buffer.fill(&rig.queue, ..1, 1)?.wait()?;
    }
    assert!(HEAP.get() - before < 4096);

    let gate = UserEvent::new(&rig.context)?;
    drop(buffer.read_async(rig.queue.after(&[&gate]), 0, vec![0; LEN])?);
    // What earlier tests left may have been freed meanwhile.
    assert!(HEAP.get() - before > 3 * LEN as isize);
    gate.complete()?;
    rig.queue.marker()?.wait()?;
    buffer.write_async(&rig.queue, 0, vec![1])?.wait()?;
    assert!(HEAP.get() - before < 4096);
    Ok(())
}

#[test]
fn dropped_transfers_do_not_pile_up() -> Outcome {
    const LEN: usize = 1 << 12;
    let rig = Rig::new();
    let (buffer, gate) = (rig.counting(LEN), UserEvent::new(&rig.context)?);
    for queue in rig.queue_of_each_order() {
        // On an out-of-order queue, one command that does not end must not hide those that do.
        // OpenCL does not promise that any pass it, and on NVIDIA's driver and rusticl none do.
        if queue.properties()?.contains(cl_info::spec::QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE)
            && device::driver_is(&["pocl", "pocl7", "intel", "oclgrind", "strict"])
        {
            drop(rig.counting(1).write_async(queue.after(&[&gate]), 0, vec![1])?);
        }
        let before = HEAP.get();
        for _ in 0..1000 {
            let written = buffer.write_async(&queue, 0, vec![1; LEN])?.event().clone();
            written.wait()?;
        }
        assert!(HEAP.get() - before < 8 * 4 * LEN as isize);
    }
    Ok(())
}
