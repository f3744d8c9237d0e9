//! A checked kernel is told the length of an empty argument, and of a slice of shared memory.

use crate::*;
use cl_info::{ErrorKind, Result};

cl_info::kernels!(mod blas = "examples/saxpy.cl", REAL = float);

#[track_caller]
fn assert_fault(outcome: Result<()>, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == ErrorKind::KernelFault && error.to_string().contains(words), "{error}");
}

#[test]
fn an_empty_buffer_has_no_element_to_touch() -> Outcome {
    let env = environment();
    let (blas, queue) = (blas::Kernels::new(&env)?, env.queue());
    let (empty, one) = (env.buffer(&[])?, env.buffer(&[1.0])?);
    blas.saxpy(queue, empty.len(), 2.0, &empty, &empty)?;
    queue.finish()?;
    blas.saxpy(queue, 1, 2.0, &one, &empty)?;
    assert_fault(queue.finish(), "which has 0 elements");
    Ok(())
}

#[cfg(feature = "svm")]
#[test]
fn a_slice_of_shared_memory_ends_before_its_block() -> Outcome {
    use cl_info::{Svm, svm::Kind};
    let env = environment();
    if !Kind::Coarse.is_supported_by(env.device()) {
        skip::skip("the device has no shared virtual memory");
        return Ok(());
    }
    let (blas, queue) = (blas::Kernels::new(&env)?, env.queue());
    let (x, y) = (Svm::<f32>::zeros(queue, Kind::Coarse, 8)?, env.buffer(&[0.0; 8])?);
    for (range, len) in [(6..8, 2), (0..3, 3), (8..8, 0)] {
        blas.saxpy(queue, 4, 2.0, &x.slice(range)?, &y)?;
        assert_fault(queue.finish(), &format!("which has {len} elements"));
        y.fill(queue, .., 0.0)?;
    }
    Ok(())
}
