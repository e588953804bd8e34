//! A real Zen 4 run has a shoulder beside its window, and every form of every page says so.

use serde_json::json;

use crate::harness::Site;
use crate::summaries::{csv_rows, only, prose};

#[test]
fn a_shoulder_is_shown_wherever_its_window_is() {
    let site = Site::start();
    let real = include_bytes!("../../../../report/tests/fixtures/zen4.json");
    let run = format!("/runs/{}", site.send(real, 1, 1).is(201).json()["id"].as_str().unwrap());

    let verdicts = &site.get("/api/v1/cpus/amd-19-11-1").json()["virtual"]["verdicts"];
    let shoulder = &verdicts["cpu"]["shoulders"][0];
    assert_eq!(
        json!([verdicts["cpu"]["extent"], shoulder["extent"], shoulder["machines"]]),
        json!(["1..15", "16..31", 1])
    );
    assert_eq!(verdicts["kernel"]["shoulders"], json!([]));
    let words = format!("shoulder 16..31 at {}x", shoulder["slowdown"]);
    for page in ["/cpus", "/overview", "/families/zen-4", "/cpus/amd-19-11-1", &run] {
        assert!(site.get(page).select(".more li").contains(&words), "{page}");
        assert!(prose(&site, &format!("{page}.txt")).contains(&words), "{page}");
    }
    assert_eq!(csv_rows(&site.get("/cpus.csv"))[0]["shoulders"], "16..31 (1)");
    for page in ["/families/zen-4", "/cpus/amd-19-11-1", &run] {
        let chart = site.get(&format!("{page}/sweep.svg"));
        assert!(
            chart.select(".mark") == ["shoulder 16..31"] && !chart.select(".shoulder").is_empty()
        );
    }
    assert_eq!(
        site.get("/overview.svg").select(".slow[x='55'][width='55'][fill-opacity='0.3']").len(),
        1
    );
}

#[test]
fn what_is_said_of_an_allocators_offset_was_measured_at_that_distance() {
    let site = Site::start();
    let zen_3 = include_bytes!(
        "../../../../report/tests/fixtures/reports/zen3-glibc2.36-both-windows.json"
    );
    site.send(zen_3, 1, 1).is(201);
    site.send(include_bytes!("../../../../report/tests/fixtures/zen4.json"), 2, 2).is(201);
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
