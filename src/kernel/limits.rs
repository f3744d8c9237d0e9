//! What a kernel asks of one device, where drivers abort or look the other way.

use crate::context::same_context;
use crate::quirks::exit::before_first_launch;
use crate::spec::Handle;
use crate::{Device, Error, Grid, Kernel, Queue, Result};

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// The program holds it.
    device: Handle,
    /// The bytes of local memory that the kernel declares itself.
    own_local: u64,
    device_local: u64,
    required_group: Option<[usize; 3]>,
}

impl Kernel {
    /// The limits on the queue's device, read at the first launch. Fails if the kernel cannot run there.
    pub(super) fn limits(&self, queue: &Queue) -> Result<&Limits> {
        same_context(self.program.own_context(), queue.own_context(), "the queue")?;
        let all = self.limits.get_or_init(|| self.read_limits());
        let found = all.iter().find(|limits| limits.device.as_raw() == queue.own_device().as_raw());
        let found =
            found.ok_or_else(|| Error::invalid("the program was not built for this device"))?;
        found.check_local(0).map(|()| found)
    }

    #[cold]
    fn read_limits(&self) -> Box<[Limits]> {
        before_first_launch(self.handle.driver());
        let remedies = self.program.own_context().tracker().remedies();
        // A driver counts in the local arguments that other code has set, and a new kernel has none.
        let untouched =
            self.instances.is_exposed().then(|| self.program.kernel(&self.name).ok()).flatten();
        let kernel = untouched.as_ref().unwrap_or(self);
        // What a driver does not tell is left for it to judge.
        let on = |device: &Device| {
            let info = kernel.work_group_info(device).ok();
            let required = info.as_ref().and_then(|info| info.compile_work_group_size().ok());
            Limits {
                device: Handle::from_raw(device.as_raw()),
                own_local: remedies.own_local_memory(
                    info.as_ref().and_then(|info| info.local_mem_size().ok()).unwrap_or(0),
                ),
                device_local: device.local_mem_size().unwrap_or(u64::MAX),
                required_group: match required {
                    Some(&[x @ (1..), y @ (1..), z @ (1..)]) => Some([x, y, z]),
                    _ => None,
                },
            }
        };
        self.program.own_devices().iter().map(on).collect()
    }
}

impl Limits {
    /// Fails unless the kernel's own local memory fits beside that many bytes of arguments.
    #[inline]
    pub(super) fn check_local(&self, arguments: usize) -> Result<()> {
        match self.own_local.saturating_add(arguments as u64) {
            total if total <= self.device_local => Ok(()),
            total => Err(self.too_much_local(total)),
        }
    }

    #[cold]
    fn too_much_local(&self, total: u64) -> Error {
        let Self { own_local, device_local, .. } = *self;
        let own = match own_local {
            0 => String::new(),
            _ => format!("; the kernel itself declares {own_local} of them"),
        };
        Error::invalid(format!(
            "{total} bytes of local memory exceed the device's {device_local}{own}"
        ))
    }

    /// Gives a grid without a work-group size the one that the source requires.
    #[inline]
    pub(super) fn apply_required_group(&self, grid: &mut Grid) -> Result<()> {
        self.required_group.as_ref().map_or(Ok(()), |required| require_group(grid, required))
    }
}

fn require_group(grid: &mut Grid, required: &[usize; 3]) -> Result<()> {
    if required.iter().skip(grid.global_size().len()).any(|size| *size != 1) {
        return Err(Error::invalid(format!(
            "the work-group of {required:?} that the source requires has more axes than a grid of {:?}",
            grid.global_size()
        )));
    }
    if grid.local_size().is_none() {
        *grid = grid.local(*required);
    }
    Ok(())
}
