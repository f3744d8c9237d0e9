//! Times, added up and written out.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

/// Drivers without a clock give zeros, or number the stamps from zero, as rusticl 22 does.
const EARLIEST_REAL_STAMP: u64 = 8;

/// When a labelled command ran, by the device's clock.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// What it was recorded as.
    pub label: String,
    /// When its first run began, in nanoseconds, as the driver gave it.
    pub start: u64,
    /// When its last run ended, in nanoseconds, as the driver gave it.
    pub end: u64,
    /// How many times it ran.
    pub runs: u32,
}

impl Timing {
    /// A timing from stamps of your own, to collect into a [`Report`].
    pub fn new(label: &str, start: u64, end: u64, runs: u32) -> Self {
        Self { label: label.to_owned(), start, end, runs }
    }

    /// The time of all its runs, or `None` if the end is before the start, or if the start is zero
    /// or so close to it as to be a placeholder.
    pub fn duration(&self) -> Option<Duration> {
        let nanos = self.end.checked_sub(self.start)?;
        (self.start >= EARLIEST_REAL_STAMP).then(|| Duration::from_nanos(nanos))
    }
}

/// All the timings with one label.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LabelTotal {
    /// The label.
    pub label: String,
    /// How many runs there were, timed or not.
    pub runs: u64,
    /// How many of them have no usable time stamps.
    pub untimed: u64,
    /// The time of the others.
    pub total: Duration,
}

impl LabelTotal {
    /// The time of one run, if any was timed.
    pub fn mean(&self) -> Option<Duration> {
        let nanos =
            self.total.as_nanos().checked_div(self.runs.saturating_sub(self.untimed).into())?;
        Some(u64::try_from(nanos).map_or(Duration::MAX, Duration::from_nanos))
    }
}

/// What a [`ProfilingQueue`](super::ProfilingQueue) measured. It prints as a table by label.
///
/// A command counts as untimed, and adds nothing to the totals, if its time stamps are reversed, zero or
/// placeholders. Rusticl 22 has no clock, so that is true of all its commands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    timings: Vec<Timing>,
}

impl Report {
    /// Each command, in the order enqueued.
    pub fn timings(&self) -> &[Timing] {
        &self.timings
    }

    /// The totals for each label, the longest first.
    pub fn by_label(&self) -> Vec<LabelTotal> {
        let mut totals = BTreeMap::<&str, LabelTotal>::new();
        for timing in &self.timings {
            let first = || LabelTotal { label: timing.label.clone(), ..LabelTotal::default() };
            let sum = totals.entry(&timing.label).or_insert_with(first);
            sum.runs += u64::from(timing.runs);
            match timing.duration() {
                Some(duration) => sum.total = sum.total.saturating_add(duration),
                None => sum.untimed += u64::from(timing.runs),
            }
        }
        let mut totals = Vec::from_iter(totals.into_values());
        totals.sort_by_key(|sum| std::cmp::Reverse(sum.total));
        totals
    }

    /// The sum of the commands' times.
    pub fn total(&self) -> Duration {
        self.timings
            .iter()
            .filter_map(Timing::duration)
            .fold(Duration::ZERO, Duration::saturating_add)
    }

    /// From the first start to the last end, gaps included.
    pub fn span(&self) -> Duration {
        let last = self.timed().map(|timing| timing.end).max().unwrap_or(0);
        Duration::from_nanos(last.saturating_sub(self.origin()))
    }

    /// The report as JSON for Perfetto or `chrome://tracing`. A command without usable time stamps
    /// has no length there, and is marked as untimed.
    pub fn chrome_trace(&self) -> String {
        let micros = |nanos: u64| format!("{}.{:03}", nanos / 1000, nanos % 1000);
        let (origin, mut latest) = (self.origin(), 0);
        let events = self.timings.iter().map(|timing| {
            let timed = timing.duration().is_some();
            let (start, end) =
                if timed { (timing.start - origin, timing.end - origin) } else { (latest, latest) };
            latest = end;
            format!(
                "\n{{\"name\":{},\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":{},\"dur\":{},\
                 \"args\":{{\"runs\":{},\"timed\":{timed}}}}}",
                json_string(&timing.label),
                micros(start),
                micros(end - start),
                timing.runs,
            )
        });
        format!("{{\"traceEvents\":[{}\n]}}\n", Vec::from_iter(events).join(","))
    }

    fn timed(&self) -> impl Iterator<Item = &Timing> {
        self.timings.iter().filter(|timing| timing.duration().is_some())
    }

    fn origin(&self) -> u64 {
        self.timed().map(|timing| timing.start).min().unwrap_or(0)
    }
}

fn json_string(text: &str) -> String {
    let mut json = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => json.extend(['\\', letter]),
            ..' ' => json += &format!("\\u{:04x}", u32::from(letter)),
            _ => json.push(letter),
        }
    }
    json + "\""
}

impl FromIterator<Timing> for Report {
    fn from_iter<I: IntoIterator<Item = Timing>>(timings: I) -> Self {
        Self { timings: timings.into_iter().collect() }
    }
}

impl fmt::Display for Report {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:>12} {:>12} {:>8}  label", "total", "each", "runs")?;
        for sum in self.by_label() {
            let times = [sum.mean().map(|_| sum.total), sum.mean()];
            let [total, each] =
                times.map(|time| time.map_or("-".to_owned(), |it| format!("{it:.3?}")));
            write!(f, "{total:>12} {each:>12} {:>8}  {}", sum.runs, cl_core::escape(&sum.label))?;
            match sum.untimed {
                0 => writeln!(f)?,
                untimed => writeln!(f, " ({untimed} without usable time stamps)")?,
            }
        }
        write!(f, "{:>12.3?} in all, over a span of {:.3?}", self.total(), self.span())
    }
}
