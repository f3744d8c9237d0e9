//! `clinfo --json`. Each value is put as `--raw` would print it, and read like that.

use super::answer::{self, Reported, Style};
use super::draft::Draft;
use super::labels::{self, Label};
use super::loose::{self, Member, Node};
use super::paste;
use crate::profile::limits;
use crate::spec::{Param, device};

pub(super) enum Found {
    Report(Draft),
    /// One of our own, alone on the lines where it stood.
    Profile(String),
    TooLarge(crate::Error),
}

/// Looks for JSON anywhere in `text`.
pub(super) fn find(text: &str) -> Option<Found> {
    let mut reader = Reader { text, draft: Draft::default(), unread: Vec::new() };
    let (mut at, mut read_to) = (0, 0);
    let mut is_counted = false;
    while let Some(start) = text.get(at..).and_then(|rest| rest.find('{')).map(|found| at + found) {
        at = start + 1;
        let key = text.get(start..).and_then(loose::first_key);
        if !matches!(key, Some("format" | "endian" | "platforms" | "devices" | "icd_loader")) {
            continue;
        }
        if !std::mem::replace(&mut is_counted, true)
            && let Err(error) = limits::check_values(text.get(start..)?, "report")
        {
            return Some(Found::TooLarge(error));
        }
        let (root, end) = loose::parse(text, start);
        at = end.unwrap_or(text.len());
        let json = text.get(start..at)?;
        if is_report(&root, json) {
            reader.unread.push(read_to..start);
            read_to = at;
            reader.report(&root);
            if end.is_none() {
                reader.draft.warn("the report is cut short".to_owned());
            }
        } else if reader.draft.runs == 0 && is_profile(&root) {
            let lines_before = text.get(..start)?.matches('\n').count();
            return Some(Found::Profile("\n".repeat(lines_before) + json));
        }
    }
    reader.unread.push(read_to..text.len());
    (reader.draft.runs > 0).then(|| Found::Report(reader.finish()))
}

fn is_profile(root: &Node<'_>) -> bool {
    root.get("format").is_some() && root.get("platforms").is_some()
}

fn is_report(root: &Node<'_>, json: &str) -> bool {
    let has_answers = |platform: &Node<'_>| {
        platform.members().iter().any(|member| member.key.starts_with("CL_PLATFORM_"))
    };
    root.get("format").is_none()
        && (root.objects("platforms").any(has_answers)
            || root.objects("devices").any(|devices| devices.objects("online").next().is_some())
            || root.get("icd_loader").is_some() && root.objects("platforms").next().is_none()
            || json == "{ \"platforms\" : [ ] }")
}

struct Reader<'a> {
    text: &'a str,
    draft: Draft,
    /// The members, and the text around the JSON, that were not understood.
    unread: Vec<std::ops::Range<usize>>,
}

impl Reader<'_> {
    fn report(&mut self, root: &Node<'_>) {
        self.draft.runs += 1;
        let (mut platforms, mut lists) = (root.objects("platforms"), root.objects("devices"));
        while !self.draft.is_overfull() {
            let (answers, devices) = (platforms.next(), lists.next());
            if answers.is_none() && devices.is_none() {
                break;
            }
            let platform = self.draft.add_platform();
            answers.into_iter().for_each(|answers| self.answers(platform, "platform", answers));
            for device in devices.into_iter().flat_map(|devices| devices.objects("online")) {
                if !self.draft.is_overfull() {
                    self.draft.add_device(platform);
                    self.answers(platform, "device", device);
                }
            }
        }
    }

    fn answers(&mut self, platform: usize, family: &str, object: &Node<'_>) {
        for member in object.members() {
            let label = labels::find(&member.key).filter(|found| found.value.is_empty());
            let is_understood = match label.map(|found| found.label) {
                Some(Label::One(param)) if param.family == family && member.is_whole => self
                    .parse(param, member)
                    .is_some_and(|reported| self.draft.record(platform, param, reported)),
                label => label == Some(Label::Other),
            };
            self.unread.extend((!is_understood).then(|| member.span.clone()));
        }
    }

    fn parse(&self, param: &Param, member: &Member<'_>) -> Option<Reported> {
        let text = match &member.value {
            Node::Broken => return None,
            Node::Text(text) => text.to_string(),
            Node::Array(items) => {
                items.iter().map(Node::text).collect::<Option<Vec<_>>>()?.join(", ")
            }
            Node::Object(items) if answer::is_versioned_list(param) => {
                if self.may_have_lost_items(param, member) {
                    return Some(Reported::Nothing);
                }
                each(items, |item| Some(format!("{}:{} ", item.key, raw(&item.value)?)))?
            }
            Node::Object(families) if param == device::QUEUE_FAMILY_PROPERTIES_INTEL.param() => {
                each(families, |Member { key, value, .. }| {
                    let properties = raw(value.get("proprerties").or(value.get("properties"))?)?;
                    Some(format!("{key}:{}:{properties}: ", value.get("count")?.text()?))
                })?
            }
            flags => raw(flags)?,
        };
        answer::parse(param, &text, Style::Json)
    }

    /// These two lists repeat one key. A tool such as `jq` keeps only the last, and leaves its own
    /// spacing in place of clinfo's.
    fn may_have_lost_items(&self, param: &Param, member: &Member<'_>) -> bool {
        let text = self.text.get(member.span.clone()).unwrap_or_default();
        [device::OPENCL_C_ALL_VERSIONS.param(), device::ILS_WITH_VERSION.param()].contains(&param)
            && member.value.members().len() == 1
            && (!text.contains("\" : {\"") || text.contains('\n'))
    }

    fn finish(mut self) -> Draft {
        self.unread.sort_by_key(|span| span.start);
        let (mut number, mut counted) = (1, 0);
        for span in self.unread {
            number += self.text.get(counted..span.start).unwrap_or_default().matches('\n').count();
            counted = span.start;
            let lines = self.text.get(span).unwrap_or_default().lines().enumerate();
            for (offset, line) in lines.filter(|(_, line)| !paste::body(line).is_empty()) {
                self.draft.not_understood(number + offset, line);
            }
        }
        self.draft
    }
}

fn each(members: &[Member<'_>], text: fn(&Member<'_>) -> Option<String>) -> Option<String> {
    members.iter().map(text).collect()
}

/// The number that stands beside flags' names, or a version's parts.
fn raw(object: &Node<'_>) -> Option<String> {
    Some(format!("{:#x}", object.get("raw")?.text()?.parse::<u64>().ok()?))
}
