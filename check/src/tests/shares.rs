//! Which copies count as slow, what they cost at most, and what the gate makes of that.

use offsetbench_report::Distance;

use super::replay::{Replay, TICK, rounded, window};
use crate::gate::Gate;
use crate::sample::{Sampler, Unjudged};
use crate::zones::Zones;

#[test]
fn shares_are_of_all_the_cpu_time_and_the_ceiling_follows_from_each_distances_slowdown() {
    let found = Replay::new()
        .copies("inlined", 400, 8)
        .copies("memcpy", 200, 16)
        .copies("read", 100, 2048)
        .idle(300)
        .findings();
    let sites: Vec<_> =
        found.sites.iter().map(|site| (site.distance.index(), site.share)).collect();
    assert_eq!(sites, [(8, 0.4), (16, 0.2)]);
    let share = found.in_window;
    assert_eq!([share.low, share.share, share.high].map(rounded), [0.569, 0.6, 0.63]);
    // 95% of 0.4 and 60% of 0.2 are wasted.
    assert_eq!(found.speedup.map(rounded), Some(2.0));
    assert_eq!(found.speedup_range, Some((1.0, found.speedup.unwrap())));
}

#[test]
fn a_program_that_does_not_copy_gets_an_upper_bound() {
    let found = Replay::new().play("idle").findings();
    assert_eq!(
        (found.sites.len(), rounded(found.in_window.high), found.speedup),
        (0, 0.037, Some(1.0))
    );
}

#[test]
fn a_shoulder_counts_only_for_the_copies_that_are_slow_on_it() {
    let share = |name| Replay::new().copies(name, 100, 16).findings().in_window.share;
    assert_eq!([share("memcpy"), share("inlined")], [1.0, 0.0]);
}

#[test]
fn a_heavy_distance_outside_the_sweeps_ranges_is_timed_too_but_not_on_a_clean_cpu() {
    let slow_at_48 = &mut |_, at: Distance| Some(if at.index() == 48 { 2.6 } else { 1.0 });
    let found = Replay::new().copies("memcpy", 100, 48).findings_on(slow_at_48);
    assert_eq!((found.in_window.share, found.sites[0].move_by), (1.0, Some(80)));
    assert!(
        Replay::within(Zones::default())
            .copies("memcpy", 100, 48)
            .findings_on(slow_at_48)
            .sites
            .is_empty()
    );
}

#[test]
fn without_any_timing_the_sweep_decides_and_all_of_the_time_may_be_wasted() {
    let replay = Replay::new().copies("memcpy", 50, 16).copies("inlined", 50, 48);
    let found = replay.findings_on(&mut |_, _| None);
    assert_eq!((found.in_window.share, found.speedup), (0.5, Some(2.0)));
}

#[test]
fn a_given_window_includes_both_ends_and_may_wrap() {
    let share = |first, last, distance| {
        let replay =
            Replay::within(Zones::given(window(first, last))).copies("inlined", 50, distance);
        replay.findings_on(&mut |_, _| Some(1.0)).in_window.share
    };
    assert_eq!([0, 1, 31, 32].map(|distance| share(1, 31, distance)), [0.0, 1.0, 1.0, 0.0]);
    assert_eq!(
        [4063, 4090, 15, 16].map(|distance| share(4064, 15, distance)),
        [0.0, 1.0, 1.0, 0.0]
    );
}

#[test]
fn a_run_is_too_short_under_twenty_samples() {
    let is_too_short =
        |samples| Replay::new().copies("memcpy", samples, 8).findings().is_too_short();
    assert_eq!([19, 20].map(is_too_short), [true, false]);
}

#[test]
fn the_gate_passes_only_what_was_judged_to_be_under_it() {
    let gate = |slow, lost, other| {
        let mut replay = Replay::new().copies("memcpy", slow, 8).idle(other);
        replay.profile.accounts.add_unjudged(Unjudged::LostSamples, lost);
        Gate::of(&replay.findings(), 0.05)
    };
    assert_eq!(gate(10, 30, 960), Gate::Passed);
    assert_eq!(gate(60, 900, 40), Gate::Exceeded);
    assert_eq!(gate(0, 990, 10), Gate::TooMuchUnjudged);
    assert_eq!(gate(30, 30, 940), Gate::TooMuchUnjudged);
    assert_eq!(gate(0, 0, 0), Gate::TooFewSamples);
    assert_eq!(gate(0, 0, 25), Gate::TooFewSamples);
}

#[test]
fn time_in_an_unseen_kernel_is_neither_cleared_nor_taken_for_a_short_run() {
    let mut replay = Replay::new().idle(3);
    replay.profile.accounts.settle(TICK * 750, Sampler::User, 2);
    let found = replay.findings();
    assert_eq!(rounded(found.unjudged[&Unjudged::Kernel]), 0.996);
    assert_eq!((found.is_too_short(), Gate::of(&found, 0.5)), (false, Gate::TooMuchUnjudged));
}

#[test]
fn a_users_share_is_of_the_kernels_time_too() {
    let mut replay = Replay::new().copies("memcpy", 200, 8).idle(300);
    replay.profile.accounts.settle(TICK * 1000, Sampler::User, 2);
    assert_eq!(replay.findings().in_window.share, 0.2);
}

#[test]
fn a_server_that_switches_often_passes_the_gate() {
    let mut replay = Replay::new().idle(900);
    replay.profile.accounts.settle(TICK * 1000, Sampler::Perf, 4);
    assert_eq!(Gate::of(&replay.findings(), 0.05), Gate::Passed);
}

#[test]
fn the_time_of_a_setuid_child_is_not_judged() {
    let mut replay = Replay::new().play("idle");
    replay.profile.accounts.settle(TICK * 100, Sampler::Perf, 4);
    replay.profile.accounts.raise_cpu_to(TICK * 400);
    assert_eq!(replay.findings().unjudged, [(Unjudged::BetweenSamples, 0.75)].into());
}
