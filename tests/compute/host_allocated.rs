//! Only memory that has been measured to be fast is relied on. The strict driver has each kind.

use crate::strict::Strict;
use crate::*;
use cl_info::Pinned;

/// Enough for one `to_vec` to start staging.
const LEN: usize = 40 << 20;

/// Runs `test` on a strict GPU with these words, in a process of its own.
fn on_strict(words: &str, test: impl FnOnce(&Rig, Strict) -> Outcome) -> Outcome {
    let rig = Rig::new();
    let Some(strict) = Strict::of(&rig.context) else {
        skip("only the strict driver has every kind of mapped memory");
        return Ok(());
    };
    if child::is_child() {
        return test(&rig, strict);
    }
    child::rerun(None, &[("STRICT_DRIVER", words.as_ref())]);
    Ok(())
}

/// How many mappings the driver is asked for by staging, `Pinned`, and `write_with` with `read_with`.
fn mappings_by_each_way(rig: &Rig, strict: Strict) -> cl_info::Result<[u64; 3]> {
    let (queue, mappings) = (rig.second_queue(), || strict.count("calls=clEnqueueMapBuffer"));
    rig.context.set_staging(cl_info::memory::Staging::default().threads(2));
    // This has the context measure.
    drop(Pinned::<u8>::zeros(&queue, 1)?);
    let buffer = Buffer::<u8>::builder(&rig.context).in_place().zeros(LEN)?;

    let start = mappings();
    assert!(buffer.to_vec(&queue)? == vec![0; LEN]);
    let after_staging = mappings();

    let mut host = Pinned::<u8>::zeros(&queue, 1 << 20)?;
    host.fill(3);
    buffer.write(&queue, 0, &host)?;
    assert_eq!(host.as_raw().is_null(), mappings() == after_staging);
    let after_pinning = mappings();

    assert_eq!(buffer.read_with(&queue, .., |all| (all[0], all[LEN - 1]))?, (3, 0));
    buffer.write_with(&queue, .., |all| all.fill(7))?;
    assert!(buffer.read_with(&queue, .., |all| *all == *vec![7; LEN])?);
    Ok([after_staging - start, after_pinning - after_staging, mappings() - after_pinning])
}

#[test]
fn slow_mapped_memory_is_never_used() -> Outcome {
    on_strict("gpu mapped=slow", |rig, strict| {
        mappings_by_each_way(rig, strict).map(|counts| assert_eq!(counts, [0; 3]))
    })
}

#[test]
fn slow_mapped_memory_is_not_used_in_place_on_an_integrated_gpu() -> Outcome {
    on_strict("integrated mapped=slow", |rig, strict| {
        mappings_by_each_way(rig, strict).map(|counts| assert_eq!(counts, [0; 3]))
    })
}

#[test]
fn an_integrated_gpu_with_fast_mapped_memory_works_in_place() -> Outcome {
    on_strict("integrated", |rig, strict| {
        mappings_by_each_way(rig, strict).map(|counts| assert_eq!(counts, [0, 1, 3]))
    })
}

#[test]
fn no_memory_of_the_card_is_taken_where_transfers_gain_nothing() -> Outcome {
    on_strict("gpu mapped=card", |rig, strict| {
        mappings_by_each_way(rig, strict).map(|counts| assert_eq!(counts, [0; 3]))
    })
}

#[test]
fn memory_that_is_measured_to_be_pinned_is_used() -> Outcome {
    on_strict("gpu mapped=pinned", |rig, strict| {
        let counts = mappings_by_each_way(rig, strict)?;
        assert!(counts.iter().all(|count| *count > 0), "{counts:?}");
        Ok(())
    })
}
