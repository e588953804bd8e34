//! What the pages of a mixed population say. A summary must never average a disagreement away.

use std::sync::LazyLock;

use super::{Sample, cpu, family, has, only};
use crate::cohort::{Member, Split, Subject};
use crate::machines::mixed_machines;

static MIXED: LazyLock<Sample> = LazyLock::new(|| {
    let mut sample = Sample::default();
    for (count, history) in mixed_machines() {
        sample.add(count, &history);
    }
    sample
});

#[test]
fn a_build_lists_each_range_with_its_cpus_and_is_exposed_if_any_stepping_shows_it() {
    let page = MIXED.page(Subject::Libc);
    let (ranges, rows) = (page.table(".more li"), page.table(".row"));
    only(&ranges, "sizes 2113..524287 (5 machines on 5 networks) on Vermeer B0, Cezanne");
    only(&ranges, "sizes 8193..524287 (4 machines on 4 networks) on Vermeer B2");
    has(&page.text(), "8193..524287 (4 machines on 4 networks) on Vermeer B2");

    has(&only(&rows, "2.35-0ubuntu3.8"), "affected, 24x 2 of 5 machines, unconfirmed");
    let remark = only(&page.table(".more p"), "Depends on stepping");
    has(&remark, "affected, 24x on Vermeer B0 (1 machine)");
    has(&remark, "not affected on Rome");
    // The fix for rep movsb does not clear Fedora's large copies, and nor do its clean CPUs.
    has(&only(&rows, "fc41"), "affected, 4.0x 2 machines, unconfirmed");
}

#[test]
fn two_microcodes_are_drawn_apart_and_rep_movsb_is_not_called_safe() {
    let page = MIXED.page(cpu("amd-19-21-2"));
    has(&page.text(), "Vermeer B2, bare metal not on every machine");
    has(
        &page.chart("sweep").svg,
        "distance 16\nVermeer B2, bare metal, microcode 0x0a20120a: 4.05",
    );
    has(&page.chart("sweep").svg, "0x0a201211: 91.7");
}

#[test]
fn exposed_and_fixed_builds_are_drawn_and_worded_apart() {
    let page = MIXED.page(cpu("amd-19-21-0"));
    has(&page.table(".cell")[1], "depends on libc 24x or not slow");
    let builds = only(&page.table(".more p"), "Depends on libc");
    has(&builds, "affected, 24x with glibc 2.36-9+deb12u14 (3 machines on 3 networks)");
    has(&builds, "not affected with glibc 2.40-17.fc41 (2 machines on 2 networks)");
    has(&page.chart("ladder").svg, "libc exposed: 0.050");
    has(&page.chart("ladder").svg, "libc not exposed: 1.00");

    // Only the machines with a fixed libc timed 8 KiB, and they are fewer than half.
    has(&page.chart("ladder").svg, "<title>4 KiB\n");
    assert!(!page.chart("ladder").svg.contains("<title>8 KiB\n"));

    assert_eq!(page.table(".cell")[3], "affected, 4.0x 4 machines, windows vary");
    only(&page.table(".more li"), "window about 1..400 from 24 MiB (2 machines on 2 networks)");
}

#[test]
fn what_decides_a_verdict_is_said_wherever_it_is_summed_up() {
    let microcode =
        "affected, 24x with 0x0a50000c (2 machines on 2 networks); not affected with 0x0a500011";
    let flags = "affected, 24x with ERMS + FSRM (1 machine); not affected with no ERMS + no FSRM";
    let families = ["zen-3", "zen-4"].map(|slug| Member::Family(slug.into()));
    for subject in [Subject::Matrix, family("zen-3"), Subject::Compare(families.into())] {
        let page = MIXED.page(subject);
        for text in [page.table(".more").concat(), page.text()] {
            has(&text, microcode);
            has(&text, flags);
        }
        for path in ["/cpus/amd-19-50-0?by=microcode", "/cpus/amd-19-01-1?by=flags"] {
            assert!(!page.table(&format!("a[href='{path}']")).is_empty(), "{path}");
        }
    }
}

#[test]
fn one_machine_is_no_median() {
    let notes = MIXED.page(cpu("amd-1a-44-0")).chart("sweep").notes.concat();
    has(&notes, "Granite Ridge B0, bare metal: drawn from one machine.");
    assert!(!notes.contains("median") && !notes.contains("percentile"));
}

#[test]
fn what_is_not_drawn_is_named() {
    let page = MIXED.page(Subject::Family { slug: "zen-3".into(), by: Some(Split::Microcode) });
    assert_eq!(page.select("sweep", ".chart > .line + text:not([class])").len(), 6);
    assert_eq!(
        page.chart("sweep").notes.last().unwrap(),
        "Not drawn, for lack of room: Vermeer B2, unknown, virtual; Vermeer B0, unknown, virtual."
    );
}

#[test]
fn mild_is_a_finding() {
    let page = MIXED.page(cpu("amd-17-31-0"));
    assert_eq!(page.table(".cell")[2], "mild, 1.8x 3 machines");
    let fields =
        ["status", "cause", "mild", "inconclusive"].map(|own| page.column("kernel", own).remove(0));
    assert_eq!(fields, ["inconclusive", "mild", "3", "0"]);
}
