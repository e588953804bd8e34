//! Both windows, the sizes that fall into them, and their cure.

use offsetbench_report::analysis::{Analysis, Tunable};
use offsetbench_report::{Distance, Report, Size, SizeRange, Status, Summary, Verdicts};

use super::model::{MIB, SimulatedLibc, Simulation, window};

fn verdicts(report: &Report) -> Verdicts {
    Summary::of(report).verdicts
}

fn sizes(first: u64, last: u64) -> Option<Vec<SizeRange>> {
    Some(vec![SizeRange::new(Size(first), Size(last))])
}

fn cure(report: &Report) -> Option<&'static str> {
    Analysis::of(report).cure.map(|cure| cure.tunable.setting())
}

/// A libc that prints no thresholds, and copies these sizes with `rep movsb`.
fn silent_libc(first: u64, last: u64) -> SimulatedLibc {
    SimulatedLibc {
        rep_movsb_above: first - 1,
        stop: Some(last + 1),
        prints_thresholds: false,
        ..SimulatedLibc::DEBIAN_2_36
    }
}

#[test]
fn a_noisy_zen_3_gives_its_window_and_sizes_to_the_byte() {
    for seed in 0..10 {
        let report =
            Simulation { libc: silent_libc(2113, 524_287), ..Simulation::zen_3(seed) }.run();
        let verdicts = verdicts(&report);
        assert_eq!(verdicts.cpu.windows, Some(vec![window(1, 31)]), "seed {seed}");
        assert_eq!(verdicts.libc.sizes, sizes(2113, 524_287), "seed {seed}");
        assert_eq!(verdicts.libc.approximate, Some(false), "seed {seed}");
        assert_eq!(verdicts.large_copy.status, Status::NotAffected, "seed {seed}");
        assert_eq!(cure(&report), Some(Tunable::REP_MOVSB_OFF.setting()));
    }
}

#[test]
fn a_quick_run_gives_the_same_verdicts_and_cure_from_few_sizes() {
    let report = Simulation::zen_3(1).run_quickly();
    let verdicts = verdicts(&report);
    assert_eq!(verdicts.cpu.windows, Some(vec![window(1, 31)]));
    assert_eq!(verdicts.libc.sizes, sizes(2113, 524_287));
    assert_eq!(verdicts.large_copy.status, Status::NotMeasured);
    assert_eq!(cure(&report), Some(Tunable::REP_MOVSB_OFF.setting()));
    assert!(report.is_quick() && !Analysis::of(&report).thresholds.is_measured());
}

#[test]
fn a_wrapped_window_and_a_narrow_range_are_found() {
    let model = Simulation {
        window: window(4064, 15),
        libc: silent_libc(8001, 8191),
        ..Simulation::zen_3(1)
    };
    let verdicts = verdicts(&model.run());
    assert_eq!(verdicts.cpu.windows, Some(vec![window(4064, 15)]));
    assert_eq!(verdicts.libc.sizes, sizes(8001, 8191));
}

#[test]
fn a_spoilt_aligned_point_is_measured_again() {
    // Within the range, and at its very end.
    for (size, last) in [(64 << 10, 524_287), (512 << 10, 512 << 10)] {
        let libc = silent_libc(2113, last);
        let model = Simulation {
            spoilt_aligned: (Size(size), 9),
            libc,
            noise: 0.0,
            ..Simulation::zen_3(1)
        };
        assert_eq!(verdicts(&model.run()).libc.sizes, sizes(2113, last));
    }
}

#[test]
fn an_older_glibc_is_advised_only_the_tunable_that_it_obeys() {
    let libc = SimulatedLibc { obeys: "glibc.tune", ..silent_libc(4097, 3_000_000) };
    let report = Simulation { libc, ..Simulation::zen_3(2) }.run();
    let libc = verdicts(&report).libc;
    assert_eq!(libc.sizes, sizes(4097, 3_000_000));
    assert!((19.0..21.0).contains(&libc.slowdown.unwrap()));
    assert_eq!(cure(&report), Some("glibc.tune.hwcaps=-ERMS"));
}

#[test]
fn a_fade_is_approximate_and_a_libc_that_obeys_nothing_gets_no_advice() {
    let musl = SimulatedLibc { fades: true, obeys: "nothing", ..silent_libc(256, 1 << 40) };
    let report = Simulation { slowdown: 3.0, libc: musl, ..Simulation::zen_3(3) }.run();
    let verdicts = verdicts(&report);
    let [range] = verdicts.libc.sizes.as_deref().unwrap() else { panic!("{verdicts:?}") };
    assert_eq!((range.first(), verdicts.libc.approximate), (Size(256), Some(true)));
    assert!((200_000..400_000).contains(&range.last().0), "{range}");
    assert_eq!(cure(&report), None);
    assert!(
        verdicts.large_copy.reason.unwrap().contains("no tunable made this glibc use non-temporal")
    );
}

#[test]
fn a_fixed_glibc_is_clean_on_an_affected_cpu() {
    let report = Simulation { libc: SimulatedLibc::FIXED_2_39, ..Simulation::zen_3(4) }.run();
    let verdicts = verdicts(&report);
    assert_eq!(
        (verdicts.cpu.status, verdicts.libc.status),
        (Status::Affected, Status::NotAffected)
    );
}

#[test]
fn a_spoilt_sweep_is_taken_again_and_only_lasting_noise_is_inconclusive() {
    let one_attempt = 3 * 9 * Distance::COUNT;
    let clean = |stormy_samples| {
        verdicts(&Simulation { slowdown: 1.0, stormy_samples, ..Simulation::zen_3(5) }.run())
    };
    let passing = clean(one_attempt);
    assert_eq!([passing.cpu.status, passing.libc.status], [Status::NotAffected; 2]);
    let lasting = clean(usize::MAX);
    let statuses = [lasting.cpu.status, lasting.libc.status, lasting.large_copy.status];
    assert_eq!(statuses, [Status::Inconclusive; 3]);
    assert!(lasting.cpu.reason.unwrap().contains("close other programs"));
}

fn with_second_window(libc: SimulatedLibc) -> Report {
    Simulation { interleaving_slowdown: 4.5, libc, noise: 0.05, ..Simulation::zen_3(6) }.run()
}

#[test]
fn one_line_cures_both_windows_and_says_what_it_costs() {
    let report = with_second_window(SimulatedLibc::DEBIAN_2_36);
    let analysis = Analysis::of(&report);
    let verdict = verdicts(&report).large_copy;
    let [slow] = verdict.windows.as_deref().unwrap() else { panic!("{verdict:?}") };
    assert_eq!((verdict.status, verdict.from_size), (Status::Affected, Some(Size(192 * MIB))));
    assert!(slow.first().index() == 1 && (440..480).contains(&slow.last().index()), "{slow}");

    let confirmation = analysis.large_copy.confirmation.unwrap();
    assert_eq!((confirmation.size, confirmation.threshold_lowered), (Size::mib(64), true));
    let cure = analysis.cure.unwrap();
    assert_eq!(cure.tunable, Tunable::BOTH_OFF);
    assert!(cure.small.is_some() && cure.large.is_some());
    assert!((1.3..1.5).contains(&cure.cost_outside()), "{cure:?}");
}

#[test]
fn the_second_window_is_never_laid_at_the_door_of_rep_movsb() {
    let report = with_second_window(SimulatedLibc::FIXED_2_39);
    let analysis = Analysis::of(&report);
    assert_eq!(analysis.verdicts.libc.status, Status::NotAffected);
    assert!(analysis.verdicts.large_copy.is_affected());
    assert!(!analysis.large_copy.confirmation.unwrap().threshold_lowered);
    let cure = analysis.cure.unwrap();
    assert_eq!((cure.tunable, cure.small), (Tunable::BOTH_OFF, None));
}

#[test]
fn a_line_that_hands_large_copies_to_rep_movsb_is_no_cure() {
    let report = with_second_window(SimulatedLibc {
        obeys: "glibc.cpu.x86_non_temporal",
        ..SimulatedLibc::FIXED_2_39
    });
    assert!(Analysis::of(&report).verdicts.large_copy.is_affected());
    assert_eq!(cure(&report), None);
}
