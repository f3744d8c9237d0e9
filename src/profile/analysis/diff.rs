//! What differs between two profiles.

use super::{Place, Subject, subjects};
use crate::profile::Profile;
use crate::profile::json::Json;
use crate::profile::values::to_json;
use crate::spec::{Param, Value, device};
use crate::{ErrorKind, Reading, Result};
use cl_core::Shape;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// A platform or device of one profile beside its counterpart in the other.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The one in the first profile, or `None` if only the second has it.
    pub a: Option<Place>,
    /// The one in the second profile, or `None` if only the first has it.
    pub b: Option<Place>,
    /// The answers that differ.
    pub differences: Vec<Difference>,
    /// The answers that one has, and the other, being partial, does not record. They may be equal.
    pub not_recorded: Vec<Difference>,
}

/// Two answers to one parameter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The first profile's answer.
    pub a: Reading,
    /// The second profile's answer.
    pub b: Reading,
    /// For flags and unordered lists, the items that only the second has.
    pub added: Vec<String>,
    /// For flags and unordered lists, the items that only the first has.
    pub removed: Vec<String>,
}

impl Comparison {
    /// Whether an answer differs, or there is no counterpart.
    pub fn differs(&self) -> bool {
        self.a.is_none() || self.b.is_none() || !self.differences.is_empty()
    }
}

impl Difference {
    /// What was asked.
    pub fn param(&self) -> &'static Param {
        self.a.param
    }

    /// A JSON object. Values have the form that they have in a profile.
    pub fn to_json(&self) -> String {
        let side = |reading: &Reading| match &reading.value {
            Ok(value) => Json::object([("state", "value".into()), ("value", to_json(value))]),
            Err(error) if error.is_unsupported() => Json::object([("state", "unsupported".into())]),
            Err(error) if error.kind() == ErrorKind::NotRecorded => {
                Json::object([("state", "not recorded".into())])
            }
            Err(error) => Json::object([
                ("state", "error".into()),
                ("message", Json::String(error.to_string())),
            ]),
        };
        let list =
            |items: &[String]| Json::Array(items.iter().cloned().map(Json::String).collect());
        Json::object([
            ("param", self.param().name.into()),
            ("a", side(&self.a)),
            ("b", side(&self.b)),
            ("added", list(&self.added)),
            ("removed", list(&self.removed)),
        ])
        .pretty()
    }
}

impl Profile {
    /// Every platform and device beside its counterpart in `other`.
    ///
    /// Devices are paired by name, then by type, then in order, and platforms as their devices
    /// are. Values are compared by meaning, so spacing and the order of extensions do not count.
    /// Answers that change by themselves are left out, as are blanked identifiers.
    ///
    /// ```
    /// let here = cl_info::profile::Profile::record()?;
    /// assert!(!here.diff(&here.anonymized()).iter().any(|pair| pair.differs()));
    /// # Ok::<(), cl_info::Error>(())
    /// ```
    pub fn diff(&self, other: &Self) -> Vec<Comparison> {
        let sides = [subjects(self), subjects(other)];
        let devices =
            sides.each_ref().map(|side| side.iter().flat_map(|one| &one.1).collect::<Vec<_>>());
        let platform = |side: usize, device: &Subject<'_>| {
            sides[side].get(device.place.platform).map(|one| &one.0)
        };
        let pairs = pair(
            devices,
            &[
                &|side, one| {
                    format!(
                        "{:?}{:?}",
                        one.place.name,
                        platform(side, one).map(|one| &one.place.name)
                    )
                },
                &|_, one| format!("{:?}", one.place.name),
                &|_, one| format!("{:?}", (one.value)(device::DEVICE_TYPE.param()).ok()),
                &|_, _| String::new(),
            ],
        );

        let (mut comparisons, mut compared) = (Vec::new(), BTreeSet::new());
        let mut covered = [BTreeSet::new(), BTreeSet::new()];
        for [a, b] in pairs {
            if let Some((a, b)) = a.zip(b)
                && compared.insert((a.place.platform, b.place.platform))
            {
                covered[0].insert(a.place.platform);
                covered[1].insert(b.place.platform);
                comparisons.push(compare([platform(0, a), platform(1, b)]));
            }
            comparisons.push(compare([a, b]));
        }
        let rest = [0, 1].map(|side| {
            let platforms = sides[side].iter().map(|one| &one.0);
            platforms.filter(|one| !covered[side].contains(&one.place.platform)).collect()
        });
        let rest = pair(rest, &[&|_, one| format!("{:?}", one.place.name)]);
        comparisons.extend(rest.into_iter().map(compare));
        comparisons
    }
}

type Pair<'a> = [Option<&'a Subject<'a>>; 2];
/// What two subjects must share to be paired. It is told which side the subject is on.
type Likeness<'a> = &'a dyn Fn(usize, &Subject<'_>) -> String;

/// Pairs by the first likeness, then what is left by the next.
fn pair<'a>([a, b]: [Vec<&'a Subject<'a>>; 2], likenesses: &[Likeness<'_>]) -> Vec<Pair<'a>> {
    let mut pairs: Vec<Pair<'a>> = a.into_iter().map(|a| [Some(a), None]).collect();
    let mut spare = b;
    for likeness in likenesses {
        let mut alike = BTreeMap::<_, VecDeque<_>>::new();
        spare.into_iter().for_each(|b| alike.entry(likeness(1, b)).or_default().push_back(b));
        for [a, b] in pairs.iter_mut().filter(|pair| pair[1].is_none()) {
            *b = a.and_then(|a| alike.get_mut(&likeness(0, a))?.pop_front());
        }
        spare = alike.into_values().flatten().collect();
        spare.sort_by_key(|b| (b.place.platform, b.place.device));
    }
    pairs.extend(spare.into_iter().map(|b| [None, Some(b)]));
    pairs
}

fn compare(pair: Pair<'_>) -> Comparison {
    let [a, b] = pair.map(|side| side.map(|subject| subject.place.clone()));
    let mut comparison = Comparison { a, b, differences: Vec::new(), not_recorded: Vec::new() };
    let [Some(a), Some(b)] = pair else { return comparison };
    // A name that one list of extensions gains or loses need not be shown for the other too.
    let mut told = BTreeSet::new();
    for param in a.params.iter().filter(|param| is_steady(param, a) && is_steady(param, b)) {
        let values = answers(param, [a, b]);
        let is = |kind| {
            values.iter().any(|value| value.as_ref().is_err_and(|error| error.kind() == kind))
        };
        let (is_unknown, is_unsupported) = (is(ErrorKind::NotRecorded), is(ErrorKind::Unsupported));
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        let differs = match &values {
            [Ok(a), Ok(b)] if param.identifies && (is_blank(a) || is_blank(b)) => false,
            [Ok(a), Ok(b)] => match items(param, a).zip(items(param, b)) {
                Some((a, b)) => {
                    let is_news = |item: &&String| {
                        param.getter != "extensions_with_version"
                            || item.rsplit_once(' ').is_none_or(|(name, _)| !told.contains(name))
                    };
                    added.extend(b.difference(&a).filter(is_news).cloned());
                    removed.extend(a.difference(&b).filter(is_news).cloned());
                    !added.is_empty() || !removed.is_empty()
                }
                None => !a.to_string().split_whitespace().eq(b.to_string().split_whitespace()),
            },
            [Err(a), Err(b)] if is_unknown => a.kind() != b.kind() && !is_unsupported,
            [Err(a), Err(b)] => a.status() != b.status(),
            _ => true,
        };
        if param.getter == "extensions" {
            told.extend(added.iter().chain(&removed).cloned());
        }
        if differs {
            let [a, b] = values.map(|value| Reading::new(param, value));
            let list =
                if is_unknown { &mut comparison.not_recorded } else { &mut comparison.differences };
            list.push(Difference { a, b, added, removed });
        }
    }
    comparison
}

/// A LUID lasts until the next restart, and a node mask is undefined without one.
fn is_steady(param: &Param, subject: &Subject<'_>) -> bool {
    let has_luid = || matches!((subject.value)(device::LUID_VALID.param()), Ok(Value::Bool(true)));
    !param.changes
        && param != device::LUID.param()
        && (param != device::NODE_MASK.param() || has_luid())
}

/// The two answers. Where a report shows only some flags, both are cut down to those.
fn answers(param: &'static Param, pair: [&Subject<'_>; 2]) -> [Result<Value>; 2] {
    let shown = pair.map(|side| {
        let part = side.entry.partly_shown(param)?;
        Some((part.shown.clone(), part.hidden_flags()?))
    });
    let hidden = shown.iter().flatten().fold(0, |all, shown| all | shown.1);
    let [a, b] = shown;
    [(a, pair[0]), (b, pair[1])].map(|(shown, side)| {
        Ok(match shown.map_or_else(|| (side.value)(param), |shown| Ok(shown.0))? {
            Value::Flags(flags) => Value::Flags(flags.with_number(flags.number() & !hidden)),
            value => value,
        })
    })
}

/// The items of an answer whose order means nothing.
fn items(param: &Param, value: &Value) -> Option<BTreeSet<String>> {
    let sets = [device::SPIRV_CAPABILITIES.param(), device::SUB_GROUP_SIZES_INTEL.param()];
    let is_ordered = param == device::QUEUE_FAMILY_PROPERTIES_INTEL.param()
        || matches!(param.shape, Shape::List(Shape::Integer(_) | Shape::Flags(_)))
            && !sets.contains(&param);
    match value {
        Value::Flags(flags) => Some(flags.flag_names().into_iter().collect()),
        Value::List(items) if !is_ordered => Some(items.iter().map(Value::to_string).collect()),
        _ => None,
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Integer(number) => *number == 0,
        Value::Uuid(uuid) => *uuid == Default::default(),
        Value::Record(fields) => {
            fields.iter().all(|field| matches!(field.1, Value::Enum(_)) || is_blank(&field.1))
        }
        _ => false,
    }
}
