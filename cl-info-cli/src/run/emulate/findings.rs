//! What the layer wrote down in each process, put together.

use crate::output::Failure;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::{fs, io};

#[derive(Default)]
pub struct Findings {
    /// How many made a call through the layer.
    pub processes: usize,
    /// The `peak` and what is `allowed` of each `limit`, the nearest first.
    pub peaks: Vec<Value>,
    /// Each different one with its `count`, in the order of their processes.
    pub violations: Vec<Value>,
    /// Why some process was not checked.
    faults: BTreeSet<String>,
}

/// How much of its limit a peak is.
pub fn share(peak: &Value) -> f64 {
    peak["peak"].as_f64().unwrap_or(0.0) / peak["allowed"].as_f64().unwrap_or(0.0)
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
                Some("ledger") => {
                    // A process that is still running may be in the middle of a line.
                    let text = fs::read(path)?;
                    let lines = text.split(|&byte| byte == b'\n');
                    records.extend(
                        lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok()),
                    );
                }
                Some("unchecked") => {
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
        for mut record in records {
            let kind =
                record.as_object_mut().and_then(|fields| fields.remove("kind")).unwrap_or_default();
            let text = |key: &str| record[key].as_str().unwrap_or_default().to_owned();
            match kind.as_str() {
                Some("start") => findings.processes += 1,
                Some("fault") => drop(findings.faults.insert(text("message"))),
                Some("peak") => {
                    let highest: &mut Value = peaks.entry(text("limit")).or_default();
                    if record["peak"].as_u64() > highest["peak"].as_u64() {
                        *highest = record;
                    }
                }
                Some("violation") => {
                    let place = *places.entry(text("message")).or_insert(findings.violations.len());
                    let count = |record: &Value| record["count"].as_u64().unwrap_or(1);
                    match findings.violations.get_mut(place) {
                        Some(same) => same["count"] = (count(same) + count(&record)).into(),
                        None => findings.violations.push(record),
                    }
                }
                _ => {}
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
