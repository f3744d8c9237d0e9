//! Structs that hold pointers, in shared memory.

use crate::{Outcome, environment};
use cl_info::Svm;
use cl_info::kernel::Pointer;
use cl_info::svm::Kind;
use linked::{branch, leaf};

cl_info::kernels!(mod linked = "tests/kernels/cl/linked.cl");

#[test]
fn a_kernel_follows_typed_pointers() -> Outcome {
    if !crate::has_64_bits() {
        return Ok(());
    }
    let env = environment();
    let (kernels, queue) = (linked::Kernels::new(&env)?, env.queue());
    let leaves = match Svm::from_slice(queue, Kind::Coarse, &[1, 20, 300].map(leaf::new)) {
        Err(error) if !Kind::Coarse.is_supported_by(env.device()) => {
            assert!(error.is_unsupported(), "{error}");
            crate::skip::skip("the device has no shared virtual memory");
            return Ok(());
        }
        made => made?,
    };
    let (tree, sum) = (Svm::<branch>::zeros(queue, Kind::Coarse, 2)?, env.buffer(&[0])?);
    let to_leaf = |index| tree.pointer_to(&leaves, index);
    tree.map_mut(queue)?.copy_from_slice(&[
        branch::new(tree.pointer_to(&tree, 1)?, [to_leaf(0)?, to_leaf(2)?], to_leaf(0)?.cast()),
        branch { leaves: [Pointer::NULL, to_leaf(1)?], ..Default::default() },
    ]);
    // SAFETY: the list ends, and every pointer came from `pointer_to`.
    unsafe {
        kernels.weigh(queue, 1, &tree, &sum)?;
        kernels.weigh(queue, 1, Some(&tree.slice(1..)?), &sum)?;
    }
    assert_eq!(sum.to_vec(queue)?, [341]);
    Ok(())
}
