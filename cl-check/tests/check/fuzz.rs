//! Damaged kernels give a plan or a refusal, and never a panic. `PROPTEST_CASES` makes the run longer.

use crate::plan;
use cl_check::Plan;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const SOURCES: [&str; 3] = [
    include_str!("../../../tests/checked/right.cl"),
    include_str!("../../../tests/checked/wrong.cl"),
    include_str!("sample.cl"),
];

fn words(source: &str) -> Vec<&str> {
    source
        .split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .flat_map(|piece| {
            let (word, mark) = piece.split_at(
                piece.trim_end_matches(|it: char| !it.is_alphanumeric() && it != '_').len(),
            );
            [word, mark]
        })
        .filter(|word| !word.is_empty())
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_edit_makes_it_panic(source in 0..SOURCES.len(), edits in prop::collection::vec(any::<(Index, Index, u8)>(), 1..24)) {
        let mut words = words(SOURCES[source]);
        let first = words.iter().rposition(|word| *word == "#").unwrap_or(0) + 40;
        for (to, from, kind) in edits {
            let (to, from) = (first + to.index(words.len() - first), from.get(&words));
            // Most edits put a name for a name or a mark for a mark, so that more get past the grammar.
            let is_alike = from.starts_with(char::is_alphanumeric) == words[to].starts_with(char::is_alphanumeric);
            match kind % 8 {
                0 => words[to] = "",
                1 => words.insert(to, from),
                _ if is_alike && !from.trim().is_empty() => words[to] = from,
                _ => {}
            }
        }
        let plan = plan(&words.concat());
        prop_assert_eq!(Plan::from_bytes(&plan.to_bytes()), Some(plan));
    }
}
