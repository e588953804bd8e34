//! The server under load, on loopback. `scripts/bench-server` runs this.
//!
//! It takes no address and no database URL: its synthetic runs can only reach the server that it
//! starts itself, in a temporary folder.

#[path = "../../report/tests/it/builder.rs"]
mod builder;
#[path = "../tests/it/harness.rs"]
mod harness;

use std::io::Write;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use flate2::write::GzEncoder;
use harness::{Site, run};

const CLIENTS: usize = 16;
const SECONDS: u64 = 8;
const REQUESTS: usize = 100;
const FAMILY_PAGE: &str = "/families/zen-3";
/// Half of all runs are on the first.
const SIGNATURES: [u32; 8] =
    [0xa2_0f10, 0xa2_0f12, 0xa0_0f11, 0xa5_0f00, 0xa6_0f12, 0xb4_0f40, 0x87_0f10, 0xa4_0f41];

fn main() {
    if std::env::var_os("BENCH_SERVER").is_none() {
        return eprintln!("run scripts/bench-server");
    }
    let site = Site::start_with(&["--uploads-per-hour", "1000000"]);
    let uploads = Uploads::new();
    let rate = uploads.flat_out(&site);
    let stored = site.sql("SELECT (pg_total_relation_size('runs') + pg_total_relation_size('machines')) / count(*) FROM runs");
    let plain = pgbench(&site);
    println!(
        "uploads: {rate:.0}/s beside pgbench's {plain:.0}/s, {:.2}x; {stored} bytes stored for each",
        rate / plain
    );

    for runs in [10_000, 100_000] {
        grow(&site, runs);
        uncached(&site, runs);
    }
    let (ours, theirs) = beside_nginx(&site);
    println!("cached page: {ours:.0}/s beside nginx's {theirs:.0}/s, {:.2}x", ours / theirs);
    thread::scope(|scope| {
        let uploading = scope.spawn(|| uploads.flat_out(&site));
        let p99 = wrk(&format!("{}{FAMILY_PAGE}", site.url)).1;
        println!("cached page beside {:.0} uploads/s: p99 {p99}", uploading.join().unwrap());
    });
    println!("most memory so far: {}", peak_memory(&site));
    if !std::env::args().any(|it| it == "no-dump") {
        let began = Instant::now();
        let bytes = output(&format!(
            "curl -fsS --noproxy '*' --max-time 1800 -o /dev/null -w '%{{size_download}}' {}/data/runs.jsonl.gz",
            site.url
        ));
        println!(
            "the dump: {bytes} bytes in {:.0?}; most memory {}",
            began.elapsed(),
            peak_memory(&site)
        );
    }
}

fn output(line: &str) -> String {
    let ran = run(Command::new("sh").args(["-c", line]));
    ran.ends(true, "");
    ran.text
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn peak_memory(site: &Site) -> String {
    output(&format!(
        "awk '/VmHWM/ {{ printf \"%d MiB\", $2 / 1024 }}' /proc/{}/status",
        site.process.id()
    ))
}

/// A real default run's report under Zen fingerprints, compressed as the client does.
struct Uploads {
    /// Each is the rest of a report, after its id and first point.
    tails: Vec<Vec<u8>>,
    sent: AtomicU32,
}

impl Uploads {
    fn new() -> Self {
        let tail = |signature| {
            let mut report: serde_json::Value = serde_json::from_str(builder::REAL_REPORT).unwrap();
            let zen = builder::Run::affected(signature).0;
            report["cpu"] = zen["cpu"].clone();
            let fields = report.as_object_mut().unwrap();
            fields.retain(|name, _| name != "id" && name != "counters");
            let mut points = fields.remove("points").unwrap();
            points
                .as_array_mut()
                .unwrap()
                .retain(|it| it["suite"] == "memcpy" || it["suite"] == "offset-read");
            // The window of a Zen 3, in the figures of a real run.
            for it in points.as_array_mut().unwrap() {
                let in_range = (2113..524_288).contains(&it["size"].as_u64().unwrap());
                if it["routine"] == "libc" && it["distance"] == 16 && in_range {
                    it["mb_per_s"] = serde_json::json!([2690, 2700, 2710]);
                }
            }
            for index in [0, 2, 3] {
                (1..32).for_each(|distance| {
                    report["sweeps"][index]["mb_per_s"][distance] = 2700.into()
                });
            }
            gzip(format!(",{},{}", &points.to_string()[1..], &report.to_string()[1..]).as_bytes())
        };
        Self { tails: SIGNATURES.map(tail).into(), sent: AtomicU32::new(0) }
    }

    /// Uploads a second. Each is a new machine on a new network, with figures of its own.
    fn flat_out(&self, site: &Site) -> f64 {
        let (began, before) = (Instant::now(), self.sent.load(Relaxed));
        let client = || {
            while began.elapsed() < Duration::from_secs(SECONDS) {
                let n = self.sent.fetch_add(1, Relaxed);
                let head = format!(
                    r#"{{"id":"{:032x}","points":[{{"suite":"memcpy","routine":"x","mb_per_s":[{}]}}"#,
                    fastrand::u128(1..),
                    n + 1
                );
                let tail =
                    &self.tails[if n.is_multiple_of(2) { 0 } else { 1 + n as usize / 2 % 7 }];
                site.send(&[&gzip(head.as_bytes())[..], tail].concat(), n, n % 65_536).is(201);
            }
        };
        thread::scope(|scope| (0..CLIENTS).for_each(|_| drop(scope.spawn(client))));
        f64::from(self.sent.load(Relaxed) - before) / began.elapsed().as_secs_f64()
    }
}

/// Inserts a second, each of the bytes stored for one run, sent by the client.
fn pgbench(site: &Site) -> f64 {
    site.sql("CREATE TABLE plain (id bigserial PRIMARY KEY, bytes bytea); ALTER TABLE plain ALTER bytes SET STORAGE EXTERNAL");
    let hex = site.sql("SELECT encode(report || digest || summary::text::bytea || facets::text::bytea, 'hex') FROM runs LIMIT 1");
    let script = site.folder.path().join("insert.sql");
    fs::write(&script, format!("INSERT INTO plain (bytes) VALUES ('\\x{hex}');")).unwrap();
    let text = output(&format!(
        "pgbench -n -M prepared -c {CLIENTS} -T {SECONDS} -f {} '{}'",
        script.display(),
        site.database_url("postgres")
    ));
    site.sql("DROP TABLE plain");
    text.split("tps = ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
}

/// Copies the uploaded runs in the database, each to a machine and a network of its own.
fn grow(site: &Site, runs: usize) {
    site.sql(&format!(
        "WITH seeds AS (SELECT row_number() OVER () - 1 AS n, id FROM (SELECT id FROM runs ORDER BY seq LIMIT 1400) AS first),
              wanted AS MATERIALIZED (
                SELECT gen_random_uuid() AS id, seeds.id AS seed
                FROM generate_series(1, {runs} - (SELECT count(*) FROM runs)) AS i
                JOIN seeds ON seeds.n = i % (SELECT count(*) FROM seeds)),
              made AS (
                INSERT INTO machines (public_id, key_hash, slug, core_kind, platform, network)
                SELECT id, uuid_send(id), '', '', '', hashtextextended(id::text, 0) FROM wanted RETURNING id, public_id)
         INSERT INTO runs (id, machine_id, token_hash, measured_on, figures_hash, is_copy, report, summary, facets, digest)
         SELECT w.id, made.id, token_hash, measured_on, uuid_send(w.id), false, report, summary, facets, digest
         FROM wanted w JOIN made ON made.public_id = w.id JOIN runs ON runs.id = w.seed"
    ));
    site.sql("VACUUM ANALYZE runs, machines");
    site.sql("CHECKPOINT");
    harness::eventually("the server has them", || {
        (site.get("/api/v1/runs").json()["total"] == runs).then_some(())
    });
}

/// An upload and its deletion come before each round, so every page is counted and drawn anew.
fn uncached(site: &Site, runs: usize) {
    let run_page = format!("/runs/{}", site.sql("SELECT id FROM runs ORDER BY seq LIMIT 1"));
    let paths = [
        "/",
        "/cpus",
        "/libc",
        FAMILY_PAGE,
        "/families/zen-3?by=microcode",
        "/cpus/amd-19-21-0",
        "/cpus/amd-19-21-0?by=libc&page=90",
        "/compare?cohort=family:zen-3&cohort=family:zen-4&cohort=cpu:amd-19-21-0",
        &run_page,
        "/lookup?q=Vermeer",
        "/api/v1/cpus",
        "/api/v1/runs?page=150",
    ];
    let mut times = vec![Vec::new(); paths.len()];
    let change = builder::Run::affected(SIGNATURES[0]);
    for _ in 0..REQUESTS {
        let run = change.again();
        site.delete(run.id(), &site.upload(&run, u32::MAX, 0)).is(204);
        for (path, times) in paths.iter().zip(&mut times) {
            let began = Instant::now();
            site.request("GET", path, &[("accept-encoding", "gzip")], b"").is(200);
            times.push(began.elapsed());
        }
        // Asked for much more often, a page would count as popular and come from the cache.
        thread::sleep(Duration::from_millis(100));
    }
    println!("uncached, at {runs} runs:");
    for (path, mut times) in paths.into_iter().zip(times) {
        times.sort();
        println!(
            "  median {:6.1?}  p99 {:6.1?}  {path:.40}",
            times[REQUESTS / 2],
            times[REQUESTS * 99 / 100 - 1]
        );
    }
}

/// Medians of three alternating pairs, both sending the same gzip bytes and logging each request.
fn beside_nginx(site: &Site) -> (f64, f64) {
    let folder = tempfile::tempdir().unwrap();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    fs::write(
        folder.path().join("page"),
        site.request("GET", FAMILY_PAGE, &[("accept-encoding", "gzip")], b"").body,
    )
    .unwrap();
    let user = if rustix::process::geteuid().is_root() { "user root;" } else { "" };
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|it| format!("{it}_temp_path .;"))
        .concat();
    let config = format!(
        "{user} daemon off; pid pid; worker_processes auto; events {{}}
         http {{ {temporary} access_log log; sendfile on; keepalive_requests 1000000; server {{ listen 127.0.0.1:{port}; root .; }} }}"
    );
    fs::write(folder.path().join("conf"), config).unwrap();
    let mut nginx = Command::new("nginx")
        .args(["-e", "errors", "-c", "conf", "-p"])
        .arg(folder.path())
        .spawn()
        .unwrap();
    harness::eventually("nginx listens", || std::net::TcpStream::connect(("127.0.0.1", port)).ok());
    let mut pairs = [(); 3].map(|()| {
        (
            wrk(&format!("{}{FAMILY_PAGE}", site.url)).0,
            wrk(&format!("http://127.0.0.1:{port}/page")).0,
        )
    });
    output(&format!("kill {}", nginx.id()));
    nginx.wait().unwrap();
    pairs.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    pairs[1]
}

/// Requests a second, and the 99th percentile.
fn wrk(url: &str) -> (f64, String) {
    let text = output(&format!(
        "wrk -t1 -c64 -d{}s --latency -H 'accept-encoding: gzip' {url}",
        SECONDS - 2
    ));
    assert!(!text.contains("Non-2xx") && !text.contains("Socket errors"), "{text}");
    let after =
        |label| text.lines().find_map(|line| line.trim().strip_prefix(label)).unwrap().trim();
    (after("Requests/sec:").parse().unwrap(), after("99%").into())
}
