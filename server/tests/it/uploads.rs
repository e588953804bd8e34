use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::json;

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Site, key};

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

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
            threads.into_iter().map(|it| it.join().unwrap()).collect::<Vec<_>>()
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
fn the_form_on_a_runs_page_deletes_it() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let (token, form) = (site.upload(&run, 1, 1), format!("/runs/{}/delete", run.id()));
    site.post(&form, format!("token={}", key(2))).is(403);
    site.post(&form, format!("token=+{token}%0A")).is(200).has("Deleted");
    assert_eq!(site.standing("cpu"), "not_measured provisional 0/0");
}
