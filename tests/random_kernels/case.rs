//! What a seed stands for: a kernel, its launches, and what the model expects of each.

use crate::generate::generate;
use crate::launch::{Described, Launch};
use crate::model::{self, Outcome};
use crate::print::print;
use crate::tree::Unit;
use fastrand::Rng;

/// How many grids and sets of scalars a kernel gets. Most also get a launch that is too short.
const DRAWS: usize = 4;

/// How often to draw in search of a launch of the kind that is wanted.
const ATTEMPTS: usize = 4;

pub struct Trial {
    pub launch: Launch,
    /// The launch must agree with one of these.
    pub outcomes: Vec<Outcome>,
}

impl Trial {
    fn new(unit: &Unit, launch: Launch) -> Self {
        Self { outcomes: model::outcomes(unit, &launch), launch }
    }

    pub fn is_clean(&self) -> bool {
        self.outcomes.iter().all(Outcome::is_clean)
    }

    pub fn surely_faults(&self) -> bool {
        self.outcomes.iter().all(|it| it.is_certain() && !it.fault_lines.is_empty())
    }

    fn is_too_slow(&self) -> bool {
        self.outcomes.iter().any(|it| it.is_too_slow)
    }
}

pub struct Case {
    pub seed: u64,
    pub unit: Unit,
    pub source: String,
    pub trials: Vec<Trial>,
}

impl Case {
    /// An odd seed gives a kernel with a mistake that shows however long its buffers are. An even
    /// one gives a kernel whose launches are all clean, but for those with too little memory.
    pub fn new(seed: u64) -> Self {
        let (mut rng, has_mistake) = (Rng::with_seed(seed), seed % 2 == 1);
        loop {
            let unit = generate(&mut rng, &format!("k{seed}"), has_mistake);
            let source = print(&unit);
            if let Some(trials) = trials(&mut rng, &unit, has_mistake) {
                return Self { seed, unit, source, trials };
            }
        }
    }

    pub fn diverges(&self) -> bool {
        self.trials.iter().flat_map(|it| &it.outcomes).any(|it| it.diverges)
    }

    /// The arguments of a launch, if one is named, and the source with the numbers of its lines.
    pub fn describe(&self, trial: Option<usize>) -> String {
        let launch = trial.map(|it| Described(&self.trials[it].launch, &self.unit).to_string());
        let lines = self.source.lines().zip(1..).map(|(text, line)| format!("{line:3} {text}\n"));
        launch.into_iter().chain(lines).collect()
    }
}

fn trials(rng: &mut Rng, unit: &Unit, has_mistake: bool) -> Option<Vec<Trial>> {
    let mut trials = Vec::new();
    for draw in 0..DRAWS {
        let is_wanted = |trial: &Trial| match has_mistake {
            true if draw == 0 => !trial.is_clean() && trial.outcomes[0].is_certain(),
            true => true,
            false => trial.is_clean(),
        };
        let mut candidates = (0..ATTEMPTS).map(|_| Trial::new(unit, Launch::random(rng, unit)));
        match candidates.find(|it| !it.is_too_slow() && is_wanted(it)) {
            Some(ample) => trials.extend(with_lengths(rng, unit, ample)),
            None if draw == 0 => return None,
            None => {}
        }
    }
    Some(trials)
}

/// The launch with lengths that are often just enough, and again with one of them too short.
fn with_lengths(rng: &mut Rng, unit: &Unit, ample: Trial) -> Vec<Trial> {
    let needs =
        Vec::from_iter(unit.kernel.parameters.iter().enumerate().filter_map(|(index, it)| {
            let element = it.ty.is_pointer().then(|| it.ty.element().size())?;
            let extent = ample.outcomes.iter().map(|it| it.extents[index]).max()?;
            Some((index, extent.next_multiple_of(element), element))
        }));
    // With ample lengths, only a wrong proof can clear the access that faults.
    if ample.outcomes.iter().any(|it| !it.fault_lines.is_empty()) {
        return vec![ample];
    }
    let mut exact = ample.launch.clone();
    for &(index, size, element) in &needs {
        if rng.u8(..10) < 6 {
            exact.shorten(index, if size == 0 && rng.bool() { element } else { size });
        }
    }
    let mut trials = vec![Trial::new(unit, exact)];
    // The output comes first, and is of the least interest.
    let used = Vec::from_iter(needs.iter().filter(|(_, size, _)| *size > 0));
    if let Some(&&(index, size, element)) = rng.choice(used.iter().skip(1)).or(used.first()) {
        let mut short = ample.launch.clone();
        short.shorten(index, size - element);
        trials.push(Trial::new(unit, short));
    }
    // A test of a pointer for null can send the kernel another way.
    trials.retain(|it| !it.is_too_slow());
    trials
}
