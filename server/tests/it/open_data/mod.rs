//! What `/data` offers, and its recipe for counting.

mod importing;

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::json;

use crate::builder::{RAPHAEL, Run, VERMEER_B0, VERMEER_B2, real_sweep};
use crate::harness::{Site, run};

/// Each machine here would be miscounted by a recipe that lacked one of its steps.
fn upload_awkward_machines(site: &Site) {
    let affected = || Run::affected(VERMEER_B0);
    let clean = || Run::clean(VERMEER_B0);
    let spoilt = json!(real_sweep("read-65536-spoilt"));
    let original = affected();
    let machines = [
        vec![affected(), clean()],
        vec![affected(), clean().with("/measured_on", "2025-01-01")],
        vec![affected().with("/sweeps/0/mb_per_s", spoilt.clone())],
        vec![affected(), clean().with("/sweeps/0/mb_per_s", spoilt)],
        vec![affected(), affected().mild_read()],
        vec![affected(), clean().with("/system/libc/tunables", true)],
        vec![original.clone()],
        vec![original.copied()],
        vec![affected().guest(), Run::clean(RAPHAEL), Run::affected(VERMEER_B2).fixed()],
        vec![affected().under(b"TCGTCGTCGTCG")],
    ];
    for (machine, runs) in (1..).zip(machines) {
        for run in runs {
            site.upload(&run, machine, machine);
        }
    }
}

#[test]
fn the_recipe_with_sqlite_gives_the_sites_own_counts() {
    let site = Site::start();
    upload_awkward_machines(&site);
    let page = site.get("/data").is(200);
    let recipe = page.text().split(r#"id="recount"><pre tabindex="0"><code>"#).nth(1).unwrap();
    let recipe = recipe.split("</code>").next().unwrap();

    for verdict in ["cpu", "libc", "kernel"] {
        let mut recipe = recipe.replace("cpu_", &format!("{verdict}_"));
        if verdict == "libc" {
            recipe =
                recipe.replace("counted = 'true'", "counted = 'true' AND libc_altered = 'false'");
        }
        let mut shell = Command::new("sh");
        let ran =
            run(shell.args(["-ec", &recipe]).current_dir(site.folder.path()).env("no_proxy", "*"));
        assert!(ran.ok, "{}", ran.text);
        let recounted: BTreeSet<_> = ran.text.lines().skip(1).map(str::to_owned).collect();

        let mut on_the_site = BTreeSet::new();
        for slug in ["amd-19-21-0", "amd-19-21-2", "amd-19-61-2"] {
            let stepping = site.get(&format!("/api/v1/cpus/{slug}")).is(200).json();
            for platform in ["bare_metal", "virtual"] {
                let count = &stepping[platform]["verdicts"][verdict];
                let (affected, machines) = (&count["affected"], &count["machines"]);
                if *machines != 0 {
                    on_the_site.insert(format!("{slug},{platform},{affected},{machines}"));
                }
            }
        }
        assert_eq!(on_the_site.len(), 4);
        assert_eq!(recounted, on_the_site, "{verdict}");
    }
}

#[test]
fn summaries_have_a_row_for_each_listed_run_and_their_text_stays_text() {
    let site = Site::start();
    let summaries = || site.get("/data/summaries.csv").is(200);
    assert!(summaries().has(r#""large_copy_status""#).text().lines().count() == 1);

    let formula = Run::affected(VERMEER_B0).with("/system/distro", r#"=HYPERLINK("x"),1"#);
    let deleted = Run::clean(VERMEER_B0);
    site.upload(&formula, 1, 1);
    site.delete(deleted.id(), &site.upload(&deleted, 2, 2)).is(204);
    // More than the server reads at a time.
    site.sql(&format!(
        "INSERT INTO runs OVERRIDING USER VALUE
         SELECT (jsonb_populate_record(r, jsonb_build_object('id', gen_random_uuid()))).*
         FROM runs r, generate_series(1, 450) WHERE id = '{}'",
        formula.id()
    ));

    let rows = summaries().rows();
    assert_eq!(rows.iter().map(|row| &row["id"]).collect::<BTreeSet<_>>().len(), 451);
    assert_eq!(rows.len(), 451);
    let first = &rows[0];
    assert_eq!(first["id"], formula.id());
    assert_eq!(first["distro"], r#"'=HYPERLINK("x"),1"#);
    assert_eq!([&first["cpu_status"], &first["cpu_extent"]], ["affected", "1..31"]);
    assert_eq!(first["libc_extent"], "2113..524287");
}
