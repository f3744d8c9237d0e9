//! What a kernel asks of one device, where drivers abort or look the other way.

use crate::context::same_context;
use crate::quirks::exit::before_first_launch;
use crate::quirks::local_memory;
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
    largest_offset: usize,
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
        // A driver counts in the local arguments that other code has set, and a new kernel has none.
        let untouched =
            self.instances.is_exposed().then(|| self.program.kernel(&self.name).ok()).flatten();
        let kernel = untouched.as_ref().unwrap_or(self);
        // What a driver does not tell is left for it to judge.
        let on = |device: &Device| {
            let info = kernel.work_group_info(device).ok();
            let required = info.as_ref().and_then(|info| info.compile_work_group_size().ok());
            let reported = info.as_ref().and_then(|info| info.local_mem_size().ok()).unwrap_or(0);
            let device_local = device.local_mem_size().unwrap_or(u64::MAX);
            Limits {
                device: Handle::from_raw(device.as_raw()),
                own_local: local_memory::from_answer(self.handle.driver(), reported)
                    .unwrap_or_else(|| self.unreported_local(device, device_local)),
                device_local,
                largest_offset: self.program.own_context().tracker().remedies().largest_offset(),
                required_group: match required {
                    Some(&[x @ (1..), y @ (1..), z @ (1..)]) => Some([x, y, z]),
                    _ => None,
                },
            }
        };
        self.program.own_devices().iter().map(on).collect()
    }

    /// The kernel's own local memory, where the driver does not report it. The binary is exact, but
    /// PoCL compiles every kernel to give one, so the source will do if it is clear and within the limit.
    fn unreported_local(&self, device: &Device, device_local: u64) -> u64 {
        let in_binary =
            || local_memory::from_binary(&self.program.binary(device).ok()?, &self.name);
        match self.local_in_source() {
            Some(bytes) if bytes <= device_local => bytes,
            in_source => in_binary().or(in_source).unwrap_or(0),
        }
    }

    /// A program that was loaded from the cache may not have been read. Its binary costs little.
    fn local_in_source(&self) -> Option<u64> {
        let mut sums = Vec::new();
        for unit in self.program.units() {
            let sources = Some(unit.earlier_reading()?.sources()).filter(|all| !all.is_empty())?;
            for source in sources {
                let same_name = source.kernels.iter().filter(|kernel| kernel.name == *self.name);
                sums.extend(same_name.map(|kernel| source.local_bytes(kernel)));
            }
        }
        sums.dedup();
        if let [sum] = sums[..] { sum } else { None }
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

    #[inline]
    pub(super) fn check_offset(&self, grid: &Grid) -> Result<()> {
        match grid.global_offset() {
            Some(offset) if offset.iter().any(|it| *it > self.largest_offset) => {
                Err(Error::unsupported(format!(
                    "an offset of {offset:?} exceeds the driver's {}: pass it as an argument",
                    self.largest_offset
                )))
            }
            _ => Ok(()),
        }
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
        // It may have been rounded up.
        grid.check()?;
    }
    Ok(())
}
