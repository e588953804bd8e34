//! One sender can neither write on shared pages nor fill their lists.

use serde_json::json;

use crate::builder::{RAPHAEL, Run, VERMEER_B0};
use crate::harness::Site;
use crate::population::point;
use crate::summaries::csv_rows;

#[test]
fn an_unfamiliar_text_reads_other_until_three_networks_report_it() {
    let site = Site::start();
    let run = Run::affected(VERMEER_B0)
        .branded("AMD Ryzen advert")
        .on("advert Linux", "2.36-advert")
        .with("/system/transparent_hugepages", "advert")
        .with("/points/-", point("advert", "splice", 4096, 16, 9000))
        .with("/points/-", point("pipe", "advert", 4096, 16, 9000));
    let paths = [
        "/libc",
        "/libc.csv",
        "/api/v1/libc",
        "/cpus/amd-19-21-0",
        "/families/zen-3.txt",
        "/families/zen-3?by=libc",
        "/families/zen-3?by=hugepages",
    ];
    let showing = || {
        let frozen = site.freeze("/cpus/amd-19-21-0?by=libc");
        let all = paths.into_iter().chain([frozen.as_str()]);
        all.filter(|path| site.get(path).is(200).text().contains("advert")).count()
    };
    site.upload(&run, 1, 1);
    site.upload(&run.again(), 2, 1);
    site.upload(&run.again(), 3, 2);
    assert_eq!(showing(), 0);
    assert_eq!(site.get("/libc").select(".grid tbody th"), ["other", "other"]);
    site.get(&format!("/runs/{}", run.id())).has("advert Linux");

    let third = run.again();
    let token = site.upload(&third, 4, 3);
    assert_eq!(showing(), paths.len() + 1);
    site.delete(third.id(), &token).is(204);
    assert_eq!(showing(), 0);
}

#[test]
fn invisible_characters_make_no_look_alike_row() {
    let site = Site::start();
    site.upload(&Run::affected(VERMEER_B0).on("Ubuntu 22.04", "2.35-0ubuntu3.8"), 1, 1);
    site.upload(
        &Run::affected(VERMEER_B0).on("Ubu\u{200b}ntu 22.04", "2.35-0ubuntu3.8\u{200e}"),
        2,
        2,
    );
    let page = site.get("/libc");
    assert_eq!(page.select(".grid tbody th"), ["Ubuntu 22.04", "glibc 2.35-0ubuntu3.8"]);
    assert!(page.select(".grid .cell")[0].ends_with("2 of 2"));
}

#[test]
fn one_networks_invented_cpus_are_bounded_and_folded_away() {
    let site = Site::start();
    for number in 0..24 {
        let unnamed = 0x00c0_0f00 + number;
        site.upload(&Run::clean(unnamed), number, 1);
    }
    site.upload(&Run::clean(RAPHAEL), 100, 2);
    site.upload(&Run::affected(VERMEER_B0), 101, 3);
    site.upload(&Run::affected(VERMEER_B0), 102, 4);
    for path in ["/", "/cpus"] {
        let page = site.get(path);
        let rows = |selector: &str| page.select(&format!("{selector} > .grid th[scope=row]")).len();
        assert_eq!((rows("section"), rows(".novelties")), (2 + 2, 12), "{path}");
        page.has("only in the CSV (10)");
    }
    assert_eq!(csv_rows(&site.get("/cpus.csv")).len(), 26 * 4);
    let form = site.get("/compare");
    let offered =
        |group| form.select(&format!("select:first-child optgroup[label={group}] option"));
    assert_eq!((offered("Steppings").len(), offered("Runs").len()), (4, 4));
    assert!(offered("Steppings")[0].starts_with("Vermeer B0"));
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
    let rows = csv_rows(&site.get("/libc.csv?page=2"));
    let in_csv =
        rows.iter().filter(|row| row["verdict"] == "libc").map(|row| row["cohort"].clone());
    assert_eq!(in_csv.collect::<Vec<_>>(), builds.concat());
    assert_eq!(site.get(&site.freeze("/libc?page=2")).select(".grid th[scope=row]").len(), 321);
    let last = site.get("/api/v1/libc?per_page=200&page=2").json();
    assert_eq!(json!([last["total"], last["items"][120]["libc"]]), json!([321, "glibc 2.36-320"]));
}
