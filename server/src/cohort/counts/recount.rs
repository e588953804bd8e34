//! The kept counts against a naive recount, which follows the rules on /method word by word and
//! shares no code with them.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::date;
use offsetbench_report::Topic;
use offsetbench_report::cpu::{Platform, Signature};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use uuid::Uuid;

use super::{Count, Record};
use crate::cohort::runs::Sums;
use crate::cohort::{Confidence, Index, Listing, RunOutcome, Split, Subject};

const STEPPINGS: [&str; 2] = ["amd-19-21-0", "amd-19-21-2"];
const FINDINGS: [&str; 3] = ["affected", "mild", "not_affected"];

/// One run. Its machine decides its network, its stepping and its platform.
#[derive(Clone, Debug)]
struct Upload {
    seq: i64,
    machine: i64,
    network: i64,
    day: i8,
    found: &'static str,
    slowdown: u8,
    last_size: u64,
    counts: bool,
    altered: bool,
    microcode: u8,
    build: u8,
    /// Without it, libc never uses `rep movsb`.
    erms: bool,
}

impl Upload {
    fn stepping(&self) -> &'static str {
        STEPPINGS[usize::from(self.machine % 3 == 0)]
    }

    fn is_guest(&self) -> bool {
        self.machine % 7 == 0
    }

    /// Its CPU is affected, and `found` is its `libc` verdict.
    fn listing(&self) -> Listing {
        let is_mild = self.found == "mild";
        let libc = json!({
            "status": if is_mild { "inconclusive" } else { self.found },
            "cause": is_mild.then_some("mild"),
            "slowdown": self.slowdown,
            "sizes": [[2113, self.last_size]],
        });
        let id = Uuid::from_u128(self.seq as u128);
        let summary = json!({
            "id": id,
            "cpu": {
                "family": 25, "model": 33, "stepping": 0, "slug": self.stepping(), "erms": self.erms,
                "fsrm": true, "platform": if self.is_guest() { "virtual" } else { "bare_metal" },
            },
            "verdicts": {"cpu": {"status": "affected"}, "libc": libc, "kernel": {"status": "affected"}},
        });
        let facets = json!({
            "libc_altered": self.altered,
            "microcode": format!("0x{}", self.microcode),
            "libc": format!("glibc 2.{}", self.build),
            // Unfamiliar, so that it reads "other" until three networks report it.
            "kernel": format!("Hurd {}", self.last_size),
        });
        Listing {
            id,
            seq: self.seq,
            machine: self.machine,
            network: self.network,
            measured_on: date(2026, 1, self.day),
            uploaded_on: date(2026, 2, 1),
            counts: self.counts,
            summary: serde_json::from_value(summary).unwrap(),
            facets: serde_json::from_value(facets).unwrap(),
        }
    }
}

/// Each population leans its own way, so that every standing comes up. Some have large networks.
fn populations() -> impl Strategy<Value = Vec<Upload>> {
    let all = vec!["affected", "mild", "not_affected", "inconclusive", "not_measured"];
    (prop_oneof![1..3i64, 3..40i64, 3..40i64], vec(select(all), 1..8)).prop_flat_map(
        |(networks, leaning)| vec(upload(networks, leaning), 0..90).prop_map(numbered),
    )
}

prop_compose! {
    fn upload(networks: i64, leaning: Vec<&'static str>)(
        machine in 0..60i64,
        day in 1..4i8,
        found in select(leaning),
        slowdown in 2..30u8,
        last_size in 4000..4003u64,
        (microcode, build) in (0..3u8, 36..38u8),
        [excluded, altered, lacks_erms] in [proptest::bool::weighted(0.1); 3],
    ) -> Upload {
        let (network, counts, erms) = (machine % networks, !excluded, !lacks_erms);
        Upload { seq: 0, machine, network, day, found, slowdown, last_size, counts, altered, microcode, build, erms }
    }
}

fn numbered(uploads: Vec<Upload>) -> Vec<Upload> {
    (1..).zip(uploads).map(|(seq, upload)| Upload { seq, ..upload }).collect()
}

#[derive(Debug, PartialEq)]
struct Recount {
    status: &'static str,
    is_confirmed: bool,
    /// In the order of [`FINDINGS`].
    machines: [usize; 3],
    networks: usize,
    inconclusive: usize,
    slowdown: Option<f32>,
    /// Machines and networks.
    extents: BTreeMap<String, (usize, usize)>,
}

fn tallied(count: &Count) -> Recount {
    let record = Record::from(count);
    let extents = record.extents.iter();
    let extents =
        extents.map(|one| (one.ranges.clone(), (one.support.machines, one.support.networks)));
    Recount {
        status: record.cause.unwrap_or(record.status),
        is_confirmed: record.confidence == Confidence::Confirmed,
        machines: [record.affected, record.mild, record.not_affected],
        networks: record.counted.networks,
        inconclusive: count.inconclusive,
        slowdown: record.slowdown.map(|slowdown| slowdown.median),
        extents: extents.collect(),
    }
}

fn last_of_each_machine<'a>(runs: impl Iterator<Item = &'a Upload>) -> Vec<&'a Upload> {
    let mut runs: Vec<_> = runs.collect();
    runs.sort_by_key(|run| (run.day, run.seq));
    let last: BTreeMap<_, _> = runs.into_iter().map(|run| (run.machine, run)).collect();
    last.into_values().collect()
}

fn commonest([affected, mild, clean]: [usize; 3]) -> &'static str {
    match () {
        () if mild > affected && mild > clean => "mild",
        () if affected > clean => "affected",
        () if clean > affected => "not_affected",
        () => "mixed",
    }
}

fn middle(mut values: Vec<u8>) -> Option<u8> {
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

fn recount(uploads: &[Upload], stepping: &str, is_guest: bool) -> Recount {
    let runs = uploads.iter().filter(|run| {
        run.counts && !run.altered && run.stepping() == stepping && run.is_guest() == is_guest
    });
    let machines = last_of_each_machine(runs.clone().filter(|run| FINDINGS.contains(&run.found)));
    let latest = last_of_each_machine(runs.filter(|run| run.found != "not_measured"));
    let inconclusive = latest.iter().filter(|run| run.found == "inconclusive").count();

    let networks: BTreeSet<_> = machines.iter().map(|run| run.network).collect();
    let saying = |found| machines.iter().filter(move |run| run.found == found);
    let within = |network, found| saying(found).filter(move |run| run.network == network);
    let vote_of = |network| commonest(FINDINGS.map(|found| within(network, found).count()));
    let voting = |found| networks.iter().filter(move |&&network| vote_of(network) == found);
    let votes @ [affected, mild, clean] = FINDINGS.map(|found| voting(found).count());

    let dissent = affected.min(clean);
    let status = match commonest(votes) {
        _ if machines.is_empty() && inconclusive > 0 => "inconclusive",
        _ if machines.is_empty() => "not_measured",
        "mild" => "mild",
        _ if dissent >= 2 && dissent as f64 >= (affected + mild + clean) as f64 / 10.0 => "mixed",
        majority => majority,
    };
    let slow = if status == "mild" { "mild" } else { "affected" };
    let slowdown_of = |&network| middle(within(network, slow).map(|run| run.slowdown).collect());
    let slowdown = middle(voting(slow).filter_map(slowdown_of).collect())
        .or_else(|| middle(networks.iter().filter_map(slowdown_of).collect()));
    let extent = |run: &&Upload| {
        let same = || saying(slow).filter(|other| other.last_size == run.last_size);
        let networks: BTreeSet<_> = same().map(|other| other.network).collect();
        (format!("2113..{}", run.last_size), (same().count(), networks.len()))
    };
    Recount {
        status,
        is_confirmed: votes.iter().any(|&agreeing| agreeing >= 3),
        machines: FINDINGS.map(|found| saying(found).count()),
        networks: networks.len(),
        inconclusive,
        slowdown: slowdown.filter(|_| status != "not_affected").map(f32::from),
        extents: saying(slow).map(extent).collect(),
    }
}

/// As on a running server: half is loaded at once, and the rest comes singly. Copies of some runs
/// come too, on other days and with other findings, and go again.
fn index_of(uploads: &[Upload]) -> Index {
    let mut index = Index::default();
    let mut change = |gone: &[Uuid], new: &[Upload]| {
        let runs = index.compact(&new.iter().map(Upload::listing).collect::<Vec<_>>());
        index.replace(gone, runs);
    };
    let (loaded, later) = uploads.split_at(uploads.len() / 2);
    change(&[], loaded);
    let mut passing = Vec::new();
    for (upload, found) in later.iter().zip(FINDINGS.iter().cycle()) {
        let copy =
            Upload { seq: upload.seq + 1000, day: 3, found, last_size: 4003, ..upload.clone() };
        passing.push(copy.listing().id);
        change(&[], &[upload.clone(), copy]);
    }
    for some in passing.chunks(3) {
        change(some, &[]);
    }
    index
}

fn count_on(index: &Index, stepping: &str, is_guest: bool) -> Count {
    let counts = index.stepping_counts(Signature::from_slug(stepping).unwrap());
    let platform = if is_guest { Platform::Virtual } else { Platform::BareMetal };
    counts.on(platform).map(|counts| counts.count(Topic::Libc).clone()).unwrap_or_default()
}

fn count_of_build(index: &Index) -> Count {
    let builds = Subject::Libc.plan(index).survey.parts;
    let counts = builds.first().and_then(|build| build.on(Platform::BareMetal));
    counts.map(|counts| counts.count(Topic::Libc).clone()).unwrap_or_default()
}

proptest! {
    #![proptest_config(Config { cases: 80, rng_seed: RngSeed::Fixed(4096), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_steppings_count_is_that_of_a_naive_recount(uploads in populations()) {
        let index = index_of(&uploads);
        for stepping in STEPPINGS {
            for is_guest in [false, true] {
                let count = count_on(&index, stepping, is_guest);
                prop_assert_eq!(tallied(&count), recount(&uploads, stepping, is_guest));
            }
        }
        for split in Split::ALL.map(Some).into_iter().chain([None]) {
            for cohort in index.cohorts(split) {
                for (_, members) in index.members(cohort) {
                    prop_assert_eq!(&*members.sums(cohort), &Sums::of(cohort, &members.runs));
                }
            }
        }
    }

    #[test]
    fn every_machine_is_behind_just_the_value_that_it_gave(uploads in populations()) {
        let count = count_on(&index_of(&uploads), STEPPINGS[0], false);
        let Some(claim) = &count.claim else { return Ok(()) };
        let mut stated = [0; 3];
        for share in claim.leader().into_iter().chain(claim.dissent()) {
            stated[share.value as usize] += share.support.machines;
        }
        prop_assert_eq!(stated, recount(&uploads, STEPPINGS[0], false).machines);
        prop_assert_eq!(stated.iter().sum::<usize>(), claim.counted.machines);

        let by_microcode = count.dependences.iter().filter(|one| one.fact.key() == "microcode");
        for case in by_microcode.flat_map(|one| &one.cases) {
            // Every CPU here has the window, so a clean run is to its libc's credit.
            let mut under = uploads.clone();
            under.retain(|run| format!("0x{}", run.microcode) == case.value && run.found != "not_affected");
            let record = Record::from(&case.claim);
            let machines = [record.affected, record.mild, record.not_affected];
            prop_assert_eq!(machines, recount(&under, STEPPINGS[0], false).machines);
        }
    }

    #[test]
    fn a_lone_network_never_overturns_a_confirmed_claim(
        honest in vec(upload(1, vec!["affected"]), 3..8),
        found in select(&FINDINGS[..]),
        lone in vec(upload(1, FINDINGS.into()), 1..40),
    ) {
        let agreeing = (1..).zip(honest).map(|(network, upload)| Upload {
            machine: 100 + 21 * network, network, found, slowdown: 20, build: 36,
            counts: true, altered: false, erms: true, ..upload
        });
        let lone = lone.into_iter().map(|upload| Upload { build: 36, ..upload });
        let index = index_of(&numbered(agreeing.chain(lone).collect()));
        let count = count_on(&index, STEPPINGS[0], false);
        let claim = count.claim.as_ref().unwrap();
        prop_assert_eq!(claim.leader().map(|leader| FINDINGS[leader.value as usize]), Some(found));
        prop_assert!(claim.confidence == Confidence::Confirmed && count.decisive().is_none());

        // A build follows its worst stepping, so there the claim may only come to depend on that.
        let build = count_of_build(&index);
        let leader = build.claim.as_ref().unwrap().leader();
        let stands = leader.is_some_and(|leader| FINDINGS[leader.value as usize] == found);
        prop_assert!(stands != build.decisive().is_some(), "{build:?}");
    }

    #[test]
    fn a_build_has_the_standing_of_its_worst_stepping_among_those_that_could_show_it(
        mut uploads in populations()
    ) {
        const WORST_FIRST: [&str; 6] =
            ["affected", "mixed", "mild", "not_affected", "inconclusive", "not_measured"];
        uploads.iter_mut().for_each(|run| run.build = 36);
        let count = count_of_build(&index_of(&uploads));
        uploads.retain(|run| run.erms || ["affected", "mild"].contains(&run.found));
        let recounts = STEPPINGS.map(|stepping| recount(&uploads, stepping, false));
        let is_found = |status: &&str| recounts.iter().any(|recount| recount.status == *status);
        let tallied = tallied(&count);
        prop_assert_eq!(Some(tallied.status), WORST_FIRST.into_iter().find(is_found));
        for outcome in [RunOutcome::Affected, RunOutcome::Clean].map(|outcome| outcome as usize) {
            let machines: usize = recounts.iter().map(|recount| recount.machines[outcome]).sum();
            prop_assert_eq!(tallied.machines[outcome], machines);
        }
    }
}
