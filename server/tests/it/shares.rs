//! One network cannot take the server from the others.

use std::io::Write;
use std::net::TcpStream;

use offsetbench_report::limits::SWEEPS;
use serde_json::json;

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Site, eventually, gzip, key, until};
use crate::sockets::{ask_and_stall, connect, status};

const DUMP: &str = "/data/runs.jsonl.gz";

/// About a megabyte that does not compress well.
fn bulky_run() -> Run {
    let mut run = Run::affected(VERMEER_B0);
    for size in 4..SWEEPS {
        let rates = Vec::from_iter((0..4096).map(|_| fastrand::u32(100_000..999_999)));
        let sweep = json!({"suite": "other", "routine": "other", "size": size, "mb_per_s": rates});
        run = run.with("/sweeps/-", sweep);
    }
    run
}

fn is_answered(socket: &TcpStream) -> bool {
    socket.set_nonblocking(true).unwrap();
    let is_answered = socket.peek(&mut [0]).is_ok();
    socket.set_nonblocking(false).unwrap();
    is_answered
}

#[test]
fn a_flood_of_work_queues_behind_itself_and_not_before_other_networks() {
    let site = Site::start();
    // Tiny to send, and all of it is parsed before it is refused.
    let body = gzip(format!("{{\"padding\": [{}0]}}", "0,".repeat(2_000_000)).as_bytes());
    let head = format!(
        "POST /api/v1/runs HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {}\r\ncontent-length: {}\r\n\r\n",
        key(1),
        body.len()
    );
    let cores = std::thread::available_parallelism().unwrap().get();
    let mut flood = Vec::from_iter((0..(24 * cores).min(240)).map(|_| connect(&site, 1)));
    for socket in &mut flood {
        socket.write_all(&[head.as_bytes(), &body].concat()).unwrap();
    }
    until("the flood is under way", || flood.iter().any(is_answered));

    // The installer is the lightest of the routes that need a core.
    assert_eq!(ask_and_stall(&site, 2, "/install.sh").0, 200);
    let waiting = flood.iter().filter(|socket| !is_answered(socket)).count();
    assert!(waiting > flood.len() / 4, "only {waiting} of {} were overtaken", flood.len());
}

#[test]
fn a_network_has_256_connections_and_a_trusted_proxy_any_number() {
    let site = Site::start();
    let held = Vec::from_iter((0..255).map(|_| connect(&site, 1)));
    let (last_status, _last) = ask_and_stall(&site, 1, "/healthz");
    assert_eq!(last_status, 200);
    assert_eq!(status(&mut connect(&site, 1)), 429);
    assert_eq!(ask_and_stall(&site, 2, "/healthz").0, 200);

    drop(held);
    let _proxied = Vec::from_iter((0..260).map(|_| connect(&site, 0)));
    assert_eq!(ask_and_stall(&site, 0, "/healthz").0, 200);
    assert_eq!(ask_and_stall(&site, 1, "/healthz").0, 200);
}

#[test]
fn a_network_behind_a_trusted_proxy_has_256_requests_under_way() {
    let site = Site::start();
    let unfinished = |_| {
        let mut socket = connect(&site, 0);
        let head = "POST /lookup HTTP/1.1\r\nhost: x\r\nx-forwarded-for: 10.0.1.7\r\n\
                    expect: 100-continue\r\ncontent-length: 9\r\n\r\n";
        socket.write_all(head.as_bytes()).unwrap();
        socket
    };
    let mut held = Vec::from_iter((0..256).map(unfinished));
    assert!(held.iter_mut().all(|socket| status(socket) == 100));
    let from = |address| site.request("GET", "/healthz", &[("x-forwarded-for", address)], b"");
    from("10.0.1.8").is(429).has("256 requests");
    from("10.0.2.8").is(200);
}

/// The addresses of large answers, each with how many of them one network may leave unread.
fn large_answers(site: &Site) -> [(String, usize); 2] {
    let run = bulky_run();
    for run in [&run, &run.again(), &run.again()] {
        site.upload(run, 1, 1);
    }
    let report = format!("/api/v1/runs/{}/report", run.id());
    let fitting_answers = (16 << 20) / site.get(&report).is(200).body.len();
    [(DUMP.into(), 2), (report, fitting_answers)]
}

fn stall_on(site: &Site, path: &str, count: usize) -> Vec<TcpStream> {
    let stall = |_| {
        let (status, socket) = ask_and_stall(site, 1, path);
        assert_eq!(status, 200, "{path}");
        socket
    };
    (0..count).map(stall).collect()
}

#[test]
fn readers_who_stall_hold_only_their_own_share() {
    let (site, mut stalled) = (Site::start(), Vec::new());
    for (path, share) in large_answers(&site) {
        stalled.extend(stall_on(&site, &path, share));
        assert_eq!(ask_and_stall(&site, 1, &path).0, 429, "{path}");
        assert_eq!(ask_and_stall(&site, 2, &path).0, 200, "{path}");
    }
    assert_eq!(site.dump().len(), 3);
}

#[test]
fn readers_who_stall_are_cut_off_and_their_share_comes_back() {
    let patient = Site::start();
    let answers = large_answers(&patient);
    let site = Site::start_with(&["--database-url", &patient.database_url, "--patience", "2"]);
    until("its cache has the report", || ask_and_stall(&site, 2, &answers[1].0).0 == 200);
    let stalled = answers.each_ref().map(|(path, share)| stall_on(&site, path, *share));
    for socket in stalled.iter().flatten() {
        eventually("the connection is reset", || socket.take_error().unwrap());
    }
    for (path, _) in answers {
        until("the share is back", || ask_and_stall(&site, 1, &path).0 == 200);
    }
}
