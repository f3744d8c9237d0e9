//! The ways to give a launch its grid.

use crate::*;
use cl_info::Grid;

const SIZES: &str = "
#define BODY if (get_global_id(0) + get_global_id(1) == 0) vstore2((uint2)(get_global_size(0), get_global_size(1)), 0, out);
kernel void free(global uint* out) { BODY }
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void required(global uint* out) { BODY }";

#[test]
fn a_kernel_sees_the_grid_that_was_meant() -> Outcome {
    let rig = Rig::new();
    let (program, out) = (Program::from_source(&rig.context, SIZES, "")?, rig.counting(2));
    let (free, required) = (program.kernel("free")?, program.kernel("required")?);
    macro_rules! seen {
        ($kernel:expr, $grid:expr) => {
            // SAFETY: one work-item writes the two elements.
            unsafe { $kernel.launch(&rig.queue, $grid, (&out,)) }
                .and_then(|()| out.to_vec(&rig.queue))
        };
    }
    let (width, height) = (5_u32, 3_u32);
    assert_eq!(seen!(free, 5)?, [5, 1]);
    assert_eq!(seen!(free, width)?, [5, 1]);
    assert_eq!(seen!(free, [5, 3])?, [5, 3]);
    assert_eq!(seen!(free, [width, height])?, [5, 3]);
    assert_eq!(seen!(free, (width, 3))?, [5, 3]);
    let rounded = Grid::from((width, height)).round_up();
    assert_eq!(seen!(free, rounded)?, [5, 3]);
    assert_eq!(seen!(free, rounded.local([2, 2]))?, [6, 4]);
    assert_eq!(seen!(required, rounded)?, [8, 4]);
    refused(seen!(required, Grid::new([usize::MAX, 1]).round_up()), "too many work-items");
    refused(seen!(free, -5), "negative");
    Ok(())
}
