//! The type whose methods are the algorithms.

use crate::checked::CheckedKernels;
use crate::device::{Strategy, Target};
use crate::programs::Programs;
use cl_info::memory::Pool;
use cl_info::{Environment, Pinned, Result};
use std::fmt;
use std::sync::{Arc, Mutex};

/// The algorithms for one device. Threads can share it, and so do its clones.
///
/// - **Order.** A call runs after the earlier commands of its queue and before the later ones, even on
///   an out-of-order queue. For an event, call [`Queue::marker`](cl_info::Queue::marker) afterwards.
/// - **Waiting.** Only a call that returns a result to the host waits for the device. Each of those has a
///   form that ends in `_into`, which leaves the result in a buffer.
/// - **Programs** are built at their first use, through the environment's cache.
/// - **Temporaries** come from its [`pool`](Self::pool).
#[derive(Clone)]
pub struct Algorithms {
    pub(crate) programs: Arc<Programs>,
    pub(crate) checked: Arc<CheckedKernels>,
    pub(crate) target: Target,
    pool: Pool,
    /// Host memory for reading results, which is slow to allocate.
    pub(crate) spare_pinned: Arc<Mutex<Vec<Pinned<u8>>>>,
    /// The length from which positions take 64 bits.
    pub(crate) wide_from: usize,
}

impl Algorithms {
    /// The algorithms for the environment's device, with the fastest [`Strategy`] for it. It builds nothing yet.
    pub fn new(env: &Environment) -> Result<Self> {
        Self::with_strategy(env, Strategy::best_for(env.device())?)
    }

    /// The same with a strategy of your choice. One that the device cannot run is an `Unsupported` error.
    pub fn with_strategy(env: &Environment, strategy: Strategy) -> Result<Self> {
        let target = Target::new(env.device(), strategy)?;
        let spare_bytes =
            usize::try_from(env.device().global_mem_size()? / 8).unwrap_or(usize::MAX);
        Ok(Self {
            programs: Arc::new(Programs::new(env.clone(), target)),
            checked: Arc::default(),
            target,
            pool: Pool::new(env.context(), spare_bytes),
            spare_pinned: Arc::default(),
            // Kernels add a tile's length to a position, so 32 bits must have room to spare.
            wide_from: (u32::MAX - (1 << 20)) as usize,
        })
    }

    /// How the work is divided on this device.
    pub fn strategy(&self) -> Strategy {
        self.target.strategy
    }

    /// Where temporaries come from. Between calls it keeps at most an eighth of the device's memory,
    /// which [`Pool::clear`] frees.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// Lets a test run the kernels for 2^32 elements and more on a few.
    #[doc(hidden)]
    pub fn with_wide_positions(self) -> Self {
        Self { wide_from: 0, ..self }
    }
}

impl fmt::Debug for Algorithms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Algorithms").field(self.programs.env()).field(&self.strategy()).finish()
    }
}
