use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Site, eventually};

#[test]
fn hide_and_restore_act_on_a_run_a_machine_a_network_or_a_snapshot() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    for (run, machine, network) in
        [(&run, 1, 1), (&run.again(), 1, 1), (&run.again(), 2, 1), (&run.again(), 3, 2)]
    {
        site.upload(run, machine, network);
    }
    let (page, snapshot) = (format!("{}/runs/{}", site.url, run.id()), site.freeze("/cpus"));
    let counted = |runs: usize| {
        eventually("the count follows", || {
            (site.get("/api/v1/cpus").json()["items"][0]["bare_metal"]["runs"] == runs)
                .then_some(())
        });
        assert_eq!(site.dump().len(), runs);
    };
    for (kind, id, left) in [
        ("run", &page, 3),
        ("machine", &page, 2),
        ("network", &page, 1),
        ("snapshot", &snapshot, 4),
    ] {
        for (action, status, runs) in [("hide", 404, left), ("restore", 200, 4)] {
            site.admin(&[action, kind, id, "--reason", "it's a test"]).ends(true, kind);
            counted(runs);
            eventually("the page follows", || (site.get(id).status == status).then_some(()));
        }
    }
    assert_eq!(site.sql("SELECT count(*) FROM moderation_log WHERE reason = 'it''s a test'"), "8");
    site.admin(&["hide", "run", "7", "--reason", "x"]).ends(false, "no run is known by 7");
    site.admin(&["hide", "run", &page]).ends(false, "--reason");

    site.admin(&["hide", "snapshot", &snapshot, "--reason", "x"]).ends(true, "hidden");
    site.request("POST", "/api/v1/snapshots", &[], br#"{"path": "/cpus"}"#).is(409);

    site.admin(&["hide", "network", &page, "--reason", "x"]).ends(true, "hidden");
    site.upload(&run.again(), 9, 1);
    counted(1);
}

#[test]
fn reanalyze_renews_verdicts_and_names_while_the_site_serves() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    site.upload(&run, 1, 1);
    let summary = || site.get(&format!("/api/v1/runs/{}", run.id())).json();
    let right = summary();
    // As an older server, with other rules and fewer names, might have stored it.
    site.sql(r#"UPDATE runs SET summary = replace(replace(summary::text, '"affected"', '"not_affected"'), '"Vermeer"', 'null')::json"#);
    eventually("the old verdict shows", || {
        (site.standing("cpu") == "not_affected provisional 0/1").then_some(())
    });
    let snapshot = site.freeze("/cpus");

    site.admin(&["reanalyze"]).ends(true, "Read 1 runs; 1 changed");
    eventually("the new verdict shows", || {
        (site.standing("cpu") == "affected provisional 1/1").then_some(())
    });
    assert_eq!(summary(), right);
    site.get(&format!("{snapshot}.csv")).has("not_affected");
    site.admin(&["reanalyze"]).ends(true, "0 changed");
}
