//! `import` and `--reference-runs`.

use std::fs;

use serde_json::Value;

use crate::builder::{RAPHAEL, Run, VERMEER_B0};
use crate::harness::{Site, gzip, key, until};

fn write(site: &Site, name: &str, bytes: impl AsRef<[u8]>) {
    fs::write(site.folder.path().join(name), bytes).unwrap();
}

#[test]
fn a_dump_gives_an_empty_site_the_same_runs_and_verdicts_with_one_vote() {
    let (old, run) = (Site::start(), Run::affected(VERMEER_B0));
    for (run, sender) in [(&run, 1), (&run.again(), 1), (&run.again(), 2), (&run.copied(), 3)] {
        old.upload(run, sender, sender);
    }
    old.upload(&Run::clean(RAPHAEL), 4, 4);
    old.sql("UPDATE runs SET uploaded_on = '2026-02-03'");

    let new = Site::start();
    write(&new, "runs.jsonl (1).gz", old.get("/data/runs.jsonl.gz").is(200).body);
    let import = || new.admin(&["import", "--source", "old.example.org", "runs.jsonl (1).gz"]);
    import().ends(true, "Imported 5 new.");
    import().ends(true, "Imported 0 new, 5 already here.");

    let mut expected = old.dump();
    for line in &mut expected {
        assert_eq!(std::mem::replace(&mut line["source"], "old.example.org".into()), Value::Null);
    }
    assert!(new.dump() == expected);
    new.shows("affected provisional 2/2");
    assert_eq!(new.get("/api/v1/cpus/amd-19-21-0").json()["bare_metal"]["networks"], 1);
    new.delete(run.id(), &key(1)).is(403);
    new.admin(&["backup", "imported.dump"]).ends(true, "Backed up");
    new.admin(&["recover", "imported.dump"]).ends(false, "this database is in use");
}

#[test]
fn each_refused_run_is_named_and_the_others_are_stored() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let line = |run: &Run| String::from_utf8(run.bytes()).unwrap();
    write(&site, "pretty.json", format!("\u{feff}{:#}", run.0).replace('\n', "\r\n"));
    write(&site, "packed.json.gz", gzip(&run.again().bytes()));
    let lines = [
        line(&run.again().with("/sweeps/0/mb_per_s/3", 0)),
        String::new(),
        "x".repeat(6 << 20),
        line(&run.again().with("/id", run.id())),
        line(&run.again()),
    ];
    write(&site, "fleet.jsonl", lines.join("\r\n"));
    let packed = gzip(format!("{}\n{}\n", line(&run.again()), line(&run.again())).as_bytes());
    write(&site, "cut.gz", &packed[..packed.len() * 9 / 10]);

    let files = ["import", "pretty.json", "absent.json", "fleet.jsonl", "cut.gz", "packed.json.gz"];
    let ran = site.admin(&files);
    for words in [
        "absent.json: cannot read it",
        "fleet.jsonl:1: sweeps[0].mb_per_s[3]",
        "fleet.jsonl:3: the report is larger",
        "fleet.jsonl:4: another report has the id",
        "cut.gz: cannot read all of it",
        "Imported 4 new, 5 refused.",
    ] {
        ran.ends(false, words);
    }
    site.shows("affected provisional 4/4");
    site.admin(&["import", "--source", "a\u{1b}[2J", "pretty.json"])
        .ends(false, "control character");
}

#[test]
fn a_withdrawn_run_does_not_come_back_and_a_source_can_be_hidden_whole() {
    let (site, deleted) = (Site::start(), Run::affected(VERMEER_B0));
    let (hidden, later) = (deleted.again(), deleted.again());
    site.upload(&hidden, 1, 1);
    site.moderate("hide", "run", hidden.id());
    site.delete(deleted.id(), &site.upload(&deleted, 2, 2)).is(204);
    for (name, run) in [("deleted", &deleted), ("hidden", &hidden), ("later", &later)] {
        write(&site, name, run.bytes());
    }
    let ran = site.admin(&["import", "--source", "Lab", "deleted", "hidden", "later"]);
    ran.ends(true, "Imported 1 new, 1 already here, 1 deleted here.");
    assert_eq!(Vec::from_iter(site.dump().iter().map(|line| line["id"].clone())), [later.id()]);

    site.moderate("hide", "network", later.id());
    write(&site, "more", later.again().bytes());
    site.admin(&["import", "--source", "lab", "more"]).ends(true, "1 new");
    assert!(site.dump().is_empty());
}

#[test]
fn the_reference_runs_count_as_one_networks_virtual_machines_and_can_be_hidden() {
    let site = Site::start_with(&["--reference-runs"]);
    let dump = site.dump();
    let verdicts = dump.iter().map(|line| {
        assert_eq!(
            (&line["source"], &line["counted"]),
            (&"the offsetbench project".into(), &true.into())
        );
        let summary = &line["summary"];
        format!("{} {}", summary["cpu"]["slug"], summary["verdicts"]["cpu"]["status"])
            .replace('"', "")
    });
    assert_eq!(
        Vec::from_iter(verdicts),
        [
            "intel-06-55-4 not_affected",
            "intel-06-6a-6 not_affected",
            "amd-17-31-0 affected",
            "amd-19-01-1 affected",
            "amd-19-01-1 affected",
            "amd-19-11-1 affected",
            "amd-1a-02-1 not_affected",
            "amd-1a-02-1 not_affected",
        ]
    );
    let milan = site.get("/api/v1/cpus/amd-19-01-1").json();
    assert_eq!(
        (&milan["virtual"]["machines"], &milan["bare_metal"]["machines"]),
        (&2.into(), &0.into())
    );
    assert_eq!(site.sql("SELECT count(DISTINCT network) FROM machines"), "1");

    site.moderate("hide", "run", dump[0]["id"].as_str().unwrap());
    let again = Site::start_with(&["--reference-runs", "--database-url", &site.database_url]);
    until("it has imported them", || again.log().contains(r#""new":0"#));
    assert_eq!(again.dump().len(), 7);
}
