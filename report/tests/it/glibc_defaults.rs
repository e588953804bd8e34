//! What each named release would choose on the machines of the real reports.

use offsetbench_report::glibc::Way::{NonTemporal, Rep, Vector};
use offsetbench_report::glibc::{Hardware, Release, Strategy};
use offsetbench_report::{CpuFacts, LibcFacts, Size, Text, ThresholdKind};

use crate::{fixture, real_report};

fn zen_3() -> Hardware {
    Hardware::of(&real_report("zen3-glibc2.39").cpu)
}

fn on_zen_3(minor: u16) -> Strategy {
    Release::new(minor).defaults(&zen_3()).unwrap()
}

#[test]
fn the_defaults_are_those_that_real_builds_printed() {
    for name in [
        "reports/zen3-under-strace",
        "reports/zen3-glibc2.39",
        "zen2-erms",
        "zen4",
        "skylake",
        "format-1",
    ] {
        let report = fixture(name);
        let libc = report.system.libc.as_ref().unwrap();
        let defaults = Release::of(libc).unwrap().defaults(&Hardware::of(&report.cpu)).unwrap();
        for kind in ThresholdKind::ALL {
            let printed = Strategy::printed(libc, true).threshold(kind);
            assert_eq!(defaults.threshold(kind), printed, "{name} {kind:?}");
        }
    }
}

#[test]
fn each_release_copies_and_fills_a_zen_3_in_its_own_ways() {
    let sizes = [2113, 4097, 1 << 20, 32 << 20, 1 << 30].map(Size);
    let copies = |minor| sizes.map(|size| on_zen_3(minor).memcpy(size));
    assert_eq!(copies(28), [Vector, Rep, Rep, Rep, NonTemporal]);
    assert_eq!(copies(36), [Rep, Rep, Vector, Vector, NonTemporal]);
    for minor in [39, 40, 44] {
        assert_eq!(copies(minor), [Vector, Vector, Vector, NonTemporal, NonTemporal]);
    }
    let fills = |minor| sizes.map(|size| on_zen_3(minor).memset(size));
    assert_eq!([fills(28), fills(36), fills(40)], [[Rep; 5], [Rep; 5], [Vector; 5]]);
    assert_eq!(fills(44), [Vector, Vector, Vector, NonTemporal, NonTemporal]);
}

#[test]
fn raising_the_non_temporal_threshold_alone_hands_its_sizes_to_rep_movsb() {
    let raised = on_zen_3(40).with(ThresholdKind::NonTemporal, Size::mib(100));
    assert_eq!(raised.memcpy(Size::mib(64)), Rep);
}

#[test]
fn only_2_44_lets_a_lower_threshold_for_non_temporal_fills_work_alone() {
    let lowered = |minor| on_zen_3(minor).with(ThresholdKind::MemsetNonTemporal, Size::mib(8));
    assert_eq!([40, 44].map(|minor| lowered(minor).memset(Size::mib(16))), [Vector, NonTemporal]);
}

#[test]
fn the_2_37_and_2_38_branches_fill_by_the_threshold_of_memcpy() {
    let fill = |version| {
        let mut libc = LibcFacts::default();
        (libc.kind, libc.version) = (Some(Text::lossy("glibc")), Some(Text::lossy(version)));
        libc.rep_stosb_threshold = Some(Size(2048));
        libc.non_temporal_threshold = Some(Size::mib(24));
        Strategy::printed(&libc, true).memset(Size::mib(24))
    };
    assert_eq!(["2.36", "2.37", "2.38"].map(fill), [Rep, NonTemporal, NonTemporal]);
}

#[test]
fn nothing_is_guessed_for_an_unnamed_release_or_a_cpu_without_caches() {
    assert_eq!(Release::new(35).defaults(&zen_3()), None);
    assert_eq!(Release::NEWEST.defaults(&Hardware::of(&CpuFacts::default())), None);
    assert_eq!(["2.44.9000", "1.2.5"].map(Release::parse), [Some(Release::NEWEST), None]);
}
