//! One network does everything costly at once, within the default limits, while another visits.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Mutex;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use offsetbench_report::limits::{POINTS, SWEEPS, TEXT_CHARS};
use serde_json::{Value, json};

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Site, gzip, key};
use crate::population::{FAMILY_PAGE, Reports, Uploads, grow};
use crate::sockets::connect;
use crate::tools::{download_dump, peak_memory, wrk};

/// Its sockets come from this network, and its other requests say so through the proxy.
const NETWORK: u8 = 1;
const ADDRESS: &str = "127.0.1.1";
const VISITOR_NETWORK: u32 = 60_000;
const VISITOR_CONNECTIONS: usize = 16;

struct Sender<'a> {
    site: &'a Site,
    until: Instant,
    /// For each thing that it does, how often it got each status.
    answers: Mutex<BTreeMap<&'static str, BTreeMap<u16, usize>>>,
}

pub(crate) fn measure(uploads: &Uploads, runs: usize, time: Duration) {
    let site = Site::private();
    uploads.flat_out(&site, Duration::from_secs(1));
    grow(&site, runs, Reports::Copied);
    let page = format!("{}{FAMILY_PAGE}", site.url);
    site.get(&page).is(200);

    let mut sender = Sender { site: &site, until: Instant::now(), answers: Mutex::default() };
    let costly = sender.upload_costly_runs();
    sender.until = Instant::now() + time;
    thread::scope(|scope| {
        scope.spawn(|| sender.do_everything(&costly));
        let uploading = scope.spawn(|| {
            let mut times = Vec::new();
            while sender.goes_on() {
                let began = Instant::now();
                uploads.send_one(&site, Some(VISITOR_NETWORK));
                times.push(began.elapsed());
                // So as to stay within its own hourly limit.
                sleep(time / 30);
            }
            times
        });
        let dumping = scope.spawn(|| {
            // By then the sender has all the dumps that it can get.
            sleep(time / 8);
            let began = Instant::now();
            (download_dump(&site), began.elapsed())
        });
        let load = wrk(&page, VISITOR_CONNECTIONS, time);

        println!("while one network does its worst, at {runs} runs, another gets:");
        println!("  a cached page: p99 {}, {:.0}/s", load.p99, load.per_second);
        let times = uploading.join().unwrap();
        println!("  {} uploads, the slowest in {:.0?}", times.len(), times.iter().max().unwrap());
        let (bytes, took) = dumping.join().unwrap();
        println!("  the dump: {bytes} bytes in {took:.0?}");
    });
    println!("  most memory: {}", peak_memory(&site));
    for (what, statuses) in sender.answers.into_inner().unwrap() {
        println!("  the sender's {what}, by status: {statuses:?}");
    }
}

impl Sender<'_> {
    fn goes_on(&self) -> bool {
        Instant::now() < self.until
    }

    fn ask(&self, what: &'static str, path: &str, body: &[u8]) -> u16 {
        let method = if body.is_empty() { "GET" } else { "POST" };
        let bearer = format!("Bearer {}", key(u32::MAX));
        let headers = [("x-forwarded-for", ADDRESS), ("authorization", &bearer)];
        let status = self.site.request(method, path, &headers, body).status;
        *self.answers.lock().unwrap().entry(what).or_default().entry(status).or_default() += 1;
        if status == 429 {
            // Asking faster would measure the load generator, which shares the server's cores.
            sleep(Duration::from_millis(50));
        }
        status
    }

    /// Gives their ids. There are more of them than the cache can hold.
    fn upload_costly_runs(&self) -> Vec<String> {
        let mut ids = Vec::new();
        for template in [long_names(), alternating_sizes()] {
            for _ in 0..12 {
                let run = template.copied();
                assert_eq!(self.ask("uploads", "/api/v1/runs", &gzip(&run.bytes())), 201);
                ids.push(run.id().to_owned());
            }
        }
        ids
    }

    fn do_everything(&self, costly: &[String]) {
        let colons = gzip(":\n".repeat(1_000_000).as_bytes());
        let costly_id = || fastrand::choice(costly).unwrap();
        let identify = || self.ask("pastes", "/api/v1/identify", &colons);
        let outputs = || {
            let suffixes = ["", ".csv", ".txt", "/sweep.svg", "/benchtest.json"];
            let path = format!("/runs/{}{}", costly_id(), fastrand::choice(suffixes).unwrap());
            self.ask("runs' pages", &path, b"")
        };
        let lists = || self.ask("lists", "/api/v1/runs?per_page=200", b"");
        let invent = || self.ask("uploads", "/api/v1/runs", &gzip(&invented_cpu().bytes()));
        let cite = || self.ask("citations", "/api/v1/snapshots", shuffled_comparison().as_bytes());
        let habits: [(usize, &(dyn Fn() -> u16 + Sync)); 5] =
            [(16, &identify), (8, &outputs), (2, &lists), (1, &invent), (1, &cite)];
        thread::scope(|scope| {
            for (at_once, habit) in habits {
                for _ in 0..at_once {
                    scope.spawn(move || {
                        while self.goes_on() {
                            habit();
                        }
                    });
                }
            }
            self.stall(costly);
        });
    }

    /// Keeps opening connections, asks for dumps and large answers on them, and never reads.
    fn stall(&self, costly: &[String]) {
        let mut stalled = Vec::new();
        while self.goes_on() {
            let dumps = vec!["/data/runs.jsonl.gz".to_owned(); 4];
            let reports = costly.iter().map(|id| format!("/api/v1/runs/{id}/report"));
            for path in dumps.into_iter().chain(reports) {
                let mut socket = connect(self.site, NETWORK);
                let request = format!("GET {path} HTTP/1.1\r\nhost: x\r\n\r\n");
                // Past the cap, the server has closed it already.
                if socket.write_all(request.as_bytes()).is_ok() {
                    stalled.push(socket);
                }
            }
            stalled.retain(|socket| socket.take_error().unwrap().is_none());
            sleep(Duration::from_secs(1));
        }
    }
}

/// Two kilobytes of gzip whose every figure comes with the longest names.
fn long_names() -> Run {
    let sweep = |number: usize| {
        let name = format!("{number:x>TEXT_CHARS$}");
        json!({"suite": name, "routine": name, "variant": name, "size": 4096, "src_offset": 0,
               "mb_per_s": vec![50_000; 4096]})
    };
    Run::affected(VERMEER_B0).with("/sweeps", Value::from_iter((0..SWEEPS).map(sweep)))
}

/// libc is slow at every other size.
fn alternating_sizes() -> Run {
    let mut points = Vec::new();
    for step in 0..POINTS / 3 {
        let libc_rate = if step.is_multiple_of(2) { 2_500 } else { 50_000 };
        for (routine, distance, rate) in
            [("libc", 16, libc_rate), ("libc", 2064, 50_000), ("vector", 16, 50_000)]
        {
            points.push(json!({"suite": "memcpy", "routine": routine, "size": 4096 + step,
                               "src_offset": 0, "distance": distance, "mb_per_s": [rate]}));
        }
    }
    Run::affected(VERMEER_B0).with("/points", points)
}

fn invented_cpu() -> Run {
    let signature = 0x00f0_0f00 | fastrand::u32(..0x100);
    Run::affected(signature).branded(&format!("Buy number {signature} today"))
}

fn shuffled_comparison() -> String {
    let mut cohorts =
        ["family:zen-2", "family:zen-3", "family:zen-4", "family:zen-5", "cpu:amd-19-21-0"];
    fastrand::shuffle(&mut cohorts);
    json!({"path": format!("/compare?cohort={}", cohorts.join("&cohort="))}).to_string()
}
