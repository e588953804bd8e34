use serde_json::json;

use crate::builder::{RAPHAEL, Run, VERMEER_B0};
use crate::harness::{Reply, Site, gzip, key, until};
use crate::session::Session;

#[test]
fn a_repeat_is_200_a_clash_409_and_a_deleted_run_410() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let receipt = site.send(&run.bytes(), 1, 1).is(201).json();
    assert_eq!(receipt["url"], format!("{}/runs/{}", site.url, run.id()));
    let reworded = format!("{:#}", run.clone().with("/unknown", 1).0);
    assert_eq!(site.send(&gzip(reworded.as_bytes()), 1, 2).is(200).json(), receipt);
    site.send(&run.bytes(), 2, 1).is(409);
    site.send(&run.clone().with("/system/distro", "Other").bytes(), 1, 1).is(409);

    site.delete(run.id(), &key(2)).is(403);
    site.delete(Run::clean(VERMEER_B0).id(), &key(1)).is(404);
    site.delete(run.id(), &key(1)).is(204);
    site.delete(run.id(), &key(1)).is(410);
    site.send(&run.bytes(), 1, 1).is(410);
    for path in [
        "/runs/ID",
        "/runs/ID.txt",
        "/runs/ID/sweep.svg",
        "/api/v1/runs/ID",
        "/api/v1/runs/ID/report",
    ] {
        site.get(&path.replace("ID", run.id())).is(410);
    }
    assert_eq!(
        site.sql("SELECT count(*) FROM machines"),
        "0",
        "the network goes with the last run"
    );
}

#[test]
fn a_bad_report_is_refused_by_field_and_nothing_is_stored() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let refusal = site
        .send(&run.clone().with("/sweeps/2/mb_per_s", json!([1])).bytes(), 1, 1)
        .is(422)
        .has("4096");
    assert_eq!(
        (refusal.header("content-type"), &refusal.json()["field"]),
        ("application/problem+json", &json!("sweeps[2].mb_per_s"))
    );
    site.send(&run.bytes()[..999], 1, 1).is(400).has("cut off");
    site.post("/api/v1/runs", run.bytes()).is(401).has("32 to 128");
    site.request("POST", "/api/v1/runs", &[("authorization", "Bearer short")], &run.bytes())
        .is(401);
    assert_eq!(
        site.sql("SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM machines)"),
        "0"
    );
}

#[test]
fn concurrent_repeats_make_one_run_and_concurrent_copies_count_once() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let at_once = |send: &(dyn Fn(u32) -> u16 + Sync)| {
        let mut statuses = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..12).map(|i| scope.spawn(move || send(i))).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
        });
        statuses.sort();
        statuses
    };
    assert_eq!(
        at_once(&|_| site.send(&run.bytes(), 99, 99).status),
        [vec![200; 11], vec![201]].concat()
    );
    let other = run.again();
    assert_eq!(at_once(&|i| site.send(&other.copied().bytes(), i, i).status), [201; 12]);
    assert_eq!(site.standing("cpu"), "affected provisional 2/2");
}

#[test]
fn the_form_deletes_with_a_token_or_a_whole_command_and_can_be_opened_again() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let action = format!("/runs/{}/delete", run.id());
    site.get(&action).is(404);
    let token = site.upload(&run, 1, 1);
    assert_eq!(site.get(&action).is(200).select(&format!("form[action='{action}']")).len(), 1);
    for (wrong, status, words) in [(key(2), 403, "neither"), ("x".into(), 400, "must be")] {
        let page = site.post(&action, format!("token={wrong}")).is(status);
        assert!(page.select(".warning")[0].contains(words));
        let field = format!("form[action='{action}'] input[name=token][value={wrong}]");
        assert_eq!(page.select(&field).len(), 1);
    }
    let command =
        format!("token=+offsetbench+delete+{}/runs/{}+--token+{token}%0A", site.url, run.id());
    site.post(&action, &command).is(200).has("Deleted").has("is gone");
    site.post(&action, &command).is(200).has("Deleted").has("already gone");
    site.get(&action).is(200).has("already gone");

    let other = run.again();
    let form = format!("token=+{}%0A", site.upload(&other, 1, 1));
    site.post(&format!("/runs/{}/delete", other.id()), form).is(200).has("Deleted");
    assert_eq!(site.standing("cpu"), "not_measured provisional 0/0");
}

fn send_with(site: &Site, run: &Run, header: (&str, &str)) -> Reply {
    let headers = [("authorization", &*format!("Bearer {}", key(1))), header];
    site.request("POST", "/api/v1/runs", &headers, &run.bytes())
}

#[test]
fn an_upload_that_commits_after_a_later_one_is_still_counted() {
    let (site, slow) = (Site::start(), Run::affected(VERMEER_B0));
    // By then it has its transaction's number, its place in the order and its row in the log.
    site.sql(&format!(
        "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
           AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END';
         CREATE TRIGGER stall AFTER INSERT ON runs FOR EACH ROW WHEN (NEW.id = '{}') EXECUTE FUNCTION stall()",
        slow.id()
    ));
    std::thread::scope(|scope| {
        let obstacle = Session::holding(&site, "SELECT pg_advisory_xact_lock(7)");
        scope.spawn(|| site.upload(&slow, 1, 1));
        let waiting = "SELECT count(*) FROM pg_stat_activity
                       WHERE datname = current_database() AND wait_event_type = 'Lock'";
        until("the first upload waits", || site.sql(waiting) == "1");
        site.upload(&slow.again(), 2, 2);
        assert_eq!(site.standing("cpu"), "affected provisional 1/1");
        drop(obstacle);
    });
    assert_eq!(site.standing("cpu"), "affected provisional 2/2");
}

#[test]
fn a_key_deletes_all_of_its_runs_and_no_others() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let (on_another_cpu, of_another_key) = (Run::clean(RAPHAEL), run.again());
    site.upload(&run, 1, 1);
    site.upload(&on_another_cpu, 1, 1);
    site.upload(&of_another_key, 2, 1);
    site.moderate("hide", "run", run.id());
    let delete_all = || {
        let bearer = format!("Bearer {}", key(1));
        site.request("DELETE", "/api/v1/my/runs", &[("authorization", &bearer)], b"").is(200)
    };
    delete_all().has(run.id()).has(on_another_cpu.id());
    assert_eq!(delete_all().json(), json!({"deleted": []}));
    let status = |run: &Run| site.get(&format!("/runs/{}", run.id())).status;
    assert_eq!([&run, &on_another_cpu, &of_another_key].map(status), [410, 410, 200]);
    site.request("DELETE", "/api/v1/my/runs", &[], b"").is(401);
}

#[test]
fn an_upload_is_logged_by_its_id_and_is_linkable_only_if_it_says_so() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let linkable = || site.sql("SELECT string_agg(linkable::text, ' ' ORDER BY seq) FROM runs");
    site.upload(&run, 1, 1);
    assert!(site.log().contains(&format!(r#""message":"upload","run":"{}""#, run.id())));
    send_with(&site, &run.again(), ("offsetbench-linkable", "1")).is(201);
    assert_eq!(linkable(), "false true");

    send_with(&site, &run, ("offsetbench-linkable", "1")).is(200);
    site.send(&run.bytes(), 1, 1).is(200);
    assert_eq!(linkable(), "true true");
}

#[test]
fn only_an_outdated_client_is_told_how_to_update() {
    let builds = tempfile::tempdir().unwrap();
    std::fs::write(builds.path().join("offsetbench"), "a client").unwrap();
    let site = Site::start_with(&["--client-dir", builds.path().to_str().unwrap()]);
    let run = Run::affected(VERMEER_B0);
    let update =
        |agent: &str| send_with(&site, &run, ("user-agent", agent)).json()["update"].take();

    let advice = update("offsetbench/0.0.9");
    assert!(advice.as_str().unwrap().ends_with(&format!("{}/install.sh | sh", site.url)));
    let current = format!("offsetbench/{}", env!("CARGO_PKG_VERSION"));
    for agent in [&current, "offsetbench/0.10.0", "offsetbench/", "curl/0.0.1"] {
        assert!(update(agent).is_null(), "{agent}");
    }
}

#[test]
fn the_api_marks_runs_that_do_not_count_and_refuses_unknown_filters() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let copy = run.copied();
    site.upload(&run, 1, 1);
    site.upload(&copy, 2, 2);
    let list = site.get("/api/v1/runs").json();
    assert_eq!([&list["items"][0]["counted"], &list["items"][1]["counted"]], [false, true]);
    let summary = site.get(&format!("/api/v1/runs/{}", copy.id())).has("exact copy").json();
    assert_eq!(summary, list["items"][0]);

    let refusal = site.get("/api/v1/runs?page=1&cpu=amd-19-21-0").is(400).has("page and per_page");
    assert_eq!(refusal.json()["field"], "cpu");
    site.get("/api/v1/cpus?family=zen-3").is(400).has("family");
    site.get("/api/v1/cpus/amd-19-21-0?by=microcode").is(400).has("takes none");
}
