//! Picking a device, making queues and setting the performance mode.

use crate::*;
use cl_info::environment::{
    EnvironmentBuilder, Performance, PerformanceControl, ProfilingQueue, ProgramCache,
};
use cl_info::spec::{QueueFlags, QueueProperties};
use cl_info::{Context, Preferred, Priority, Queue, Throttle};

fn builder() -> EnvironmentBuilder {
    Environment::builder().cache(CacheSettings::in_memory())
}

fn parts(context: &Context) -> (Queue, ProfilingQueue, ProgramCache) {
    let queue = || Queue::builder(context, &device()).profiling(true).build().unwrap();
    let cache = ProgramCache::new(context, &device(), CacheSettings::in_memory()).unwrap();
    (queue(), ProfilingQueue::new(queue()).unwrap(), cache)
}

#[test]
fn a_failure_says_why_each_device_was_rejected() {
    let outcome = builder()
        .device(&device())
        .require("a name", |device| Ok(!device.name()?.is_empty()))
        .require_extension("cl_none_such")
        .require("job slots", |device| Ok(device.job_slots_arm()? > u32::MAX - 1))
        .build();
    let text = fails(outcome, ErrorKind::NoDevice, device().name().unwrap()).to_string();
    assert!(text.contains("it lacks cl_none_such; it lacks job slots"), "{text}");
    assert!(!text.contains("lacks a name"), "{text}");
}

#[test]
fn the_variable_narrows_the_devices_unless_one_is_given() {
    // A child's own variable may pick nothing, so it is told which device is under test.
    let role = role();
    let place = std::env::var("CL_INFO_TEST_PLACE").unwrap_or_else(|_| device::place());
    let device = || place.parse::<cl_info::Selector>().unwrap().devices().unwrap().remove(0);
    let name = device().name().unwrap().to_owned();
    match role.as_deref() {
        Some(selector) if selector == place => {
            assert_eq!(builder().build().unwrap().device(), &device());
            let lacking = builder().require_extension("cl_none_such").build();
            fails(lacking, ErrorKind::NoDevice, &format!("{place} {name}: it lacks cl_none_such"));
        }
        Some(" ") => drop(run_add(&builder().build().unwrap(), 1)),
        Some(_) => {
            let why = format!("{place} {name}: CL_INFO_DEVICE=9:9 does not pick it");
            fails(builder().build(), ErrorKind::NoDevice, &why);
            builder().device(&device()).build().unwrap();
        }
        None => [place.as_str(), " ", "9:9"].into_iter().for_each(|selector| {
            let test = "setup::the_variable_narrows_the_devices_unless_one_is_given";
            let variables = [("CL_INFO_DEVICE", selector), ("CL_INFO_TEST_PLACE", &place)];
            passed(rerun(test, selector).envs(variables).output());
        }),
    }
}

#[test]
fn queue_settings_reach_the_queue_and_leave_profiling_in_order() {
    let env = builder().device(&device()).queue(|queue| queue.out_of_order(Preferred(true)));
    let (env, unordered) = (env.build().unwrap(), QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE);
    let offered = device().queue_on_host_properties().unwrap() & unordered;
    assert_eq!(env.queue().properties().unwrap(), offered);
    assert_eq!(env.profiling_queue().queue().properties().unwrap(), QueueFlags::PROFILING_ENABLE);

    let impossible = builder().device(&device()).queue(|queue| queue.job_slot_arm(99)).build();
    fails(impossible, ErrorKind::Unsupported, "CL_QUEUE_JOB_SLOT_ARM");
}

#[test]
fn parts_must_share_a_context() {
    let contexts = [(); 2].map(|()| Context::new(&device()).unwrap());
    for (timed, cached, odd) in [(1, 0, "profiling queue"), (0, 1, "cache")] {
        let (queue, profiling) = (parts(&contexts[0]).0, parts(&contexts[timed]).1);
        let mixed = Environment::from_parts(queue, profiling, parts(&contexts[cached]).2);
        fails(mixed, ErrorKind::InvalidArgument, odd);
    }
    let (queue, profiling, cache) = parts(&contexts[0]);
    let mut env = Environment::from_parts(queue.clone(), profiling, cache).unwrap();
    run_add(&env, 1);
    if env.choices().performance_control().value == Some(PerformanceControl::QueueHints) {
        fails(env.set_performance(Performance::Low), ErrorKind::Unsupported, "made elsewhere");
    }
    assert_eq!(env.queue(), &queue);

    let foreign = &*Box::leak(Box::new((contexts[1].clone(), device())));
    let swapped = builder().device(&device()).queue(|_| Queue::builder(&foreign.0, &foreign.1));
    fails(swapped.build(), ErrorKind::InvalidArgument, "another context");
}

#[test]
fn what_an_environment_made_outlives_it() {
    let env = in_memory();
    let (add, queue) = (run_add(&env, 1).kernel("add").unwrap(), env.queue().clone());
    let x = env.buffer(&[4]).unwrap();
    // SAFETY: the one work-item touches the one element.
    unsafe { env.profiling_queue().launch("unread", &add, 1, (&env.buffer(&[0]).unwrap(),)) }
        .unwrap();
    std::thread::spawn(move || drop(env)).join().unwrap();
    // SAFETY: as above.
    unsafe { add.launch(&queue, 1, (&x,)) }.unwrap();
    assert_eq!(x.to_vec(&queue).unwrap(), [5]);
}

#[test]
fn clones_share_the_queues_and_the_cache() {
    let env = in_memory();
    let mut clone = env.clone();
    assert!(clone.queue() == env.queue() && std::ptr::eq(clone.cache(), env.cache()));
    assert!(std::ptr::eq(clone.profiling_queue(), env.profiling_queue()));
    let (queue, means) = (env.queue().clone(), clone.set_performance(Performance::Low).ok());
    assert_eq!(*clone.queue() != queue, means == Some(PerformanceControl::QueueHints));
    run_add(&env, 1);
    drop(env);
    run_add(&clone, 1);
    assert_eq!(clone.cache().stats().built, 1);
}

#[test]
fn performance_modes_act_or_say_why_not() {
    let mut env = in_memory();
    let control = env.choices().performance_control().value;
    let modes = [
        (Performance::High, Priority::High, Throttle::High),
        (Performance::Low, Priority::Low, Throttle::Low),
        (Performance::Default, Priority::Medium, Throttle::Medium),
    ];
    for (mode, priority, throttle) in modes {
        let outcome = env.set_performance(mode);
        match control {
            Some(control) => assert_eq!(outcome.unwrap(), control),
            None => drop(fails(outcome, ErrorKind::Unsupported, "none of cl_qcom_perf_hint")),
        }
        let hinted =
            |name| control == Some(PerformanceControl::QueueHints) && device().supports(name);
        let granted = env.queue().granted();
        let expected = hinted("cl_khr_priority_hints").then_some(priority);
        assert_eq!(granted.get(QueueProperties::PRIORITY_KHR), expected);
        let expected = hinted("cl_khr_throttle_hints").then_some(throttle);
        assert_eq!(granted.get(QueueProperties::THROTTLE_KHR), expected);
        run_add(&env, 1);
        ProfilingQueue::new(env.profiling_queue().queue().clone()).unwrap();
    }
}

/// Runs on a stand-in for an Adreno's OpenCL library, which is compiled here.
#[test]
fn an_adreno_goes_before_a_cpu_and_gets_the_context_hint() {
    if role().is_none() {
        let dir = tempfile::tempdir().unwrap();
        let library = dir.path().join(format!("adreno{}", std::env::consts::DLL_SUFFIX));
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/environment/adreno/library.rs");
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.args(["--edition=2024", "--crate-type=cdylib", source, "-o"]).arg(&library);
        assert!(rustc.status().unwrap().success());
        let test = "setup::an_adreno_goes_before_a_cpu_and_gets_the_context_hint";
        return passed(rerun(test, "adreno").env("CL_INFO_LIBRARY", library).output());
    }
    let mut env = builder().build().unwrap();
    assert_eq!(env.device().name().unwrap(), "Adreno(TM) 650");
    let modes =
        [(Performance::Low, 0x40C5), (Performance::High, 0x40C3), (Performance::Default, 0x40C4)];
    for (mode, hint) in modes {
        assert_eq!(env.set_performance(mode).unwrap(), PerformanceControl::ContextHint);
        assert_eq!(env.context().reference_count().unwrap(), hint);
    }
    // It does not say which driver it is.
    fails(env.cache().export(), ErrorKind::Driver, "unknown device");
    let cpu = builder().require("a CPU", |device| Ok(device.name()? == "CPU")).build().unwrap();
    assert_eq!(cpu.device().name().unwrap(), "CPU");
}
