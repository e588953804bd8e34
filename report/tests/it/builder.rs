//! Synthetic reports: real sweeps from a Zen 3, under any fingerprint. The server's tests use it too.

#![allow(dead_code, reason = "each test program uses a part")]

use offsetbench_report::trial::{Call, Case};
use offsetbench_report::{Rate, Report};
use serde_json::{Value, json};

pub(crate) const VERMEER_B0: u32 = 0x00a2_0f10;
pub(crate) const VERMEER_B2: u32 = 0x00a2_0f12;
pub(crate) const RAPHAEL: u32 = 0x00a6_0f12;
pub(crate) const REAL_REPORT: &str = include_str!("../fixtures/format-1.json");

pub(crate) fn fixture(name: &str) -> Report {
    let path = format!("{}/../report/tests/fixtures/{name}.json", env!("CARGO_MANIFEST_DIR"));
    Report::from_json(&std::fs::read(path).unwrap()).unwrap()
}

pub(crate) fn real_sweep(name: &str) -> Vec<Rate> {
    let path =
        format!("{}/../report/tests/fixtures/sweeps/zen3-{name}.tsv", env!("CARGO_MANIFEST_DIR"));
    let rate = |line: &str| Rate(line.split_once('\t').unwrap().1.parse().unwrap());
    std::fs::read_to_string(path).unwrap().lines().map(rate).collect()
}

#[derive(Clone)]
pub(crate) struct Run(pub(crate) Value);

impl Run {
    /// Window 1..31, and libc slow from 2113 to 524287 bytes.
    pub(crate) fn affected(signature: u32) -> Self {
        Self::new(signature, ["rep_movsb-4096", "glibc2.36-4096", "read-32768"], 20)
    }

    pub(crate) fn clean(signature: u32) -> Self {
        Self::new(signature, ["vector-4096-busy", "vector-4096", "vector-4096"], 1)
    }

    /// A whole real run with both windows and the thresholds: glibc `2.36`, or the fixed `2.39`.
    pub(crate) fn both_windows(signature: u32, glibc: &str) -> Self {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../report/tests/fixtures/reports");
        let json = std::fs::read(format!("{folder}/zen3-glibc{glibc}-both-windows.json")).unwrap();
        let cpu = Self::affected(signature).0["cpu"].clone();
        Self(serde_json::from_slice(&json).unwrap()).with("/cpu", cpu).again()
    }

    fn new(signature: u32, [movsb, libc, read]: [&str; 3], penalty: u32) -> Self {
        let sweep = |suite, routine, size, name| json!({"suite": suite, "routine": routine, "size": size, "src_offset": 0, "mb_per_s": real_sweep(name)});
        let mut points = Vec::new();
        for size in [1024, 2048, 2112, 2113, 4096, 65536, 524_287, 524_288, 1 << 20] {
            let libc_is_slow = (2113..=524_287).contains(&size);
            for (routine, is_slow) in [
                ("vector", false),
                ("rep_movsb", true),
                ("libc", libc_is_slow),
                ("libc_movsb", true),
                ("libc_vector", false),
            ] {
                for distance in [0, 16, 2064] {
                    let rate = if is_slow && distance == 16 { 50_000 / penalty } else { 50_000 };
                    points.push(json!({"suite": "memcpy", "routine": routine, "size": size, "src_offset": 0, "distance": distance, "mb_per_s": [rate]}));
                }
            }
        }
        let word = |text: &[u8; 4]| u32::from_le_bytes(*text);
        Self(json!({
            "format": 1,
            "measured_on": "2026-01-10",
            "client": {"version": "0.1.0", "method": 1},
            "cpu": {"cpuid": [
                leaf(0, [0x10, word(b"Auth"), word(b"cAMD"), word(b"enti")]),
                leaf(1, [signature, 0, 0, 0]),
                leaf(7, [0, 1 << 9, 0, 1 << 4]),
            ]},
            "system": {"kernel": "6.8.0-53", "distro": "Debian 12", "libc": {"kind": "glibc", "version": "2.36"}},
            "sweeps": [
                sweep("memcpy", "rep_movsb", 4096, movsb),
                sweep("memcpy", "vector", 4096, "vector-4096"),
                sweep("memcpy", "libc", 4096, libc),
                sweep("offset-read", "read", 32768, read),
            ],
            "points": points,
        }))
        .again()
    }

    /// Another run of the same machine: a new id, and figures that differ a little.
    pub(crate) fn again(&self) -> Self {
        let mut run = self.copied();
        for distance in 3000..3008 {
            run.0["sweeps"][1]["mb_per_s"][distance] = fastrand::u32(64_000..66_000).into();
        }
        run
    }

    /// The same figures under a new id.
    pub(crate) fn copied(&self) -> Self {
        self.clone().with(
            "/id",
            uuid::Builder::from_random_bytes(fastrand::u128(..).to_le_bytes())
                .into_uuid()
                .to_string(),
        )
    }

    /// Sets the value at a JSON pointer, whose last part need not exist yet.
    pub(crate) fn with(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match self.0.pointer_mut(parent).unwrap() {
            Value::Array(items) if key == "-" => items.push(value.into()),
            Value::Array(items) => items[key.parse::<usize>().unwrap()] = value.into(),
            object => object[key] = value.into(),
        }
        self
    }

    /// Adds a trial of `memcpy` from 16 to 64 MiB, between sides given as a report writes them.
    /// OLD copies at 10 GB/s, and `ratio` gives NEW's speed over that.
    pub(crate) fn with_trial(self, [old, new]: [Value; 2], ratio: impl Fn(Case) -> f64) -> Self {
        let timings = |case: Case| {
            let ns = case.size.0 as f64 / 10.0;
            let round = |jitter: f64| [ns as u64, (ns * jitter / ratio(case)) as u64];
            let rounds = [0.998, 1.0, 1.002].map(round).repeat(5);
            json!({"case": case, "calls": 1, "rounds": rounds})
        };
        let call = Call::one_page();
        let cases = call.matchup.function.cases(call.sizes);
        let timings: Vec<_> = cases.into_iter().map(timings).collect();
        let matchup = json!({"function": "memcpy", "old": old, "new": new});
        self.with("/trial", json!({"matchup": matchup, "timings": timings}))
    }

    pub(crate) fn under(self, hypervisor: &[u8; 12]) -> Self {
        let [b, c, d] = words(hypervisor);
        self.with("/cpu/cpuid/1/ecx", 1u32 << 31)
            .with("/cpu/cpuid/-", leaf(0x4000_0000, [0, b, c, d]))
    }

    pub(crate) fn branded(self, brand: &str) -> Self {
        let mut bytes = brand.as_bytes().to_vec();
        bytes.resize(48, 0);
        let leaves = (0x8000_0002..).zip(bytes.chunks(16));
        leaves
            .fold(self, |run, (number, bytes)| run.with("/cpu/cpuid/-", leaf(number, words(bytes))))
    }

    pub(crate) fn id(&self) -> &str {
        self.0["id"].as_str().unwrap()
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        serde_json::to_vec(&self.0).unwrap()
    }

    pub(crate) fn report(&self) -> Report {
        Report::from_json(&self.bytes()).unwrap()
    }
}

pub(crate) fn leaf(leaf: u32, [eax, ebx, ecx, edx]: [u32; 4]) -> Value {
    json!({"leaf": leaf, "subleaf": 0, "eax": eax, "ebx": ebx, "ecx": ecx, "edx": edx})
}

fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    std::array::from_fn(|i| u32::from_le_bytes(bytes.as_chunks().0[i]))
}

/// The same cases on every run.
#[macro_export]
macro_rules! seeded {
    ($cases:expr) => {
        proptest::test_runner::Config {
            cases: $cases,
            rng_seed: proptest::test_runner::RngSeed::Fixed(4096),
            failure_persistence: None,
            ..Default::default()
        }
    };
}
