//! Where the slow copies are, and what is said of each place.

use offsetbench_report::{Size, SizeRange};

use super::replay::{Replay, window};
use crate::perf::recordings::Recording;
use crate::profile::ProcessLabel;
use crate::sample::{Activity, ProcessKey, Sample};
use crate::site::{Path, SlowSite};
use crate::stack::{Caller, CodeLocation};
use crate::zones::Zones;

fn heaviest_site(name: &str) -> SlowSite {
    Replay::within(Zones::given(window(1, 64))).play(name).findings().sites.remove(0)
}

fn own_function(site: &SlowSite) -> &str {
    site.call_site().1[0].function.as_deref().unwrap()
}

fn only(bytes: u64) -> Option<SizeRange> {
    Some(SizeRange::new(Size(bytes), Size(bytes)))
}

#[test]
fn glibcs_memcpy_is_named_with_its_caller_and_its_size() {
    let site = heaviest_site("memcpy");
    assert_eq!((site.path, site.distance.index(), site.sizes), (Path::RepMovs, 8, only(4096)));
    assert_eq!(
        (site.stack[0].function.as_deref(), own_function(&site)),
        (Some("memmove"), "copy_memory")
    );
}

#[test]
fn an_inlined_copy_has_no_known_size() {
    let site = heaviest_site("inlined");
    assert_eq!((site.path, site.sizes, own_function(&site)), (Path::RepMovs, None, "copy_memory"));
}

#[test]
fn a_large_copy_is_told_to_move_clear_of_the_second_window() {
    let site = Replay::new().play("large").findings().sites.remove(0);
    assert_eq!((site.path, site.move_by), (Path::NonTemporal, Some(1984)));
    // glibc first copies up to a cache line apart.
    let sizes = site.sizes.unwrap();
    assert!(sizes.first().0 >= (1 << 20) - 64 && sizes.last().0 <= 1 << 20, "{sizes}");
}

#[test]
fn a_reads_buffer_moves_up_and_a_writes_down() {
    let [read, write] =
        ["read", "write"].map(|name| Replay::new().play(name).findings().sites.remove(0));
    assert_eq!((read.path, read.move_by, read.sizes), (Path::Read, Some(120), only(262_144)));
    assert_eq!((write.path, write.move_by, write.sizes), (Path::Write, Some(-120), only(262_144)));
}

#[test]
fn one_call_site_at_many_distances_is_one_site_and_is_not_told_to_move() {
    let found = Replay::within(Zones::given(window(1, 31))).play("varying").findings();
    let [site] = &found.sites[..] else { panic!("{:?}", found.sites) };
    assert_eq!((own_function(site), site.move_by), ("append", None));
    assert!(site.distances.iter().flat_map(|run| run.distances()).count() > 10);
}

#[test]
fn a_site_is_not_steady_if_most_of_its_copies_are_fast_or_few_were_seen() {
    let move_by = |slow, fast| {
        Replay::new().copies("memcpy", slow, 8).copies("memcpy", fast, 1024).findings().sites[0]
            .move_by
    };
    assert_eq!([move_by(90, 10), move_by(60, 200), move_by(2, 0)], [Some(120), None, None]);
}

#[test]
fn no_move_is_advised_where_every_distance_is_slow() {
    let found = Replay::within(Zones::given(window(0, 4095))).copies("read", 100, 0).findings();
    assert_eq!((found.sites[0].move_by, found.cure), (None, None));
}

#[test]
fn a_host_lists_its_costliest_processes_and_forgets_the_rest_in_time() {
    let start = |replay: &mut Replay, pid: i32| {
        let key = ProcessKey(pid as u64);
        replay.process = Some(key);
        replay.profile.label(key, || ProcessLabel { pid, name: "job".into(), unit: None });
        key
    };
    let mut replay = Replay::new();
    for (pid, slow, other) in [(1, 3000, 9000), (2, 6000, 2000)] {
        start(&mut replay, pid);
        replay = replay.copies("memcpy", slow, 8).idle(other);
    }
    let samples = Recording::named("memcpy").samples;
    let &(activity, _) =
        samples.iter().find(|(activity, _)| matches!(activity, Activity::Copying(_))).unwrap();
    for pid in 3..20_003 {
        let key = start(&mut replay, pid);
        let caller = Caller { stack: vec![CodeLocation::Unknown], linkage: None };
        replay.profile.add(Sample { process: Some(key), activity, caller });
        replay.profile.note_end_of(key);
    }
    assert!(replay.profile.places.len() <= 4096 && replay.profile.processes.len() <= 4096);
    let found = replay.findings();
    assert_eq!((found.in_window.share, found.speedup), (0.725, None));
    let processes = found.processes.unwrap();
    let first: Vec<_> = processes[..2].iter().map(|it| (it.pid, it.in_window.share)).collect();
    assert_eq!(first, [(2, 0.75), (1, 0.25)]);
}
