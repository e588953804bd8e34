//! What is cited equals what was seen, and stays so.

use serde_json::json;

use crate::builder::{RAPHAEL, Run, VERMEER_B0};
use crate::harness::{Reply, Site, eventually};

/// Presses the Cite button of a page that was loaded earlier.
fn press_cite(site: &Site, page: &Reply) -> Reply {
    let html = scraper::Html::parse_document(page.text());
    let [forms, fields] =
        ["form[action='/snapshots']", "input"].map(|css| scraper::Selector::parse(css).unwrap());
    let mut form = form_urlencoded::Serializer::new(String::new());
    for field in html.select(&forms).next_back().unwrap().select(&fields) {
        form.append_pair(field.attr("name").unwrap(), field.attr("value").unwrap());
    }
    site.post("/snapshots", form.finish())
}

fn cite(site: &Site, page: &Reply) -> Reply {
    site.get(press_cite(site, page).is(303).header("location")).is(200)
}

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
    let live_csv = site.get("/families/zen-3.csv?by=microcode");
    assert_eq!(
        before[2],
        live_csv.text().replace("/families/zen-3?by=microcode", &link).as_bytes()
    );

    site.delete(run.id(), &token).is(204);
    site.upload(&Run::clean(VERMEER_B0), 3, 3);
    assert!(formats() == before);
    assert_ne!(site.freeze("/families/zen-3?by=microcode"), link);
    assert_eq!(site.get(&link).links(".frozen a")[0], "/families/zen-3?by=microcode");
}

#[test]
fn cite_freezes_what_was_shown_even_after_more_uploads() {
    let (site, _) = Site::with_a_run();
    let paths =
        ["/", "/cpus/amd-19-21-0", "/libc", "/compare?cohort=cpu:amd-19-21-0&cohort=family:zen-3"];
    let pages = paths.map(|path| site.get(path));
    site.upload(&Run::affected(VERMEER_B0).slow_from(8193), 2, 2);
    for page in &pages {
        let [shown, frozen] = [page, &cite(&site, page)].map(|page| page.select(".more dd"));
        assert!(frozen == shown && shown[0].contains("(1 machine, unconfirmed)"), "{frozen:?}");
    }
    assert_eq!(cite(&site, &pages[1]).select("figure"), pages[1].select("figure"));
}

#[test]
fn deleting_an_unrelated_run_does_not_stop_a_citation() {
    let (site, unrelated) = (Site::start(), Run::clean(RAPHAEL));
    site.upload(&Run::affected(VERMEER_B0), 1, 1);
    let token = site.upload(&unrelated, 2, 2);
    let page = site.get("/cpus/amd-19-21-0");
    site.delete(unrelated.id(), &token).is(204);
    site.upload(&Run::clean(VERMEER_B0), 3, 3);
    site.upload(&unrelated.again(), 4, 4);
    assert_eq!(cite(&site, &page).select(".grid"), page.select(".grid"));
}

#[test]
fn figures_that_cannot_be_frozen_as_shown_are_shown_again_first() {
    let (site, hidden) = Site::with_a_run();
    site.upload(&hidden.again(), 2, 2);
    let page = site.get("/cpus");
    site.admin(&["hide", "run", hidden.id(), "--reason", "test"]).ends(true, "No snapshot");
    let changed = press_cite(&site, &page).is(409).has("have changed since you loaded");
    assert_eq!(site.sql("SELECT count(*) FROM snapshots"), "0");
    assert!(changed.select(".more dd")[0].contains("(1 machine, unconfirmed)"));
    let frozen = cite(&site, &changed);
    assert_eq!(frozen.select(".grid"), changed.select(".grid"));
    assert!(!frozen.text().contains(hidden.id()));

    // Today's date must not stand on figures that have been out of date for days.
    site.upload(&hidden.again(), 3, 3);
    site.sql(
        "UPDATE runs SET uploaded_on = uploaded_on - 3; INSERT INTO changes (run_id) VALUES (NULL)",
    );
    press_cite(&site, &changed).is(409);
}

#[test]
fn a_snapshot_lists_its_runs_and_the_operator_finds_it_by_any_of_them() {
    let (site, run, elsewhere) = (Site::start(), Run::affected(VERMEER_B0), Run::clean(RAPHAEL));
    let token = site.upload(&run, 1, 1);
    site.upload(&elsewhere, 2, 2);
    let (zen_3, zen_4) = (site.freeze("/families/zen-3"), site.freeze("/families/zen-4"));
    assert_eq!(site.get(&zen_3).links(".ids a"), [format!("/runs/{}", run.id())]);
    assert_eq!(site.get(&format!("/api/v1{zen_3}")).json()["runs"], json!([run.id()]));

    let id = |path: &str| path.replace("/snapshots/", "");
    for command in
        [&["hide", "machine", run.id(), "--reason", "test"][..], &["snapshots", run.id()]]
    {
        let ran = site.admin(command);
        ran.ends(true, &id(&zen_3));
        assert!(!ran.text.contains(&id(&zen_4)), "{}", ran.text);
    }
    site.moderate("hide", "snapshot", &id(&zen_3));
    site.admin(&["snapshots", run.id()]).ends(true, "/families/zen-3 (hidden)");
    site.moderate("restore", "snapshot", &id(&zen_3));
    site.delete(run.id(), &token).is(204);
    site.admin(&["snapshots", run.id()]).ends(true, &id(&zen_3));
    let runs = eventually("it is restored", || {
        Some(site.get(&format!("/api/v1{zen_3}"))).filter(|reply| reply.status == 200)
    });
    assert_eq!(runs.json()["runs"], json!([run.id()]));
    site.admin(&["snapshots", "7"]).ends(false, "not a run's id");
}

#[test]
fn a_cited_comparison_keeps_its_order_and_its_colours() {
    let (site, _) = Site::with_a_run();
    let [a, b, c] = ["family:zen-3", "family:zen-4", "cpu:amd-19-21-0"];
    for order in [[a, b, c], [a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]] {
        let path = format!("/compare?cohort={}", order.join("&cohort="));
        let (live, link) = (site.get(&path), site.freeze(&path));
        assert_eq!(press_cite(&site, &live).header("location"), link);
        for part in [".row", "figure svg"] {
            assert_eq!(site.get(&link).select(part), live.select(part));
        }
    }
}

#[test]
fn single_runs_cannot_be_frozen() {
    let (site, run) = Site::with_a_run();
    for path in [
        format!("/runs/{}", run.id()),
        format!("/compare?cohort=family:zen-3&cohort=run:{}", run.id()),
        "/compare?cohort=family:zen-3".into(),
        "/method".into(),
        "\\u0000".into(),
    ] {
        let refusal = site.post("/api/v1/snapshots", format!(r#"{{"path": "{path}"}}"#));
        assert_eq!(refusal.is(422).json()["field"], "path");
    }
    let page = site.get(&format!("/compare?cohort=family:zen-3&cohort=run:{}", run.id()));
    assert!(page.select("form[action='/snapshots']").is_empty());
    assert!(page.select("#uncitable")[0].contains("stays its owner’s to delete"));
}

#[test]
fn downloads_carry_their_title_date_and_address() {
    let (site, _) = Site::with_a_run();
    let today = site.sql("SELECT (now() AT TIME ZONE 'UTC')::date");
    let closing = format!("As of {today}, CC0:\n{}/cpus/amd-19-21-0\n", site.url);
    assert!(site.get("/cpus/amd-19-21-0.txt").text().ends_with(&closing));
    for path in ["/cpus/amd-19-21-0".to_owned(), site.freeze("/cpus/amd-19-21-0")] {
        let source = ["offsetbench: Vermeer B0", &today, &format!("{}{path}", site.url)];
        for row in site.get(&format!("{path}.csv")).rows() {
            assert_eq!(["title", "date", "address"].map(|column| &row[column]), source);
        }
        let chart = site.get(&format!("{path}/sweep.svg"));
        assert!(source.iter().all(|words| chart.text().contains(words)), "{path}");
    }
}
