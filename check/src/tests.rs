//! The steps after sampling, on made-up samples and a made-up machine, so that every figure is exact.

use std::time::Duration;

use offsetbench_report::analysis::{Remedy, Tunable};
use offsetbench_report::{Distance, Window};

use super::cure::{Environment, NoCure, Surroundings, Variable};
use super::findings::CheckFindings;
use super::gate::Gate;
use super::gauge::{Basis, Zones};
use super::profile::{ProcessLabel, Profile};
use super::sample::{Activity, Copying, ProcessKey, Sample, Unjudged, Weight};
use super::site::Path;
use super::stack::{CLibrary, Caller, CodeLocation, Frame, GlibcBuild, Linkage, Symbolized};
use super::trial::{Gain, Trial};
use super::verify::conclude;
use offsetbench_measure::calibration::{Baseline, CopyKind, CopyMethod};

const TICK: Duration = Duration::from_millis(1);
const GLIBC: GlibcBuild = GlibcBuild {
    is_static: false,
    tunable: Some(Tunable::REP_MOVSB_OFF),
    tunable_for_large_too: Some(Tunable::BOTH_OFF),
};
/// The object of every stack's first frame. The frames after it are the user's.
const LIBC: usize = 0;

fn window(first: i64, last: i64) -> Window {
    Window::new(Distance::wrapping(first), Distance::wrapping(last))
}

/// Like a Zen 4: a deep window, and a shoulder that only small copies feel.
fn zen_4(kind: CopyKind, distance: Distance, comparison: Baseline) -> Option<f64> {
    let is_cached = kind.span.0 <= 2 << 20;
    Some(match (distance.index(), comparison) {
        (1..=600, Baseline::GainByVectorLoop) if kind.method.is_non_temporal() => 2.0,
        (1..=600, _) if kind.method.is_non_temporal() => 5.0,
        (1..=15, _) if is_cached => 20.0,
        (1..=15, _) => 4.0,
        (16..=31, _) if kind.size.0 <= 8192 => 2.5,
        (16..=31, _) => 1.3,
        _ => 1.0,
    })
}

struct Recorded {
    profile: Profile,
    process: Option<ProcessKey>,
    thread: i32,
    library: CLibrary,
    surroundings: Surroundings,
}

impl Recorded {
    fn new() -> Self {
        let (windows, shoulders) = (vec![window(1, 15)], vec![window(16, 31)]);
        Self {
            profile: Profile::new(Zones { windows, shoulders, basis: Basis::Measured }),
            process: None,
            thread: 1,
            library: CLibrary::Glibc(GLIBC),
            surroundings: Surroundings::default(),
        }
    }

    fn add(&mut self, ticks: u32, activity: Activity, lines: &[u64]) -> &mut Self {
        for _ in 0..ticks {
            self.add_one(Weight::of_one_tick(TICK), activity, lines);
        }
        self
    }

    fn add_one(&mut self, weight: Weight, activity: Activity, lines: &[u64]) {
        let own = lines.iter().map(|&offset| CodeLocation::InObject { object: 1, offset });
        // As in glibc, the distance chooses between two instructions.
        let is_far = matches!(activity, Activity::Copying(copy) if copy.distance.index() >= 512);
        let instruction = CodeLocation::InObject { object: LIBC, offset: is_far.into() };
        let stack = [instruction].into_iter().chain(own).collect();
        let caller = Caller { stack, linkage: Some(Linkage { object: LIBC }) };
        let (process, thread) = (self.process, self.thread);
        self.profile.add(Sample { process, thread, weight, activity, caller });
    }

    fn other(&mut self, ticks: u32) -> &mut Self {
        self.add(ticks, Activity::Other, &[])
    }

    fn findings(&mut self) -> CheckFindings {
        self.findings_on(&mut zen_4)
    }

    fn findings_on(&mut self, machine: &mut super::pricing::Stopwatch<'_>) -> CheckFindings {
        let surroundings = Some(&self.surroundings).filter(|_| self.process.is_none());
        CheckFindings::of(std::mem::take(&mut self.profile), surroundings, machine, |places| {
            let locations = places.iter().flat_map(|slow| &slow.place.caller.stack);
            Symbolized {
                frames: locations.map(|&location| (location, vec![frame(location)])).collect(),
                libraries: [(Linkage { object: LIBC }, self.library)].into(),
            }
        })
    }
}

fn frame(location: CodeLocation) -> Frame {
    match location {
        CodeLocation::InObject { object: 1, offset } => {
            Frame { object: Some("job".into()), line: Some(offset as u32), ..Frame::default() }
        }
        _ => Frame {
            function: Some("__memmove_avx_unaligned_erms".into()),
            object: Some("libc.so.6".into()),
            ..Frame::default()
        },
    }
}

fn copy(method: CopyMethod, distance: u64, bytes: u64) -> Activity {
    Activity::Copying(Copying::new(method, distance, 0, bytes))
}

fn memcpy(distance: u64) -> Activity {
    copy(CopyMethod::RepMovsb, distance, 4096)
}

fn rounded(figure: f64) -> f64 {
    (figure * 1000.0).round() / 1000.0
}

/// Each cure's settings and its likely speedup.
fn cures(findings: &CheckFindings) -> Vec<(String, f64)> {
    let settings =
        |environment: &Environment| Vec::from_iter(environment.values().cloned()).join(" ");
    findings
        .cures
        .iter()
        .map(|cure| (settings(&cure.environment), rounded(cure.speedup.likely)))
        .collect()
}

#[test]
fn shares_are_of_all_the_cpu_time_and_the_gain_follows_from_each_distances_price() {
    let mut recorded = Recorded::new();
    recorded.add(400, memcpy(8), &[1]).add(200, memcpy(16), &[2]).add(100, memcpy(2048), &[3]);
    let found = recorded.add(100, Activity::Unjudged(Unjudged::Sockets), &[]).other(200).findings();
    let sites: Vec<_> =
        found.sites.iter().map(|site| (site.distance.index(), site.share)).collect();
    assert_eq!(sites, [(8, 0.4), (16, 0.2)]);
    let share = found.in_window;
    assert_eq!([share.low, share.share, share.high].map(rounded), [0.569, 0.6, 0.63]);
    assert_eq!(found.unjudged, [(Unjudged::Sockets, 0.1)].into());
    // 95% of 0.4 and 60% of 0.2 are saved.
    assert_eq!(found.speedup.map(rounded), Some(2.0));
}

#[test]
fn a_shoulder_counts_only_for_the_copies_that_are_slow_on_it() {
    let share = |bytes| {
        let activity = copy(CopyMethod::RepMovsb, 16, bytes);
        Recorded::new().add(100, activity, &[1]).findings().in_window.share
    };
    assert_eq!([share(4096), share(65536)], [1.0, 0.0]);
}

#[test]
fn a_heavy_distance_outside_the_sweeps_ranges_is_timed_too_but_not_on_a_clean_cpu() {
    let slow_at_48 = &mut |_, at: Distance, _| Some(if at.index() == 48 { 2.6 } else { 1.0 });
    let mut recorded = Recorded::new();
    let found = recorded.add(100, memcpy(48), &[1]).findings_on(slow_at_48);
    assert_eq!((found.in_window.share, found.sites[0].move_by), (1.0, Some(80)));
    // `findings_on` has left a profile without windows.
    assert!(recorded.add(100, memcpy(48), &[1]).findings_on(slow_at_48).sites.is_empty());
}

#[test]
fn without_any_timing_the_sweep_decides_and_no_gain_is_promised() {
    let mut recorded = Recorded::new();
    recorded.add(50, memcpy(16), &[1]).add(50, memcpy(48), &[2]);
    let found = recorded.findings_on(&mut |_, _, _| None);
    assert_eq!((found.in_window.share, found.speedup), (0.5, Some(1.0)));
}

#[test]
fn one_call_site_is_one_site_and_only_a_steady_one_is_told_to_move() {
    let mut recorded = Recorded::new();
    for distance in 1..=15 {
        recorded.add(20, memcpy(distance), &[1]);
    }
    // This one's slow time is all at one distance, but most of its copies are elsewhere.
    recorded.add(60, memcpy(16), &[2]).add(200, memcpy(1024), &[2]);
    recorded.add(50, memcpy(16), &[3]).add(40, copy(CopyMethod::FileWrite, 8, 65536), &[4]);
    let found = recorded.add(2, memcpy(16), &[5]).findings();
    let moves: Vec<_> = found.sites.iter().map(|site| site.move_by).collect();
    assert_eq!(moves, [None, None, Some(112), Some(-120), None]);
    assert_eq!(found.sites[0].distances, [window(1, 15)]);
}

#[test]
fn one_long_call_is_enough_to_judge_by() {
    let mut recorded = Recorded::new();
    let weight = Weight { ticks: 1900.0, ..Weight::of_one_tick(TICK * 1900) };
    recorded.add_one(weight, copy(CopyMethod::FileRead, 8, 1 << 30), &[1]);
    let found = recorded.other(1).findings();
    assert!(!found.is_too_short() && found.in_window.low > 0.99);
    assert_eq!((found.samples, found.sites[0].move_by), (2, Some(120)));
    assert!(Recorded::new().add(19, memcpy(8), &[1]).findings().is_too_short());
}

#[test]
fn the_range_of_a_gain_widens_when_the_data_may_not_fit_the_caches() {
    let range = |apart: u64| {
        let mut recorded = Recorded::new();
        for source in [0, apart] {
            let copying = Copying::new(CopyMethod::RepMovsb, source + 8, source, 4096);
            recorded.add(25_000, Activity::Copying(copying), &[1]);
        }
        let (low, high) = recorded.other(50_000).findings().speedup_range.unwrap();
        [low, high].map(rounded)
    };
    assert_eq!([range(4096), range(1 << 30)], [[1.894, 1.916], [1.594, 1.916]]);
}

#[test]
fn each_cure_gets_its_own_prediction() {
    let large = copy(CopyMethod::NonTemporal4Pages, 64, 1 << 20);
    let found = Recorded::new().add(80, large, &[1]).other(20).findings();
    assert_eq!((found.sites[0].path, found.sites[0].move_by), (Path::NonTemporal, Some(1984)));
    assert_eq!(found.speedup.map(rounded), Some(2.778));
    assert_eq!(cures(&found), [(Tunable::BOTH_OFF.setting().to_owned(), 1.667)]);
}

#[test]
fn the_tunable_is_also_credited_with_a_sites_other_copies_but_a_move_is_not() {
    let vector_is_twice_as_fast = &mut |kind, at: Distance, comparison| match comparison {
        Baseline::GainByVectorLoop if at.index() == 1000 => Some(2.0),
        _ => zen_4(kind, at, comparison),
    };
    let mut recorded = Recorded::new();
    recorded.add(200, memcpy(8), &[1]).add(800, memcpy(1000), &[1]);
    let found = recorded.findings_on(vector_is_twice_as_fast);
    assert_eq!(
        [found.speedup.unwrap(), found.cures[0].speedup.likely].map(rounded),
        [1.235, 2.439]
    );
}

#[test]
fn waiting_lessens_the_gain() {
    let mut recorded = Recorded::new();
    recorded.profile.accounts.add_tick(TICK * 100, true);
    recorded.profile.accounts.add_tick(TICK * 100, false);
    assert_eq!(recorded.add(100, memcpy(8), &[1]).findings().speedup.map(rounded), Some(1.905));
}

#[test]
fn the_range_allows_for_a_run_that_waits_for_the_copying_thread_or_for_another() {
    // Each thread's ticks in slow copies and elsewhere, in a run of 100,000.
    let range = |threads: &[(u32, u32)]| {
        let mut recorded = Recorded::new();
        recorded.profile.accounts.add_tick(TICK * 100_000, true);
        for &(slow, other) in threads {
            recorded.thread += 1;
            recorded.add(slow, memcpy(8), &[1]).other(other);
        }
        let (low, high) = recorded.findings().speedup_range.unwrap();
        [low, high].map(|speedup| (speedup * 10.0).round() / 10.0)
    };
    assert_eq!(range(&[(50_000, 50_000)]), [1.9, 1.9]);
    assert_eq!(range(&[(50_000, 50_000), (50_000, 50_000)]), [1.9, 1.9]);
    assert_eq!(range(&[(50_000, 50_000), (0, 100_000)]), [1.0, 1.9]);
}

#[test]
fn the_range_allows_for_reading_what_a_large_copy_now_leaves_in_the_caches() {
    let highest = |bytes| {
        let large = copy(CopyMethod::NonTemporal4Pages, 64, bytes);
        let found = Recorded::new().add(50_000, large, &[1]).other(50_000).findings();
        rounded(found.cures[0].speedup.high)
    };
    // The vector loop saves half of the copy. Reading back may save twice the fast copy's fifth.
    assert_eq!([highest(1 << 20), highest(1 << 30)], [1.827, 1.336]);
}

#[test]
fn copies_and_reads_are_cured_together_and_settings_are_kept() {
    let mut recorded = Recorded::new();
    let environment =
        [(Variable::Tunables, "mine=1".into()), (Variable::Preload, "mine.so".into())];
    recorded.surroundings = Surroundings { environment: environment.into(), has_jemalloc: true };
    recorded.add(40, memcpy(8), &[1]).add(40, copy(CopyMethod::FileRead, 8, 65536), &[2]);
    let tunables = format!("mine=1:{}", Tunable::REP_MOVSB_OFF.setting());
    assert_eq!(
        cures(&recorded.other(20).findings()),
        [
            (format!("{tunables} mine.so:{}", Remedy::Jemalloc.value()), 4.167),
            (format!("{tunables}:{}", Remedy::NoMmap.value()), 4.167),
            (tunables, 1.613),
        ]
    );
}

#[test]
fn where_no_setting_fits_the_reason_is_given() {
    let why = |library, activity, tunables: &str| {
        let mut recorded = Recorded { library, ..Recorded::new() };
        recorded.surroundings.environment.insert(Variable::Tunables, tunables.into());
        let found = recorded.add(100, activity, &[1]).findings();
        assert_eq!(found.cure.is_none(), found.no_cure.is_some());
        found.no_cure
    };
    let [shared, linked_in, old] =
        [GLIBC, GlibcBuild { is_static: true, ..GLIBC }, GlibcBuild { tunable: None, ..GLIBC }]
            .map(CLibrary::Glibc);
    assert_eq!(why(linked_in, memcpy(8), ""), None);
    assert_eq!(why(CLibrary::Musl, memcpy(8), ""), Some(NoCure::Musl));
    assert_eq!(why(old, memcpy(8), ""), Some(NoCure::NoTunables));
    assert_eq!(why(shared, copy(CopyMethod::RepMovsq, 8, 4096), ""), Some(NoCure::NotMemcpy));
    assert_eq!(why(shared, memcpy(8), Tunable::REP_MOVSB_OFF.setting()), Some(NoCure::AlreadySet));
}

#[test]
fn a_program_that_is_hardly_slowed_gets_no_cure() {
    let found = Recorded::new().add(15, memcpy(8), &[1]).other(985).findings();
    assert!(!found.sites.is_empty() && !found.has_gain() && !found.is_worth_curing());
    assert!(found.cures.is_empty() && found.cure.is_none() && found.no_cure.is_none());
}

#[test]
fn after_verifying_only_a_cure_that_won_every_round_stands() {
    let trial = |name: &str, lowest, median| Trial {
        environment: [(Variable::Preload, name.to_owned())].into(),
        gain: Some(Gain { lowest, median, highest: 9.0 }),
        in_window: None,
        odd_end: None,
    };
    let concluded = |trials| {
        let mut found = Recorded::new().add(100, memcpy(8), &[1]).findings();
        conclude(&mut found, trials);
        (found.cure.map(|cure| cure[&Variable::Preload].clone()), found.verified_speedup)
    };
    assert_eq!(concluded(vec![trial("unsure", 0.9, 3.0)]), (None, Some(3.0)));
    let both = vec![trial("unsure", 0.9, 3.0), trial("sure", 1.1, 1.2)];
    assert_eq!(concluded(both), (Some("sure".into()), Some(1.2)));
}

#[test]
fn the_gate_passes_only_what_was_judged_to_be_under_it() {
    let gate = |slow, unjudged, other| {
        let mut recorded = Recorded::new();
        recorded.add(slow, memcpy(8), &[1]).add(
            unjudged,
            Activity::Unjudged(Unjudged::Sockets),
            &[],
        );
        Gate::of(&recorded.other(other).findings(), 0.05)
    };
    assert_eq!(gate(10, 30, 960), Gate::Passed);
    assert_eq!(gate(60, 900, 40), Gate::Exceeded);
    assert_eq!(gate(0, 990, 10), Gate::TooMuchUnjudged);
    assert_eq!(gate(30, 30, 940), Gate::TooMuchUnjudged);
    assert_eq!(gate(0, 0, 0), Gate::TooFewSamples);
    assert_eq!(gate(0, 0, 25), Gate::TooFewSamples);
}

#[test]
fn a_host_lists_its_costliest_processes_and_forgets_the_rest_in_time() {
    let mut recorded = Recorded::new();
    let mut process = |pid: i32, slow, other, line| {
        let key = ProcessKey(pid as u64);
        recorded.process = Some(key);
        recorded.profile.label(key, || ProcessLabel { pid, name: "job".into(), unit: None });
        recorded.add(slow, memcpy(8), &[line]).other(other);
        recorded.profile.note_end_of(key);
    };
    process(1, 3000, 9000, 1);
    process(2, 6000, 2000, 1);
    for pid in 3..20_003 {
        process(pid, 1, 0, pid as u64);
    }
    assert!(recorded.profile.places.len() <= 4096 && recorded.profile.processes.len() <= 4096);
    let found = recorded.findings();
    assert_eq!((found.in_window.share, found.speedup), (0.725, None));
    let processes = found.processes.unwrap();
    let first: Vec<_> = processes[..2].iter().map(|it| (it.pid, it.in_window.share)).collect();
    assert_eq!(first, [(2, 0.75), (1, 0.25)]);
}
