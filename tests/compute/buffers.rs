use crate::*;
use cl_info::Half;
use cl_info::memory::Region;
use proptest::prelude::*;

#[test]
fn reads_writes_fills_and_copies() -> Outcome {
    let Rig { queue, context, .. } = &Rig::new();
    let (a, b) =
        (Buffer::from_slice(context, &[1, 2, 3, 4, 5])?, Buffer::<i32>::zeros(context, 4)?);
    a.write(queue, 3, &[40, 50])?;
    a.fill(queue, ..=1, -1)?;
    a.copy_to(queue, 1..4, &b, 1)?;
    a.copy_to(queue, 4.., &a, 0)?;
    assert_eq!(a.to_vec(queue)?, [50, -1, 3, 40, 50]);
    let mut middle = [9; 3];
    b.read(queue, 0, &mut middle)?;
    assert_eq!(middle, [0, -1, 3]);
    Ok(())
}

#[test]
fn a_new_buffer_never_shows_old_memory() -> Outcome {
    let Rig { queue, context, .. } = &Rig::new();
    drop(Buffer::from_slice(context, &[0xAB_u8; 4096])?);
    assert_eq!(Buffer::<u8>::zeros(context, 4096)?.to_vec(queue)?, [0; 4096]);
    // SAFETY: it is filled before it is read.
    let buffer = unsafe { Buffer::<u8>::uninit(context, 3) }?;
    buffer.fill(queue, .., 1)?;
    assert_eq!(buffer.to_vec(queue)?, [1; 3]);
    Ok(())
}

#[test]
fn fills_with_elements_of_any_size() -> Outcome {
    let Rig { queue, context, .. } = &Rig::new();
    let odd = Buffer::<[u8; 3]>::zeros(context, 3)?;
    odd.fill(queue, 1.., [1, 2, 3])?;
    assert_eq!(odd.to_vec(queue)?, [[0; 3], [1, 2, 3], [1, 2, 3]]);
    let (widest, wider) = (Buffer::zeros(context, 2)?, Buffer::zeros(context, 2)?);
    widest.fill(queue, .., [7_u8; 128])?;
    wider.fill(queue, .., [7_u8; 256])?;
    assert_eq!(
        (widest.to_vec(queue)?, wider.to_vec(queue)?),
        (vec![[7; 128]; 2], vec![[7; 256]; 2])
    );
    Ok(())
}

#[test]
fn empty_ranges_do_nothing() -> Outcome {
    let rig = Rig::new();
    let (buffer, queue) = (rig.counting(2), &rig.queue);
    buffer.write(queue, 2, &[])?;
    buffer.read(queue, 0, &mut [])?;
    buffer.fill(queue, 1..1, 9)?.wait()?;
    buffer.copy_to(queue, ..0, &buffer, 0)?.wait()?;
    assert_eq!(buffer.to_vec(queue)?, [0, 1]);
    Ok(())
}

#[test]
fn impossible_sizes_are_refused() {
    let Rig { context, .. } = &Rig::new();
    refused(Buffer::from_slice(context, &[(); 4]), "empty");
    refused(Buffer::<u32>::zeros(context, usize::MAX / 4 + 2), "address space");
    #[cfg(target_pointer_width = "64")]
    fails(Buffer::<u8>::zeros(context, 1 << 60), ErrorKind::Unsupported, "device's memory");
}

#[test]
fn a_range_works_exactly_when_a_slice_has_it() {
    let rig = Rig::new();
    let (buffer, target, queue) = (rig.counting(8), rig.counting(8), &rig.queue);
    let model: Vec<u32> = (0..8).collect();
    // The large ones wrap to small numbers when counted in bytes.
    let index = || prop_oneof![4 => 0..10_usize, 1 => usize::MAX - 9.., 1 => usize::MAX / 4..usize::MAX / 4 + 9];
    let property = |(start, end, len): (usize, usize, usize)| {
        let mut data = vec![0; len];
        let expected = model.get(start..).and_then(|rest| rest.get(..len));
        prop_assert_eq!(buffer.read(queue, start, &mut data).ok().map(|()| &data[..]), expected);
        prop_assert_eq!(target.write(queue, start, &data).is_ok(), expected.is_some());
        prop_assert_eq!(buffer.copy_to(queue, ..len, &target, start).is_ok(), expected.is_some());
        prop_assert_eq!(target.fill(queue, start..end, 1).is_ok(), model.get(start..end).is_some());
        prop_assert_eq!(
            target.fill(queue, start..=end, 1).is_ok(),
            model.get(start..=end).is_some()
        );
        Ok(())
    };
    seeded(200).run(&(index(), index(), 0..10_usize), property).unwrap();
    refused(buffer.write(queue, 7, &[0, 0]), "elements 7..9 are outside a buffer of 8");
}

#[test]
fn sub_buffers_share_memory_and_outlive_their_parents() -> Outcome {
    let rig = Rig::new();
    let (step, queue) = (rig.step(), &rig.queue);
    let whole = rig.counting(4 * step);
    let inner = whole.sub_buffer(step..)?.sub_buffer(step..step + 2)?;
    inner.write(queue, 1, &[7])?;
    assert_eq!(whole.to_vec(queue)?[2 * step + 1], 7);
    assert_eq!(inner.offset()?, 8 * step);
    assert_eq!(inner.associated_memobject()?.as_ref(), Some(&*whole));
    refused(whole.sub_buffer(1..), "multiple of");
    refused(inner.sub_buffer(..3), "outside");
    drop(whole);
    assert_eq!(inner.to_vec(queue)?, [2 * step as u32, 7]);
    Ok(())
}

#[test]
fn overlapping_copies_are_refused_through_any_view() -> Outcome {
    let rig = Rig::new();
    let (step, queue) = (rig.step(), &rig.queue);
    let whole = rig.counting(2 * step);
    let part = whole.sub_buffer(step..)?;
    refused(whole.copy_to(queue, 0..2, &whole, 1), "overlap");
    refused(whole.copy_to(queue, step..step + 2, &part, 1), "overlap");
    whole.copy_to(queue, 0..2, &part, 0)?;
    assert_eq!(part.to_vec(queue)?[..2], [0, 1]);
    Ok(())
}

#[test]
fn casts_need_a_size_that_divides() -> Outcome {
    let rig = Rig::new();
    let buffer = rig.counting(4);
    assert_eq!(buffer.cast::<[u32; 2]>()?.to_vec(&rig.queue)?, [[0, 1], [2, 3]]);
    refused(buffer.cast::<[u32; 3]>(), "do not divide");
    refused(buffer.cast::<()>(), "do not divide");
    Ok(())
}

#[test]
fn another_context_is_refused() {
    let rig = Rig::new();
    let ((context, foreign), buffer) = (rig.foreign_queue(), rig.counting(2));
    let theirs = Buffer::zeros(&context, 2).unwrap();
    refused(buffer.to_vec(&foreign), "another context");
    refused(buffer.fill(&foreign, .., 0), "another context");
    refused(buffer.map(&foreign, ..), "another context");
    refused(buffer.copy_to(&rig.queue, .., &theirs, 0), "another context");
    refused(buffer.to_vec(rig.queue.after(&[&foreign.marker().unwrap()])), "another context");
}

#[test]
fn rectangles_match_a_model() -> Outcome {
    let rig = Rig::new();
    let (volume, target, queue) =
        (rig.counting(4 * 3 * 2), Buffer::zeros(&rig.context, 9)?, &rig.queue);
    let mut block = [0; 8];
    volume.read_rect(queue, Region::new([2, 1, 0], [2, 2, 2]).within([4, 3, 2]), &mut block)?;
    assert_eq!(block, [6, 7, 10, 11, 18, 19, 22, 23]);
    let (from, to) = (Region::new([1, 1, 1], [2, 2, 1]), Region::new([1, 1], [2, 2]));
    volume.copy_rect_to(queue, from.within([4, 3, 2]), &target, to.within([3, 3]))?;
    target.write_rect(queue, Region::new([0, 0], [1, 3]).within([3, 3]), &[1, 2, 3])?;
    assert_eq!(target.to_vec(queue)?, [1, 0, 0, 2, 17, 18, 3, 21, 22]);
    Ok(())
}

#[test]
fn a_rectangle_cannot_pass_its_slice_or_its_buffer() {
    let rig = Rig::new();
    let (matrix, queue) = (rig.counting(9), &rig.queue);
    let square = Region::new([0, 0], [2, 2]);
    let read = |rect, len| matrix.read_rect(queue, rect, &mut vec![0; len]);
    refused(read(square.within([3, 3]), 3), "takes 16 bytes, and the host memory has 12");
    refused(matrix.write_rect(queue, square.within([3, 3]), &[0; 3]), "host memory");
    refused(read(square.within([3, 4]), 4), "outside a buffer");
    refused(read(square.within([usize::MAX / 2 + 2, 2]), 4), "outside a buffer");
    refused(read(square.within([9, 1]), 4), "outside");
    refused(read(square.within([usize::MAX, 0]), 4), "outside");
    refused(read(Region::new([usize::MAX, 0], [2, 2]).within([3, 3]), 4), "outside");
    refused(read(Region::new([0], [0]).within([9]), 0), "empty");
    let copy =
        |to: Region| matrix.copy_rect_to(queue, square.within([3, 3]), &matrix, to.within([3, 3]));
    refused(copy(Region::new([1, 1], [2, 2])), "overlap");
    refused(copy(Region::new([0, 2], [2, 1])), "cannot be copied");
}

#[test]
fn half_converts_as_the_half_crate_does() {
    for bits in 0..=u16::MAX {
        let exact = half::f16::from_bits(bits).to_f32();
        if exact.is_nan() {
            assert!(
                Half::from_bits(bits).to_f32().is_nan() && Half::from_f32(exact).to_f32().is_nan()
            );
            continue;
        }
        assert_eq!(Half::from_bits(bits).to_f32().to_bits(), exact.to_bits());
        let tie = exact.midpoint(half::f16::from_bits(bits + 1).to_f32());
        for value in [exact, tie, tie.next_up(), tie.next_down(), exact * 1.5, exact * 1e30] {
            if !value.is_nan() {
                assert_eq!(
                    Half::from_f32(value).to_bits(),
                    half::f16::from_f32(value).to_bits(),
                    "{value}"
                );
            }
        }
    }
}
