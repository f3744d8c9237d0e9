//! Finding the work-group size at which a kernel runs fastest.

use super::{Dispatch, ProfilingQueue};
use crate::kernel::Args;
use crate::spec::Status;
use crate::{Error, Event, Grid, Kernel, Result};
use std::time::{Duration, Instant};

/// Smaller groups leave a GPU's lanes idle.
const SMALLEST_GROUP: usize = 32;
/// More than any device allows. It bounds the search where a driver claims otherwise.
const LARGEST_GROUP: usize = 1 << 16;

/// What tuning found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tuned {
    /// The fastest candidate, and the first of equals.
    pub best: Grid,
    /// The median time of each candidate that ran. Empty if none had to.
    pub times: Vec<(Grid, Duration)>,
}

impl ProfilingQueue {
    /// `grid` with each work-group size worth trying: those that divide it, fit the kernel and the
    /// device, and have at least 32 work-items. If none is that large, the largest there are.
    ///
    /// A kernel that requires a size gets only that. PoCL compiles anew for each size, so thin the
    /// list out there.
    pub fn work_groups(&self, kernel: &Kernel, grid: impl Into<Grid>) -> Result<Vec<Grid>> {
        self.work_groups_of(kernel, grid.into())
    }

    fn work_groups_of(&self, kernel: &Kernel, grid: Grid) -> Result<Vec<Grid>> {
        let device = self.queue.own_device();
        let info = kernel.work_group_info(device)?;
        if let [x @ (1..), y @ (1..), z @ (1..)] = info.compile_work_group_size()?[..] {
            return Ok(vec![grid.local([x, y, z])]);
        }
        let most = info.work_group_size()?.clamp(1, LARGEST_GROUP);
        let per_axis = device.max_work_item_sizes()?;
        let divisors = |axis: usize, room: usize| {
            let size = grid.global_size().get(axis).map_or(1, |&size| size.max(1));
            let limit = per_axis.get(axis).map_or(1, |&limit| limit.clamp(1, room));
            (1..=limit.min(size)).filter(move |part| size.is_multiple_of(*part))
        };
        let mut groups = Vec::new();
        for z in divisors(2, most) {
            for y in divisors(1, most / z) {
                groups.extend(divisors(0, most / z / y).map(|x| (x * y * z, [x, y, z])));
            }
        }
        let least = groups.iter().map(|group| group.0).max().unwrap_or(1).min(SMALLEST_GROUP);
        Ok(groups
            .iter()
            .filter(|group| group.0 >= least)
            .map(|group| grid.local(group.1))
            .collect())
    }

    /// Runs `kernel` over each candidate, once to warm up and three times timed, and gives the
    /// fastest. A lone candidate is not run, and one whose work-group the driver refuses is left out.
    ///
    /// Where the device gives no usable time stamps, the host's clock stands in. The next
    /// [`report`](Self::report) is not affected.
    ///
    /// ```compile_fail,E0133
    /// fn tune(queue: &cl_info::environment::ProfilingQueue, kernel: &cl_info::Kernel) {
    ///     queue.tune(kernel, &[], ());
    /// }
    /// ```
    ///
    /// # Safety
    /// As for [`Kernel::launch`], for every candidate and any number of runs.
    pub unsafe fn tune<Form>(
        &self,
        kernel: &Kernel,
        candidates: &[Grid],
        args: impl Args<Form>,
    ) -> Result<Tuned> {
        // SAFETY: passed on from the caller.
        let launch = |grid| unsafe { kernel.launch_with_event(&self.queue, grid, &args) };
        fastest(candidates, &|grid| time(&|| launch(grid), self.can_time()))
    }
}

/// Each run is waited for: Mali's driver leaks, and old Adrenos' stamps go wild, when runs pile up.
fn time(launch: &dyn Fn() -> Result<Event>, has_stamps: bool) -> Result<Duration> {
    let began = Instant::now();
    let last = launch()?;
    if !has_stamps {
        return last.wait().map(|()| began.elapsed());
    }
    let timing = Dispatch { label: String::new(), runs: 1, first: last.clone(), last }.timing()?;
    let on_host = began.elapsed();
    // No command takes no time, or outlasts the wait for it.
    Ok(timing.duration().filter(|time| !time.is_zero() && *time <= on_host).unwrap_or(on_host))
}

fn fastest(candidates: &[Grid], run: &dyn Fn(Grid) -> Result<Duration>) -> Result<Tuned> {
    if let [best] = *candidates {
        return Ok(Tuned { best, times: Vec::new() });
    }
    let median = |grid| {
        run(grid)?;
        // The median of three survives one wild time stamp.
        let (a, b, c) = (run(grid)?, run(grid)?, run(grid)?);
        Ok(c.clamp(a.min(b), a.max(b)))
    };
    let too_large =
        [Status::INVALID_WORK_GROUP_SIZE, Status::INVALID_WORK_ITEM_SIZE, Status::OUT_OF_RESOURCES];
    let (mut times, mut refusal) = (Vec::new(), None::<crate::Error>);
    for &grid in candidates {
        let outcome: Result<Duration> = median(grid);
        match outcome {
            Ok(time) => times.push((grid, time)),
            Err(error) if error.status().is_some_and(|status| too_large.contains(&status)) => {
                refusal.get_or_insert(error);
            }
            Err(error) => return Err(error),
        }
    }
    match (times.iter().min_by_key(|(_, time)| *time), refusal) {
        (Some(&(best, _)), _) => Ok(Tuned { best, times }),
        (None, Some(error)) => Err(error.context("no candidate ran")),
        (None, None) => Err(Error::invalid("tuning needs at least one candidate")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::RefCell;

    #[test]
    fn neither_a_slow_first_run_nor_one_wild_stamp_decides() {
        let grids = [1, 2, 3].map(Grid::from);
        let times = RefCell::new([5, 5, 0, 5, 900, 4, 900, 4, 4, 4, 4, 4].into_iter());
        let run = |_| Ok(Duration::from_micros(times.borrow_mut().next().unwrap()));
        let tuned = fastest(&grids, &run).unwrap();
        assert_eq!(tuned.best, grids[1]);
        assert_eq!(Vec::from_iter(tuned.times.iter().map(|it| it.1.as_micros())), [5, 4, 4]);
    }
}
