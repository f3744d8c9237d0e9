//! What came of one check, and what that says about the driver.

use super::attempt::{Attempt, Ending};
use super::check::Check;
use super::launcher::{Launcher, Workaround};
use crate::output::Failure;
use cl_selftest::reproducers::{Reach, WITHOUT_REPRODUCER};
use std::time::Duration;

/// Without its workaround, a reproducer has hung once it has taken this long, and `SLOWDOWN` times as
/// long as it did with it.
const SHORTEST_PATIENCE: Duration = Duration::from_secs(5);
const SLOWDOWN: u32 = 5;

pub struct Record {
    pub check: Check,
    /// With the workarounds that the user's programs get.
    pub usual: Attempt,
    /// With its own workaround off, if that is usually on.
    pub without: Option<Attempt>,
    /// It failed, and passes with the line that the report gives.
    pub is_mended: bool,
    /// It went on failing until its own workaround was turned on.
    pub needs_own_workaround: bool,
}

/// What is known of one fault on this driver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    /// Its reproducer fails without the workaround, and not with it.
    Present,
    /// The workaround is on, and a reproducer that is sure to meet the fault passes without it.
    NotNeeded,
    /// The reproducer passes without the workaround, which proves no more than that.
    NotSeen,
    NotTested,
}

impl Finding {
    pub fn word(self) -> &'static str {
        match self {
            Self::Present => "present",
            Self::NotNeeded => "not-needed",
            Self::NotSeen => "not-seen",
            Self::NotTested => "not-tested",
        }
    }
}

impl Record {
    pub fn new(check: Check, usual: Attempt, without: Option<Attempt>) -> Self {
        Self { check, usual, without, is_mended: false, needs_own_workaround: false }
    }

    /// Runs `check`, and then again without its workaround if that is on.
    pub fn make(
        check: Check,
        workarounds: &[Workaround],
        launcher: &Launcher,
    ) -> Result<Self, Failure> {
        let workaround = workarounds.iter().find(|it| it.name == check.name());
        let Some((reproducer, workaround)) = check.reproducer().zip(workaround) else {
            return Ok(Self::new(check, launcher.run(check, &[], None)?, None));
        };
        if reproducer.is_only_for_its_drivers && !workaround.is_on && !workaround.is_default {
            let why = format!("it is only for {}", workaround.drivers.join(" and "));
            return Ok(Self::new(check, Attempt::new(Ending::Skipped, why), None));
        }
        let usual = launcher.run(check, &[], None)?;
        let names = [reproducer.quirk].into_iter().chain(reproducer.hidden_by);
        let off = Vec::from_iter(names.map(|name| format!("-{name}")));
        let patience = SHORTEST_PATIENCE.max(usual.time * SLOWDOWN);
        let without = workaround.is_on.then(|| launcher.run(check, &off, Some(patience)));
        Ok(Self::new(check, usual, without.transpose()?))
    }

    pub fn finding(&self) -> Finding {
        let Some(reproducer) = self.check.reproducer() else { return Finding::NotTested };
        let Some(without) = &self.without else {
            return match self.usual.ending {
                Ending::Passed => Finding::NotSeen,
                _ if self.needs_own_workaround => Finding::Present,
                _ => Finding::NotTested,
            };
        };
        match without.ending {
            Ending::Passed if reproducer.reach == Reach::Whole => Finding::NotNeeded,
            Ending::Passed => Finding::NotSeen,
            Ending::Skipped => Finding::NotTested,
            _ if self.usual.is_failure() || !without.has_started => Finding::NotTested,
            _ => Finding::Present,
        }
    }

    /// The run that shows the fault, or that failed to.
    pub fn evidence(&self) -> &Attempt {
        self.without.as_ref().unwrap_or(&self.usual)
    }
}

/// What the run has found of one workaround's fault, and why.
pub fn judge(workaround: &Workaround, records: &[Record]) -> (Finding, String) {
    let Some(record) = records.iter().find(|it| it.check.name() == workaround.name) else {
        let why = match WITHOUT_REPRODUCER.iter().find(|it| it.0 == workaround.name) {
            Some((_, why)) => why,
            None if Check::named(&workaround.name).is_some() => "its check was not asked for",
            None => "it has no reproducer",
        };
        return (Finding::NotTested, why.to_owned());
    };
    let Attempt { ending, detail, .. } = record.evidence();
    let why = match (ending, record.check.reproducer().map(|it| it.reach)) {
        (Ending::Passed, Some(Reach::Race)) => {
            "it is a race, and did not show this time".to_owned()
        }
        (Ending::Passed, Some(Reach::Part)) => "only one sign of it was tried".to_owned(),
        (Ending::Passed, _) => "its reproducer passes without it".to_owned(),
        (Ending::Skipped, _) => detail.clone(),
        _ => format!("{}: {detail}", ending.word()),
    };
    (record.finding(), why)
}

#[cfg(test)]
mod tests {
    use super::*;
    use Ending::*;

    fn finding(reach: Reach, usual: Ending, without: Option<Ending>) -> Finding {
        let check = Check::all().find(|it| it.reproducer().is_some_and(|it| it.reach == reach));
        let attempt = |ending| Attempt { has_started: true, ..Attempt::new(ending, "") };
        Record::new(check.unwrap(), attempt(usual), without.map(attempt)).finding()
    }

    #[test]
    fn only_a_sure_reproducer_that_ran_can_show_that_a_workaround_is_not_needed() {
        assert_eq!(finding(Reach::Whole, Passed, Some(Passed)), Finding::NotNeeded);
        assert_eq!(finding(Reach::Whole, Skipped, Some(Passed)), Finding::NotNeeded);
        assert_eq!(finding(Reach::Whole, Skipped, Some(Skipped)), Finding::NotTested);
        assert_eq!(finding(Reach::Whole, Passed, None), Finding::NotSeen);
        assert_eq!(finding(Reach::Part, Passed, Some(Passed)), Finding::NotSeen);
        assert_eq!(finding(Reach::Race, Passed, Some(Passed)), Finding::NotSeen);
    }

    #[test]
    fn a_fault_is_present_only_if_its_workaround_makes_the_difference() {
        for failure in [Failed, Crashed, Hung] {
            assert_eq!(finding(Reach::Race, Passed, Some(failure)), Finding::Present);
            assert_eq!(finding(Reach::Whole, failure, Some(failure)), Finding::NotTested);
            assert_eq!(finding(Reach::Whole, failure, None), Finding::NotTested);
        }
    }
}
