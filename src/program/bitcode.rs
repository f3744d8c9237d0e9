//! The names that compiled code defines, where it is LLVM bitcode.
//!
//! Oclgrind's linker ends the process when two units define one name, so we look first.

const MODULE_BLOCK: u64 = 8;
const STRINGS_BLOCK: u64 = 23;
const VARIABLE_RECORD: u64 = 7;
const FUNCTION_RECORD: u64 = 8;
const EXTERNAL_LINKAGE: u64 = 0;

/// The functions and variables that other units can see, or `None` if `binary` is anything else.
pub(crate) fn defined_names(binary: &[u8]) -> Option<Vec<String>> {
    let mut bits = Bits { bytes: binary.strip_prefix(b"BC\xC0\xDE")?, at: 0 };
    let (mut places, mut strings) = (Vec::new(), None);
    while strings.is_none() {
        // Only blocks stand at the top.
        bits.fixed(2)?;
        let (id, width, end) = bits.block()?;
        if id == MODULE_BLOCK || id == STRINGS_BLOCK {
            bits.records(width, &mut |record, blob| match *record {
                _ if id == STRINGS_BLOCK => strings = Some(blob),
                [FUNCTION_RECORD, start, len, _, _, 0, EXTERNAL_LINKAGE, ..]
                | [VARIABLE_RECORD, start, len, _, _, 1..=u64::MAX, EXTERNAL_LINKAGE, ..] => {
                    places.push((start as usize, len as usize));
                }
                _ => {}
            })?;
        }
        bits.at = end;
    }
    let name =
        |(start, len)| Some(String::from_utf8_lossy(strings?.get(start..)?.get(..len)?).into());
    places.into_iter().map(name).collect()
}

struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

/// One step of an abbreviation, which says how a record is packed.
#[derive(Clone, Copy)]
enum Step {
    Literal(u64),
    Fixed(u64),
    Variable(u64),
    /// Of the next step.
    Array,
    Blob,
}

impl<'a> Bits<'a> {
    fn fixed(&mut self, width: u64) -> Option<u64> {
        (0..width).try_fold(0, |value, place| {
            let bit = self.bytes.get(self.at / 8)? >> (self.at % 8) & 1;
            self.at += 1;
            Some(value | u64::from(bit).checked_shl(place as u32)?)
        })
    }

    /// In chunks of `width`, whose top bit says that another follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let (mut value, mut shift, width) = (0, 0, width.checked_sub(1)?);
        loop {
            value |= self.fixed(width)?.checked_shl(shift)?;
            shift += width as u32;
            if self.fixed(1)? == 0 {
                return Some(value);
            }
        }
    }

    /// A count of things, each of which is to take a bit or more.
    fn count(&mut self, width: u64) -> Option<usize> {
        usize::try_from(self.variable(width)?).ok().filter(|count| count / 8 <= self.bytes.len())
    }

    /// The head of a block: its kind, the width of its marks, and where it ends.
    fn block(&mut self) -> Option<(u64, u64, usize)> {
        let (id, width) = (self.variable(8)?, self.variable(4)?);
        self.at = self.at.next_multiple_of(32);
        let words = self.fixed(32)? as usize;
        Some((id, width, words.checked_mul(32)?.checked_add(self.at)?))
    }

    /// Shows `take` each record of a block, with its blob. Inner blocks are passed over.
    fn records(&mut self, width: u64, take: &mut dyn FnMut(&[u64], &'a [u8])) -> Option<()> {
        let plain = [Step::Variable(6), Step::Array, Step::Variable(6)];
        let mut abbreviations = vec![plain.to_vec()];
        loop {
            match self.fixed(width)? {
                0 => return Some(()),
                1 => self.at = self.block()?.2,
                2 => abbreviations
                    .push((0..self.count(5)?).map(|_| self.step()).collect::<Option<_>>()?),
                mark => {
                    let (record, blob) = self.record(abbreviations.get(mark as usize - 3)?)?;
                    take(&record, blob);
                }
            }
        }
    }

    fn step(&mut self) -> Option<Step> {
        if self.fixed(1)? == 1 {
            return self.variable(8).map(Step::Literal);
        }
        match self.fixed(3)? {
            1 => self.variable(5).map(Step::Fixed),
            2 => self.variable(5).map(Step::Variable),
            3 => Some(Step::Array),
            4 => Some(Step::Fixed(6)),
            5 => Some(Step::Blob),
            _ => None,
        }
    }

    fn record(&mut self, steps: &[Step]) -> Option<(Vec<u64>, &'a [u8])> {
        let (mut record, mut blob, mut steps) = (Vec::new(), &[][..], steps.iter());
        while let Some(mut step) = steps.next() {
            let mut times = 1;
            if let Step::Array = step {
                (times, step) = (self.count(6)?, steps.next()?);
            }
            for _ in 0..times {
                match *step {
                    Step::Literal(value) => record.push(value),
                    Step::Fixed(width) => record.push(self.fixed(width)?),
                    Step::Variable(width) => record.push(self.variable(width)?),
                    Step::Array => return None,
                    Step::Blob => {
                        let (len, start) = (self.count(6)?, self.at.next_multiple_of(32) / 8);
                        blob = self.bytes.get(start..)?.get(..len)?;
                        self.at = (start + len).next_multiple_of(4) * 8;
                    }
                }
            }
        }
        Some((record, blob))
    }
}
