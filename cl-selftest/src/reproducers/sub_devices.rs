//! Contexts of sub-devices.

use super::rig::{Outcome, Rig, SOURCE, repeat};
use cl_info::spec::MemObjectType;
use cl_info::{Buffer, Context, Program, Queue};

pub fn list_sub_devices(rig: &Rig) -> Outcome {
    let parts = rig.halves()?;
    let context = Context::with_properties(&parts, Default::default())?;
    assert_eq!(context.devices()?[..], parts, "the context's devices");
    let program = Program::from_source(&context, "kernel void k(global int* x) {}", "")?;
    assert_eq!(program.devices()?, parts, "the program's devices");
    assert_eq!(program.binary_sizes()?.len(), parts.len(), "the number of binaries");
    Ok(())
}

pub fn image_commands_on_sub_device(rig: &Rig) -> Outcome {
    let rig = Rig::on(rig.halves()?.remove(0), rig.process.clone())?;
    let (queue, buffer) = (&rig.queue, rig.counting(2)?);
    let image = rig.image(MemObjectType::IMAGE2D, [2, 1, 1])?;
    image.fill(queue, image.region(), [0_u32; 4])?;
    image.write(queue, image.region(), &[3_u32, 4])?;
    image.copy_to_buffer(queue, image.region(), &buffer, 0)?;
    assert_eq!([image.to_vec::<u32>(queue)?, buffer.to_vec(queue)?], [[3, 4]; 2]);
    assert_eq!(image.map::<u32>(queue, image.region())?.row(0), Some(&[3, 4][..]));
    Ok(())
}

pub fn drop_sub_device_with_work(rig: &Rig) -> Outcome {
    repeat(|_| {
        let rig = Rig::on(rig.halves()?.remove(1), rig.process.clone())?;
        let (add, buffer) = (rig.build(SOURCE)?.kernel("add")?, rig.counting(1)?);
        for _ in 0..8 {
            // SAFETY: the buffer has the one element.
            unsafe { rig.launch(&add, (&buffer, 1_u32)) }?;
        }
        assert_eq!(buffer.to_vec(&rig.queue)?, [8]);
        // SAFETY: as above.
        unsafe { rig.launch(&add, (&buffer, 1_u32)) }
    })
}

pub fn map_on_two_sub_devices(rig: &Rig) -> Outcome {
    let parts = rig.halves()?;
    let context = Context::with_properties(&parts, Default::default())?;
    let first = Queue::builder(&context, &parts[0]).build()?;
    let second = Queue::builder(&context, &parts[1]).build()?;
    repeat(|round| {
        let buffer = Buffer::from_slice(&context, &[0_u32; 4])?;
        let mut mapped = buffer.map_mut(&first, ..2)?;
        mapped.fill(round);
        buffer.fill(&second, 2.., 7)?.wait()?;
        mapped.unmap()?;
        assert_eq!(buffer.to_vec(&second)?, [round, round, 7, 7], "a fill beside a mapping");
        for queue in [&second, &first, &second] {
            let mut mapped = buffer.map_mut(queue, ..)?;
            mapped[3] += 1;
            mapped.unmap()?;
        }
        assert_eq!(*buffer.map(&first, ..)?, [round, round, 7, 10], "mappings in turn");
        Ok(())
    })
}
