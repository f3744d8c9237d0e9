//! An interpreter of generated kernels, which says what a checked launch must give.
//!
//! It shares no code with the library. A work-item stops at its first fault.

mod arithmetic;
mod builtins;
mod expressions;
mod memory;
mod statements;

use crate::launch::{Argument, Launch};
use crate::tree::Unit;
use crate::types::{Space, Type};
use memory::{Object, Pointer, State, Visitor};
use std::collections::BTreeSet;

/// A launch that runs more statements than this is too slow for a simulator.
const MOST_STEPS: usize = 1200;

#[derive(Default)]
pub struct Outcome {
    /// The line of each work-item's first fault.
    pub fault_lines: BTreeSet<usize>,
    /// The original has undefined behaviour that is no fault, such as signed overflow or a race.
    pub is_undefined: bool,
    /// A value is left open, as by a read that races. Only the safety of memory can be judged.
    pub is_unspecified: bool,
    /// A fault is right, and so is none: a pointer left its member but not its object, for example.
    pub is_ambiguous: bool,
    /// It read memory that a faulting work-item may spoil, so faults can follow on other lines.
    pub reads_contested: bool,
    /// Only some of a group's work-items reach a barrier, so the kernel must be refused.
    pub diverges: bool,
    pub is_too_slow: bool,
    /// The bytes of each buffer and image afterwards, or None for a byte that is unspecified.
    pub contents: Vec<Vec<Option<u8>>>,
    /// How many bytes of each argument the launch needs.
    pub extents: Vec<usize>,
}

impl Outcome {
    /// Whether the original may be run unchecked.
    pub fn is_clean(&self) -> bool {
        self.fault_lines.is_empty() && !self.is_undefined && !self.diverges && self.is_certain()
    }

    pub fn is_certain(&self) -> bool {
        !self.is_unspecified && !self.is_ambiguous && !self.is_too_slow
    }
}

#[derive(Clone)]
enum Value {
    Void,
    Integer(i128),
    Real(f32),
    Lanes(Vec<Value>),
    /// A struct, a union or an array.
    Bytes(Vec<u8>),
    Pointer(Pointer),
}

/// Why a work-item does not go on to the next statement.
enum Stop {
    Fault,
    Break,
    Continue,
    Return(Value),
    TooSlow,
}

type Run<T> = Result<T, Stop>;

#[derive(Default)]
struct Item {
    visitor: Visitor,
    local_id: [usize; 3],
    group_id: [usize; 3],
    /// For each variable its address, or its value if it is a pointer.
    slots: Vec<Pointer>,
    line: usize,
}

struct Machine<'a> {
    launch: &'a Launch,
    local_size: [usize; 3],
    objects: Vec<Object>,
    /// The work-item that is running.
    item: Item,
    steps: usize,
    asked_about_groups: bool,
    /// Whether a work-item of this group has left the kernel early.
    some_have_returned: bool,
    outcome: Outcome,
}

/// What the launch may give: an outcome for each size of work-group that the driver may choose, if
/// that matters. The largest is first.
pub fn outcomes(unit: &Unit, launch: &Launch) -> Vec<Outcome> {
    let (first, asked_about_groups) = run(unit, launch, launch.local.unwrap_or(launch.global));
    let mut all = vec![first];
    if launch.local.is_none() && asked_about_groups {
        let divides =
            |size: &[usize; 3]| (0..3).all(|axis| launch.global[axis].is_multiple_of(size[axis]));
        let sizes = points(launch.global).map(|point| point.map(|it| it + 1)).filter(divides);
        all.extend(sizes.filter(|it| *it != launch.global).map(|it| run(unit, launch, it).0));
    }
    all
}

fn points([x, y, z]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..x * y * z).map(move |index| [index % x, index / x % y, index / x / y])
}

fn run(unit: &Unit, launch: &Launch, local_size: [usize; 3]) -> (Outcome, bool) {
    let mut machine = Machine {
        launch,
        local_size,
        objects: Vec::new(),
        item: Item { slots: vec![Pointer::default(); unit.variables], ..Item::default() },
        steps: 0,
        asked_about_groups: false,
        some_have_returned: false,
        outcome: Outcome { extents: vec![0; launch.arguments.len()], ..Outcome::default() },
    };
    // The first objects are the arguments, in their order.
    for (parameter, argument) in unit.kernel.parameters.iter().zip(&launch.arguments) {
        let pointer = machine.allocate(object_for(&parameter.ty, argument));
        if !matches!(argument, Argument::Null) {
            machine.item.slots[parameter.slot] = pointer;
        }
    }
    assert!(machine.block(&unit.tables).is_ok());
    let shared = machine.item.slots.clone();
    let groups = std::array::from_fn(|axis| launch.global[axis] / local_size[axis]);
    for (index, group_id) in points(groups).enumerate() {
        machine.run_group(unit, &shared, index, group_id);
    }
    for object in &machine.objects[..launch.arguments.len()] {
        let bytes = object.bytes.iter().zip(&object.states);
        let known = bytes.map(|(byte, state)| (*state == State::Written).then_some(*byte));
        machine.outcome.contents.push(if object.is_contested { known.collect() } else { vec![] });
    }
    (machine.outcome, machine.asked_about_groups)
}

fn object_for(ty: &Type, argument: &Argument) -> Object {
    let bytes = match argument {
        Argument::Value(bytes) | Argument::Buffer(bytes) | Argument::Image { bytes, .. } => bytes,
        Argument::Local(size) => {
            return Object::new(Space::Local, vec![0; *size], State::Unspecified);
        }
        Argument::Null => &Vec::new(),
    };
    let mut object = Object::new(Space::Global, bytes.clone(), State::Written);
    object.is_contested =
        matches!(ty, Type::Pointer { is_const: false, .. } | Type::Image { is_written: true });
    if let Argument::Image { width, .. } = argument {
        object.width = *width;
    }
    object
}

impl Machine<'_> {
    fn run_group(&mut self, unit: &Unit, shared: &[Pointer], index: usize, group_id: [usize; 3]) {
        let first = index * self.local_size.iter().product::<usize>();
        let mut items = Vec::new();
        for (index, local_id) in points(self.local_size).enumerate() {
            let mut slots = shared.to_vec();
            for (parameter, argument) in unit.kernel.parameters.iter().zip(&self.launch.arguments) {
                if let Argument::Value(bytes) = argument {
                    let copy = Object::new(Space::Private, bytes.clone(), State::Written);
                    slots[parameter.slot] = self.allocate(copy);
                }
            }
            let visitor = Visitor { item: first + index, barriers: 0 };
            items.push(Item { visitor, local_id, group_id, slots, line: 0 });
        }
        self.some_have_returned = false;
        self.together(&unit.kernel.body, &mut items);
        for (index, argument) in self.launch.arguments.iter().enumerate() {
            let extent = &mut self.outcome.extents[index];
            *extent = self.objects[index].extent.max(*extent);
            if matches!(argument, Argument::Local(_)) {
                self.objects[index] = object_for(&Type::Void, argument);
            }
        }
    }
}
