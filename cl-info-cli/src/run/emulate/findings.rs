//! What the layer wrote down in each process, put together.

use crate::output::Failure;
use cl_emulation::{LEDGER_EXTENSION, Peak, Record, UNCHECKED_EXTENSION, Violation};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::{fs, io};

#[derive(Default)]
pub struct Findings {
    /// How many made a call through the layer.
    pub processes: usize,
    /// The highest of each limit, the nearest first.
    pub peaks: Vec<Peak>,
    /// Each different one with its count, in the order of their processes.
    pub violations: Vec<Violation>,
    /// What the host refused and the device may take.
    pub host_refusals: BTreeSet<String>,
    /// Why some process was not checked.
    faults: BTreeSet<String>,
}

/// How much of its limit a peak is.
pub fn share(peak: &Peak) -> f64 {
    peak.peak as f64 / peak.allowed as f64
}

impl Findings {
    pub fn read(folder: &Path) -> Result<Self, Failure> {
        Self::try_read(folder).map_err(|error| {
            Failure::Failed(format!(
                "cannot read what the layer wrote in {}: {error}",
                folder.display()
            ))
        })
    }

    fn try_read(folder: &Path) -> io::Result<Self> {
        let files = fs::read_dir(folder)?.map(|entry| entry.map(|entry| entry.path()));
        let (mut findings, mut records) = (Self::default(), Vec::new());
        for path in files.collect::<io::Result<BTreeSet<_>>>()? {
            match path.extension().and_then(|it| it.to_str()) {
                Some(LEDGER_EXTENSION) => {
                    let text = fs::read(path)?;
                    let lines = text.split(|&byte| byte == b'\n');
                    records.extend(lines.filter_map(Record::from_line));
                }
                Some(UNCHECKED_EXTENSION) => {
                    let program =
                        String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
                    findings.faults.insert(format!(
                        "{program} has an OpenCL loader of its own, which has no layers"
                    ));
                }
                _ => {}
            }
        }
        let (mut peaks, mut places) = (BTreeMap::new(), HashMap::new());
        for record in records {
            match record {
                Record::Start => findings.processes += 1,
                Record::Fault(message) => drop(findings.faults.insert(message)),
                Record::HostRefusal(message) => drop(findings.host_refusals.insert(message)),
                Record::Peak(peak) => {
                    let highest = peaks.entry(peak.limit.clone()).or_insert_with(|| peak.clone());
                    highest.peak = highest.peak.max(peak.peak);
                }
                Record::Violation(violation) => {
                    let next = findings.violations.len();
                    let place = *places.entry(violation.message.clone()).or_insert(next);
                    match findings.violations.get_mut(place) {
                        Some(same) => same.count += violation.count,
                        None => findings.violations.push(violation),
                    }
                }
            }
        }
        findings.peaks = peaks.into_values().collect();
        findings.peaks.sort_by(|first, second| share(second).total_cmp(&share(first)));
        Ok(findings)
    }

    /// Why the run proves nothing, if it does not.
    pub fn why_unchecked(&self) -> Option<String> {
        if !self.faults.is_empty() {
            let faults = Vec::from_iter(self.faults.iter().map(String::as_str)).join("; ");
            return Some(format!("not every process was checked: {faults}"));
        }
        (self.processes == 0).then(|| {
            "the layer never saw an OpenCL call, so nothing was checked. The program makes none, clears \
             its environment, cannot load the host's driver, or has a loader of its own that has no layers"
                .to_owned()
        })
    }
}
