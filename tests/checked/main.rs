//! Checked launches on the live driver.

use cl_info::environment::CacheSettings;
use cl_info::{Environment, ErrorKind, Result};

cl_info::kernels!(mod blas = "examples/saxpy.cl", REAL = float);

#[test]
fn a_grid_that_is_too_large_names_the_line() -> Result<()> {
    let env = Environment::builder().cache(CacheSettings::in_memory()).build()?;
    let (x, y) = (env.buffer(&[1.0; 1000])?, env.buffer(&[2.0; 1000])?);
    blas::Kernels::new(&env)?.saxpy(env.queue(), 1500, 2.0, &x, &y)?;
    let error = y.to_vec(env.queue()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::KernelFault);
    assert_eq!(
        error.to_string(),
        "examples/saxpy.cl:4: x[1000] is outside x, which has 1000 elements (kernel saxpy, work-item 1000)"
    );
    Ok(())
}
