//! Markers and barriers on an out-of-order queue.

use crate::*;
use cl_info::event::UserEvent;

#[test]
fn nothing_with_a_wait_list_passes_a_barrier() -> Outcome {
    let rig = Rig::new();
    let Some(queue) = rig.unordered_queue() else { return Ok(()) };
    let x = rig.counting(4);
    let (done, gate) = (x.fill(&rig.queue, .., 1)?, UserEvent::new(&rig.context)?);
    done.wait()?;
    queue.after(&[&gate]).barrier()?;
    let later =
        [queue.after(&[&done]).marker()?, queue.after(&[&done]).barrier()?, x.fill(&queue, .., 2)?];
    queue.flush()?;
    for event in &later {
        rig.assert_held_back(event);
    }
    gate.complete()?;
    queue.finish()?;
    assert_eq!(x.to_vec(&queue)?, [2; 4]);
    Ok(())
}
