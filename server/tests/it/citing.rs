use crate::builder::{RAPHAEL, Run, VERMEER_B0};
use crate::harness::Site;

#[test]
fn a_snapshot_outlives_uploads_and_deletions_and_the_same_figures_give_the_same_link() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let token = site.upload(&run, 1, 1);
    let link = site.freeze("/families/zen-3?by=microcode");
    site.upload(&Run::clean(RAPHAEL), 2, 2);
    assert_eq!(site.freeze(&format!("{}/families/ZEN-3?utm=x&by=microcode", site.url)), link);
    let formats = || {
        ["", ".txt", ".csv", "/sweep.svg"]
            .map(|suffix| site.get(&format!("{link}{suffix}")).is(200).body)
    };
    let before = formats();
    assert_eq!(before[2], site.get("/families/zen-3.csv?by=microcode").body);

    site.delete(run.id(), &token).is(204);
    site.upload(&Run::clean(VERMEER_B0), 3, 3);
    assert!(formats() == before);
    assert_ne!(site.freeze("/families/zen-3?by=microcode"), link);
    assert_eq!(site.get(&link).links(".frozen a")[0], "/families/zen-3?by=microcode");
}

#[test]
fn single_runs_cannot_be_frozen() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    site.upload(&run, 1, 1);
    for path in [
        format!("/runs/{}", run.id()),
        format!("/compare?cohort=family:zen-3&cohort=run:{}", run.id()),
        "/method".into(),
        "\\u0000".into(),
    ] {
        assert_eq!(
            site.post("/api/v1/snapshots", format!(r#"{{"path": "{path}"}}"#)).is(422).json()["field"],
            "path"
        );
    }
    assert!(!site.get(&site.freeze("/cpus/amd-19-21-0")).text().contains(run.id()));
}

#[test]
fn the_text_of_a_page_is_ready_for_a_commit_message() {
    let site = Site::start();
    (1..=3).for_each(|i| drop(site.upload(&Run::affected(VERMEER_B0), i, i)));
    site.upload(&Run::clean(VERMEER_B0).under(b"KVMKVMKVM\0\0\0"), 4, 4);
    let page = site.get("/cpus/amd-19-21-0.txt");
    let (text, source) = page.text().rsplit_once("As of 2").unwrap();
    assert!(source.ends_with(&format!("CC0:\n{}/cpus/amd-19-21-0\n", site.url)));
    insta::assert_snapshot!(text);
}
