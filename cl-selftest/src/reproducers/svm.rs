//! Shared virtual memory, and Intel's unified shared memory.

use super::rig::{Outcome, Rig, SOURCE, on_threads, repeat};
use cl_info::kernel::{Null, Pointer};
use cl_info::svm::Kind;
use cl_info::{Kernel, Svm};

/// Points `link` at new memory, which `add_through` then changes.
fn add_through(rig: &Rig, kernel: &Kernel, link: &Svm<Pointer<u32>>) -> Outcome<Svm<u32>> {
    let target = Svm::from_slice(&rig.queue, link.kind(), &[7_u32])?;
    link.write(&rig.queue, 0, &[link.pointer_to(&target, 0)?])?;
    // SAFETY: the pointer is declared, and leads to one element.
    unsafe { rig.launch(kernel, (link,)) }?;
    assert_eq!(target.to_vec(&rig.queue)?, [8]);
    Ok(target)
}

pub fn follow_unified_pointer(rig: &Rig) -> Outcome {
    rig.require_svm(Kind::UsmDevice)?;
    let kinds = [Kind::UsmDevice, Kind::UsmHost, Kind::UsmShared];
    for kind in kinds.into_iter().filter(|kind| kind.is_supported_by(&rig.device)) {
        add_through(rig, &rig.kernel("add_through")?, &Svm::zeros(&rig.queue, kind, 1)?)?;
    }
    Ok(())
}

pub fn pass_buffer_after_shared_memory(rig: &Rig) -> Outcome {
    rig.require_svm(Kind::Coarse)?;
    let (add, buffer) = (rig.kernel("add")?, rig.counting(1)?);
    let shared = Svm::<u32>::zeros(&rig.queue, Kind::Coarse, 1)?;
    // SAFETY: the kernel touches one element, unless it is given null.
    unsafe {
        rig.launch(&add, (&shared, 1_u32))?;
        rig.launch(&add, (&buffer, 10_u32))?;
        rig.launch(&add, (&shared, 1_u32))?;
        rig.launch(&add, (Null, 100_u32))?;
    }
    assert_eq!([shared.to_vec(&rig.queue)?, buffer.to_vec(&rig.queue)?], [[2], [10]]);
    Ok(())
}

pub fn threads_allocate_and_free(rig: &Rig) -> Outcome {
    rig.require_svm(Kind::Coarse)?;
    on_threads(|_| {
        let queue = rig.second_queue()?;
        repeat(|round| {
            let shared = Svm::from_slice(&queue, Kind::Coarse, &[round; 100])?;
            assert_eq!(shared.to_vec(&queue)?, [round; 100]);
            Ok(())
        })
    })
}

pub fn launch_after_freeing_listed_memory(rig: &Rig) -> Outcome {
    rig.require_svm(Kind::Coarse)?;
    let program = rig.build(SOURCE)?;
    for _ in 0..20 {
        let kernel = program.kernel("add_through")?;
        let link = Svm::zeros(&rig.queue, Kind::Coarse, 1)?;
        // It stays in the kernel's list, which is therefore replaced and never empty.
        let kept = Svm::from_slice(&rig.queue, Kind::Coarse, &[1_u32])?;
        let to_kept = link.pointer_to(&kept, 0)?;
        // This one is in the kernel's first list.
        let target = add_through(rig, &kernel, &link)?;
        link.write(&rig.queue, 0, &[to_kept])?;
        link.forget_pointers_to(&target);
        drop(target);
        rig.queue.finish()?;
        // SAFETY: the pointer is declared, and leads to one element.
        unsafe { rig.launch(&kernel, (&link,)) }?;
        assert_eq!(kept.to_vec(&rig.queue)?, [2]);
    }
    Ok(())
}
