//! Random uploads, deletions and hides, against a slow and obvious count.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Site, eventually};
use crate::summaries::{csv_rows, prose};

const PAGE: &str = "/cpus/amd-19-21-0";
/// The words for each finding, and its slowdown in tenths.
const FINDINGS: [(&str, u32); 4] =
    [("affected", 250), ("affected", 30), ("mild", 18), ("not affected", 10)];

struct Upload {
    id: String,
    token: String,
    machine: u32,
    found: &'static str,
}

/// There are two or three machines on each.
fn network_of(machine: u32) -> u32 {
    machine % 7
}

#[test]
fn every_form_of_a_page_makes_the_claims_of_a_naive_recount() {
    let (site, mut random) = (Site::start(), fastrand::Rng::with_seed(4096));
    let runs = FINDINGS.map(|(_, tenths)| Run::affected(VERMEER_B0).slowed_by(tenths));
    let (mut uploads, mut headlines) = (Vec::<Upload>::new(), BTreeSet::new());
    // Each spell leans another way, so that every kind of claim comes up.
    for leaning in [0, 3, 2, 1] {
        for step in 0..24 {
            if step % 4 == 3 {
                let Upload { id, token, .. } = uploads.remove(random.usize(..uploads.len()));
                if step == 11 {
                    site.admin(&["hide", "run", &id, "--reason", "a test"]).ends(true, "");
                } else {
                    site.delete(&id, &token).is(204);
                }
                headlines.insert(check(&site, &uploads));
                continue;
            }
            let kind = if random.u8(..6) == 0 { random.usize(..FINDINGS.len()) } else { leaning };
            let level = if random.bool() { leaning } else { random.usize(..2) };
            let run = runs[kind].again().microcode(&format!("0x0a20100{level}"));
            let machine = random.u32(..16);
            let token = site.upload(&run, machine, network_of(machine));
            uploads.push(Upload { id: run.id().into(), token, machine, found: FINDINGS[kind].0 });
        }
    }
    for mark in ["depends on", "?", "*"] {
        assert!(headlines.iter().any(|headline| headline.contains(mark)), "{headlines:?}");
    }
}

/// Gives the headline.
fn check(site: &Site, uploads: &[Upload]) -> String {
    let last: BTreeMap<_, _> = uploads.iter().map(|run| (run.machine, run.found)).collect();
    let saying = |word| {
        Vec::from_iter(
            last.iter().filter(|&(_, &found)| found == word).map(|(&machine, _)| machine),
        )
    };
    let networks =
        |machines: &[u32]| BTreeSet::from_iter(machines.iter().copied().map(network_of)).len();

    // A hide is made by another process, and takes a moment to be seen.
    let api: Value = eventually("the count follows", || {
        Some(site.get(&format!("/api/v1{PAGE}")).json()["bare_metal"].take())
            .filter(|own| own["runs"] == uploads.len())
    });
    let count = &api["verdicts"]["cpu"];
    let expected = [
        saying("affected").len(),
        saying("mild").len(),
        last.len(),
        networks(&Vec::from_iter(last.keys().copied())),
    ];
    let row = csv_rows(&site.get(&format!("{PAGE}.csv"))).remove(0);
    let fields = ["affected", "mild", "machines", "networks"];
    assert_eq!(json!(fields.map(|field| &count[field])), json!(expected));
    assert_eq!(fields.map(|field| row[field].parse::<usize>().unwrap()), expected);
    for field in ["status", "confidence", "headline"] {
        assert_eq!(count[field], row[field]);
    }

    let (page, text, headline) =
        (site.get(PAGE), prose(site, &format!("{PAGE}.txt")), &row["headline"]);
    assert_eq!(&page.select(".cell .status")[0], headline);
    assert!(text.contains(&format!("(amd-19-21-0) {headline}")), "{text}");
    let (details, chart) =
        (page.select(".more dd").remove(0), site.get(&format!("{PAGE}/sweep.svg")));
    let sentence = page.select(".more dd p").remove(0);
    assert!(chart.select("desc")[0].contains(&sentence) && text.contains(&sentence));
    assert_eq!(headline.contains('?'), sentence.ends_with("provisional"));

    // Every machine stands behind the word that it gave, and behind no other.
    let told = details
        .rsplit_once("last run: ")
        .or(details.rsplit_once("disagree: "))
        .or(details.rsplit_once("Others: "));
    let mut shares: Vec<_> =
        told.map(|(_, shares)| shares.split("; ").collect()).unwrap_or_default();
    shares.extend(
        (!headline.starts_with("depends") && !headline.starts_with("mixed"))
            .then_some(sentence.as_str()),
    );
    for word in ["affected", "mild", "not affected"] {
        let own = shares.iter().filter(|share| share.starts_with(word));
        let stated = own.map(|share| {
            share.split(['(', ',']).nth(1).unwrap().split_whitespace().next().unwrap()
        });
        let stated: usize = stated.map(|machines| machines.parse::<usize>().unwrap()).sum();
        assert_eq!(stated, saying(word).len(), "{word}: {details}");
    }
    assert!(
        shares.len() == 1 || ["*", "depends", "mixed"].iter().any(|mark| headline.contains(mark))
    );
    headline.clone()
}
