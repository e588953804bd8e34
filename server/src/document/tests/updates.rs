//! What is said once an update has changed what machines find.

use offsetbench_report::cpu::Signature;

use super::{Sample, cpu, family, has, only};
use crate::builder::{Run, VERMEER_B0, VERMEER_B2};
use crate::cohort::{Member, Split, Subject};

fn vermeer_by(split: Split) -> Subject {
    Subject::Cpu { signature: Signature::from_slug("amd-19-21-0").unwrap(), by: Some(split) }
}

/// The same update has brought a newer package of libc.
fn cured() -> [Run; 2] {
    let before = Run::affected(VERMEER_B0).microcode("0x0a201009");
    [before, Run::clean(VERMEER_B0).microcode("0x0a201016").on("Debian 12", "2.36-10")]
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
            assert!(page.opening().contains("on microcode"), "{}", page.opening());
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
fn a_cure_by_libc_is_not_credited_to_the_microcode_that_came_with_it() {
    let [before, _] = cured();
    let after = before.clone().microcode("0x0a201016").on("Debian 13", "2.41-12").fixed();
    let page = Sample::default().add(3, &[before, after]).page(Subject::Matrix);
    assert_eq!(page.column("libc", "depends_on"), ["libc"]);
    assert!(!page.text().contains("on microcode"));
}

#[test]
fn steppings_that_differ_by_themselves_are_still_told_apart() {
    let mut sample = Sample::default();
    sample.add(3, &[Run::clean(VERMEER_B0)]).add(3, &[Run::affected(VERMEER_B2)]);
    assert_eq!(sample.page(family("zen-3")).column("cpu", "depends_on"), ["stepping", "", ""]);
}

#[test]
fn split_by_microcode_an_update_keeps_its_before_and_glibcs_question_has_an_answer() {
    let page = Sample::default().add(1, &cured()).page(vermeer_by(Split::Microcode));
    only(&page.table(".row"), "0x0a201009 1 network affected, 24x");
    only(&page.table(".row"), "0x0a201016 1 network not affected");
    let answers = page.csv().into_iter().filter(|row| row["column"] == "Is rep movsb safe?");
    assert_eq!(
        Vec::from_iter(answers.map(|row| format!("{}: {}", row["row"], row["value"]))),
        ["0x0a201009, bare metal: no, 24x slower", "0x0a201016, bare metal: yes"]
    );
}

#[test]
fn a_microcode_that_only_shrinks_the_slowdown_is_told_and_drawn_with_both_figures() {
    for (tenths, figures) in [(17, "25x or 1.7x"), (22, "25x or 2.2x")] {
        let on = |level| Run::affected(VERMEER_B0).microcode(level);
        let mut sample = Sample::default();
        sample
            .add(3, &[on("0x0a201009").slowed_by(250)])
            .add(4, &[on("0x0a201016").slowed_by(tenths)]);
        // Nor does a row that has both microcodes hide one behind a median.
        for subject in [cpu("amd-19-21-0"), vermeer_by(Split::Kernel)] {
            let page = sample.page(subject);
            let cell = format!("depends on microcode ({figures}, 7 machines)");
            assert!(page.column("cpu", "headline").iter().all(|own| *own == cell));
            has(&page.opening(), figures);
            assert_eq!(page.chart("sweep").notes.concat().matches("the median of").count(), 2);
        }
    }
}

#[test]
fn a_large_copy_difference_is_not_credited_to_libc_when_the_microcode_changed_too() {
    let old = Run::affected(VERMEER_B0).microcode("0x0a201009").large_copies(4);
    let new = |level| {
        let run = Run::affected(VERMEER_B0).microcode(level).on("Debian 13", "2.41-12");
        run.large_copies(1).with_large_window()
    };
    let is_credited = |sample: &Sample| {
        sample.page(Subject::Matrix).column("large_copy", "remarks")[0].contains("on libc")
    };
    let mut sample = Sample::default();
    assert!(!is_credited(sample.add(2, &[old, new("0x0a201016")])));
    assert!(is_credited(sample.add(2, &[new("0x0a201009")])));
}
