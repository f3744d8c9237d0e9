//! Heat spreading through a plate, with `ndarray` on the host's side.

use cl_info::Environment;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, s};
use std::error::Error;

cl_info::kernels!(mod heat = "examples/heat.cl");

const SHAPE: (usize, usize) = (34, 50);
const STEPS: usize = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let env = Environment::new()?;
    let (heat, queue) = (heat::Kernels::new(&env)?, env.queue());
    let (rows, columns) = SHAPE;
    let mut expected = Array2::<f32>::zeros(SHAPE);
    expected.row_mut(0).fill(100.0);

    // An array in row order is uploaded as it is. Only one in another order is first copied.
    let in_row_order = expected.as_standard_layout();
    let cells = in_row_order.as_slice().ok_or("the array is not in row order")?;
    let (mut before, mut after) = (env.buffer(cells)?, env.buffer(cells)?);

    // A mapping is a slice, so `ndarray` can work on it in place.
    let add_hot_spot =
        |mut plate: ArrayViewMut2<'_, f32>| plate.slice_mut(s![15..19, 20..30]).fill(500.0);
    add_hot_spot(ArrayViewMut2::from_shape(SHAPE, &mut before.map_mut(queue, ..)?)?);
    add_hot_spot(expected.view_mut());

    for _ in 0..STEPS {
        heat.diffuse(queue, (columns - 2, rows - 2), u32::try_from(columns)?, &before, &after)?;
        std::mem::swap(&mut before, &mut after);
        diffuse(&mut expected);
    }

    let cells = before.map(queue, ..)?;
    let plate = ArrayView2::from_shape(SHAPE, &cells)?;
    assert!(plate.iter().zip(&expected).all(|(got, expected)| (got - expected).abs() < 1e-2));
    println!("the plate is right after {STEPS} steps on {}", env.device().name()?);
    println!("its middle is at {:.1}", plate.slice(s![16..18, 23..27]));
    Ok(())
}

/// The kernel's step, on the host.
#[allow(clippy::reversed_empty_ranges, reason = "`s!` counts a negative index from the end")]
fn diffuse(plate: &mut Array2<f32>) {
    let beside = &plate.slice(s![1..-1, ..-2]) + &plate.slice(s![1..-1, 2..]);
    let around = beside + plate.slice(s![..-2, 1..-1]) + plate.slice(s![2.., 1..-1]);
    let mut inner = plate.slice_mut(s![1..-1, 1..-1]);
    inner += &around;
    inner *= 0.2;
}
