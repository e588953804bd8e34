//! Populations that a careless summary gets wrong.

use serde_json::json;

use crate::builder::{RAPHAEL, Run, VERMEER_B0, VERMEER_B2, real_sweep};
use crate::harness::Site;
use crate::population::{CEZANNE, GRANITE_RIDGE, MATISSE, MILAN, Population, ROME, point};
use crate::summaries::{csv_rows, only, prose};

/// The same headline must stand in the page, its text and its CSV.
#[track_caller]
fn says(site: &Site, page: &str, verdict: &str, headline: &str) {
    assert!(site.get(page).select(".cell .status").contains(&headline.into()), "{page}");
    assert!(prose(site, &format!("{page}.txt")).contains(headline), "{page}");
    let rows = csv_rows(&site.get(&format!("{page}.csv")));
    assert!(
        rows.iter().any(|row| row["verdict"] == verdict && row["headline"] == headline),
        "{page}"
    );
}

#[test]
fn cpus_without_the_large_window_do_not_clear_a_build() {
    let mut all = Population::empty();
    all.add(3, &[Run::clean(GRANITE_RIDGE).large_copies(1)]);
    all.add(3, &[Run::affected(RAPHAEL).large_copies(1)]);
    says(&all.site, "/libc", "large_copy", "not measured");
    let count = |site: &Site| {
        site.get("/api/v1/libc").json()["items"][0]["bare_metal"]["verdicts"]["large_copy"].take()
    };
    assert_eq!(count(&all.site)["status"], "not_measured");
    only(
        &all.site.get("/libc"),
        ".more dd",
        "Not counted: 6 machines whose CPU has no such window",
    );

    all.add(1, &[Run::affected(VERMEER_B0).large_copies(1).with_large_window()]);
    let count = count(&all.site);
    assert_eq!(json!([count["headline"], count["machines"]]), json!(["not affected?", 1]));
}

#[test]
fn a_microcode_that_only_shrinks_the_slowdown_is_told_with_both_figures() {
    let mut all = Population::empty();
    for (signature, slug, before, after, tenths, figures) in [
        (VERMEER_B0, "amd-19-21-0", 5, 6, 17, "25.0x or 1.7x"),
        (VERMEER_B2, "amd-19-21-2", 3, 4, 22, "25.0x or 2.2x"),
    ] {
        let on = |level| {
            Run::affected(signature).microcode(&format!("0x0a201{}{level}", signature & 0xf))
        };
        all.add(before, &[on("09").slowed_by(250)]);
        all.add(after, &[on("16").slowed_by(tenths)]);
        let (site, path) = (&all.site, format!("/cpus/{slug}"));
        says(site, &path, "cpu", "depends on microcode");
        assert_eq!(site.get(&path).select(".cell")[0], format!("depends on microcode {figures}"));
        assert!(site.get(&path).select(".answer")[0].contains(figures));

        let api = site.get(&format!("/api/v1{path}")).json();
        assert_eq!(api["bare_metal"]["verdicts"]["cpu"]["depends_on"], "microcode");
        let cases = &api["depends_on"][0]["cases"];
        assert_eq!(
            json!([cases[0]["machines"], cases[1]["machines"], cases[1]["slowdown"]]),
            json!([after, before, 25.0])
        );
        let chart = site.get(&format!("{path}/sweep.svg"));
        assert_eq!(chart.select("desc")[0].matches("the median of").count(), 2);
        // Nor does a row that has both microcodes hide one behind a median.
        assert!(site.get(&format!("{path}?by=kernel")).select(".row")[1].contains(figures));
    }
}

#[test]
fn slowdowns_far_apart_are_both_given_even_where_no_fact_explains_them() {
    let mut all = Population::empty();
    all.add(3, &[Run::affected(VERMEER_B0).slowed_by(250)]);
    all.add(4, &[Run::affected(VERMEER_B0).slowed_by(22)]);
    says(&all.site, "/cpus", "cpu", "affected 2.2x to 25.0x *");
}

#[test]
fn exposed_and_fixed_builds_depend_on_libc_and_the_mail_keeps_the_doubt() {
    let mut all = Population::empty();
    all.add(2, &[Run::affected(MATISSE)]);
    all.add(1, &[Run::affected(MATISSE).on("Fedora Linux 41", "2.40-17.fc41").fixed()]);
    for page in ["/cpus", "/cpus/amd-17-71-0", "/families/zen-2"] {
        says(&all.site, page, "libc", "depends on libc?");
    }
}

#[test]
fn a_large_copy_difference_is_not_credited_to_libc_when_the_microcode_changed_too() {
    let mut all = Population::empty();
    let old = Run::affected(VERMEER_B0).microcode("0x0a201009").large_copies(4);
    let new = |level| {
        Run::affected(VERMEER_B0)
            .microcode(level)
            .on("Debian 13", "2.41-12")
            .large_copies(1)
            .with_large_window()
    };
    all.add(2, &[old, new("0x0a201016")]);
    let is_credited = |site: &Site| {
        let api = site.get("/api/v1/cpus/amd-19-21-0").json();
        api["depends_on"]
            .as_array()
            .unwrap()
            .iter()
            .any(|one| one["verdict"] == "large_copy" && one["by"] == "libc")
    };
    assert!(!is_credited(&all.site));
    only(&all.site.get("/cpus/amd-19-21-0?by=libc"), "#paired .row", "microcode changed too");
    all.add(2, &[new("0x0a201009")]);
    assert!(is_credited(&all.site));
}

#[test]
fn each_platform_of_a_family_names_the_parts_that_it_rests_on() {
    let mut all = Population::empty();
    all.add(1, &[Run::affected(VERMEER_B0)]);
    all.add(1, &[Run::affected(CEZANNE)]);
    all.add(1, &[Run::affected(MILAN).guest()]);
    let page = all.site.get("/families/zen-3");
    let (rows, details) = (page.select(".row"), page.select(".more"));
    assert!(rows[0].starts_with("Zen 3 2 of ") && rows[0].contains("bare metal"), "{rows:?}");
    assert!(rows[1].starts_with("Zen 3 1 of ") && rows[1].contains("virtual"), "{rows:?}");
    assert!(
        details[1].contains("Covers Milan B1 only. Not measured: ")
            && details[1].contains("Vermeer B0")
    );
}

#[test]
fn a_stepping_stays_unmeasured_until_a_run_has_found_out_about_rep_movsb() {
    let mut all = Population::empty();
    let only_suite = |suite| json!([point(suite, "splice", 4096, 16, 9000)]);
    for (machine, suite) in [(100, "pipe"), (101, "memset")] {
        all.site.upload(
            &Run::clean(VERMEER_B0).with("/sweeps", json!([])).with("/points", only_suite(suite)),
            machine,
            machine,
        );
    }
    all.add(
        1,
        &[Run::clean(VERMEER_B0)
            .with("/sweeps/0/mb_per_s", json!(real_sweep("read-65536-spoilt")))],
    );
    assert_eq!(all.site.standing("cpu"), "inconclusive provisional 0/0");
    let is_wanted =
        |site: &Site, page| site.get(page).links("#wanted a").contains(&"/cpus/amd-19-21-0".into());
    assert!(is_wanted(&all.site, "/") && is_wanted(&all.site, "/families/zen-3"));
    all.add(1, &[Run::clean(VERMEER_B0)]);
    assert!(!is_wanted(&all.site, "/") && !is_wanted(&all.site, "/families/zen-3"));
}

#[test]
fn an_edge_that_fades_makes_one_window() {
    let mut all = Population::empty();
    for last in [340, 440, 511] {
        all.add(1, &[Run::affected(VERMEER_B0).large_copies_up_to(last, 4)]);
    }
    let count =
        &all.site.get("/api/v1/cpus/amd-19-21-0").json()["bare_metal"]["verdicts"]["large_copy"];
    let extent =
        json!({"extent": "about 1..400", "machines": 3, "networks": 3, "cpus": ["amd-19-21-0"]});
    assert_eq!(count["extents"], json!([extent]));
}

#[test]
fn a_comparisons_charts_stand_alone_and_its_csv_has_every_table() {
    let mut all = Population::empty();
    let pipe = point("pipe", "splice", 262_144, 16, 9000);
    for signature in [VERMEER_B0, VERMEER_B2, CEZANNE, MILAN, RAPHAEL] {
        all.add(2, &[Run::affected(signature).with("/points/-", pipe.clone())]);
    }
    // Its ladder has no line for libc.
    let mut without_libc = Run::affected(ROME);
    without_libc.0["points"].as_array_mut().unwrap().retain(|point| point["routine"] != "libc");
    all.add(1, &[without_libc]);
    let slugs = ["19-21-0", "19-21-2", "19-50-0", "19-01-1", "19-61-2", "17-31-0"];
    let query = slugs.map(|slug| format!("cohort=cpu:amd-{slug}")).join("&");
    let (site, page) = (&all.site, all.site.get(&format!("/compare?{query}")));

    for (name, lines) in [("sweep", 6), ("read", 6), ("ladder", 5), ("movsb-or-vector", 6)] {
        let file = site.get(&format!("/compare/{name}.svg?{query}")).is(200);
        let (legend, notes) =
            (file.select(".chart > .line + text:not([class])"), file.select("desc").remove(0));
        assert_eq!(
            (legend.len(), notes.matches(", provisional").count()),
            (lines, lines),
            "{name}: {notes}"
        );
        assert_eq!(notes.contains("Rome"), lines == 6, "{name}");
        assert!(notes.contains("Vermeer B0, bare metal: the median of a sample of 2"));
    }

    let rows = csv_rows(&site.get(&format!("/compare.csv?{query}")));
    let values: Vec<_> =
        rows.iter().filter(|row| row["table"] != "verdicts").map(|row| &row["value"]).collect();
    let cells = page.select("table.plain td:not(:first-child)");
    assert!(cells.len() > 100 && values.into_iter().eq(&cells));
}
