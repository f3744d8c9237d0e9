//! Looks for the items of `CL_INFO_QUIRKS` that make the failed checks pass.

use super::attempt::Ending;
use super::check::Check;
use super::launcher::Workaround;
use super::record::{Finding, Record};
use crate::output::Failure;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// Runs a check with these items added.
pub type Run<'a> = &'a dyn Fn(Check, &[String]) -> Result<Ending, Failure>;

struct Search<'a> {
    run: Run<'a>,
    workarounds: &'a [Workaround],
    /// The items so far.
    switches: Vec<String>,
    began: Instant,
    /// No further set of workarounds is tried on the model after this long.
    longest: Duration,
}

impl Search<'_> {
    fn passes_with(&self, check: Check, more: &[String]) -> Result<bool, Failure> {
        Ok(!(self.run)(check, &[&self.switches[..], more].concat())?.is_failure())
    }

    /// Whether a failed reproducer now passes. Its own workaround is switched only if the items so far
    /// are not enough, since one fault can fail several reproducers.
    fn mend_reproducer(&mut self, record: &mut Record) -> Result<bool, Failure> {
        let (check, is_on) = (record.check, record.without.is_some());
        if !self.switches.is_empty() && self.passes_with(check, &[])? {
            return Ok(true);
        }
        let own = [format!("{}{}", if is_on { '-' } else { '+' }, check.name())];
        // Turning a workaround off is safe only where it is surely not needed.
        let may_switch = !is_on || record.finding() == Finding::NotNeeded;
        let is_mended =
            may_switch && !self.switches.contains(&own[0]) && self.passes_with(check, &own)?;
        if is_mended {
            self.switches.extend(own);
            record.needs_own_workaround = !is_on;
        }
        Ok(is_mended)
    }

    /// For each known driver, the items that turn on what it gets and this device does not.
    fn sets(&self) -> Vec<Vec<String>> {
        // The others are shortcuts and the like, which are never safe to suggest.
        let can_mend = |it: &&Workaround| Check::named(&it.name).is_some();
        let off = Vec::from_iter(self.workarounds.iter().filter(|it| !it.is_on).filter(can_mend));
        let set = |is_member: &dyn Fn(&Workaround) -> bool| {
            let items = off.iter().filter(|it| is_member(it)).map(|it| format!("+{}", it.name));
            Vec::from_iter(items.filter(|item| !self.switches.contains(item)))
        };
        let drivers = BTreeSet::from_iter(off.iter().flat_map(|it| &it.drivers));
        let others = drivers.into_iter().map(|driver| set(&|it| it.drivers.contains(driver)));
        let all = [set(&|it| it.is_default)].into_iter().chain(others);
        all.filter(|set| !set.is_empty()).collect()
    }

    /// Tries each driver's workarounds, and keeps those of them that are needed.
    fn mend_model(&mut self, check: Check) -> Result<bool, Failure> {
        // If it passes with nothing changed, it fails by chance, and so would seem mended by anything.
        if self.passes_with(check, &[])? {
            return Ok(!self.switches.is_empty());
        }
        let has_time = || self.began.elapsed() < self.longest;
        let passes_twice = |more: &[String]| {
            Ok::<_, Failure>(self.passes_with(check, more)? && self.passes_with(check, more)?)
        };
        for mut set in self.sets() {
            if !has_time() || !passes_twice(&set)? {
                continue;
            }
            // Leaving out halves first takes few runs, since usually one item is enough.
            let mut size = set.len();
            while size > 1 {
                size = size.div_ceil(2);
                for part in set.clone().chunks(size) {
                    let fewer = Vec::from_iter(set.iter().filter(|it| !part.contains(it)).cloned());
                    if !fewer.is_empty() && has_time() && passes_twice(&fewer)? {
                        set = fewer;
                    }
                }
            }
            self.switches.extend(set);
            return Ok(true);
        }
        Ok(false)
    }
}

/// Gives the items, and marks the records that pass with all of them.
pub fn mend(
    records: &mut [Record],
    workarounds: &[Workaround],
    longest: Duration,
    run: Run<'_>,
) -> Result<Vec<String>, Failure> {
    let mut search =
        Search { run, workarounds, switches: Vec::new(), began: Instant::now(), longest };
    // Each with the number of items with which it was last tried.
    let failed = records.iter_mut().filter(|record| record.usual.is_failure());
    let mut failed = Vec::from_iter(failed.map(|record| (record, None)));
    // A later item may mend an earlier check, or break it again.
    while let Some((record, tried_with)) = {
        let count = Some(search.switches.len());
        failed.iter_mut().filter(|it| it.1 != count).min_by_key(|it| it.1.is_some())
    } {
        record.is_mended = match record.check {
            check if record.is_mended => search.passes_with(check, &[])?,
            Check::Reproducer(_) => search.mend_reproducer(record)?,
            check @ Check::Model(_) => search.mend_model(check)?,
        };
        *tried_with = Some(search.switches.len());
    }
    Ok(search.switches)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selftest::attempt::Attempt;

    const LINKER: &str = "linker-wants-one-spirv-version";
    const REMOTE: &str = "separate-compilation-crashes";
    const LAYERS: &str = "image-copies-mistake-layers";
    const SHORTCUT: &str = "bears-commands-while-mapped";

    /// Mends checks that all failed, on a driver with no workaround. It gives the line and the records.
    fn mended(names: &[&str], passes: fn(&str, &str) -> bool) -> (String, Vec<Record>) {
        let workarounds = [SHORTCUT, LAYERS, LINKER, REMOTE].map(|name| Workaround {
            name: name.to_owned(),
            drivers: vec!["rusticl".to_owned()],
            fault: String::new(),
            remedy: String::new(),
            is_on: false,
            is_default: false,
        });
        let record = |name: &&str| {
            Record::new(Check::named(name).unwrap(), Attempt::new(Ending::Crashed, ""), None)
        };
        let mut records = Vec::from_iter(names.iter().map(record));
        let run = |check: Check, switches: &[String]| {
            Ok(if passes(check.name(), &switches.join(",")) {
                Ending::Passed
            } else {
                Ending::Hung
            })
        };
        let Ok(switches) = mend(&mut records, &workarounds, Duration::MAX, &run) else {
            unreachable!()
        };
        (switches.join(","), records)
    }

    #[test]
    fn one_fault_that_fails_two_reproducers_gets_one_workaround() {
        let (line, records) = mended(&[LINKER, REMOTE], |name, line| {
            line.contains(LINKER) || name == REMOTE && line.contains(REMOTE)
        });
        assert_eq!(line, format!("+{LINKER}"));
        assert!(records.iter().all(|record| record.is_mended));
        let findings = Vec::from_iter(records.iter().map(Record::finding));
        assert_eq!(findings, [Finding::Present, Finding::NotTested]);
    }

    #[test]
    fn a_check_that_needs_a_later_workaround_is_tried_again() {
        let (line, records) =
            mended(&[LAYERS, LINKER], |name, line| line.contains(name) && line.contains(LINKER));
        assert_eq!(line, format!("+{LINKER},+{LAYERS}"));
        assert!(records.iter().all(|record| record.is_mended));
    }

    #[test]
    fn a_check_that_the_whole_line_breaks_again_is_not_mended() {
        let (_, records) = mended(&[LAYERS, LINKER], |name, line| line.ends_with(name));
        assert!(records.iter().all(|record| record.is_mended == (record.check.name() == LINKER)));
    }

    #[test]
    fn the_model_gets_just_the_workarounds_that_it_needs_and_never_a_shortcut() {
        let (line, records) = mended(&["model"], |_, line| line.contains(LINKER));
        assert_eq!((line, records[0].is_mended), (format!("+{LINKER}"), true));
        let (line, records) = mended(&["model"], |_, line| line.contains(SHORTCUT));
        assert_eq!((&*line, records[0].is_mended), ("", false));
    }

    #[test]
    fn a_failure_that_does_not_come_again_is_not_called_mended() {
        let (line, records) = mended(&["model"], |_, _| true);
        assert_eq!((&*line, records[0].is_mended), ("", false));
    }
}
