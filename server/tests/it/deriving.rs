//! What is stored beside a report follows the server's rules, with no step by the operator.

use serde_json::Value;

use crate::builder::{Run, VERMEER_B0};
use crate::database::{Database, sql};
use crate::harness::{Site, until};

fn wait_until_derived(site: &Site) {
    let stale = "SELECT count(*) FROM runs WHERE rules = 0";
    until("no run is stale", || site.sql(stale) == "0");
}

#[test]
fn an_upgrade_from_the_first_release_corrects_stored_verdicts() {
    let (database, folder) = (Database::of_first_release(), tempfile::tempdir().unwrap());
    let url = &database.url;

    // The first release accused glibc 2.39, which has the fix. One of its rows gets such a report.
    let fixed_glibc = include_str!("../../../report/tests/fixtures/reports/zen3-glibc2.39.json");
    let id = "00000000-0000-4000-8000-000000000001";
    let report = Run(serde_json::from_str(fixed_glibc).unwrap()).with("/id", id).bytes();
    let packed = hex::encode(zstd::bulk::compress(&report, 1).unwrap());
    let script = folder.path().join("swap.sql");
    let swap = format!(
        "UPDATE runs SET report = '\\x{packed}' WHERE id = '{id}'
         RETURNING summary #>> '{{verdicts,libc,status}}'"
    );
    std::fs::write(&script, swap).unwrap();
    assert_eq!(sql(url, &format!("\\i {}", script.display())), "affected");

    let site = Site::start_with(&["--database-url", url]);
    until("both runs are derived again", || site.log().contains(r#""runs":2"#));
    let summary = site.get(&format!("/api/v1/runs/{id}")).is(200).json();
    assert_eq!(summary["verdicts"]["libc"]["status"], "not_affected");
    until("the counts follow", || {
        let guests = &site.get("/api/v1/cpus/amd-19-01-1").json()["virtual"];
        guests["verdicts"]["libc"]["status"] == "not_affected"
    });
}

#[test]
fn unreadable_rows_are_derived_again_while_the_site_serves() {
    let (site, _) = Site::with_a_run();
    let stored = || site.sql("SELECT summary, facets, digest, rules FROM runs");
    let right = stored();
    for damage in ["summary = '[]'", "facets = '7'", "digest = '\\x00'"] {
        site.sql(&format!("UPDATE runs SET {damage}"));
        until(damage, || {
            site.get("/cpus/amd-19-21-0").is(200);
            stored() == right
        });
        site.shows("affected provisional 1/1");
    }
    // A visit just before a repair has the run derived once more.
    assert!(site.log().matches("a damaged run will be derived again").count() >= 3);
}

#[test]
fn a_broken_report_holds_up_no_other_and_newer_rules_are_left_alone() {
    let (site, broken) = (Site::start(), Run::affected(VERMEER_B0));
    let (newer, stale) = (broken.again(), broken.again());
    for (run, machine) in [(&broken, 1), (&newer, 2), (&stale, 3)] {
        site.upload(run, machine, machine);
    }
    site.sql(&format!(
        "UPDATE runs SET rules = 0, report = '\\x00' WHERE id = '{}';
         UPDATE runs SET rules = 1000000, exclusion = 'a newer rule' WHERE id = '{}';
         UPDATE runs SET rules = 0, exclusion = 'an older rule' WHERE id = '{}'",
        broken.id(),
        newer.id(),
        stale.id()
    ));
    let exclusions = || site.sql("SELECT string_agg(exclusion, ',') FROM runs");
    until("the stale run counts", || exclusions() == "a newer rule");
    until("it is named", || site.log().contains("is unreadable"));
    site.admin(&["reanalyze"]).ends(false, "1 runs could not be read");
    assert_eq!(exclusions(), "a newer rule");
    assert_eq!(site.log().matches("a stored report is unreadable").count(), 1);
}

#[test]
fn a_corrupt_report_is_left_out_of_the_dump_named_once_and_shown_in_recent() {
    let (site, first) = (Site::start(), Run::affected(VERMEER_B0));
    let (corrupt, last) = (first.again(), first.again());
    for run in [&first, &corrupt, &last] {
        site.upload(run, 1, 1);
    }
    let id = corrupt.id();
    site.sql(&format!("UPDATE runs SET report = substr(report, 1, 99) WHERE id = '{id}'"));
    for _ in 0..2 {
        let dumped = Vec::from_iter(site.dump().iter().map(|line| line["id"].clone()));
        assert_eq!(dumped, [first.id(), last.id()]);
    }
    let named = format!(r#""a stored report is unreadable","run":"{id}""#);
    until("it is named", || site.log().contains(&named));
    site.dump();
    assert_eq!(site.log().matches(&named).count(), 1);
    site.get(&format!("/runs/{id}")).is(500);
    assert!(site.log().contains(&format!(r#""path":"/runs/{id}","status":500"#)));
    let recent = site.admin(&["recent", "-n", "1"]).text;
    let row = recent.lines().find(|line| line.starts_with(id)).unwrap();
    assert!(row.ends_with("its stored report is unreadable"), "{recent}");
}

#[test]
fn a_better_cpu_decoder_does_not_split_a_machine() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let machines = || Vec::from_iter(site.dump().iter().map(|line| line["machine"].clone()));
    site.upload(&run, 1, 1);
    let first: Value = machines().remove(0);

    // As an older decoder filed it, and before its turn has come, the machine uploads again.
    site.sql("UPDATE machines SET core_kind = 'dense', platform = 'virtual'");
    site.upload(&run.again(), 1, 2);
    site.shows("affected provisional 2/2");
    site.sql("UPDATE runs SET rules = 0");
    wait_until_derived(&site);
    site.shows("affected provisional 1/1");
    assert_eq!(machines(), [first.clone(), first.clone()]);
    site.upload(&run.again(), 2, 1);
    let networks = &site.get("/api/v1/cpus/amd-19-21-0").json()["bare_metal"]["networks"];
    assert_eq!(networks, 1, "it has kept its first network");

    // With no upload in between, it keeps its id and stays hidden.
    site.moderate("hide", "machine", run.id());
    site.sql("UPDATE machines SET platform = 'virtual'; UPDATE runs SET rules = 0");
    wait_until_derived(&site);
    let hidden = site.sql("SELECT public_id, platform FROM machines WHERE hidden");
    assert_eq!(hidden, format!("{}|bare_metal", first.as_str().unwrap()));
    assert_eq!(site.sql("SELECT count(*) FROM machines"), "2");
}
