use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Site, key, until};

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
        until("the count follows", || {
            site.get("/api/v1/cpus").json()["items"][0]["bare_metal"]["runs"] == runs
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
            until("the page follows", || site.get(id).status == status);
        }
    }
    assert_eq!(site.sql("SELECT count(*) FROM moderation_log WHERE reason = 'it''s a test'"), "8");
    site.admin(&["hide", "run", "7", "--reason", "x"]).ends(false, "no run is known by 7");
    site.admin(&["hide", "run", &page]).ends(false, "--reason");

    site.moderate("hide", "snapshot", &snapshot);
    site.request("POST", "/api/v1/snapshots", &[], br#"{"path": "/cpus"}"#).is(409);

    site.moderate("hide", "network", &page);
    site.upload(&run.again(), 9, 1);
    counted(1);
}

#[test]
fn reanalyze_renews_verdicts_and_names_while_the_site_serves() {
    let (site, run) = Site::with_a_run();
    let summary = || site.get(&format!("/api/v1/runs/{}", run.id())).json();
    let right = summary();
    // As an older server, with other rules and fewer names, might have stored it.
    site.sql(r#"UPDATE runs SET summary = replace(replace(summary::text, '"affected"', '"not_affected"'), '"Vermeer"', 'null')::json"#);
    site.shows("not_affected provisional 0/1");
    let snapshot = site.freeze("/cpus");

    site.admin(&["reanalyze"]).ends(true, "Read 1 runs; 1 changed");
    site.shows("affected provisional 1/1");
    assert_eq!(summary(), right);
    site.get(&format!("{snapshot}.csv")).has("not_affected");
    site.admin(&["reanalyze"]).ends(true, "0 changed");
}

#[test]
fn hiding_reloads_only_the_runs_that_it_touches() {
    let (site, run) = Site::with_a_run();
    site.upload(&run.again(), 2, 2);
    let snapshot = site.freeze("/cpus");
    // With triggers off, so that only a full reload could notice.
    site.sql(&format!(
        "SET session_replication_role = replica; UPDATE runs SET exclusion = 'x' WHERE id <> '{}'",
        run.id()
    ));
    site.moderate("hide", "snapshot", &format!("{}{snapshot}.txt#top", site.url));
    for kind in ["run", "machine", "network"] {
        site.moderate("hide", kind, run.id());
        site.shows("affected provisional 1/1");
        site.moderate("restore", kind, run.id());
        site.shows("affected provisional 2/2");
    }
}

#[test]
fn a_hidden_machine_stays_hidden_without_its_runs_until_it_is_restored() {
    let (site, run) = Site::with_a_run();
    let machine = &site.moderate("hide", "machine", run.id());
    site.delete(run.id(), &key(1)).is(204);
    assert_eq!(site.sql("SELECT count(*), count(network) FROM machines"), "1|0");

    let again = run.again();
    assert_eq!(site.send(&again.bytes(), 1, 2).is(201).json()["hidden"], true);
    assert_eq!(site.standing("cpu"), "not_measured provisional 0/0");
    site.moderate("restore", "machine", machine);
    site.shows("affected provisional 1/1");

    site.moderate("hide", "machine", machine);
    site.delete(again.id(), &key(1)).is(204);
    site.moderate("restore", "machine", machine);
    assert_eq!(site.sql("SELECT count(*) FROM machines"), "0");
}

#[test]
fn a_hidden_run_that_is_sent_again_is_said_to_be_hidden() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    assert!(site.send(&run.bytes(), 1, 1).is(201).json().get("hidden").is_none());
    site.moderate("hide", "run", run.id());
    assert_eq!(site.send(&run.bytes(), 1, 1).is(200).json()["hidden"], true);
    site.get(&format!("/runs/{}", run.id())).is(404);
}

#[test]
fn the_first_copy_counts_once_its_original_is_hidden_or_deleted() {
    let (site, original) = (Site::start(), Run::affected(VERMEER_B0));
    let (first_copy, second_copy) = (original.copied(), original.copied());
    for (sender, run) in (1..).zip([&original, &first_copy, &second_copy]) {
        site.upload(run, sender, sender);
    }
    let counted = || {
        let counted = site.dump().into_iter().filter(|line| line["counted"] == true);
        Vec::from_iter(counted.map(|line| line["id"].clone()))
    };
    for kind in ["run", "machine", "network"] {
        site.moderate("hide", kind, original.id());
        assert_eq!(counted(), [first_copy.id()]);
        site.moderate("restore", kind, original.id());
        assert_eq!(counted(), [original.id()]);
    }
    site.delete(original.id(), &key(1)).is(204);
    site.delete(first_copy.id(), &key(2)).is(204);
    assert_eq!(counted(), [second_copy.id()]);
    site.shows("affected provisional 1/1");
}

#[test]
fn a_citation_right_after_a_hide_leaves_the_run_out() {
    let (site, spam) = (Site::start(), Run::clean(VERMEER_B0));
    site.upload(&Run::affected(VERMEER_B0), 1, 1);
    let without_spam = site.freeze("/cpus");
    site.upload(&spam, 2, 2);
    // Each citation brings the index up to date, so the next finds it less than a second old.
    for _ in 0..3 {
        assert_ne!(site.freeze("/cpus"), without_spam);
        site.moderate("hide", "run", spam.id());
        assert_eq!(site.freeze("/cpus"), without_spam);
        site.moderate("restore", "run", spam.id());
    }
}

#[test]
fn recent_lists_the_latest_uploads_and_why_they_look_odd() {
    let site = Site::start();
    site.admin(&["recent"]).ends(true, "No run is stored");
    let ordinary = Run::affected(VERMEER_B0).branded("AMD Ryzen 9 5900X");
    for (sender, run) in (1..).zip([&ordinary, &ordinary.again(), &ordinary.again()]) {
        site.upload(run, sender, sender);
    }
    let (dissenter, copy, hidden) = (Run::clean(VERMEER_B0), ordinary.copied(), ordinary.again());
    let implausible = ordinary.again().with("/sweeps/0/mb_per_s", vec![u32::MAX; 4096]);
    for (machine, run) in (4..).zip([&dissenter, &copy, &implausible, &hidden]) {
        site.upload(run, machine, 9);
    }
    site.moderate("hide", "run", hidden.id());

    let listed = site.admin(&["recent"]).text;
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let lines = Vec::from_iter(listed.lines().skip(1).map(words));
    for (line, run, ending) in [
        (0, &hidden, "amd-19-21-0 4 AMD Ryzen 9 5900X hidden"),
        (1, &implausible, "4 AMD Ryzen 9 5900X not counted: "),
        (2, &copy, &format!("a copy of {}", ordinary.id())),
        (3, &dissenter, "not affected, against a cohort confirmed as affected"),
    ] {
        assert!(lines[line].starts_with(run.id()) && lines[line].contains(ending), "{listed}");
    }
    assert!(lines[6].ends_with("amd-19-21-0 1 AMD Ryzen 9 5900X"), "{listed}");
    assert_eq!(site.admin(&["recent", "-n", "2"]).text.lines().count(), 3);
}
