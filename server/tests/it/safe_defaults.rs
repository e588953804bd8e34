//! What a deployment gets right without being told.

use std::process::Command;

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{SERVER, Site, key, run};

#[test]
fn a_public_site_on_loopback_must_name_its_proxy() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = Command::new(SERVER);
    server.args(["--public-url", "https://site.test", "--listen", "127.0.0.1:0", "--data-dir"]);
    run(server.arg(folder.path())).ends(false, "--trusted-proxy 127.0.0.1");
}

#[test]
fn a_machine_that_was_taken_for_its_proxy_takes_its_next_real_network() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    for machine in 1..=3 {
        let bearer = format!("Bearer {}", key(machine));
        let headers = [("authorization", &*bearer)];
        site.request("POST", "/api/v1/runs", &headers, &run.again().bytes()).is(201);
    }
    site.shows("affected provisional 3/3");
    (1..=3).for_each(|machine| drop(site.upload(&run.again(), machine, machine)));
    site.shows("affected confirmed 3/3");

    site.upload(&run.again(), 1, 2);
    assert_eq!(site.sql("SELECT count(DISTINCT network) FROM machines"), "3");
}

#[test]
fn other_sites_scripts_may_read_and_not_write() {
    let (site, origin) = (Site::start(), ("origin", "https://other.test"));
    for path in ["/api/v1/cpus", "/api/v1/runs/7", "/data/runs.jsonl.gz", "/cpus.csv"] {
        let reply = site.request("GET", path, &[origin], b"");
        assert_eq!(reply.header("access-control-allow-origin"), "*", "{path}");
    }
    let asking = [origin, ("access-control-request-method", "DELETE")];
    let preflight = site.request("OPTIONS", "/api/v1/my/runs", &asking, b"");
    assert_eq!(preflight.header("access-control-allow-methods"), "GET,HEAD");
    assert_eq!(preflight.header("access-control-allow-headers"), "");
}

#[test]
fn a_cdn_keeps_the_data_for_a_minute() {
    let site = Site::start();
    for path in ["/data/runs.jsonl.gz", "/data/summaries.csv", "/cpus"] {
        assert_eq!(site.get(path).header("cache-control"), "public, max-age=0, s-maxage=60");
    }
}

#[test]
fn the_log_names_a_requests_route_and_nothing_that_was_typed() {
    let site = Site::start();
    site.get("/fix?typed=1");
    site.get("/download/typed").is(404);
    site.get("/typed").is(404);
    let log = site.log();
    assert!(log.contains(r#""route":"/fix""#) && log.contains(r#""route":"/download/{file}""#));
    assert!(!log.contains("typed"), "{log}");
}
