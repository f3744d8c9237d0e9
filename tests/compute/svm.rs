//! Shared virtual memory, and Intel's unified shared memory.

use crate::*;
use cl_info::Svm;
use cl_info::event::UserEvent;
use cl_info::kernel::{Held, Null, Pointer};
use cl_info::svm::Kind;

const KINDS: [Kind; 6] = [
    Kind::Coarse,
    Kind::Fine,
    Kind::FineWithAtomics,
    Kind::UsmHost,
    Kind::UsmDevice,
    Kind::UsmShared,
];

const SOURCE: &str = "
kernel void add(global uint* x, uint a) { if (x) x[get_global_id(0)] += a; }
typedef struct node { global struct node* next; ulong value; } node;
kernel void count(global node* first, uint steps) {
    for (global node* at = first; at && steps--; at = at->next) at->value += 1;
}";

#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Node {
    next: Pointer<Node>,
    value: u64,
}

/// Runs `test` with each kind that the device has. The others must be refused.
fn each_kind(test: impl Fn(&Rig, Kind, &Program) -> Outcome) -> Outcome {
    let rig = Rig::new();
    let program = Program::from_source(&rig.context, SOURCE, "")?;
    let mut missing = Vec::new();
    // Under NVIDIA's name, a driver gets no help with faults of its own in the other kinds.
    for &kind in if child::is_child() { &KINDS[..1] } else { &KINDS } {
        if kind.is_supported_by(&rig.device) {
            println!("{kind:?}");
            test(&rig, kind, &program)?;
        } else {
            fails(
                Svm::<u8>::zeros(&rig.queue, kind, 1),
                ErrorKind::Unsupported,
                "the device has no",
            );
            missing.push(kind);
        }
    }
    if !missing.is_empty() {
        skip(format!("the device has no shared memory of the kinds {missing:?}"));
    }
    Ok(())
}

/// The same for a test that stores pointers, which a device with 32 bits must refuse.
fn each_kind_with_pointers(test: impl Fn(&Rig, Kind, &Program) -> Outcome) -> Outcome {
    each_kind(|rig, kind, program| {
        if rig.device.address_bits()? == 64 {
            return test(rig, kind, program);
        }
        let x = Svm::<u32>::zeros(&rig.queue, kind, 1)?;
        fails(x.pointer_to(&x, 0), ErrorKind::Unsupported, "the device has 32 bits");
        skip("the device has 32 bits, so it takes no `Pointer`");
        Ok(())
    })
}

#[test]
fn each_driver_has_the_kinds_that_it_is_known_for() {
    let rig = Rig::new();
    let found = KINDS.into_iter().filter(|kind| kind.is_supported_by(&rig.device)).count();
    match std::env::var("CL_INFO_TEST_DRIVER").as_deref() {
        Ok("pocl7" | "intel") => assert_eq!(found, 6),
        Ok("pocl") => assert!(found >= 3),
        _ => assert_eq!(found > 0, rig.device.svm_capabilities().is_ok_and(|it| !it.is_empty())),
    }
}

#[test]
fn the_host_and_kernels_see_the_same_elements() -> Outcome {
    each_kind(|rig, kind, program| {
        let (queue, add) = (&rig.queue, program.kernel("add")?);
        let (x, y) =
            (Svm::from_slice(queue, kind, &[1_u32, 2, 3, 4])?, Svm::zeros(queue, kind, 5)?);
        rig.run(&add, 4, (&x, 10_u32))?;
        rig.run(&add, 2, (Some(&x.slice(1..)?.slice(1..=2)?), 100_u32))?;
        x.copy_to(queue, 1.., &y, 1)?;
        x.fill(queue, 1..3, 7)?;
        x.write(queue, 3, &[9])?;
        x.copy_to(queue, ..1, &x, 1)?;
        x.fill(queue, 4.., 0)?.wait()?;
        x.read(queue, 4, &mut [])?;
        assert_eq!(
            (x.to_vec(queue)?, y.to_vec(queue)?),
            (vec![11, 11, 7, 9], vec![0, 12, 113, 114, 0])
        );

        let odd = Svm::<[u8; 3]>::zeros(queue, kind, 3)?;
        odd.fill(queue, 1.., [1, 2, 3])?;
        assert_eq!(odd.to_vec(queue)?, [[0; 3], [1, 2, 3], [1, 2, 3]]);
        let wide = Svm::<[u64; 16]>::zeros(queue, kind, 3)?;
        wide.fill(queue, 1..2, std::array::from_fn(|index| index as u64))?;
        assert_eq!(Vec::from_iter(wide.to_vec(queue)?.iter().map(|it| it[15])), [0, 15, 0]);

        if kind == Kind::UsmDevice {
            refused(x.map(queue), "cannot be mapped");
            return Ok(());
        }
        x.slice(1..)?.map_mut(queue)?.sort();
        rig.run(&add, 1, (&x, 1_u32))?;
        let (whole, part) = (x.map(queue)?, x.slice(2..)?.map(&rig.second_queue())?);
        assert_eq!(*whole, [12, 7, 9, 11]);
        whole.unmap()?;
        assert_eq!(*part, [9, 11]);
        Ok(())
    })
}

#[test]
fn one_parameter_takes_shared_memory_buffers_and_null_in_turn() -> Outcome {
    each_kind(|rig, kind, program| {
        let (add, buffer) = (program.kernel("add")?, rig.counting(1));
        for round in 1..3 {
            let shared = Svm::from_slice(&rig.queue, kind, &[10_u32])?;
            rig.run(&add, 1, (&shared, 1_u32))?;
            rig.run(&add, 1, (&buffer, 1_u32))?;
            rig.run(&add, 1, (&shared, 1_u32))?;
            rig.run(&add, 1, (Null, 1_u32))?;
            assert_eq!(
                (shared.to_vec(&rig.queue)?, buffer.to_vec(&rig.queue)?),
                (vec![12], vec![round])
            );
        }
        Ok(())
    })
}

#[test]
fn threads_allocate_while_others_free() -> Outcome {
    each_kind(|rig, kind, _| {
        let churn = |queue: Queue| {
            for value in 0..20_u32 {
                let x = Svm::from_slice(&queue, kind, &[value; 100]).unwrap();
                assert_eq!(x.to_vec(&queue).unwrap(), [value; 100]);
            }
        };
        std::thread::scope(|scope| {
            for queue in [(); 4].map(|()| rig.second_queue()) {
                scope.spawn(|| churn(queue));
            }
        });
        Ok(())
    })
}

#[test]
#[cfg(target_os = "linux")]
fn nvidias_faults_are_worked_around() -> Outcome {
    if child::is_child() {
        assert_eq!(device::device().platform()?.name()?, "NVIDIA CUDA");
        one_parameter_takes_shared_memory_buffers_and_null_in_turn()?;
        threads_allocate_while_others_free()?;
        return kernels_follow_pointers_between_allocations();
    }
    let folder = tempfile::tempdir().unwrap();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/like_nvidia.rs");
    let made = folder.path().join("like_nvidia.so");
    library::compile(source, &["-Clink-args=-Wl,--no-as-needed -lOpenCL"], &made);
    // A selector that goes by the platform's name would find nothing there.
    let place = device::place();
    child::rerun(
        None,
        &[("CL_INFO_LIBRARY", made.as_os_str()), ("CL_INFO_DEVICE", place.as_ref())],
    );
    Ok(())
}

#[test]
fn it_may_be_empty() -> Outcome {
    each_kind(|rig, kind, program| {
        let (queue, add) = (&rig.queue, program.kernel("add")?);
        let full = Svm::from_slice(queue, kind, &[1_u32, 2])?;
        let made = [Svm::zeros(queue, kind, 0)?, Svm::from_slice(queue, kind, &[])?];
        for empty in made.into_iter().chain([full.slice(..0)?, full.slice(2..)?]) {
            assert!(empty.is_empty() && empty.to_vec(queue)?.is_empty());
            empty.fill(queue, .., 7)?.wait()?;
            empty.copy_to(queue, .., &full, 2)?.wait()?;
            assert!(kind == Kind::UsmDevice || empty.map_mut(queue)?.is_empty());
            // The kernel does nothing with a null pointer.
            rig.run(&add, 1, (&empty, 100_u32))?;
            rig.run(&add, 1, (&full, 1_u32))?;
        }
        assert_eq!(full.to_vec(queue)?, [5, 2]);
        Ok(())
    })
}

#[test]
fn mistakes_are_named() -> Outcome {
    each_kind(|rig, kind, program| {
        let (queue, mut add) = (&rig.queue, program.kernel("add")?);
        let x = Svm::<u32>::zeros(queue, kind, 4)?;
        refused(Svm::<[u8; 0]>::zeros(queue, kind, 1), "empty");
        refused(Svm::<u32>::zeros(queue, kind, usize::MAX), "address space");
        let too_many = (isize::MAX as usize / 2).max(rig.device.max_mem_alloc_size()? as usize + 1);
        fails(Svm::<u8>::zeros(queue, kind, too_many), ErrorKind::Unsupported, "exceed");
        refused(x.slice(3..=4), "elements 3..5 are outside a slice of 4");
        refused(x.write(queue, usize::MAX, &[1]), "outside");
        refused(x.copy_to(queue, ..3, &x.slice(1..)?, 0), "overlap");
        refused(x.pointer_to(&x, 5), "element 5 is outside");
        refused(rig.run(&add, 1, (&Svm::<f32>::zeros(queue, kind, 1)?, 1_u32)), "got `Svm<f32>`");

        let (_, elsewhere) = rig.foreign_queue();
        let foreign = Svm::<u32>::zeros(&elsewhere, kind, 1)?;
        refused(x.to_vec(&elsewhere), "another context");
        refused(x.pointer_to(&foreign, 0), "another context");
        refused(rig.run(&add, 1, (&foreign, 1_u32)), "another context");
        refused(add.set_arg("x", &foreign), "another context");
        Ok(())
    })
}

#[test]
fn a_mapping_excludes_every_other_use() -> Outcome {
    each_kind_with_pointers(|rig, kind, program| {
        let (queue, mut add) = (&rig.queue, program.kernel("add")?);
        let (x, other) = (Svm::<u32>::zeros(queue, kind, 4)?, Svm::zeros(queue, kind, 4)?);
        let holder = Svm::<u32>::zeros(queue, kind, 1)?;
        holder.pointer_to(&x, 0)?;
        rig.run(add.set_arg("x", &x)?.set_arg("a", 1_u32)?, 4, Held)?;
        if kind == Kind::UsmDevice {
            return Ok(());
        }
        let reading = x.slice(3..)?.map(queue)?;
        refused(x.map_mut(queue), "mapped");
        refused(rig.run(&add, 4, Held), "argument 0: the shared memory is mapped");
        refused(
            rig.run(&add, 1, (&holder, 1_u32)),
            "following a pointer: the shared memory is mapped",
        );
        refused(x.write(queue, 0, &[1]), "mapped");
        refused(x.fill(queue, .., 1), "mapped");
        refused(other.copy_to(queue, .., &x, 0), "mapped");
        drop(reading);
        let writing = x.map_mut(queue)?;
        refused(x.map(queue), "mapped");
        refused(x.to_vec(queue), "mapped");
        // The refusals have left nothing locked.
        assert_eq!((other.map_mut(queue)?[0], holder.map_mut(queue)?[0]), (0, 0));
        drop((x, add));
        assert_eq!(*writing, [1; 4]);
        Ok(())
    })
}

#[test]
fn the_host_waits_for_launches_on_every_queue() -> Outcome {
    each_kind_with_pointers(|rig, kind, program| {
        let count = program.kernel("count")?;
        let [first, second] = [0; 2].map(|_| Svm::<Node>::zeros(&rig.queue, kind, 1).unwrap());
        first.write(&rig.queue, 0, &[Node { next: first.pointer_to(&second, 0)?, value: 0 }])?;
        // The first round reads, and the others map.
        let queues = [rig.second_queue()].into_iter().chain(rig.queue_of_each_order());
        for (round, queue) in (1..).zip(queues) {
            let gate = UserEvent::new(&rig.context)?;
            // SAFETY: the list ends, and its pointer is declared.
            unsafe { count.launch(queue.after(&[&gate]), 1, (&first, 9_u32)) }?;
            drop(queue);
            let seen = rig.blocks_until_opened(gate, || match kind {
                Kind::UsmDevice => second.to_vec(&rig.queue),
                _ if round == 1 => second.to_vec(&rig.queue),
                _ => Ok(second.map(&rig.queue)?.to_vec()),
            });
            assert_eq!(seen?[0].value, round);
        }
        Ok(())
    })
}

#[test]
fn memory_outlives_the_commands_that_use_it() -> Outcome {
    // Large enough that freeing gives the pages back, and using them then crashes.
    const LEN: usize = 9 << 20;
    each_kind(|rig, kind, program| {
        let (add, queue) = (program.kernel("add")?, rig.second_queue());
        let (big, out) = (Svm::<u32>::zeros(&queue, kind, LEN)?, Svm::zeros(&queue, kind, 1)?);
        let gate = UserEvent::new(&rig.context)?;
        // SAFETY: it touches one element.
        unsafe { add.launch(queue.after(&[&gate]), 1, (&big.slice(LEN - 1..)?, 5_u32)) }?;
        big.copy_to(&rig.queue, LEN - 1.., &out, 0)?;
        drop((big, add, queue));
        gate.complete()?;
        assert_eq!(out.to_vec(&rig.queue)?, [5]);
        Ok(())
    })
}

#[test]
fn kernels_follow_pointers_between_allocations() -> Outcome {
    each_kind_with_pointers(|rig, kind, program| {
        let (queue, count) = (&rig.queue, program.kernel("count")?);
        let [a, b, c] = [0; 3].map(|_| Svm::<Node>::zeros(queue, kind, 2).unwrap());
        let link = |from: &Svm<Node>, at, to, index| {
            from.write(queue, at, &[Node { next: from.pointer_to(to, index)?, value: 0 }])
        };
        let values =
            |of: &Svm<Node>| Vec::from_iter(of.to_vec(queue).unwrap().iter().map(|it| it.value));
        link(&a, 0, &a, 1)?;
        link(&a, 1, &b, 1)?;
        link(&b, 1, &c, 0)?;
        link(&c, 0, &a, 0)?;
        rig.run(&count, 1, (&a, 7_u32))?;
        assert_eq!([&a, &b, &c].map(values), [[2, 2], [0, 2], [1, 0]]);
        let next = a.to_vec(queue)?[1].next;
        assert_eq!(
            (b.index_of(next), a.index_of(next), b.index_of(Pointer::NULL)),
            (Some(1), None, None)
        );

        drop(c);
        refused(rig.run(&count, 1, (&a, 7_u32)), "points into some that has been dropped");
        b.fill(queue, .., Node::default())?;
        b.forget_dangling_pointers();
        rig.run(&count, 1, (&a, 7_u32))?;
        assert_eq!([&a, &b].map(values), [[3, 3], [0, 1]]);

        // The driver must not be left with a list that names what is gone.
        a.fill(queue, .., Node::default())?;
        a.forget_pointers_to(&b);
        drop(b);
        rig.run(&count, 1, (&a, 7_u32))?;
        assert_eq!(values(&a), [1, 0]);
        drop(a);
        rig.run(&count, 1, (Null, 7_u32))
    })
}

#[test]
fn a_mapping_never_sees_another_threads_launch_at_work() -> Outcome {
    each_kind(|rig, kind, program| {
        let (add, other) = (program.kernel("add")?, rig.second_queue());
        let x = Svm::<u32>::zeros(&rig.queue, kind, 1024)?;
        let launched = std::thread::scope(|scope| {
            let launches = scope.spawn(|| {
                // SAFETY: there is one work-item for each element.
                let launch = || unsafe { add.launch(&other, 1024, (&x, 1_u32)) };
                let pause = |_: &Error| std::thread::yield_now();
                (0..200).filter(|_| launch().inspect_err(pause).is_ok()).count()
            });
            while !launches.is_finished() {
                if let Ok(seen) = x.map(&rig.queue) {
                    let first = seen[0];
                    std::thread::yield_now();
                    assert!(seen.iter().all(|it| *it == first));
                }
                std::thread::yield_now();
            }
            launches.join().unwrap()
        });
        assert_eq!(x.to_vec(&rig.queue)?, [launched as u32; 1024]);
        Ok(())
    })
}

#[test]
fn the_other_devices_of_a_context_use_it_or_are_refused() -> Outcome {
    each_kind(|rig, kind, _| {
        let parts = match rig.device.partition_by_counts(&[1, 1]) {
            Err(error) if error.is_unsupported() => {
                skip(format!("a context of two devices: {error}"));
                vec![rig.device.clone()]
            }
            parts => parts?,
        };
        let context = Context::with_properties(&parts, Default::default())?;
        let queue = |part| Queue::builder(&context, part).build();
        let (first, last) = (queue(&parts[0])?, queue(&parts[parts.len() - 1])?);
        let add = Program::from_source(&context, SOURCE, "")?.kernel("add")?;
        let x = Svm::from_slice(&first, kind, &[1_u32])?;
        // SAFETY: it touches the one element.
        let launched = unsafe { add.launch(&last, 1, (&x, 2_u32)) };
        let crosses =
            rig.device.cross_device_shared_mem_capabilities_intel().is_ok_and(|it| !it.is_empty());
        if parts.len() > 1 && (kind == Kind::UsmDevice || kind == Kind::UsmShared && !crosses) {
            refused(launched, "the memory belongs to another device");
        } else {
            launched?;
            assert_eq!(x.to_vec(&first)?, [3]);
        }
        Ok(())
    })
}

#[test]
fn an_out_of_order_queue_may_be_dropped_as_its_last_command_ends() -> Outcome {
    each_kind(|rig, kind, _| {
        let shared = Svm::<u32>::zeros(&rig.queue, kind, 1)?;
        for round in 0..100 {
            let Some(queue) = rig.unordered_queue() else { break };
            shared.fill(&queue, .., round)?;
            drop(queue);
            assert_eq!(shared.to_vec(&rig.queue)?, [round]);
        }
        Ok(())
    })
}
