//! The rules of counting, as a page words them.

use serde_json::json;

use super::{Sample, cpu, family, has, only};
use crate::builder::{RAPHAEL, Run, VERMEER_B0, VERMEER_B2, real_sweep};
use crate::cohort::{Member, Subject};
use crate::document::what_it_added;
use crate::machines::{CEZANNE, MILAN, point};

fn only_suite(suite: &str) -> Run {
    let points = json!([point(suite, "splice", 4096, 16, 9000)]);
    Run::clean(VERMEER_B0).with("/sweeps", json!([])).with("/points", points)
}

/// The sweep at this position is too noisy to judge.
fn spoilt(run: Run, sweep: usize) -> Run {
    run.with(&format!("/sweeps/{sweep}/mb_per_s"), json!(real_sweep("read-65536-spoilt")))
}

#[test]
fn three_networks_confirm_and_a_tie_or_enough_dissent_is_mixed() {
    let (affected, clean) = ([Run::affected(VERMEER_B0)], [Run::clean(VERMEER_B0)]);
    let mut sample = Sample::default();
    for (run, more, cell) in [
        (&affected, 1, "affected, 24x 1 machine, unconfirmed"),
        (&clean, 1, "mixed 1 machine against 1, unconfirmed"),
        (&affected, 1, "affected, 24x 2 of 3 machines, unconfirmed"),
        (&affected, 1, "affected, 24x 3 of 4 machines"),
        (&clean, 1, "mixed 3 machines against 2"),
        (&affected, 15, "mixed 18 machines against 2"),
        (&affected, 1, "affected, 24x 19 of 21 machines"),
    ] {
        assert_eq!(sample.add(more, run).page(Subject::Matrix).table(".cell")[0], cell);
    }
    assert_eq!(
        sample.page(Subject::Matrix).table(".more dd:first-of-type :is(p, li)"),
        [
            "affected, 24x (19 of 21 machines on 19 networks, confirmed)",
            "window 1..31 (19 machines on 19 networks)",
            "Others: not affected (2 machines on 2 networks)."
        ]
    );
}

#[test]
fn one_network_with_many_machines_neither_confirms_nor_outvotes() {
    let mut sample = Sample::default();
    sample.add_lab(200, &[Run::clean(VERMEER_B0)]);
    let cell = |sample: &Sample| sample.page(Subject::Matrix).table(".cell").remove(0);
    assert_eq!(cell(&sample), "not affected 200 machines, unconfirmed");
    assert_eq!(
        cell(sample.add(3, &[Run::affected(VERMEER_B0)])),
        "affected, 24x 3 of 203 machines"
    );
}

#[test]
fn slowdowns_far_apart_are_both_given_even_where_no_fact_explains_them() {
    let mut sample = Sample::default();
    sample.add(3, &[Run::affected(VERMEER_B0).slowed_by(250)]);
    sample.add(4, &[Run::affected(VERMEER_B0).slowed_by(22)]);
    assert_eq!(sample.page(Subject::Matrix).table(".cell b")[0], "affected, 2.2x to 25x");
}

#[test]
fn an_edge_that_fades_makes_one_window() {
    let mut sample = Sample::default();
    for last in [340, 440, 511] {
        sample.add(1, &[Run::affected(VERMEER_B0).large_copies_up_to(last, 4)]);
    }
    assert_eq!(sample.page(Subject::Matrix).column("large_copy", "extents"), ["about 1..400 (3)"]);
}

#[test]
fn inconclusive_machines_and_empty_cohorts_show_in_every_form() {
    let (unsure, mut sample) = (spoilt(Run::affected(VERMEER_B0), 3), Sample::default());
    let page = sample.add(2, std::slice::from_ref(&unsure)).page(Subject::Matrix);
    assert_eq!(page.table(".cell")[2], "inconclusive 2 machines");

    sample.add(1, &[Run::affected(VERMEER_B0), unsure]);
    let families = ["zen-3", "zen-5"].map(|slug| Member::Family(slug.into()));
    let page = sample.page(Subject::Compare(families.into()));
    assert_eq!(page.table(".cell")[2], "affected, 7.1x 1 machine, unconfirmed");
    only(&page.table(".more p"), "The latest run was inconclusive on 3 machines.");
    has(&page.text(), "inconclusive on 3 machines");
    has(&page.text(), "Zen 5: no machines.");
    assert_eq!(page.column("kernel", "inconclusive"), ["3", "0", "0"]);
    assert_eq!(page.column("cpu", "status"), ["affected", "not_measured", "not_measured"]);
}

#[test]
fn each_platform_of_a_family_names_the_parts_that_it_rests_on() {
    let mut sample = Sample::default();
    for run in [Run::affected(VERMEER_B0), Run::affected(CEZANNE), Run::affected(MILAN).guest()] {
        sample.add(1, &[run]);
    }
    let page = sample.page(family("zen-3"));
    let (rows, remarks) = (page.table(".row"), page.table(".more td > p"));
    assert!(rows[0].starts_with("Zen 3 2 of ") && rows[0].contains("bare metal"), "{rows:?}");
    assert!(rows[1].starts_with("Zen 3 1 of ") && rows[1].contains("virtual"), "{rows:?}");
    has(&remarks[1], "Covers Milan B1 only. Not measured: ");
    has(&remarks[1], "Vermeer B0");
    has(&page.text(), &remarks[1]);
}

#[test]
fn a_stepping_stays_unmeasured_until_a_run_has_found_out_about_rep_movsb() {
    let is_wanted = |sample: &Sample| {
        let mut parts = sample.index.unmeasured().into_iter().flat_map(|family| family.steppings);
        parts.any(|part| part.name == "Vermeer B0")
    };
    let mut sample = Sample::default();
    sample.add(1, &[only_suite("pipe"), only_suite("memset"), spoilt(Run::clean(VERMEER_B0), 0)]);
    assert!(is_wanted(&sample));
    assert!(!is_wanted(sample.add(1, &[Run::clean(VERMEER_B0)])));
}

#[test]
fn a_quick_run_or_one_of_other_suites_erases_no_figure() {
    let full = Run::affected(VERMEER_B0).large_copies(4).crossover(16, 192);
    let mut sample = Sample::default();
    let figures = |sample: &Sample| {
        let page = sample.page(cpu("amd-19-21-0"));
        (page.text(), page.chart("ladder").svg.clone())
    };
    sample.upload(&full, 1, 1);
    let before = figures(&sample);
    sample.upload(&Run::affected(VERMEER_B0).quick(), 1, 1);
    sample.upload(&only_suite("small-copy"), 1, 1);
    assert_eq!(figures(&sample), before);
}

#[test]
fn an_emulated_run_stands_under_neither_platform() {
    let mut sample = Sample::default();
    let run = sample.upload(&Run::affected(VERMEER_B2).under(b"TCGTCGTCGTCG"), 1, 1);
    sample.add(1, &[Run::clean(RAPHAEL)]);
    let page =
        sample.page(Subject::Compare(vec![Member::Family("zen-4".into()), Member::Run(run)]));
    has(&only(&page.table(".row"), "not counted"), "emulated");
    only(&page.table(".more"), "under an emulator");
    assert!(page.text().contains("rep movsb, emulated") && !page.text().contains("virtual"));
    assert_eq!(page.column("cpu", "platform"), ["bare_metal", "emulated"]);
    assert!(!page.opening().contains("Run"));
}

#[test]
fn an_upload_is_told_what_it_added() {
    let (mut sample, run) = (Sample::default(), Run::affected(VERMEER_B0));
    let mut added = |run: &Run, sender| {
        let id = sample.upload(run, sender, sender);
        what_it_added(&sample.index, id)
    };
    assert_eq!(
        added(&run, 1).unwrap(),
        "This is the first run on this stepping. For Vermeer B0, bare metal, the site now says: \
         affected, 24x (1 machine, unconfirmed)."
    );
    assert_eq!(
        added(&Run::clean(VERMEER_B0), 2).unwrap(),
        "For Vermeer B0, bare metal, the site now says: mixed (2 machines on 2 networks, unconfirmed)."
    );
    has(&added(&run.clone().guest(), 3).unwrap(), "virtual, the site now says: affected, 24x (1 ");
    assert_eq!(added(&run.under(b"TCGTCGTCGTCG"), 4), None);
}
