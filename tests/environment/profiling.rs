//! Timing and tuning.

use crate::*;
use cl_info::Grid;
use cl_info::environment::{ProfilingQueue, Report, Timing};
use serde_json::{Value, json};
use std::time::Duration;

fn events(report: &Report) -> Vec<Value> {
    let trace: Value = serde_json::from_str(&report.chrome_trace()).unwrap();
    trace["traceEvents"].as_array().unwrap().clone()
}

#[test]
fn labelled_commands_run_as_often_as_reported() {
    let env = in_memory();
    let (add, x) = (run_add(&env, 1).kernel("add").unwrap(), env.buffer(&[9; 8]).unwrap());
    let timer = env.profiling_queue();
    timer.record("clear", &x.fill(timer.queue(), .., 0).unwrap()).unwrap();
    // SAFETY: each work-item touches one element.
    unsafe {
        timer.launch("add", &add, 8, (&x,)).unwrap();
        timer.repeat("add", 2, &add, 8, (&x,)).unwrap();
        timer.repeat("many", 130, &add, 8, (&x,)).unwrap();
        fails(timer.repeat("never", 0, &add, 8, (&x,)), ErrorKind::InvalidArgument, "never");
        fails(timer.launch("wrong", &add, 8, ()), ErrorKind::InvalidArgument, "1 arguments");
    }
    let report = timer.report().unwrap();
    assert_eq!(x.to_vec(env.queue()).unwrap(), [133; 8]);
    let runs = Vec::from_iter(report.timings().iter().map(|it| (it.label.as_str(), it.runs)));
    assert_eq!(runs, [("clear", 1), ("add", 1), ("add", 2), ("many", 130)]);
    assert_eq!((report.by_label().len(), events(&report).len()), (3, 4));
    assert!(timer.report().unwrap().timings().is_empty());
}

#[test]
fn only_a_profiling_queue_and_its_own_events_are_taken() {
    let env = in_memory();
    fails(ProfilingQueue::new(env.queue().clone()), ErrorKind::InvalidArgument, "profiling on");
    let other = env.queue().marker().unwrap();
    fails(env.profiling_queue().record("other", &other), ErrorKind::InvalidArgument, "other");
    other.wait().unwrap();
}

#[test]
fn reversed_and_zero_stamps_do_not_wrap() {
    let stamps =
        [("a", 1000, 3500, 2), ("b", 9000, 8000, 1), ("a", 0, 7000, 3), ("c", 5000, 9001, 1)];
    let report = Report::from_iter(
        stamps.map(|(label, start, end, runs)| Timing::new(label, start, end, runs)),
    );
    let nanos = Duration::from_nanos;
    assert_eq!((report.total(), report.span()), (nanos(6501), nanos(8001)));
    let totals = report.by_label();
    let totals =
        Vec::from_iter(totals.iter().map(|it| (&*it.label, it.runs, it.untimed, it.mean())));
    assert_eq!(
        totals,
        [("c", 1, 0, Some(nanos(4001))), ("a", 5, 3, Some(nanos(1250))), ("b", 1, 1, None)]
    );
    assert!(report.to_string().contains("a (3 without usable time stamps)"), "{report}");
    let placed = Value::from_iter(events(&report).iter().map(|it| json!([it["ts"], it["dur"]])));
    assert_eq!(placed, json!([[0.0, 2.5], [2.5, 0.0], [2.5, 0.0], [4.0, 4.001]]));

    assert_eq!(Timing::new("placeholder", 2, 3, 1).duration(), None);
    let extreme =
        Report::from_iter([0, u32::MAX, 0].map(|runs| Timing::new("", 10, u64::MAX, runs)));
    assert_eq!(extreme.total(), nanos(u64::MAX - 10) * 3);
    assert!(extreme.to_string().contains("4294967295") && events(&extreme).len() == 3);
    assert_eq!((Report::default().span(), events(&Report::default()).len()), (Duration::ZERO, 0));
}

#[test]
fn any_label_survives_the_trace() {
    let label: String = ('\0'..='\u{a0}').chain("é\u{2028}😀".chars()).collect();
    assert_eq!(events(&Report::from_iter([Timing::new(&label, 1, 2, 1)]))[0]["name"], label);
}

#[test]
fn candidates_divide_the_grid_and_fit_the_kernel() {
    let env = in_memory();
    let (add, timer) = (run_add(&env, 1).kernel("add").unwrap(), env.profiling_queue());
    let groups = |kernel, grid: Grid| {
        let found = timer.work_groups(kernel, grid).unwrap();
        assert!(found.iter().all(|it| it.global_size() == grid.global_size()));
        Vec::from_iter(found.iter().map(|it| it.local_size().unwrap().to_vec()))
    };
    let most = add.work_group_info(env.device()).unwrap().work_group_size().unwrap();
    let fitting = |all: &[&[usize]]| {
        Vec::from_iter(
            all.iter().filter(|it| it.iter().product::<usize>() <= most).map(|it| it.to_vec()),
        )
    };
    assert_eq!(groups(&add, 96.into()), fitting(&[&[32], &[48], &[96]]));
    assert_eq!(groups(&add, [8, 8].into()), fitting(&[&[8, 4], &[4, 8], &[8, 8]]));
    assert_eq!(groups(&add, [3, 1, 2].into()), [[3, 1, 2]]);
    assert_eq!(groups(&add, 1_000_003.into()), [[1]]);
    assert_eq!(groups(&add, 0.into()), [[1]]);
    let sizes =
        groups(&add, [1 << 20; 3].into()).into_iter().map(|it| it.iter().product::<usize>());
    assert_eq!(sizes.max(), Some(1 << most.ilog2()));

    let source = format!("__attribute__((reqd_work_group_size(4, 1, 1))) {ADD}");
    let fixed = env.program(&source, "-DSTEP=1").unwrap().kernel("add").unwrap();
    assert_eq!(groups(&fixed, 96.into()), [[4]]);
}

#[test]
fn tuning_warms_up_and_passes_over_what_the_driver_refuses() {
    let env = in_memory();
    let (add, x) = (run_add(&env, 1).kernel("add").unwrap(), env.buffer(&[0; 64]).unwrap());
    let timer = env.profiling_queue();
    let [half, whole, huge] = [16, 32, 1 << 20].map(|size| Grid::new([64]).local([size]));
    // SAFETY: each work-item touches one element.
    let tune = |candidates: &[Grid]| unsafe { timer.tune(&add, candidates, (&x,)) };
    timer.record("earlier", &timer.queue().marker().unwrap()).unwrap();

    let tuned = tune(&[half, huge, whole]).unwrap();
    assert_eq!(Vec::from_iter(tuned.times.iter().map(|it| it.0)), [half, whole]);
    assert_eq!(tuned.best, tuned.times.iter().min_by_key(|it| it.1).unwrap().0);
    assert_eq!(tune(&[half]).unwrap().best, half);
    fails(tune(&[]), ErrorKind::InvalidArgument, "at least one");
    assert!(tune(&[huge, huge]).unwrap_err().to_string().contains("no candidate ran"));
    assert_eq!(x.to_vec(timer.queue()).unwrap(), [8; 64]);
    assert_eq!(timer.report().unwrap().timings().len(), 1);
}

#[test]
fn a_winner_is_kept_for_its_program_and_candidates() {
    let dir = tempfile::tempdir().unwrap();
    let candidates = [16, 32].map(|size| Grid::new([64]).local([size]));
    // The winner, and how many times the kernel ran.
    let tune = |env: &Environment, step, candidates: &[Grid]| {
        let (add, x) = (run_add(env, step).kernel("add").unwrap(), env.buffer(&[0; 64]).unwrap());
        // SAFETY: each work-item touches one element.
        let tuned = unsafe { env.tune(&add, candidates, (&x,)) }.unwrap();
        (tuned.best, x.to_vec(env.queue()).unwrap()[0] / step)
    };
    let (best, runs) = tune(&on_disk(dir.path()), 1, &candidates);
    assert_eq!(runs, 8);

    let (later, shipped) = (on_disk(dir.path()), in_memory());
    assert_eq!(tune(&later, 1, &candidates), (best, 0));
    // SAFETY: the bytes are an export of our own.
    unsafe { shipped.cache().import(&later.cache().export().unwrap()) }.unwrap();
    assert_eq!(tune(&shipped, 1, &candidates), (best, 0));
    assert_eq!(tune(&later, 2, &candidates).1, 8);
    assert_eq!(tune(&later, 1, &[candidates[1], candidates[0]]).1, 8);
}
