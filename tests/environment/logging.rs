//! What the library tells a logger.

use crate::*;
use log::Level;
use std::sync::Mutex;

struct Recorder(Mutex<Vec<(Level, String)>>);

impl log::Log for Recorder {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push((record.level(), record.args().to_string()));
    }

    fn flush(&self) {}
}

static RECORDER: Recorder = Recorder(Mutex::new(Vec::new()));

/// Looks at what was logged since the last call.
#[track_caller]
fn was_logged(expected: &[(Level, &str)]) {
    let records = std::mem::take(&mut *RECORDER.0.lock().unwrap());
    for (level, words) in expected {
        let is_there = records.iter().any(|it| it.0 == *level && it.1.contains(words));
        assert!(is_there, "no {level} with {words:?} in {records:#?}");
    }
}

#[test]
fn the_device_the_cache_and_the_compiler_are_logged() {
    // A process has one logger, and other tests would write to it.
    if role().is_none() {
        return passed(rerun(std::thread::current().name().unwrap(), "logs").output());
    }
    log::set_logger(&RECORDER).unwrap();
    log::set_max_level(log::LevelFilter::Debug);
    let dir = tempfile::tempdir().unwrap();
    let env = on_disk(dir.path());
    was_logged(&[(Level::Info, &format!("{}: it was given", env.device().name().unwrap()))]);

    run_add(&env, 1);
    run_add(&env, 1);
    env.cache().release().unwrap();
    run_add(&env, 1);
    let steps = ["cache miss: no entry", "hit in memory", "stored ", "hit on disk"];
    was_logged(&steps.map(|words| (Level::Debug, words)));

    // The clock also keeps the driver's own cache, which may have no log, out of it.
    let source = format!("#warning take care\nconstant char now[] = __TIME__;\n{ADD}");
    env.program(&source, "-DSTEP=1").unwrap();
    let mut expected = vec![(Level::Debug, "the time of the build")];
    match env.device().platform_info().name().unwrap() {
        "rusticl" => skip("a compiler's warning, since rusticl leaves it out of the log"),
        _ => expected.push((Level::Warn, "take care")),
    }
    was_logged(&expected);

    let file = tempfile::NamedTempFile::new().unwrap();
    run_add(&on_disk(file.path()), 1);
    was_logged(&[(Level::Warn, "program cache: using ")]);
}
