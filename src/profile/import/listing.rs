//! The forms that give each value a line: clinfo's text and `--raw`, and AMD's.
//!
//! All three list the platforms, then name each again above its devices. Indentation is often lost,
//! so only the labels and their order tell where a line belongs.

use super::answer::{self, Reported, Style};
use super::draft::Draft;
use super::labels::{self, Label, Labelled};
use super::lines::{Line, Look};
use super::multiline::MultilineAnswer;
use super::{frame, paste};
use crate::spec::{Param, Value, device, platform};
use cl_core::Shape;

/// Where the trailer's deeper lines have their values, counted from the label.
const TRAILER_COLUMN: usize = 46;
/// Where all its other lines have theirs, counted from the margin.
const VALUE_COLUMN: usize = 50;
/// After this many unknown lines in a row, a label such as `Name:` is another program's.
const BANNER_LINES: usize = 3;

/// `None` if `text` holds no such report.
pub(super) fn read(text: &str) -> Option<Draft> {
    let look = Look::of(text);
    let mut reader = Reader::default();
    let mut lines = look.lines(text);
    while let Some(line) = lines.next().filter(|_| !reader.draft.is_overfull()) {
        let body = paste::body(&line.text);
        if body.is_empty() {
            continue;
        }
        let labelled = labels::find(body)
            .filter(|found| found.stands_apart || look.is_squeezed || line.was_joined);
        let more_labels_follow = || {
            let ahead = lines.ahead().take(6).map(paste::body).filter(|body| !body.is_empty());
            ahead
                .take(3)
                .filter_map(labels::find)
                .take_while(|next| next.label != Label::PlatformCount)
                .count()
                >= 2
        };
        if reader.line(&line, body, labelled, &more_labels_follow) {
            reader.strangers = 0;
            reader.draft.rows.read += 1;
        } else {
            reader.draft.rows.lost +=
                usize::from(labelled.is_none() && looks_like_a_row(&line.text));
            reader.strangers += 1;
            reader.draft.not_understood(line.number, &line.text);
        }
    }
    reader.end_run();
    (reader.has_count || reader.draft.answer_count() >= 2 || reader.draft.is_overfull())
        .then_some(reader.draft)
}

/// Whether a line with no known label is a report's all the same, by its words or by its layout.
fn looks_like_a_row(line: &str) -> bool {
    let at_column = line.as_bytes().get(VALUE_COLUMN - 3..=VALUE_COLUMN);
    frame::hides_a_label(line)
        || matches!(at_column, Some([b' ', b' ', b' ', first]) if first.is_ascii_alphanumeric())
            && line.bytes().take(VALUE_COLUMN).any(|byte| byte != b' ')
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Start,
    /// In the answers of the newest platform.
    Platform,
    /// Under a platform's second mention, before its first device.
    Heading,
    Device {
        is_amd: bool,
    },
    /// After a device, where only a new one can take answers.
    Between,
    Offline,
    Trailer,
}

#[derive(Default)]
struct Reader {
    draft: Draft,
    state: State,
    /// The platform that lines are about.
    platform: Option<usize>,
    /// This run's platforms whose devices have not come yet.
    waiting: Vec<usize>,
    multiline: Option<MultilineAnswer>,
    /// Unknown lines since the last known one.
    strangers: usize,
    has_count: bool,
    /// Before 2.0.14.11, clinfo gave an image's height before its width.
    is_height_first: bool,
    /// The line that says how many there are, its count, and how many there were before.
    promised_platforms: Option<(usize, usize, usize)>,
    /// The line, its count, and the platform.
    promised_devices: Option<(usize, usize, usize)>,
}

impl Reader {
    /// Returns whether the line was understood.
    fn line(
        &mut self,
        line: &Line<'_>,
        body: &str,
        labelled: Option<Labelled<'_>>,
        more_labels_follow: &dyn Fn() -> bool,
    ) -> bool {
        if !line.is_whole && !self.trusts_last_line(line.number, body, labelled) {
            return false;
        }
        // What follows the extensions on their own line is no wrapped part of them.
        if self.multiline.as_ref().is_some_and(|multiline| {
            multiline.first.0 == line.number && answer::is_extension_list(multiline.param)
        }) {
            self.end_multiline(true);
        }
        if self.multiline.as_mut().is_some_and(|multiline| multiline.takes(body, labelled)) {
            return true;
        }
        let Some(found) = labelled else { return false };
        self.end_multiline(found.label != Label::PlatformCount);
        match found.label {
            Label::PlatformCount | Label::DeviceCount => return self.count(line.number, found),
            Label::OfflineCount => self.state = State::Offline,
            Label::Trailer => {
                self.end_run();
                self.state = State::Trailer;
            }
            Label::Loader => {
                self.end_run();
                self.state = State::Between;
            }
            Label::Other => {}
            Label::One(param) if self.is_echo(param, found) => {}
            Label::One(param) if param.family == "platform" => {
                // Forms for bug reports have lines such as `Platform Version: 11` too.
                let is_expected = !self.waiting.is_empty() && param == platform::NAME.param()
                    || self.state == State::Platform
                    || self.state == State::Start && self.has_count;
                if found.style == Style::Amd && !is_expected && !more_labels_follow() {
                    return false;
                }
                self.enter_platform(param);
                return self.answer(found, (line.number, body));
            }
            _ if self.state == State::Offline => {}
            _ => {
                return self.enter_device(found, more_labels_follow)
                    && self.answer(found, (line.number, body));
            }
        }
        true
    }

    /// A file that ends in mid-line may have lost digits or names.
    fn trusts_last_line(
        &mut self,
        number: usize,
        body: &str,
        labelled: Option<Labelled<'_>>,
    ) -> bool {
        const UNITS: &[&str] = &[")", "Hz", "hz", "bytes", "pixels", "images", "Endian"];
        let ends = |ends: &[&str]| ends.iter().any(|end| body.ends_with(end));
        let cut = |outcome| format!("the text ends inside line {number}, {outcome}");
        match labelled.map(|found| (found.label, found.style)) {
            Some((Label::Trailer | Label::Loader | Label::Other | Label::Row(_), _)) => true,
            Some((Label::PlatformCount | Label::DeviceCount, _)) => true,
            Some(_) if self.state == State::Trailer => true,
            // AMD's reports end with this line.
            Some((Label::One(param), Style::Amd)) if param == device::EXTENSIONS.param() => {
                self.draft.warn(cut("so the last device may have more extensions"));
                true
            }
            Some((Label::One(param), _)) if param.shape == Shape::Bool => true,
            Some((Label::One(param), _))
                if matches!(param.shape, Shape::Integer(_)) && ends(UNITS) =>
            {
                true
            }
            Some((Label::Several(..), _)) if ends(UNITS) => true,
            Some(_) => {
                self.draft.warn(cut("so it is left out; if it is whole, add a line break"));
                false
            }
            None if self.multiline.as_ref().is_some_and(MultilineAnswer::is_open_ended) => true,
            None => {
                if body.starts_with("cl") || body.contains(" cl_") {
                    self.multiline = None;
                }
                false
            }
        }
    }

    fn count(&mut self, number: usize, found: Labelled<'_>) -> bool {
        let Ok(count) = found.value.parse() else {
            self.draft.values.lost += 1;
            return false;
        };
        if found.label == Label::PlatformCount {
            self.end_run();
            self.draft.runs = self.draft.runs.max(self.draft.platforms.len().min(1)) + 1;
            self.promised_platforms = Some((number, count, self.draft.platforms.len()));
            (self.state, self.has_count, self.is_height_first) = (State::Start, true, false);
        } else if self.state == State::Platform {
            self.promised_devices = Some((number, count, self.take_heading()));
            self.state = State::Heading;
        } else {
            return self.state == State::Start;
        }
        true
    }

    /// Whether this is the trailer naming a platform or device again.
    fn is_echo(&self, param: &Param, found: Labelled<'_>) -> bool {
        // `grep` drops the trailer's heading, but not its layout.
        let is_deep = found.style == Style::Text && found.column == TRAILER_COLUMN;
        param.getter == "name"
            && (self.state == State::Trailer
                || is_deep && self.state != State::Start && !self.draft.platforms.is_empty())
    }

    /// A platform ends where one of its labels comes again.
    fn enter_platform(&mut self, param: &Param) {
        let current = self.draft.platforms.last().filter(|_| self.state == State::Platform);
        if current.is_none_or(|current| current.entry.answers.contains_key(&param.index)) {
            self.end_devices();
            let platform = self.draft.add_platform();
            self.waiting.push(platform);
            (self.platform, self.state) = (Some(platform), State::Platform);
        }
    }

    /// The platform whose devices follow. A newest one that only repeats an earlier name is no platform.
    fn take_heading(&mut self) -> usize {
        let Some(newest) = self.platform else {
            return *self.platform.insert(self.draft.add_platform());
        };
        if self.state != State::Platform {
            return newest;
        }
        self.waiting.pop();
        let answers = |index: usize| self.draft.platforms.get(index).map(|one| &one.entry.answers);
        let name = |index| answers(index)?.get(&platform::NAME.index());
        let is_heading = answers(newest).is_some_and(|answers| answers.len() == 1);
        let same_name = |&earlier: &usize| name(earlier).is_some() && name(earlier) == name(newest);
        if let Some(place) = self.waiting.iter().position(same_name).filter(|_| is_heading) {
            self.draft.platforms.pop();
            return *self.platform.insert(self.waiting.remove(place));
        }
        newest
    }

    /// Starts a device if this line does. Returns whether the line belongs to one.
    fn enter_device(&mut self, found: Labelled<'_>, more_labels_follow: &dyn Fn() -> bool) -> bool {
        let is_amd = found.style == Style::Amd;
        let starts = match found.label {
            // For a type that it does not know, AMD's program prints nothing, not even a line end.
            Label::One(param) if is_amd && param == device::DEVICE_TYPE.param() => {
                found.value.starts_with("CL_DEVICE_TYPE") || found.value.contains(" ID:")
            }
            Label::One(param) if is_amd && matches!(param.shape, Shape::Text | Shape::Words(_)) => {
                return self.state == State::Device { is_amd } && self.strangers < BANNER_LINES;
            }
            Label::One(param) => !is_amd && param == device::NAME.param(),
            _ => false,
        };
        // The top of the report is lost.
        let is_headless =
            || matches!(self.state, State::Start | State::Heading) && more_labels_follow();
        if starts || is_headless() {
            let platform = self.take_heading();
            self.draft.add_device(platform);
            self.state = State::Device { is_amd };
        }
        // One of AMD's headings has no colon.
        self.state == State::Device { is_amd }
            || matches!((self.state, found.label), (State::Device { .. }, Label::Block(_)))
    }

    fn answer(&mut self, found: Labelled<'_>, line: (usize, &str)) -> bool {
        match found.label {
            // Only those versions give each work-item size a row.
            Label::Dimension(_) => self.is_height_first = found.style == Style::Text,
            Label::One(param) if param == device::MAX_WORK_ITEM_SIZES.param() => {
                self.is_height_first = false;
            }
            _ => {}
        }
        self.multiline = MultilineAnswer::start(found, line);
        if self.multiline.is_some() {
            return true;
        }
        let mut all = answers(found);
        // Any text passes for a name, so only the other values show whether lines are whole.
        match found.label {
            Label::One(param) if matches!(param.shape, Shape::Text | Shape::Words(_)) => {}
            Label::Row(_) | Label::Dimension(_) => {}
            _ if all.is_some() => self.draft.values.read += 1,
            _ => self.draft.values.lost += 1,
        }
        let widths = [device::IMAGE2D_MAX_WIDTH.param(), device::IMAGE3D_MAX_WIDTH.param()];
        if let Some([width, height, ..]) = all.as_deref_mut()
            && self.is_height_first
            && widths.contains(&width.0)
        {
            std::mem::swap(&mut width.1, &mut height.1);
        }
        all.is_some_and(|all| all.into_iter().all(|(param, reported)| self.record(param, reported)))
    }

    fn record(&mut self, param: &'static Param, reported: Reported) -> bool {
        let agrees =
            self.platform.is_some_and(|platform| self.draft.record(platform, param, reported));
        if !agrees && param.family == "device" {
            // These lines are another device's, whose name was left out.
            self.state = State::Between;
        }
        agrees
    }

    /// `is_followed` says that the report goes on after the answer, which is thus whole.
    fn end_multiline(&mut self, is_followed: bool) {
        let Some(multiline) = self.multiline.take() else { return };
        let is_whole = |reported: &Reported| {
            is_followed
                || !multiline.is_open_ended()
                || self.lists_all_extensions(multiline.param, reported)
        };
        let reported = multiline.finish().filter(is_whole);
        if !reported.is_some_and(|reported| self.record(multiline.param, reported)) {
            self.draft.not_understood(multiline.first.0, &multiline.first.1);
        }
        // AMD's devices end here, and labels as plain as `Vendor:` must not reach them afterwards.
        if multiline.param == device::EXTENSIONS.param()
            && self.state == (State::Device { is_amd: true })
        {
            self.state = State::Between;
        }
    }

    /// Where there is no trailer, a whole report ends with this list.
    fn lists_all_extensions(&self, param: &Param, reported: &Reported) -> bool {
        let device =
            self.platform.and_then(|index| self.draft.platforms.get(index)?.devices.last());
        let plain = device.and_then(|device| device.answers.get(&device::EXTENSIONS.index()));
        param == device::EXTENSIONS_WITH_VERSION.param()
            && matches!((reported, plain.map(|plain| &plain.outcome)),
                (Reported::Value(Value::List(items)), Some(Ok(Value::List(names)))) if items.len() == names.len())
    }

    fn end_devices(&mut self) {
        if let Some((line, count, platform)) = self.promised_devices.take() {
            let found =
                self.draft.platforms.get(platform).map_or(0, |platform| platform.devices.len());
            self.compare_count(line, count, found, "devices");
        }
    }

    fn end_run(&mut self) {
        self.end_multiline(false);
        if self.state == State::Platform {
            self.take_heading();
        }
        self.end_devices();
        if let Some((line, count, before)) = self.promised_platforms.take() {
            self.compare_count(
                line,
                count,
                self.draft.platforms.len().saturating_sub(before),
                "platforms",
            );
        }
        if !self.waiting.is_empty() {
            let count = std::mem::take(&mut self.waiting).len();
            self.draft
                .warn(format!("the report stops before the devices of {count} of its platforms"));
        }
        self.platform = None;
    }

    fn compare_count(&mut self, line: usize, count: usize, found: usize, what: &str) {
        if found != count {
            self.draft.warn(format!(
                "line {line} gives the number of {what} as {count}, but the report has {found}"
            ));
        }
    }
}

/// What one line says, if it stands alone.
fn answers(found: Labelled<'_>) -> Option<Vec<(&'static Param, Reported)>> {
    let Labelled { label, style, value, .. } = found;
    let parse = |param, text: &str| Some((param, answer::parse(param, text, style)?));
    let is_absent = value == "(n/a)" || value.is_empty() || value.starts_with('<');
    match label {
        Label::One(param) if param == device::DEVICE_TYPE.param() && value.contains(" ID:") => {
            answers(labels::find(value).filter(|next| next.label != label)?)
        }
        Label::One(param) => Some(vec![parse(param, value)?]),
        Label::Block(param) | Label::Ranges(param) if is_absent => Some(vec![parse(param, value)?]),
        Label::Ranges(param) => Some(vec![parse(param, &answer::mask(value)?.to_string())?]),
        // A placeholder here does not say which of the queries failed.
        Label::Several(..) | Label::PciNv if is_absent => Some(Vec::new()),
        Label::Several(skipped, params) => {
            let value = answer::without_remark(value).trim_end_matches("pixels");
            let parts: Vec<&str> = value.split(['x', '/', '.', ',']).skip(skipped).collect();
            let all = params.iter().zip(&parts).map(|(param, part)| parse(param, part));
            all.collect::<Option<_>>().filter(|_| parts.len() == params.len())
        }
        Label::PciNv => {
            let at = answer::pci_address(value).filter(|at| at.function < 8)?;
            let slot = at.device.checked_mul(8)? | at.function;
            // clinfo also prints a domain of 0 where the driver gives none.
            let domain = (at.domain != 0).then_some((device::PCI_DOMAIN_ID_NV, at.domain));
            let all = [(device::PCI_BUS_ID_NV, at.bus), (device::PCI_SLOT_ID_NV, slot)]
                .into_iter()
                .chain(domain);
            all.map(|(key, number)| parse(key.param(), &number.to_string())).collect()
        }
        _ => None,
    }
}
