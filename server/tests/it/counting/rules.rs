use serde_json::json;

use crate::builder::{Run, VERMEER_B0};
use crate::harness::Site;

#[test]
fn one_machine_uploading_120_times_counts_once_and_keeps_its_first_network() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let mut light = run.with("/points", json!([]));
    light.0["sweeps"].as_array_mut().unwrap().truncate(2);
    (0..120).for_each(|network| drop(site.upload(&light.again(), 1, network)));
    let tally = &site.get("/api/v1/cpus/amd-19-21-0").json()["bare_metal"];
    assert_eq!(json!([tally["machines"], tally["networks"], tally["runs"]]), json!([1, 1, 120]));
    assert_eq!(site.standing("cpu"), "affected provisional 1/1");

    let last_page = site.get("/cpus/amd-19-21-0?page=3").is(200);
    assert_eq!(
        (last_page.select("#runs tbody tr").len(), last_page.links("a[rel=next]").len()),
        (20, 0)
    );
    site.get("/cpus/amd-19-21-0?page=4").is(400);
    let list = site.get("/api/v1/runs?per_page=100&page=2").json();
    assert_eq!((list["items"].as_array().unwrap().len(), &list["next"]), (20, &json!(null)));
    assert_eq!(list["items"][19]["id"], site.sql("SELECT id FROM runs ORDER BY seq LIMIT 1"));
}

#[test]
fn platforms_stay_apart_and_what_cannot_count_says_why() {
    let (site, honest) = Site::with_a_run();
    site.upload(&Run::clean(VERMEER_B0).under(b"KVMKVMKVM\0\0\0"), 2, 2);
    for (run, reason) in [
        (honest.copied(), "exact copy"),
        (honest.again().under(b"TCGTCGTCGTCG"), "emulator"),
        (honest.again().with("/sweeps/0/mb_per_s/0", 900_000_000), "impossible"),
        (honest.again().with("/cpu/microcode", "0x0a601206"), "contradicts itself"),
    ] {
        site.upload(&run, 3, 3);
        assert!(site.get(&format!("/runs/{}", run.id())).select(".warning")[0].contains(reason));
    }
    assert_eq!(site.standing("cpu"), "affected provisional 1/1");
    assert_eq!(
        site.get("/api/v1/cpus").json()["items"][0]["virtual"]["verdicts"]["cpu"]["status"],
        "not_affected"
    );
}
