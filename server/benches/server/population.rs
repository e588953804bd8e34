//! Fills the benchmark's server with runs.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Site, gzip, until};

/// A default run on a Zen 3.
const REAL_REPORT: &str =
    include_str!("../../../report/tests/fixtures/reports/zen3-glibc2.36-both-windows.json");
const CLIENTS: usize = 16;
pub(crate) const FAMILY_PAGE: &str = "/families/zen-3";
/// Half of all runs are on Vermeer B0, and the rest on these.
const OTHER_SIGNATURES: [u32; 7] =
    [0xa2_0f12, 0xa0_0f11, 0xa5_0f00, 0xa6_0f12, 0xb4_0f40, 0x87_0f10, 0xa4_0f41];

/// A real default run under Zen fingerprints, compressed as the client does.
pub(crate) struct Uploads {
    /// The rest of a report, after its id and first point.
    common_tail: Vec<u8>,
    other_tails: Vec<Vec<u8>>,
    sent: AtomicU32,
}

impl Uploads {
    pub(crate) fn new() -> Self {
        Self {
            common_tail: tail(VERMEER_B0),
            other_tails: OTHER_SIGNATURES.map(tail).into(),
            sent: AtomicU32::new(0),
        }
    }

    /// As a new machine, with figures of its own. With no `network`, that is new too.
    pub(crate) fn send_one(&self, site: &Site, network: Option<u32>) {
        let number = self.sent.fetch_add(1, Relaxed);
        let head = format!(
            r#"{{"id":"{:032x}","points":[{{"suite":"memcpy","routine":"x","mb_per_s":[{}]}}"#,
            fastrand::u128(1..),
            number + 1
        );
        let tail = if number.is_multiple_of(2) {
            &self.common_tail
        } else {
            &self.other_tails[number as usize / 2 % self.other_tails.len()]
        };
        // Two gzip members in a row inflate as one text, so only the head is compressed each time.
        let body = [&gzip(head.as_bytes())[..], tail].concat();
        site.send(&body, number, network.unwrap_or(number % 65_536)).is(201);
    }

    /// Gives the uploads a second.
    pub(crate) fn flat_out(&self, site: &Site, time: Duration) -> f64 {
        let (began, before) = (Instant::now(), self.sent.load(Relaxed));
        thread::scope(|scope| {
            for _ in 0..CLIENTS {
                scope.spawn(|| {
                    while began.elapsed() < time {
                        self.send_one(site, None);
                    }
                });
            }
        });
        f64::from(self.sent.load(Relaxed) - before) / began.elapsed().as_secs_f64()
    }
}

fn tail(signature: u32) -> Vec<u8> {
    let mut report: Value = serde_json::from_str(REAL_REPORT).unwrap();
    let Run(mut zen) = Run::affected(signature);
    report["cpu"] = zen["cpu"].take();
    let fields = report.as_object_mut().unwrap();
    fields.remove("id");
    let points = fields.remove("points").unwrap().to_string();
    let rest = json!(fields).to_string();
    let (points, rest) = (points.strip_prefix('[').unwrap(), rest.strip_prefix('{').unwrap());
    gzip(format!(",{points},{rest}").as_bytes())
}

/// Whether copies of runs have their reports, which only the dump reads. They are five sixths of
/// the bytes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reports {
    Copied,
    LeftOut,
}

/// Copies the uploaded runs in the database, and gives how long the server took to load them all.
///
/// So that counting has its real work, the copies differ: they have 6 microcodes, 60 libc builds,
/// 13 kernels and 80 slowdowns. One machine in nine has two runs, and one network in four has two
/// machines.
pub(crate) fn grow(site: &Site, runs: usize, reports: Reports) -> Duration {
    let report = if reports == Reports::Copied { "report" } else { "''" };
    let one_of =
        |count: u32, salt: u32| format!("(abs(hashtextextended(w.id::text, {salt})) % {count})");
    let (microcode, release, patch) = (one_of(6, 1), one_of(12, 2), one_of(5, 3));
    let (kernel, slowdown) = (one_of(13, 4), one_of(80, 5));
    site.sql(&format!(
        "WITH seeds AS (SELECT row_number() OVER () - 1 AS n, id FROM (SELECT id FROM runs ORDER BY seq LIMIT 280) AS first),
              wanted AS MATERIALIZED (
                SELECT gen_random_uuid() AS id, i * 9 / 10 AS machine, md5('{runs} ' || i * 9 / 10)::uuid AS public_id
                FROM generate_series(1, {runs} - (SELECT count(*) FROM runs)) AS i),
              made AS (
                INSERT INTO machines (public_id, key_hash, slug, core_kind, platform, network)
                SELECT DISTINCT public_id, uuid_send(public_id), '', '', '', hashtextextended('{runs} ' || machine * 4 / 5, 0)
                FROM wanted RETURNING id, public_id)
         INSERT INTO runs (id, machine_id, token_hash, measured_on, figures_hash, is_copy, report, summary, facets, digest, rules)
         SELECT w.id, made.id, token_hash, measured_on, uuid_send(w.id), false, {report},
                jsonb_set(summary::jsonb, '{{verdicts,cpu,slowdown}}', to_jsonb(18 + {slowdown} / 10.0))::json,
                (facets::jsonb || jsonb_build_object(
                   'microcode', '0x0a20100' || {microcode},
                   'libc', 'glibc 2.' || 28 + {release} || '-' || {patch},
                   'kernel', 'Linux 6.' || {kernel}))::json,
                digest, rules
         FROM wanted w JOIN made USING (public_id)
         JOIN seeds ON seeds.n = w.machine % (SELECT count(*) FROM seeds) JOIN runs ON runs.id = seeds.id"
    ));
    site.sql("VACUUM ANALYZE runs, machines");
    site.sql("CHECKPOINT");
    let began = Instant::now();
    until("the server has them", || {
        site.get("/api/v1/runs").json()["total"].as_u64() >= Some(runs as u64)
    });
    began.elapsed()
}
