//! What each object's memory should hold.

use super::random::Random;
use super::world::Pending;
use cl_info::memory::Region;
use cl_info::spec::MemObjectType;
use cl_info::{Buffer, Image};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

/// None is a byte that a refused call has left unspecified.
pub type Byte = Option<u8>;

/// The model of one allocation. It changes as if every accepted command succeeds, so a read that
/// hides a failure shows wrong bytes.
pub struct Allocation {
    bytes: RefCell<Vec<Byte>>,
    /// Then its handle may not be adopted.
    pub is_pooled: bool,
    /// The latest command, which follows all earlier ones.
    pub last: RefCell<Option<Pending>>,
}

/// Some bytes of an allocation, in the order in which a command takes them.
#[derive(Clone)]
pub struct Place {
    pub of: Rc<Allocation>,
    pub addresses: Vec<usize>,
}

#[derive(Clone)]
pub struct ModelBuffer {
    pub real: Buffer<u8>,
    pub of: Rc<Allocation>,
    pub start: usize,
    /// It is, or is part of, a second wrapper of a handle, which knows nothing of the first one's mappings.
    pub is_adopted: bool,
}

#[derive(Clone)]
pub struct ModelImage {
    pub real: Image,
    pub of: Rc<Allocation>,
    pub start: usize,
    pub kind: MemObjectType,
    pub extent: [usize; 3],
    pub pixel: usize,
    /// In pixels.
    pub pitch: usize,
}

/// A box of elements.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub origin: [usize; 3],
    pub size: [usize; 3],
}

impl Allocation {
    pub fn new(bytes: Vec<u8>, is_pooled: bool) -> Rc<Self> {
        let bytes = RefCell::new(bytes.into_iter().map(Some).collect());
        Rc::new(Self { bytes, is_pooled, last: RefCell::new(None) })
    }
}

/// Says how `seen` differs from `expected`, if it does.
pub fn faults(seen: &[u8], expected: &[Byte]) -> Option<String> {
    assert_eq!(seen.len(), expected.len());
    let wrong = Vec::from_iter(
        (0..seen.len()).filter(|at| expected[*at].is_some_and(|it| it != seen[*at])),
    );
    let first = wrong.first()?;
    let last = wrong.last()?;
    let some = Vec::from_iter(wrong.iter().take(8).map(|at| (seen[*at], expected[*at].unwrap())));
    Some(format!("{} wrong bytes from {first} to {last}, such as {some:?}", wrong.len()))
}

impl Place {
    pub fn is_empty(&self) -> bool {
        self.addresses.is_empty()
    }

    pub fn get(&self) -> Vec<Byte> {
        let bytes = self.of.bytes.borrow();
        self.addresses.iter().map(|at| bytes[*at]).collect()
    }

    fn put(&self, values: impl IntoIterator<Item = Byte>) {
        let mut bytes = self.of.bytes.borrow_mut();
        self.addresses.iter().zip(values).for_each(|(at, byte)| bytes[*at] = byte);
    }

    /// Repeats `pattern` over it.
    pub fn set(&self, pattern: &[u8]) {
        self.put(pattern.iter().cycle().map(|byte| Some(*byte)));
    }

    pub fn copy_from(&self, source: &Self) {
        self.put(source.get());
    }

    /// Adds `terms` to its bytes, one each.
    pub fn add(&self, terms: Vec<Byte>) {
        self.put(
            self.get().into_iter().zip(terms).map(|(byte, term)| Some(byte?.wrapping_add(term?))),
        );
    }

    pub fn forget(&self) {
        self.put(std::iter::repeat(None));
    }

    #[track_caller]
    pub fn check(&self, seen: &[u8]) {
        assert_eq!(faults(seen, &self.get()), None);
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.of, &other.of)
            && self.addresses.iter().any(|at| other.addresses.binary_search(at).is_ok())
    }
}

impl Block {
    pub fn random(random: &mut Random, size: [usize; 3], extent: [usize; 3]) -> Self {
        Self { origin: [0, 1, 2].map(|axis| random.start(size[axis], extent[axis])), size }
    }

    pub fn region(self) -> Region {
        Region::new(self.origin, self.size)
    }

    pub fn addresses(
        self,
        start: usize,
        element: usize,
        [width, height]: [usize; 2],
    ) -> Vec<usize> {
        let Self { origin: [x, y, z], size } = self;
        let rows = (z..z + size[2]).flat_map(|z| (y..y + size[1]).map(move |y| z * height + y));
        let firsts = rows.map(|row| start + (row * width + x) * element);
        firsts.flat_map(|first| first..first + size[0] * element).collect()
    }
}

impl ModelBuffer {
    pub fn new(real: Buffer<u8>, of: Rc<Allocation>) -> Self {
        Self { real, of, start: 0, is_adopted: false }
    }

    pub fn place(&self, range: Range<usize>) -> Place {
        Place { of: self.of.clone(), addresses: range.map(|at| self.start + at).collect() }
    }

    pub fn whole(&self) -> Place {
        self.place(0..self.real.len())
    }

    pub fn block(&self, block: Block, [width, height, _]: [usize; 3]) -> Place {
        Place { of: self.of.clone(), addresses: block.addresses(self.start, 1, [width, height]) }
    }

    pub fn describe(&self) -> String {
        format!("buffer {:p}+{} of {}", self.of, self.start, self.real.len())
    }
}

impl ModelImage {
    pub fn place(&self, block: Block) -> Place {
        let addresses = block.addresses(self.start, self.pixel, [self.pitch, self.extent[1]]);
        Place { of: self.of.clone(), addresses }
    }

    pub fn whole(&self) -> Block {
        Block { origin: [0; 3], size: self.extent }
    }

    pub fn describe(&self) -> String {
        let Self { kind, of, start, extent, pixel, pitch, .. } = self;
        format!("{kind} {:p}+{start} of {extent:?} × {pixel}, pitch {pitch}", *of)
    }
}
