//! A trial from the real client to a cited table, and off the site again.

use std::fs;

use super::volunteer::volunteer;
use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Site, until};

const SOURCE: &str = "#include <string.h>\n\
    void *trial_memcpy(void *to, const void *from, size_t n) { return memmove(to, from, n); }\n";

#[test]
fn a_trial_is_published_dumped_cited_hidden_and_deleted_like_any_run() {
    let site = Site::start();
    fs::write(site.folder.path().join("my_loop.c"), SOURCE).unwrap();
    let trial = ["trial", "vector", "my_loop.c", "--sizes", "4K..8K", "--seconds", "1", "--yes"];
    let ran = volunteer(&site, "a", &trial);
    ran.ends(true, "Published at");

    let line = site.dump().remove(0);
    assert!(!line.to_string().contains("memmove"), "the site must not hold a side's code");
    let (run, summary) = (line["id"].as_str().unwrap(), &line["summary"]["trial"]);
    let page = format!("/trials/{}", summary["id"].as_str().unwrap());
    ran.has(&format!("{}{page}", site.url));
    assert!(site.get(&format!("/runs/{run}")).is(200).links("#trial a").contains(&page));

    let sha256 = line["report"]["trial"]["matchup"]["new"]["sha256"].as_str().unwrap();
    let command = "offsetbench trial vector my_loop.c --sizes 4K..8K";
    let shown = site.get(&page).is(200).has(sha256).has(command);
    assert_eq!(shown.select(".map tbody th"), ["4 KiB", "8 KiB"]);
    let pooled = site.get(&format!("/api/v1{page}")).is(200).json();
    let cells = |of: &serde_json::Value| -> Vec<_> {
        let cells = of["cells"].as_array().unwrap().iter();
        cells
            .map(|cell| ["size", "distance", "use", "change", "ratio"].map(|key| cell[key].clone()))
            .collect()
    };
    assert_eq!(cells(&pooled["rows"][0]), cells(summary));
    assert_eq!(
        site.get(&format!("{page}.csv")).is(200).text().lines().count(),
        1 + cells(summary).len()
    );

    // It is listed once a second network has run it.
    assert!(!site.get("/trials").is(200).links("a").contains(&page));
    let second = Run::affected(VERMEER_B0).with("/trial", line["report"]["trial"].clone());
    let token = site.upload(&second, 2, 2);
    assert!(site.get("/trials").links("a").contains(&page));
    site.delete(second.id(), &token).is(204);

    let cited = format!("{}.txt", site.freeze(&page));
    let table = site.get(&cited).is(200).has("NEW: my_loop.c");
    assert!(table.text().lines().count() <= 20, "{}", table.text());

    for (action, status) in [("hide", 404), ("restore", 200)] {
        site.admin(&[action, "run", run, "--reason", "a test"]).ends(true, run);
        until(action, || site.get(&page).status == status);
    }
    volunteer(&site, "a", &["delete", run]).ends(true, "is deleted");
    site.get(&page).is(404);
    site.get(&format!("/api/v1{page}")).is(404);
    assert!(site.dump().is_empty());
    assert_eq!(site.get(&cited).text(), table.text());
}
