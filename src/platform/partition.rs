//! Cutting a device into sub-devices.

use super::Device;
use crate::loader::{Owned, call};
use crate::spec::{AffinityDomain, Handle, PartitionScheme};
use crate::{Error, ErrorKind, Result, quirks};
use std::collections::BTreeSet;
use std::ptr::{NonNull, null_mut};

/// More sub-devices than any device has compute units.
const MOST_PARTS: u32 = 1 << 16;

/// Each of these cuts the device into sub-devices, which serve wherever a device does. They keep
/// their parent alive, and have answers of their own. The parent stays usable.
///
/// A way of cutting that [`partition_properties`](crate::DeviceInfo::partition_properties) does not
/// list is `Unsupported`, and so is asking for more than the device has.
impl Device {
    /// As many sub-devices of `units` compute units as fit.
    ///
    /// ```
    /// # let device = cl_info::test_device()?;
    /// let workers = match device.partition_equally(1) {
    ///     Err(error) if error.is_unsupported() => vec![device],
    ///     parts => parts?,
    /// };
    /// let context = cl_info::Context::with_properties(&workers, Default::default())?;
    /// # Ok::<(), cl_info::Error>(())
    /// ```
    ///
    /// On PoCL, a context or a program that you adopt with `from_raw` has the root device in place of
    /// its sub-devices. On Intel's runtime, a mapping in a context of several devices is a copy, unless
    /// it is for writing, of the whole object, and on the first device. OpenCL 1.1's
    /// `cl_ext_device_fission` is in `raw`.
    #[doc(alias = "clCreateSubDevices")]
    pub fn partition_equally(&self, units: u32) -> Result<Vec<Self>> {
        require_some(&[units])?;
        self.require_scheme(PartitionScheme::EQUALLY)?;
        self.require_room(1, units.into())?;
        self.partition(PartitionScheme::EQUALLY, &[units as isize])
    }

    /// A sub-device for each of `units`, with that many compute units.
    pub fn partition_by_counts(&self, units: &[u32]) -> Result<Vec<Self>> {
        require_some(units)?;
        self.require_scheme(PartitionScheme::BY_COUNTS)?;
        self.require_room(units.len(), units.iter().copied().map(u64::from).sum())?;
        let counts = Vec::from_iter(units.iter().map(|&count| count as isize).chain([0]));
        self.partition(PartitionScheme::BY_COUNTS, &counts)
    }

    /// A sub-device for each NUMA node, or for each cache of one level.
    pub fn partition_by_affinity(&self, domain: AffinityDomain) -> Result<Vec<Self>> {
        if !domain.bits().is_power_of_two() {
            let count = domain.bits().count_ones();
            return Err(Error::invalid(format!("expected one affinity domain, got {count}")));
        }
        self.require_scheme(PartitionScheme::BY_AFFINITY_DOMAIN)?;
        let domains = self.partition_affinity_domain()?;
        if !domains.contains(domain) {
            return Err(Error::unsupported(format!("the device cannot be cut along {domain}")));
        }
        self.partition(PartitionScheme::BY_AFFINITY_DOMAIN, &[domain.bits() as isize])
    }

    /// One sub-device of the compute units with these numbers, which count from 0. It needs
    /// `cl_intel_device_partition_by_names`.
    pub fn partition_by_names_intel(&self, names: &[u32]) -> Result<Self> {
        let mut seen = BTreeSet::new();
        let are_distinct = names.iter().all(|name| seen.insert(*name as usize));
        let Some(&last) = names.iter().max().filter(|_| are_distinct) else {
            return Err(Error::invalid("a sub-device needs compute units, each named once"));
        };
        self.require_scheme(PartitionScheme::BY_NAMES_INTEL)?;
        self.require_room(1, u64::from(last) + 1)?;
        let names = Vec::from_iter(names.iter().map(|&name| name as isize).chain([-1]));
        Ok(self.partition(PartitionScheme::BY_NAMES_INTEL, &names)?.swap_remove(0))
    }

    fn require_scheme(&self, scheme: PartitionScheme) -> Result<()> {
        self.driver().clCreateSubDevices()?;
        let schemes = self.partition_properties()?;
        if schemes.contains(&scheme) {
            return Ok(());
        }
        let others = Vec::from_iter(schemes.iter().map(PartitionScheme::to_string)).join(", ");
        Err(Error::unsupported(match schemes.is_empty() {
            true => "the device cannot be cut into sub-devices".to_owned(),
            false => format!("the device cannot be cut with {scheme}: it has {others}"),
        }))
    }

    fn require_room(&self, parts: usize, units: u64) -> Result<()> {
        let (most_parts, most_units) =
            (self.partition_max_sub_devices()?, self.max_compute_units()?);
        let cause = if units > most_units.into() {
            format!("that takes {units} compute units, and the device has {most_units}")
        } else if parts > most_parts as usize {
            format!("that makes {parts} sub-devices, and the device can have {most_parts}")
        } else {
            return Ok(());
        };
        Err(Error::unsupported(cause))
    }

    /// It gives at least one.
    fn partition(&self, scheme: PartitionScheme, arguments: &[isize]) -> Result<Vec<Self>> {
        let list = [&[scheme.raw()], arguments, &[0]].concat();
        let parent = Handle::from_raw(self.as_raw());
        quirks::devices::partition(self.driver(), parent, &list, || self.create_sub_devices(&list))
    }

    fn create_sub_devices(&self, list: &[isize]) -> Result<Vec<Self>> {
        let (driver, parent, list, mut count) = (self.driver(), self.as_raw(), list.as_ptr(), 0);
        let release = driver.clReleaseDevice()?;
        // SAFETY: the device is live, and the list ends with a zero.
        unsafe { call!(driver, clCreateSubDevices(parent, list, 0, null_mut(), &mut count)) }?;
        if !(1..=MOST_PARTS).contains(&count) {
            return Err(bad_answer(&format!("a count from 1 to {MOST_PARTS}, got {count}")));
        }
        let mut handles = vec![null_mut(); count as usize];
        let (room, out) = (count, handles.as_mut_ptr());
        // SAFETY: as above, and `out` has room for `room` handles.
        unsafe { call!(driver, clCreateSubDevices(parent, list, room, out, &mut count)) }?;

        // All that is usable gets an owner before anything can fail, so that it is released.
        let mut seen = BTreeSet::new();
        let new = handles.into_iter().filter(|raw| *raw != parent && seen.insert(raw.addr()));
        let new = new.filter_map(NonNull::new);
        // SAFETY: each is a new sub-device, and this is its one reference.
        let parts = Vec::from_iter(new.map(|raw| unsafe { Owned::new(raw, driver, release) }));
        if parts.len() != room as usize || count != room {
            return Err(bad_answer(&format!("{room} new devices, got {}", parts.len())));
        }
        // SAFETY: they were cut from this device.
        parts.into_iter().map(|part| unsafe { self.child(part) }).collect()
    }
}

fn require_some(units: &[u32]) -> Result<()> {
    if units.is_empty() || units.contains(&0) {
        return Err(Error::invalid(
            "a partition needs a sub-device, and each needs a compute unit",
        ));
    }
    Ok(())
}

fn bad_answer(expected: &str) -> Error {
    Error::new(ErrorKind::BadAnswer, format!("clCreateSubDevices: expected {expected}"))
}
