//! The pages and the API of a mixed population, as they are served.

use serde_json::json;

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Reply, Site};
use crate::machines::mixed_machines;

/// Each machine is on a network of its own.
pub(crate) fn mixed_site() -> Site {
    let (site, kinds) = (Site::start(), mixed_machines());
    let machines = kinds.iter().flat_map(|(count, runs)| std::iter::repeat_n(runs, *count));
    for (number, runs) in (0..).zip(machines) {
        runs.iter().for_each(|run| drop(site.upload(&run.again(), number, number)));
    }
    site
}

/// The one element that has these words.
#[track_caller]
fn only(page: &Reply, selector: &str, words: &str) -> String {
    let all = page.select(selector);
    let found: Vec<_> = all.iter().filter(|text| text.contains(words)).collect();
    assert_eq!(found.len(), 1, "{words:?} in {all:#?}");
    found[0].clone()
}

/// Starting a site is the slow part, so the checks that only read share one.
#[test]
fn a_mixed_population_is_summed_up_truly() {
    let site = mixed_site();
    the_api_counts_as_the_csv_does(&site);
    the_api_has_what_the_cells_have(&site);
    the_csv_has_every_table_of_the_page(&site);
}

/// The library's own tests hold the CSV against a naive recount.
fn the_api_counts_as_the_csv_does(site: &Site) {
    let rows = site.get("/cpus.csv").rows();
    assert_eq!(rows.len(), 9 * 4, "for each stepping and platform, one row a verdict");
    for row in rows {
        let api = site.get(&format!("/api/v1/cpus/{}", row["slug"])).json();
        let count = &api[&row["platform"]]["verdicts"][&row["verdict"]];
        for field in ["status", "affected", "mild", "machines", "networks"] {
            assert_eq!(count[field].to_string().trim_matches('"'), row[field], "{row:?}");
        }
    }
}

fn the_api_has_what_the_cells_have(site: &Site) {
    let build = &site.get("/api/v1/libc").json()["items"][0];
    assert_eq!(
        json!([build["distro"], build["libc"]]),
        json!(["Debian 12", "glibc 2.36-9+deb12u14"])
    );
    assert_eq!(
        build["bare_metal"]["verdicts"]["libc"]["extents"][1],
        json!({"extent": "8193..524287", "machines": 4, "networks": 4, "cpus": ["amd-19-21-2"]})
    );

    let updated = site.get("/api/v1/cpus/amd-19-50-0").json();
    let fields = ["status", "depends_on", "headline"];
    assert_eq!(
        json!(fields.map(|field| &updated["bare_metal"]["verdicts"]["cpu"][field])),
        json!([
            "not_affected",
            "microcode",
            "depends on microcode (24x or not slow, 2 machines, unconfirmed)"
        ])
    );
    assert_eq!(updated["depends_on"][0]["affected_with"], json!(["0x0a50000c"]));
    assert_eq!(updated["depends_on"][0]["cases"][0]["machines"], 2);
    assert!(only(&site.get("/"), ".row", "Cezanne").contains("depends on microcode"));
    assert!(
        site.get("/cpus/amd-19-21-0").select("#runs .verdict").contains(&"affected, 4.0x".into())
    );
}

fn the_csv_has_every_table_of_the_page(site: &Site) {
    let query = "cohort=family:zen-3&cohort=cpu:amd-19-61-2";
    let rows = site.get(&format!("/compare.csv?{query}")).rows();
    let values = rows.iter().filter(|row| row["table"] != "verdicts").map(|row| &row["value"]);
    let cells = site.get(&format!("/compare?{query}")).select("table.plain td:not(:first-child)");
    assert!(cells.len() == 6 && values.eq(&cells), "{cells:?}");
}

#[test]
fn real_runs_give_their_shoulders_and_the_slowdown_at_each_allocators_offset() {
    let site = Site::start();
    let receipt = site.send(&Run::both_windows(VERMEER_B0, "2.36").bytes(), 1, 1).is(201).json();
    assert_eq!(
        receipt["added"],
        "This is the first run on this stepping. For Vermeer B0, bare metal, the site now says: \
         affected, 24x (1 machine, unconfirmed)."
    );
    site.send(include_bytes!("../../../report/tests/fixtures/zen4.json"), 2, 2).is(201);

    let verdicts = &site.get("/api/v1/cpus/amd-19-11-1").json()["virtual"]["verdicts"];
    let shoulder = &verdicts["cpu"]["shoulders"][0];
    assert_eq!(
        json!([verdicts["cpu"]["extent"], shoulder["extent"], shoulder["machines"]]),
        json!(["1..15", "16..31", 1])
    );
    assert_eq!(verdicts["kernel"]["shoulders"], json!([]));

    let fix = site.get("/fix");
    assert_eq!(
        fix.select("#offsets th"),
        ["cohort", "malloc, 16", "CPython, 48", "machines sampled"]
    );
    let slowdowns = |family| -> Vec<f64> {
        let row = only(&fix, "#offsets tr", family);
        row.split(' ').filter_map(|word| word.strip_suffix('x')?.parse().ok()).collect()
    };
    let (zen_3, zen_4) = (slowdowns("Zen 3"), slowdowns("Zen 4"));
    assert!(
        zen_3[0] > 4.0 && [zen_3[1], zen_4[0], zen_4[1]].iter().all(|&slowdown| slowdown < 1.6)
    );
}
