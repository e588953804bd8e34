use std::io::{Read, Write};
use std::net::TcpStream;

use offsetbench_report::limits::REPORT_BYTES;

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Site, gzip, key};

fn raw(site: &Site, request: &str) -> String {
    let mut socket = TcpStream::connect(site.address()).unwrap();
    socket.set_read_timeout(Some(std::time::Duration::from_secs(90))).unwrap();
    socket.write_all(request.as_bytes()).unwrap();
    let mut answer = [0; 4096];
    let length = socket.read(&mut answer).unwrap();
    String::from_utf8_lossy(&answer[..length]).into()
}

#[test]
fn oversized_deep_or_absurd_input_gets_a_4xx() {
    let site = Site::start();
    let json = String::from_utf8(Run::affected(VERMEER_B0).bytes()).unwrap();
    site.send(&gzip(&vec![b' '; 8 * REPORT_BYTES]), 1, 1).is(413).has("4194304");
    site.send(&gzip(json.as_bytes())[..500], 1, 1).is(400).has("gzip");
    site.send(format!("{{\"a\":{}", "[".repeat(99_999)).as_bytes(), 1, 1).is(400).has("cut off");
    for (from, to) in [
        ("Debian", "\\u0000"),
        ("Debian", "\0"),
        ("Debian", "\\ud800"),
        ("32768", "1e999"),
        ("32768", &"9".repeat(400)),
        ("2026-01-10", "-009999-01-01"),
    ] {
        assert!(
            matches!(site.send(json.replace(from, to).as_bytes(), 1, 1).status, 400 | 422),
            "{to}"
        );
    }
    assert!(
        raw(&site, "POST /api/v1/runs HTTP/1.1\r\nhost: x\r\ncontent-length: 999999999\r\n\r\n")
            .starts_with("HTTP/1.1 413")
    );
    assert!(
        raw(&site, &format!("GET / HTTP/1.1\r\nx: {}", "y".repeat(32 << 10)))
            .starts_with("HTTP/1.1 431")
    );
    assert_eq!(site.sql("SELECT count(*) FROM runs"), "0");
}

#[test]
fn the_limit_on_headers_is_exact() {
    let site = Site::start();
    let status_with = |bytes: usize| {
        let padding = "y".repeat(bytes - "GET /healthz HTTP/1.1\r\nx: \r\n\r\n".len());
        raw(&site, &format!("GET /healthz HTTP/1.1\r\nx: {padding}\r\n\r\n"))[9..12].to_owned()
    };
    assert_eq!([32_768, 32_769, 40_000, 900_000].map(status_with), ["200", "431", "431", "431"]);
}

#[test]
fn a_client_that_sends_all_before_it_reads_gets_its_refusal() {
    let site = Site::start();
    for (path, bytes, status) in [
        ("/api/v1/runs", REPORT_BYTES + 1, 413),
        ("/api/v1/runs", 5 * REPORT_BYTES, 413),
        ("/api/v1/nowhere", REPORT_BYTES, 404),
    ] {
        let head = format!("POST {path} HTTP/1.1\r\nhost: x\r\ncontent-length: {bytes}\r\n\r\n");
        let answer = raw(&site, &(head + &" ".repeat(bytes)));
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")), "{answer}");
    }
}

#[test]
fn extreme_but_valid_reports_still_render() {
    let site = Site::start();
    let zigzag: Vec<u32> =
        (0..4096).map(|distance| if distance % 16 < 5 { 1 } else { u32::MAX }).collect();
    let lone = serde_json::json!([{"suite": "memcpy", "routine": "libc", "size": 1u64 << 36, "distance": 16, "mb_per_s": [u32::MAX]}]);
    let odd = Run::affected(VERMEER_B0)
        .with("/measured_on", "9999-12-31")
        .with("/system/libc/rep_movsb_threshold", u64::MAX);
    for run in [
        odd.again().with("/sweeps/0/mb_per_s", zigzag),
        odd.again().with("/points", lone),
        odd.again().with("/sweeps/0/size", ()),
    ] {
        site.upload(&run, 1, 1);
        for path in [
            format!("/runs/{}", run.id()),
            format!("/compare?cohort=family:zen-3&cohort={}", run.id()),
        ] {
            assert!(!site.get(&path).is(200).text().contains("NaN"));
        }
    }
}

#[test]
fn a_client_that_stalls_is_cut_off() {
    let site = Site::start_with(&["--patience", "1"]);
    std::thread::scope(|scope| {
        scope.spawn(|| assert_eq!(raw(&site, "GET / HTTP/1.1\r\nhost"), ""));
        assert!(
            raw(&site, "POST /api/v1/runs HTTP/1.1\r\nhost: x\r\ncontent-length: 9\r\n\r\n{")
                .starts_with("HTTP/1.1 408")
        );
    });
}

#[test]
fn limits_are_by_network_and_by_action_and_end_with_the_hour() {
    let site = Site::start_with(&["--uploads-per-hour", "2"]);
    let send = |network| site.send(&Run::clean(VERMEER_B0).bytes(), 1, network);
    assert_eq!([1, 1, 2].map(|network| send(network).status), [201; 3]);
    assert!((1..=3600).contains(&send(1).is(429).header("retry-after").parse().unwrap()));
    assert_eq!([(); 3].map(|()| site.post("/snapshots", "path=/cpus").status), [303, 303, 429]);
    // The limiter counts in whole seconds.
    site.sql("UPDATE rate_limits SET resets_at = date_trunc('second', now())");
    send(1).is(201);
}

#[test]
fn a_forwarded_address_from_an_untrusted_peer_is_ignored() {
    let site = Site::start_with(&["--trusted-proxy", "192.0.2.0/24"]);
    (1..=3).for_each(|i| drop(site.upload(&Run::affected(VERMEER_B0), i, i)));
    assert_eq!(site.standing("cpu"), "affected provisional 3/3");
    let log = site.log();
    assert_eq!(log.matches("name it with --trusted-proxy").count(), 1);
    assert!(!log.contains("10.0."));
}

#[test]
fn every_kind_of_response_has_the_security_headers() {
    let site = Site::start();
    for path in [
        "/",
        "/cpus.txt",
        "/nope",
        "/api/v1/runs",
        "/api/v1/runs/7",
        "/static/site.js",
        "/install.sh",
        "/data/runs.jsonl.gz",
    ] {
        let reply = site.get(path);
        let policy = reply.header("content-security-policy");
        assert!(
            policy.starts_with("default-src 'none'")
                && policy.contains("frame-ancestors 'none'")
                && !policy.contains("unsafe"),
            "{path}"
        );
        assert_eq!(
            [reply.header("x-content-type-options"), reply.header("referrer-policy")],
            ["nosniff", "no-referrer"]
        );
    }
}

#[test]
fn every_column_is_public_or_private_and_no_private_value_gets_out() {
    let (site, run) = (Site::start(), Run::affected(VERMEER_B0));
    let undeclared = site.sql(
        "SELECT relname, attname FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
         WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped
           AND relname <> '_sqlx_migrations' AND coalesce(col_description(attrelid, attnum), '') !~ '^(public|private)'",
    );
    assert_eq!(undeclared, "");

    let token = site.upload(&run, 1, 0x4d4d);
    site.get(&format!("/runs/{token}?key={}", key(1))).is(404);
    let stored = site.sql(
        "SELECT encode(key_hash, 'hex'), network, to_hex(network), encode(token_hash, 'hex'), encode(value, 'hex') FROM machines, runs, secrets",
    );
    let (log, everything) = (site.log(), run_pg_dump(&site));
    let plain = [&key(1), &token, "10.77.77"];
    assert!(plain.iter().all(|secret| !everything.contains(secret)));
    for public in [
        site.dump()[0].to_string(),
        site.get(&format!("/runs/{}", run.id())).text().into(),
        log.clone(),
    ] {
        assert!(stored.split('|').chain(plain).all(|secret| !public.contains(secret)));
    }
    let lines = log.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    assert_eq!(Vec::from_iter(lines.filter_map(|line| line["status"].as_u64())), [201, 404]);
}

fn run_pg_dump(site: &Site) -> String {
    let dumped = crate::harness::run(std::process::Command::new("pg_dump").arg(&site.database_url));
    dumped.ends(true, "COPY public.machines");
    dumped.text
}
