//! Real runs, and ways to bend them into other machines.

use std::collections::BTreeMap;

use offsetbench_report::trial::{Call, Case};
use serde_json::{Value, json};

use crate::builder::Run;

const ERMS: u64 = 1 << 9;

impl Run {
    /// A default run of a Zen 3 guest, under glibc `2.36` or `2.39`.
    pub(super) fn milan(glibc: &str) -> Self {
        let path = format!("../report/tests/fixtures/reports/zen3-glibc{glibc}-both-windows");
        // That client recorded no build id, without which a `--libc` run speaks for no build.
        Self::from_file(&path).with("/system/libc/build_id", "0123456789abcdef")
    }

    /// A default run of a Zen 4 guest.
    pub(super) fn genoa() -> Self {
        Self::from_file("../report/tests/fixtures/zen4")
    }

    /// `path` starts in the server's folder, and lacks `.json`.
    pub(super) fn from_file(path: &str) -> Self {
        let json = std::fs::read(format!("{}/{path}.json", env!("CARGO_MANIFEST_DIR")));
        Self(serde_json::from_slice(&json.unwrap()).unwrap())
    }

    pub(super) fn on_stepping(mut self, signature: u32) -> Self {
        self.leaf_mut(1)["eax"] = signature.into();
        self
    }

    pub(super) fn with_erms_hidden(mut self) -> Self {
        let features = self.leaf_mut(7);
        features["ebx"] = (features["ebx"].as_u64().unwrap() & !ERMS).into();
        self.with("/cpu/kernel_erms", false)
    }

    /// Non-temporal copies run at `ratio(size, variant)` times the speed of the vector loop.
    pub(super) fn streaming(mut self, ratio: impl Fn(u64, &str) -> f64) -> Self {
        let points = self.0["points"].as_array_mut().unwrap();
        let place =
            |point: &Value| ["size", "variant", "distance"].map(|key| point[key].to_string());
        let vector = points.iter().filter(|point| point["routine"] == "vector");
        let vector: BTreeMap<_, _> =
            vector.map(|one| (place(one), one["mb_per_s"].clone())).collect();
        for point in points.iter_mut().filter(|point| point["routine"] == "non_temporal") {
            if let Some((rates, variant)) = vector.get(&place(point)).zip(point["variant"].as_str())
            {
                let ratio = ratio(point["size"].as_u64().unwrap(), variant);
                let rates = rates.as_array().unwrap().iter();
                point["mb_per_s"] =
                    rates.map(|rate| (rate.as_f64().unwrap() * ratio) as u64).collect();
            }
        }
        self
    }

    /// Its libc's non-temporal loop is as even as ours.
    pub(super) fn without_large_window(mut self) -> Self {
        let points = self.0["points"].as_array_mut().unwrap();
        points.retain(|point| point["routine"] != "libc_non_temporal");
        let sweeps = self.0["sweeps"].as_array_mut().unwrap();
        let position =
            |routine| sweeps.iter().position(|sweep| sweep["routine"] == routine).unwrap();
        let (of_libc, ours) = (position("libc_non_temporal"), position("non_temporal"));
        sweeps[of_libc]["mb_per_s"] = sweeps[ours]["mb_per_s"].clone();
        self
    }

    /// Adds a run of our first call. One page copies at 10 GB/s, and `ratio` times as fast as glibc.
    pub(super) fn with_first_call(self, ratio: impl Fn(Case) -> f64) -> Self {
        let matchup = Call::one_page().matchup;
        let mut run =
            self.with_trial([json!(matchup.old), json!(matchup.new)], |case| 1.0 / ratio(case));
        for timings in run.0["trial"]["timings"].as_array_mut().unwrap() {
            let rounds = timings["rounds"].as_array_mut().unwrap();
            rounds.iter_mut().for_each(|pair| pair.as_array_mut().unwrap().reverse());
        }
        run
    }

    fn leaf_mut(&mut self, number: u32) -> &mut Value {
        let mut leaves = self.0["cpu"]["cpuid"].as_array_mut().unwrap().iter_mut();
        leaves.find(|leaf| leaf["leaf"] == number && leaf["subleaf"] == 0).unwrap()
    }
}
