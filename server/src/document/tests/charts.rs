//! Which lines a chart has, and what it says of them.

use offsetbench_report::cpu::Signature;

use super::{Sample, cpu, family, has, only};
use crate::builder::{RAPHAEL, Run, VERMEER_B0, VERMEER_B2};
use crate::cohort::{Member, Subject};
use crate::machines::{CEZANNE, GRANITE_RIDGE, MILAN, ROME};

fn real(json: &[u8]) -> [Run; 1] {
    [Run(serde_json::from_slice(json).unwrap())]
}

fn stepping(slug: &str) -> Member {
    Member::Cpu(Signature::from_slug(slug).unwrap())
}

#[test]
fn a_strip_counts_its_machines_and_not_its_sample() {
    let mut sample = Sample::default();
    sample.add(45, &[Run::affected(VERMEER_B0)]).add_lab(10, &[Run::clean(VERMEER_B2)]);
    assert_eq!(
        sample.page(Subject::Overview).select("overview", ".caption"),
        ["45 of 55 machines", "affected: 45 machines", "not affected: 10 machines"]
    );
}

#[test]
fn a_tie_within_a_network_favours_neither_side_in_the_vote_or_in_the_curves() {
    let mut sample = Sample::default();
    sample.upload(&Run::affected(VERMEER_B0), 1, 1);
    sample.upload(&Run::clean(VERMEER_B0), 2, 1);
    let page = sample.page(cpu("amd-19-21-0"));
    assert_eq!(page.column("cpu", "status"), ["mixed"]);
    assert_eq!(page.chart("sweep").notes.concat().matches("drawn from one machine").count(), 2);
}

#[test]
fn a_shoulder_is_shown_wherever_its_window_is_and_a_harmless_dip_is_not_coloured() {
    let mut sample = Sample::default();
    sample.add(1, &real(include_bytes!("../../../data/reference/ice-lake.json")));
    sample.add(1, &real(include_bytes!("../../../data/reference/skylake.json")));
    assert!(sample.page(Subject::Overview).select("overview", ".slow[height='17']").is_empty());

    sample.add(1, &real(include_bytes!("../../../../report/tests/fixtures/zen4.json")));
    for subject in [Subject::Matrix, Subject::Overview, family("zen-4"), cpu("amd-19-11-1")] {
        let page = sample.page(subject);
        let shoulder = page.table(".more li").remove(1);
        has(&shoulder, "shoulder 16..31 at 2.");
        has(&page.text(), &shoulder);
        assert!(page.column("cpu", "shoulders").contains(&"16..31 (1)".into()));
    }
    let page = sample.page(family("zen-4"));
    assert_eq!(page.select("sweep", ".mark"), ["shoulder 16..31"]);
    assert!(!page.select("sweep", ".shoulder").is_empty());
    let faint = ".slow[x='55'][width='55'][fill-opacity='0.3']";
    assert_eq!(sample.page(Subject::Overview).select("overview", faint).len(), 1);
}

#[test]
fn each_chosen_cohort_has_a_line_and_keeps_its_colour_however_many_the_others_have() {
    let mut sample = Sample::default();
    let zen_3 = Run::affected(VERMEER_B0);
    for run in [zen_3.clone(), zen_3.clone().fixed(), zen_3.slowed_by(18), Run::clean(VERMEER_B0)] {
        sample.add(2, &[run.clone().guest()]).add(2, &[run]);
    }
    sample.add(1, &[Run::affected(RAPHAEL).large_copies(1)]);
    sample.add(1, &[Run::clean(GRANITE_RIDGE).large_copies(1)]);
    let [zen_3, zen_5] = ["zen-3", "zen-5"].map(|slug| Member::Family(slug.into()));
    let page = sample.page(Subject::Compare(vec![zen_3, stepping("amd-19-61-2"), zen_5]));
    for chart in ["sweep", "read", "large-copy", "ladder"] {
        let key =
            |style| page.select(chart, &format!(".chart > .line.s{style} + text:not([class])"));
        assert_eq!(key(1), ["Raphael / Dragon Range B2, bare metal"], "{chart}");
        assert_eq!(key(2), ["Zen 5, bare metal"], "{chart}");
    }
    let rows = page.csv().into_iter().filter(|row| row["column"] == "Is rep movsb safe?");
    only(&Vec::from_iter(rows.map(|row| row["row"].clone())), "Zen 5");
}

#[test]
fn a_long_legend_is_broken_and_never_cut() {
    let mut sample = Sample::default();
    sample.add(1, &[Run::affected(CEZANNE)]).add(1, &[Run::affected(CEZANNE).fixed()]);
    let texts = sample.page(family("zen-3")).select("ladder", "text");
    only(&texts, "Cezanne / Barcelo stepping 0, bare metal, libc not exposed");
}

#[test]
fn a_comparisons_charts_stand_alone() {
    let mut sample = Sample::default();
    for signature in [VERMEER_B0, VERMEER_B2, CEZANNE, MILAN, RAPHAEL] {
        sample.add(2, &[Run::affected(signature)]);
    }
    // Its ladder has no line for libc.
    let mut without_libc = Run::affected(ROME);
    without_libc.0["points"].as_array_mut().unwrap().retain(|point| point["routine"] != "libc");
    sample.add(1, &[without_libc]);
    let slugs = ["19-21-0", "19-21-2", "19-50-0", "19-01-1", "19-61-2", "17-31-0"];
    let page =
        sample.page(Subject::Compare(slugs.map(|own| stepping(&format!("amd-{own}"))).into()));
    for (name, lines) in [("sweep", 6), ("read", 6), ("ladder", 5)] {
        let legend = page.select(name, ".chart > .line + text:not([class])");
        let notes = page.chart(name).notes.concat();
        assert_eq!((legend.len(), notes.matches("unconfirmed").count()), (lines, lines), "{notes}");
        assert_eq!(notes.contains("Rome"), lines == 6, "{name}");
        has(&notes, "Vermeer B0, bare metal: the median of a sample of 2, one from each network.");
    }
}
