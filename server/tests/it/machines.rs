//! Synthetic machines of many kinds. The tests inside the library use them too.

#![allow(dead_code, reason = "each test program uses a part")]

use serde_json::{Value, json};

use crate::builder::{RAPHAEL, Run, VERMEER_B0, VERMEER_B2, real_sweep};

pub(crate) const CEZANNE: u32 = 0x00a5_0f00;
pub(crate) const MILAN: u32 = 0x00a0_0f11;
pub(crate) const MATISSE: u32 = 0x0087_0f10;
pub(crate) const ROME: u32 = 0x0083_0f10;
pub(crate) const GRANITE_RIDGE: u32 = 0x00b4_0f40;

const USUAL_RATE: u32 = 50_000;
pub(crate) const MIB: u64 = 1 << 20;

impl Run {
    pub(crate) fn guest(self) -> Self {
        self.under(b"KVMKVMKVM\0\0\0")
    }

    pub(crate) fn microcode(self, level: &str) -> Self {
        self.with("/cpu/microcode", level)
    }

    pub(crate) fn on(self, distro: &str, package: &str) -> Self {
        let version = package.split('-').next().unwrap();
        let run = self.with("/system/distro", distro).with("/system/libc/version", version);
        run.with("/system/libc/package", package)
    }

    pub(crate) fn without_erms(self) -> Self {
        self.with("/cpu/cpuid/2/ebx", 0).with("/cpu/cpuid/2/edx", 0)
    }

    /// Its libc stays out of the window.
    pub(crate) fn fixed(self) -> Self {
        self.slow_from(u64::MAX).with("/sweeps/2/mb_per_s", json!(real_sweep("vector-4096")))
    }

    /// Its libc is slow from `first` bytes to 524287.
    pub(crate) fn slow_from(mut self, first: u64) -> Self {
        let points = self.0["points"].as_array_mut().unwrap();
        let rung: Vec<_> = points.iter().filter(|point| point["size"] == 2113).cloned().collect();
        for size in [8192, 8193] {
            points.extend(rung.iter().cloned().map(|point| with_size(point, size)));
        }
        for point in points.iter_mut().filter(|point| point["routine"] == "libc") {
            if point["size"].as_u64().unwrap() < first {
                point["mb_per_s"] = json!([USUAL_RATE]);
            }
        }
        self
    }

    /// `read()` is 1.8x slower in the window.
    pub(crate) fn mild_read(self) -> Self {
        let rate = |distance| if (1..32).contains(&distance) { 5550 } else { 10_000 };
        self.with("/sweeps/3/mb_per_s", json!((0..4096).map(rate).collect::<Vec<_>>()))
    }

    /// `rep movsb` is `tenths` / 10 times slower at distances 1 to 31.
    pub(crate) fn slowed_by(self, tenths: u32) -> Self {
        let rate = |distance| {
            if (1..32).contains(&distance) { 10 * USUAL_RATE / tenths } else { USUAL_RATE }
        };
        let flat = vec![USUAL_RATE; 4096];
        self.with("/sweeps/0/mb_per_s", json!((0..4096).map(rate).collect::<Vec<_>>()))
            .with("/sweeps/1/mb_per_s", flat)
    }

    /// The client's own loop is 4x slower at two distances when it interleaves pages, as on a Zen 3.
    pub(crate) fn with_large_window(mut self) -> Self {
        for (routine, rate) in [("non_temporal", 12_000), ("non_temporal_2_pages", 3000)] {
            for distance in [16, 64] {
                let mut point = point("memcpy", routine, 65536, distance, rate);
                point["variant"] = "forced".into();
                self = self.with("/points/-", point);
            }
        }
        self
    }

    /// Two rungs of the ladder, as `--quick` measures.
    pub(crate) fn quick(mut self) -> Self {
        let is_kept = |point: &Value| point["size"] == 4096 || point["size"] == 65536;
        self.0["points"].as_array_mut().unwrap().retain(is_kept);
        let skipped = json!([{"suite": "memcpy", "routine": "full_ladder", "reason": "--quick"}]);
        self.with("/skipped", skipped)
    }

    /// libc's non-temporal loop is `slowdown` times slower at distances 1 to 390.
    pub(crate) fn large_copies(self, slowdown: u32) -> Self {
        self.large_copies_up_to(390, slowdown)
    }

    pub(crate) fn large_copies_up_to(self, last: u32, slowdown: u32) -> Self {
        let sweep = |routine, slowdown: u32| {
            let rate =
                |distance| if (1..=last).contains(&distance) { 12_000 / slowdown } else { 12_000 };
            json!({
                "suite": "memcpy", "routine": routine, "variant": "forced", "size": 65536,
                "src_offset": 0, "mb_per_s": (0..4096).map(rate).collect::<Vec<_>>(),
            })
        };
        self.with("/sweeps/-", sweep("libc_non_temporal", slowdown))
            .with("/sweeps/-", sweep("non_temporal", 1))
    }

    /// Non-temporal copies win from `from_mib`, and glibc starts to make them at `glibc_mib`.
    pub(crate) fn crossover(mut self, from_mib: u64, glibc_mib: u64) -> Self {
        for mib in [1, 2, 4, 8, 16, 32, 64] {
            let ours = if mib >= from_mib { 20_000 } else { 5000 };
            for variant in ["repeated", "then_read"] {
                for (routine, rate) in
                    [("non_temporal", ours), ("rep_movsb", 10_000), ("vector", 10_000)]
                {
                    let mut point = point("memcpy", routine, mib * MIB, 2048, rate);
                    point["variant"] = variant.into();
                    point["mb_per_s"] = json!(vec![rate; 9]);
                    self = self.with("/points/-", point);
                }
            }
        }
        self.with("/system/libc/non_temporal_threshold", glibc_mib * MIB)
    }
}

fn with_size(mut point: Value, size: u64) -> Value {
    point["size"] = size.into();
    point
}

pub(crate) fn point(suite: &str, routine: &str, size: u64, distance: u32, rate: u32) -> Value {
    json!({
        "suite": suite, "routine": routine, "size": size, "src_offset": 0, "distance": distance,
        "mb_per_s": [rate],
    })
}

/// Machines of many kinds: how many there are of each, and the runs that each of those makes.
pub(crate) fn mixed_machines() -> Vec<(usize, Vec<Run>)> {
    let debian = |run: Run| run.on("Debian 12", "2.36-9+deb12u14");
    let ubuntu = |run: Run| run.on("Ubuntu 22.04", "2.35-0ubuntu3.8");
    let fedora = |run: Run| run.on("Fedora Linux 41", "2.40-17.fc41");
    let mut all = Vec::new();
    let mut add = |count, history: &[Run]| all.push((count, history.to_vec()));

    // Exposed and fixed builds, and one guest that disagrees with them all.
    let vermeer = Run::affected(VERMEER_B0).branded("AMD Ryzen 9 5900X 12-Core Processor");
    add(2, &[debian(vermeer.clone()).large_copies(4).crossover(16, 192)]);
    add(1, &[debian(vermeer.clone())]);
    add(1, &[ubuntu(vermeer.clone())]);
    add(2, &[fedora(vermeer).fixed().large_copies(4).crossover(16, 24)]);
    add(1, &[debian(Run::clean(VERMEER_B0)).guest().microcode("0xffffffff")]);

    // Two microcodes that disagree: four affected machines, and three clean ones.
    add(4, &[debian(Run::affected(VERMEER_B2)).slow_from(8193).microcode("0x0a20120a")]);
    add(3, &[debian(Run::clean(VERMEER_B2)).microcode("0x0a201211")]);
    add(1, &[debian(Run::affected(VERMEER_B2)).guest().microcode("0x1000065")]);

    // Every machine has upgraded.
    let before = debian(Run::affected(CEZANNE)).microcode("0x0a50000c");
    add(2, &[before, debian(Run::clean(CEZANNE)).microcode("0x0a500011")]);

    // Firmware decides whether memcpy falls into the window.
    add(1, &[ubuntu(Run::affected(MILAN))]);
    add(1, &[ubuntu(Run::affected(MILAN)).fixed().without_erms()]);

    // A CPU with the window on which the same build stays out of it, and whose read() is mild.
    add(3, &[ubuntu(Run::affected(ROME)).fixed().mild_read()]);
    add(3, &[fedora(Run::clean(RAPHAEL)).large_copies(1).crossover(8, 48)]);
    add(1, &[fedora(Run::clean(GRANITE_RIDGE)).large_copies(1).crossover(32, 24)]);
    all
}
