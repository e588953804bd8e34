//! Which cures are offered, and which stand after verifying.

use offsetbench_report::analysis::{CureSetting, Tunable};

use super::replay::{GLIBC, Replay, rounded, window};
use crate::cure::{Cure, NoCure, Surroundings, Variable};
use crate::findings::CheckFindings;
use crate::stack::{CLibrary, GlibcBuild};
use crate::timed_cure::{Gain, TimedCure};
use crate::verify::{EXTRA_RUNS, conclude, runs_to_verify};
use crate::zones::Zones;

/// Each cure's settings and its ceiling.
fn cures(findings: &CheckFindings) -> Vec<(String, f64)> {
    let cure = |cure: &Cure| {
        assert_eq!((cure.speedup.low, cure.speedup.likely), (1.0, cure.speedup.high));
        (Vec::from_iter(cure.environment.values().cloned()).join(" "), rounded(cure.speedup.high))
    };
    findings.cures.iter().map(cure).collect()
}

#[test]
fn a_large_copy_gets_both_thresholds() {
    let found = Replay::new().copies("large", 80, 64).idle(20).findings();
    assert_eq!(cures(&found), [(Tunable::BOTH_OFF.setting().to_owned(), 2.778)]);
    assert_eq!(runs_to_verify(&found.cures), *EXTRA_RUNS.start());
}

#[test]
fn copies_and_reads_are_cured_together_and_settings_are_kept() {
    let environment =
        [(Variable::Tunables, "mine=1".into()), (Variable::Preload, "mine.so".into())];
    let mut replay = Replay::new().copies("memcpy", 40, 8).copies("read", 40, 8).idle(20);
    replay.surroundings = Surroundings { environment: environment.into(), has_jemalloc: true };
    let (found, tunables) =
        (replay.findings(), format!("mine=1:{}", Tunable::REP_MOVSB_OFF.setting()));
    assert_eq!(
        cures(&found),
        [
            (format!("{tunables} mine.so:{}", CureSetting::Jemalloc.value()), 4.167),
            (format!("{tunables}:{}", CureSetting::NoMmap.value()), 4.167),
            (tunables, 1.613),
        ]
    );
    assert_eq!(runs_to_verify(&found.cures), *EXTRA_RUNS.end());
}

#[test]
fn a_read_gets_an_allocator_and_nothing_is_preloaded_into_a_static_program() {
    let offered = |is_static, has_jemalloc| {
        let mut replay = Replay::new().play("read");
        replay.library = CLibrary::Glibc(GlibcBuild { is_static, ..GLIBC });
        replay.surroundings.has_jemalloc = has_jemalloc;
        let found = replay.findings();
        (
            Vec::from_iter(cures(&found).into_iter().map(|(settings, _)| settings)).join(" "),
            found.lacks_jemalloc,
        )
    };
    assert_eq!(offered(false, true), ("libjemalloc.so.2 glibc.malloc.mmap_max=0".into(), false));
    assert_eq!(offered(false, false), ("glibc.malloc.mmap_max=0".into(), true));
    assert_eq!(offered(true, true), ("glibc.malloc.mmap_max=0".into(), false));
}

#[test]
fn where_no_setting_fits_the_reason_is_given() {
    let why = |library, name, tunables: &str| {
        let mut replay = Replay::new().copies(name, 100, 8);
        replay.library = library;
        replay.surroundings.environment.insert(Variable::Tunables, tunables.into());
        let found = replay.findings();
        assert_eq!(found.cure.is_none(), found.no_cure.is_some());
        found.no_cure
    };
    let [shared, linked_in, old] =
        [GLIBC, GlibcBuild { is_static: true, ..GLIBC }, GlibcBuild { tunable: None, ..GLIBC }]
            .map(CLibrary::Glibc);
    assert_eq!(why(CLibrary::Musl, "musl", ""), Some(NoCure::Musl));
    assert_eq!(why(old, "memcpy", ""), Some(NoCure::NoTunables));
    assert_eq!(why(shared, "inlined", ""), Some(NoCure::NotMemcpy));
    assert_eq!(why(linked_in, "inlined", ""), Some(NoCure::NotMemcpy));
    assert_eq!(why(shared, "memcpy", Tunable::REP_MOVSB_OFF.setting()), Some(NoCure::AlreadySet));
}

#[test]
fn a_distance_is_said_to_vary_only_if_enough_samples_show_it() {
    let why = |replay: Replay| replay.idle(50).findings().no_cure;
    assert_eq!(why(Replay::new().copies("read", 9, 8)), Some(NoCure::TooFewSamples));
    assert_eq!(why(Replay::new().copies("read", 10, 8)), None);
    let varying = Replay::new().copies("read", 10, 8).copies("read", 10, 12);
    assert_eq!(why(varying), Some(NoCure::Unsteady));
}

#[test]
fn no_cure_is_offered_where_the_ceiling_is_under_five_percent() {
    let offered = |slow| {
        let found = Replay::new().copies("memcpy", slow, 8).idle(1000 - slow).findings();
        (rounded(found.speedup.unwrap()), found.cure.is_some(), found.no_cure)
    };
    assert_eq!([offered(49), offered(51)], [(1.049, false, None), (1.051, true, None)]);
}

#[test]
fn no_cure_is_offered_that_reaches_too_few_of_the_slow_copies() {
    let found = Replay::new().copies("memcpy", 40, 8).copies("read", 30, 8).idle(930).findings();
    assert_eq!(
        (found.has_gain(), found.cure, found.no_cure),
        (true, None, Some(NoCure::TooLittleGain))
    );
}

#[test]
fn a_window_of_another_cpu_gets_its_cure_and_no_gain_is_claimed() {
    let replay = Replay::within(Zones::given(window(1, 31))).play("memcpy");
    let found = replay.findings_on(&mut |_, _| Some(1.0));
    assert_eq!(cures(&found), [(Tunable::REP_MOVSB_OFF.setting().to_owned(), 1.0)]);
    assert!(!found.has_gain());
}

#[test]
fn after_verifying_only_a_cure_that_won_every_round_stands() {
    let timed = |name: &str, lowest, median| TimedCure {
        environment: [(Variable::Preload, name.to_owned())].into(),
        gain: Some(Gain { lowest, median, highest: 9.0 }),
        in_window: None,
        odd_end: None,
    };
    let concluded = |timed_cures| {
        let mut found = Replay::new().play("memcpy").findings();
        conclude(&mut found, timed_cures);
        (found.cure.map(|cure| cure[&Variable::Preload].clone()), found.verified_speedup)
    };
    assert_eq!(concluded(vec![timed("unsure", 0.9, 3.0)]), (None, Some(3.0)));
    let both = vec![timed("unsure", 0.9, 3.0), timed("sure", 1.1, 1.2)];
    assert_eq!(concluded(both), (Some("sure".into()), Some(1.2)));
}
