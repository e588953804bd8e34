//! `/thresholds` and a family's case: pooled measurements, held against a named glibc.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Reply, Site, run};
use crate::population::{CEZANNE, GRANITE_RIDGE, Population};

const MIB: u64 = 1 << 20;
const ERMS: u64 = 1 << 9;

/// Real default runs, which the tests below bend into other machines.
impl Run {
    fn real(fixture: &str) -> Self {
        let path =
            format!("{}/../report/tests/fixtures/{fixture}.json", env!("CARGO_MANIFEST_DIR"));
        Self(serde_json::from_slice(&fs::read(path).unwrap()).unwrap())
    }

    fn milan(glibc: &str) -> Self {
        Self::real(&format!("reports/zen3-glibc{glibc}-both-windows"))
    }

    fn genoa() -> Self {
        Self::real("zen4")
    }

    fn leaf_mut(&mut self, number: u32) -> &mut Value {
        let mut leaves = self.0["cpu"]["cpuid"].as_array_mut().unwrap().iter_mut();
        leaves.find(|leaf| leaf["leaf"] == number && leaf["subleaf"] == 0).unwrap()
    }

    fn on_stepping(mut self, signature: u32) -> Self {
        self.leaf_mut(1)["eax"] = signature.into();
        self
    }

    fn with_erms_hidden(mut self) -> Self {
        let features = self.leaf_mut(7);
        features["ebx"] = (features["ebx"].as_u64().unwrap() & !ERMS).into();
        self.with("/cpu/kernel_erms", false)
    }

    /// `routine` runs at `ratio(size)` times the speed of `baseline`, wherever both were timed.
    fn pacing(mut self, routine: &str, baseline: &str, ratio: impl Fn(u64) -> f64) -> Self {
        let points = self.0["points"].as_array_mut().unwrap();
        let place =
            |point: &Value| ["size", "variant", "distance"].map(|key| point[key].to_string());
        let baselines = points.iter().filter(|point| point["routine"] == baseline);
        let rates: BTreeMap<_, _> =
            baselines.map(|one| (place(one), one["mb_per_s"].clone())).collect();
        for point in points.iter_mut().filter(|point| point["routine"] == routine) {
            let Some(rates) = rates.get(&place(point)).filter(|_| point["variant"].is_string())
            else {
                continue;
            };
            let ratio = ratio(point["size"].as_u64().unwrap());
            let rates = rates.as_array().unwrap().iter();
            point["mb_per_s"] = rates.map(|rate| (rate.as_f64().unwrap() * ratio) as u64).collect();
        }
        self
    }

    /// Non-temporal copies are twice as fast from this size, and half as fast below it.
    fn streaming_from(self, mib: u64) -> Self {
        self.pacing("non_temporal", "vector", |size| if size >= mib * MIB { 2.0 } else { 0.5 })
    }

    /// A sweep takes the rates of another.
    fn flattened(mut self, routine: &str, like: &str) -> Self {
        let sweeps = self.0["sweeps"].as_array_mut().unwrap();
        let rates =
            sweeps.iter().find(|sweep| sweep["routine"] == like).unwrap()["mb_per_s"].clone();
        sweeps.iter_mut().find(|sweep| sweep["routine"] == routine).unwrap()["mb_per_s"] = rates;
        self
    }

    fn without_large_window(mut self) -> Self {
        let points = self.0["points"].as_array_mut().unwrap();
        points.retain(|point| point["routine"] != "libc_non_temporal");
        self.flattened("libc_non_temporal", "non_temporal")
            .pacing("non_temporal_2_pages", "non_temporal", |_| 1.0)
            .pacing("non_temporal_4_pages", "non_temporal", |_| 1.0)
    }

    /// A CPU without a window, whose `rep movsb` has this speed from 4 KiB to 4 MiB.
    fn zen_5(ratio: f64) -> Self {
        let ratio = |size| if (4096..=4 * MIB).contains(&size) { ratio } else { 0.9 };
        let run = Self::genoa().on_stepping(GRANITE_RIDGE).flattened("rep_movsb", "vector");
        run.pacing("rep_movsb", "vector", ratio).pacing("libc_movsb", "libc_vector", ratio)
    }
}

type Row = BTreeMap<String, String>;

/// One page in its three forms.
struct Forms {
    page: Reply,
    /// On one line.
    text: String,
    rows: Vec<Row>,
}

impl Forms {
    fn of(site: &Site, query: &str) -> Self {
        let get = |suffix: &str| site.get(&format!("/thresholds{suffix}{query}")).is(200);
        let (text, csv) = (get(".txt"), get(".csv"));
        assert!(text.text().lines().all(|line| line.len() <= 72), "{}", text.text());
        let rows = csv::Reader::from_reader(&csv.body[..]).into_deserialize().map(Result::unwrap);
        Self { page: get(""), text: one_line(text.text()), rows: rows.collect() }
    }

    /// Both the page and its text say this.
    #[track_caller]
    fn say(&self, words: &str) -> &Self {
        let page = self.page.select("main").concat();
        assert!(page.contains(words), "no {words:?} in {page}");
        assert!(self.text.contains(words), "no {words:?} in {}", self.text);
        self
    }

    /// Each row for a threshold of a stepping, as "current advice suggested, n of m".
    fn advice(&self, stepping: &str, threshold: &str) -> Vec<String> {
        let is_it = |row: &&Row| row["stepping"] == stepping && row["threshold"] == threshold;
        let words = |row: &Row| {
            let [current, advice, suggested, backers, all] =
                ["current", "advice", "suggested", "advice_machines", "machines"]
                    .map(|key| &row[key]);
            one_line(&format!("{current} {advice} {suggested} ({backers} of {all})"))
        };
        self.rows.iter().filter(is_it).map(words).collect()
    }

    fn field(&self, stepping: &str, name: &str) -> &str {
        &self.rows.iter().find(|row| row["stepping"] == stepping).unwrap()[name]
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn machines_without_erms_do_not_outvote_those_that_fall_into_the_window() {
    let mut population = Population::empty();
    population.add(3, &[Run::milan("2.36")]);
    population.add(4, &[Run::milan("2.36").with_erms_hidden()]);

    let old = Forms::of(&population.site, "?glibc=2.36");
    assert_eq!(old.advice("amd-19-01-1", "rep_movsb"), ["2112 never (3 of 7)"]);
    old.say("no: affected").say("7 of 7").say("2112 B to never").say("3 of 3");
    old.say("glibc.cpu.x86_rep_movsb_threshold=1152921504606846975");
    let picture = old.page.select(".chart").concat();
    assert!(picture.contains("on 4 of 7 machines, without ERMS"), "{picture}");
}

#[test]
fn one_run_that_ties_does_not_make_ten_networks_vanish() {
    let mut population = Population::empty();
    population.add(10, &[Run::genoa().streaming_from(8).microcode("0x0a101144")]);
    let ties = Run::genoa().pacing("non_temporal", "vector", |_| 1.0).microcode("0x0a101148");
    population.add(1, &[ties]);

    let forms = Forms::of(&population.site, "");
    assert_eq!(forms.advice("amd-19-11-1", "non_temporal"), ["25165824 lower 8388608 (10 of 11)"]);
    forms.say("gains 2.0x *").say("10 of 11").say("no change (1 machine)");
    forms.say("glibc.cpu.x86_non_temporal_threshold=8388608");
}

#[test]
fn one_old_glibc_does_not_speak_for_all_or_propose_what_is_done() {
    let mut population = Population::empty();
    population.add(10, &[Run::milan("2.39").with("/system/libc/version", "2.40")]);
    population.add(1, &[Run::milan("2.36")]);

    for query in ["", "?glibc=2.40"] {
        let forms = Forms::of(&population.site, query);
        assert_eq!(forms.advice("amd-19-01-1", "rep_movsb"), ["25165824 keep (11 of 11)"]);
        assert_eq!(forms.advice("amd-19-01-1", "rep_movsb_stop"), ["25165824 keep (11 of 11)"]);
        forms.say("11 of 11");
        assert!(!forms.text.contains("x86_rep_movsb_threshold"), "{}", forms.text);
    }
    let old = Forms::of(&population.site, "?glibc=2.36");
    assert_eq!(old.advice("amd-19-01-1", "rep_movsb"), ["2112 never (11 of 11)"]);
}

#[test]
fn a_kept_threshold_tells_of_the_window_that_starts_there() {
    let mut population = Population::empty();
    population.add(10, &[Run::milan("2.39").on_stepping(VERMEER_B0)]);

    let forms = Forms::of(&population.site, "");
    forms.say("from 24 MiB").say("glibc's own loop: affected");
    assert!(forms.field("amd-19-21-0", "one_page").starts_with("gains"));
    let picture = forms.page.select(".chart").concat();
    assert!(picture.contains("slow window") && picture.contains("Takes a patch"), "{picture}");

    // 2.28 has no such loop.
    assert!(!Forms::of(&population.site, "?glibc=2.28").text.contains("from 24 MiB"));
}

#[test]
fn each_stepping_is_credited_with_its_own_measurements() {
    let mut population = Population::empty();
    let zen_3 = Run::milan("2.39").streaming_from(8);
    population.add(1, &[zen_3.clone().on_stepping(VERMEER_B0)]);
    population.add(5, &[zen_3.on_stepping(CEZANNE).without_large_window()]);

    let forms = Forms::of(&population.site, "?family=zen-3");
    assert_eq!(forms.advice("amd-19-50-0", "non_temporal"), ["25165824 lower 8388608 (5 of 5)"]);
    assert_eq!(forms.advice("amd-19-21-0", "non_temporal"), ["25165824 keep (1 of 1)"]);
    assert!(forms.field("amd-19-50-0", "one_page").starts_with("no change, 5 of 5"));
    forms.say("Only with that patch: set non_temporal_threshold to 8 MiB.");

    let case = one_line(population.site.get("/families/zen-3/case.txt").is(200).text());
    assert!(
        case.contains("loop (only on Vermeer B0, 32 MiB L3, virtual; not confirmed)"),
        "{case}"
    );
}

#[test]
fn rep_movsb_is_advised_only_where_three_networks_gain_and_none_confirms_a_window() {
    let ruling = |population: &Population| {
        let forms = Forms::of(&population.site, "");
        let answer = forms.field("amd-1a-44-0", "use_rep_movsb").split(':').next().unwrap();
        format!("{answer}, {}", forms.advice("amd-1a-44-0", "rep_movsb").concat())
    };
    let mut population = Population::empty();
    population.add(2, &[Run::zen_5(1.5)]);
    assert_eq!(ruling(&population), "not enough evidence, 25165824 keep (2 of 2)");
    population.add(1, &[Run::zen_5(1.5)]);
    assert_eq!(ruling(&population), "yes, 25165824 lower 4096 (3 of 3)");

    // One network with a window is told, and does not overturn the three. Two do.
    let slow = [Run::genoa().on_stepping(GRANITE_RIDGE)];
    population.add(1, &slow);
    assert_eq!(ruling(&population), "yes, 25165824 lower 4096 (3 of 4)");
    Forms::of(&population.site, "").say("Others: loses 24.");
    population.add(1, &slow);
    assert_eq!(ruling(&population), "no, 25165824 keep (5 of 5)");

    let mut ties = Population::empty();
    ties.add(3, &[Run::zen_5(1.0)]);
    assert_eq!(ruling(&ties), "no, 25165824 keep (3 of 3)");
    assert!(Forms::of(&ties.site, "").text.contains("tie: vector, rep movsb"));
}

#[test]
fn a_window_under_an_older_microcode_still_bars_the_loop_after_every_machine_has_upgraded() {
    let mut population = Population::empty();
    let zen_3 = Run::milan("2.39").streaming_from(8);
    let after = zen_3.clone().without_large_window().microcode("0x0a0011d5");
    population.add(2, &[zen_3.microcode("0x0a0011d1"), after.clone()]);
    population.add(2, &[after]);

    let forms = Forms::of(&population.site, "");
    assert_eq!(forms.advice("amd-19-01-1", "non_temporal"), ["25165824 keep (4 of 4)"]);
    forms.say("depends on microcode");
}

#[test]
fn the_case_from_real_runs_is_a_mail_that_can_be_cited() {
    let site = Site::start();
    site.get("/thresholds").is(200).has("No run has measured these yet");
    site.get("/families/zen-3/case").is(200).has("too little evidence").has("A default run does");
    site.get("/thresholds?glibc=2.3").is(400).has("2.36");

    // One machine's default run, and then its run of the two suites on request.
    site.upload(&Run::milan("2.36"), 1, 1);
    site.send(include_bytes!("../fixtures/zen3-large-copy.json"), 1, 1).is(201);
    site.upload(&Run::genoa(), 2, 1);
    let frozen = site.freeze("/families/zen-3/case");
    site.upload(&Run::milan("2.39"), 3, 3);

    let reply = site.get(&format!("{frozen}.txt")).is(200);
    assert!(reply.text().lines().all(|line| line.len() <= 72 && line.is_ascii()));
    assert!(reply.text().contains(&format!("\n{}{frozen}\n", site.url)));
    insta::assert_snapshot!(reply.text().split("  /* cc -O3").next().unwrap());
    for page in [&frozen, "/families/zen-3/case", "/thresholds", "/cpus/amd-19-01-1"] {
        site.get(&format!("{page}/choices-amd-19-01-1-virtual-32m.svg")).is(200).has("Pooled from");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_program_in_the_mail_compiles_and_runs() {
    let site = Site::start();
    let mail = site.get("/families/zen-3/case.txt").is(200);
    let from_its_start = &mail.text()[mail.text().find("  /* cc -O3").unwrap()..];
    let program: Vec<_> =
        from_its_start.lines().take_while(|line| line.starts_with("  ")).collect();
    assert!(program.len() < 60, "{} lines", program.len());
    fs::write(site.folder.path().join("copies.c"), program.join("\n")).unwrap();

    let line = "cc -O3 -mavx2 -o copies copies.c && ./copies 20000 && ./copies 100 read";
    let ran = run(Command::new("sh").args(["-c", line]).current_dir(site.folder.path()));
    ran.ends(true, "distance");
    let rows = ran.text.lines().filter(|line| !line.starts_with("distance"));
    let rates = rows.flat_map(|row| row.split_whitespace().skip(1));
    let rates: Vec<f64> = rates.map(|rate| rate.parse().unwrap()).collect();
    assert!(rates.len() == 2 * 4 * 6 && rates.iter().all(|rate| rate.is_finite()), "{}", ran.text);
}
