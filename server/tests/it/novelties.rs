//! One sender can neither write on shared pages nor fill their lists.

use serde_json::json;

use crate::builder::{Run, VERMEER_B0};
use crate::harness::Site;

#[test]
fn an_unfamiliar_brand_or_distribution_stands_on_its_runs_own_page_alone() {
    let site = Site::start();
    let run =
        Run::affected(VERMEER_B0).branded("AMD Ryzen advert").on("advert Linux", "2.36-advert");
    site.upload(&run, 1, 1);
    for path in ["/", "/libc", "/api/v1/libc", "/cpus/amd-19-21-0", "/compare", "/fix"] {
        assert!(!site.get(path).is(200).text().contains("advert"), "{path}");
    }
    site.get(&format!("/runs/{}", run.id())).has("advert Linux");
}

#[test]
fn many_builds_are_paged_and_whole_in_the_csv() {
    let site = Site::start();
    site.upload(&Run::affected(VERMEER_B0), 0, 0);
    // Made in the database, which takes a moment rather than a minute.
    site.sql(
        "WITH more AS (INSERT INTO machines (key_hash, slug, core_kind, platform, network)
                       SELECT int4send(n), slug, core_kind, platform, n FROM machines, generate_series(1, 320) n
                       RETURNING id, network)
         INSERT INTO runs (id, machine_id, token_hash, measured_on, is_copy, report, summary, facets, digest, rules)
         SELECT gen_random_uuid(), more.id, token_hash, measured_on, false, '', summary,
                (facets::jsonb || jsonb_build_object('libc', 'glibc 2.36-' || more.network))::json, digest, rules
         FROM runs, more",
    );
    site.upload(&Run::affected(VERMEER_B0), 0, 0);

    let (mut builds, mut next) = (Vec::new(), vec!["/libc".to_owned()]);
    while let Some(path) = next.pop() {
        let page = site.get(&path).is(200);
        builds.push(page.select(".grid th[scope=row]"));
        next = page.links("a[rel=next]");
    }
    assert_eq!(builds.iter().map(Vec::len).collect::<Vec<_>>(), [100, 100, 100, 21]);
    assert_eq!(builds[3][20], "glibc 2.36-320");
    site.get("/libc?page=5").is(400);
    let rows = site.get("/libc.csv?page=2").rows();
    let in_csv =
        rows.iter().filter(|row| row["verdict"] == "libc").map(|row| row["cohort"].clone());
    assert_eq!(in_csv.collect::<Vec<_>>(), builds.concat());
    assert_eq!(site.get(&site.freeze("/libc?page=2")).select(".grid th[scope=row]").len(), 321);
    let last = site.get("/api/v1/libc?per_page=200&page=2").json();
    assert_eq!(json!([last["total"], last["items"][120]["libc"]]), json!([321, "glibc 2.36-320"]));
}
