use crate::images::FLOATS;
use crate::*;
use cl_info::memory::ImageDesc;
use cl_info::spec::{self, *};
use cl_info::{Image, Sampler};

#[test]
fn memory_objects_answer() -> Outcome {
    let Rig { context, .. } = &Rig::new();
    let buffer = Buffer::<u16>::zeros(context, 5)?;
    assert_eq!((buffer.mem_type()?, buffer.size()?, buffer.len()), (MemObjectType::BUFFER, 10, 5));
    assert_eq!((&buffer.context()?, buffer.associated_memobject()?), (context, None));
    assert!(buffer.get(spec::mem::FLAGS)?.contains(MemFlags::READ_WRITE));

    let image = Image::zeros(context, ImageDesc::new_2d_array(FLOATS, 4, 3, 2))?;
    assert_eq!((image.format()?, image.mem_type()?), (FLOATS, MemObjectType::IMAGE2D_ARRAY));
    assert_eq!([image.width()?, image.height()?, image.array_size()?], [4, 3, 2]);
    assert_eq!((image.get(spec::image::ELEMENT_SIZE)?, image.buffer()?), (16, None));

    let sampler = Sampler::normalized(context, AddressingMode::REPEAT, FilterMode::LINEAR)?;
    assert_eq!(
        (sampler.addressing_mode()?, sampler.filter_mode()?),
        (AddressingMode::REPEAT, FilterMode::LINEAR)
    );
    assert_eq!((sampler.normalized_coords()?, &sampler.context()?), (true, context));
    Ok(())
}

#[test]
fn programs_and_kernels_answer() -> Outcome {
    let Rig { context, device, .. } = &Rig::new();
    let program = Program::from_source(context, SAXPY, "-DUNUSED=1")?;
    assert_eq!((program.source()?, program.num_kernels()?), (SAXPY, 1));
    assert_eq!((&program.context()?, program.devices()?), (context, vec![device.clone()]));
    let build = program.build_info(device)?;
    assert_eq!(
        (build.build_status()?, build.binary_type()?),
        (BuildStatus::SUCCESS, BinaryType::EXECUTABLE)
    );
    assert!(build.build_options()?.contains("-DUNUSED=1"));

    let kernel = program.kernel("saxpy")?;
    assert_eq!((kernel.function_name()?, kernel.num_args()?), ("saxpy", 4));
    assert_eq!((kernel.program()?, &kernel.context()?), (program, context));
    let x = kernel.arg_info(2)?;
    assert_eq!(
        (x.name()?, x.type_name()?, x.address_qualifier()?),
        ("x", "float*", AddressSpace::GLOBAL)
    );
    assert!(x.type_qualifier()?.contains(ArgTypeQualifier::CONST));
    refused(kernel.arg_info(4), "has 4 parameters");
    let limits = kernel.work_group_info(device)?;
    assert!((1..=device.max_work_group_size()?).contains(&limits.work_group_size()?));
    assert_eq!(limits.compile_work_group_size()?, [0; 3]);
    Ok(())
}

#[test]
fn events_answer() -> Outcome {
    let rig = Rig::new();
    let x = Buffer::<f32>::zeros(&rig.context, 64)?;
    // SAFETY: the kernel stays below `n`.
    let event = unsafe {
        rig.kernel(SAXPY, "saxpy").launch_with_event(&rig.queue, 64, (64_u32, 1_f32, &x, &x))
    }?;
    event.wait()?;
    assert_eq!(event.command_type()?, CommandType::NDRANGE_KERNEL);
    assert_eq!(
        (event.command_queue()?.as_ref(), &event.context()?),
        (Some(&rig.queue), &rig.context)
    );
    assert!([event.command_queued()?, event.command_start()?, event.command_end()?].is_sorted());

    let untimed = x.fill(&rig.second_queue(), .., 0.0)?;
    untimed.wait()?;
    // Some drivers time every queue.
    match untimed.command_end() {
        Ok(end) => assert!(end >= untimed.command_start()?),
        Err(error) => {
            assert_eq!(error.status(), Some(Status::PROFILING_INFO_NOT_AVAILABLE));
            assert!(error.to_string().starts_with("the queue does not profile"), "{error}");
        }
    }
    Ok(())
}
