//! What is said once an update has changed what machines find.

use super::{Sample, cpu, family, has};
use crate::builder::{Run, VERMEER_B0, VERMEER_B2};
use crate::cohort::{Member, Subject};

fn cured() -> [Run; 2] {
    let before = Run::affected(VERMEER_B0).microcode("0x0a201009");
    [before, Run::clean(VERMEER_B0).microcode("0x0a201016")]
}

#[test]
fn a_cure_by_microcode_is_never_credited_to_the_stepping_and_the_old_window_is_still_drawn() {
    for (updated, others) in [(4, 3), (4, 40), (4, 1), (2, 3), (1, 1)] {
        let mut sample = Sample::default();
        sample.add(updated, &cured()).add(others, &[Run::affected(VERMEER_B2)]);
        let both = vec![Member::Family("zen-3".into()), Member::Family("zen-5".into())];
        for (subject, chart) in [
            (Subject::Overview, Some("overview")),
            (Subject::Matrix, None),
            (family("zen-3"), Some("sweep")),
            (cpu("amd-19-21-0"), Some("sweep")),
            (Subject::Compare(both), Some("sweep")),
        ] {
            let page = sample.page(subject);
            for verdict in ["cpu", "libc", "kernel"] {
                let facts = page.column(verdict, "depends_on").concat();
                assert!(facts.starts_with("microcode"), "{updated} and {others}: {}", page.text());
            }
            assert!(!page.text().to_lowercase().contains("on stepping"), "{}", page.text());
            for level in ["microcode 0x0a201009", "microcode 0x0a201016"] {
                chart.inspect(|name| has(&page.select(name, "text").join(" "), level));
            }
        }
        // One strip for the old microcode, and one for the other stepping.
        assert_eq!(
            sample.page(Subject::Overview).select("overview", ".slow[width='106.6']").len(),
            2
        );
    }
}

#[test]
fn one_labs_update_overturns_nothing_and_still_clears_no_stepping() {
    let mut sample = Sample::default();
    sample.add_lab(4, &cured()).add(3, &[Run::affected(VERMEER_B2)]);
    let page = sample.page(family("zen-3"));
    assert_eq!(page.column("cpu", "depends_on"), ["", "microcode", ""]);
    has(&page.column("cpu", "remarks")[0], "Depends on microcode, on Vermeer B0");
    assert!(!page.text().contains("Depends on stepping"));
}

#[test]
fn steppings_that_differ_by_themselves_are_still_told_apart() {
    let mut sample = Sample::default();
    sample.add(3, &[Run::clean(VERMEER_B0)]).add(3, &[Run::affected(VERMEER_B2)]);
    assert_eq!(sample.page(family("zen-3")).column("cpu", "depends_on"), ["stepping", "", ""]);
}
