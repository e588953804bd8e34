//! One sender can neither write on shared pages nor fill their lists.

use super::{Sample, has};
use crate::builder::{RAPHAEL, Run, VERMEER_B0};
use crate::cohort::{Split, Subject};

#[test]
fn an_unfamiliar_text_reads_other_until_three_networks_report_it() {
    let run = Run::affected(VERMEER_B0)
        .on("advert Linux", "2.36-advert")
        .with("/system/transparent_hugepages", "advert");
    let by = |split| Subject::Family { slug: "zen-3".into(), by: Some(split) };
    let showing = |sample: &Sample| {
        [Subject::Libc, by(Split::Libc), by(Split::HugePages)].map(|subject| {
            let page = sample.page(subject);
            format!("{} {:?}", page.text(), page.csv()).contains("advert")
        })
    };
    let mut sample = Sample::default();
    sample.add_lab(2, std::slice::from_ref(&run)).upload(&run, 1, 1);
    assert_eq!(showing(&sample), [false; 3]);
    assert_eq!(sample.page(Subject::Libc).table("tbody th"), ["other", "other"]);
    let third = sample.upload(&run, 2, 2);
    assert_eq!(showing(&sample), [true; 3]);
    sample.remove(third);
    assert_eq!(showing(&sample), [false; 3]);
}

#[test]
fn invisible_characters_make_no_look_alike_row() {
    let mut sample = Sample::default();
    sample.add(1, &[Run::affected(VERMEER_B0).on("Ubuntu 22.04", "2.35-0ubuntu3.8")]);
    sample
        .add(1, &[Run::affected(VERMEER_B0).on("Ubu\u{200b}ntu 22.04", "2.35-0ubuntu3.8\u{200e}")]);
    let page = sample.page(Subject::Libc);
    assert_eq!(page.table("tbody th"), ["Ubuntu 22.04", "glibc 2.35-0ubuntu3.8"]);
    assert_eq!(page.column("libc", "machines"), ["2"]);
}

#[test]
fn one_networks_invented_cpus_are_bounded_and_folded_away() {
    let mut sample = Sample::default();
    for number in 0..24 {
        sample.upload(&Run::clean(0x00c0_0f00 + number), number.into(), 1);
    }
    sample.add(1, &[Run::clean(RAPHAEL)]).add(2, &[Run::affected(VERMEER_B0)]);
    let page = sample.page(Subject::Matrix);
    assert_eq!((page.table(".row").len(), page.table(".novelties .row").len()), (2 + 2 + 12, 12));
    has(&page.table(".key")[0], "only in the CSV (10)");
    assert_eq!(page.csv().len(), 26 * 4);
    let offered = sample.index.ranked_steppings();
    assert_eq!((offered.len(), offered[0].title()), (4, "Vermeer B0".into()));
}
