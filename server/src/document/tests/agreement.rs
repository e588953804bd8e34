//! Random uploads and deletions. Every form of a page must make the claims of a naive recount.

use std::collections::{BTreeMap, BTreeSet};

use uuid::Uuid;

use super::{Sample, has};
use crate::builder::{Run, VERMEER_B0};
use crate::cohort::{SAMPLED_MACHINES, Subject};
use crate::derive::Derived;

/// The words for each finding, and its slowdown in tenths.
const FINDINGS: [(&str, u32); 4] =
    [("affected", 250), ("affected", 30), ("mild", 18), ("not affected", 10)];
const WORDS: [&str; 3] = ["affected", "mild", "not affected"];
const LEVELS: [&str; 2] = ["0x0a201009", "0x0a201016"];

struct Upload {
    id: Uuid,
    machine: i64,
    level: &'static str,
    found: &'static str,
}

#[test]
fn every_form_of_a_page_makes_the_claims_of_a_naive_recount() {
    let runs = FINDINGS.map(|(_, tenths)| {
        let run = Run::affected(VERMEER_B0).slowed_by(tenths);
        LEVELS.map(|level| Derived::from(&run.clone().microcode(level).report()))
    });
    let (mut random, mut cells) = (fastrand::Rng::with_seed(4096), Vec::new());
    // The last has more networks than a chart's sample, and the one before it is a single lab.
    for (machines, networks) in [(16, 7), (30, 1), (120, 2 * SAMPLED_MACHINES as i64)] {
        let (mut sample, mut uploads) = (Sample::default(), Vec::<Upload>::new());
        // In each spell the machines lean another way, so that every kind of claim comes up.
        for (leaning, level) in [(0, 0), (3, 1), (2, 1), (1, 0), (3, 0)] {
            for step in 0..machines {
                if step % 5 == 4 {
                    sample.remove(uploads.remove(random.usize(..uploads.len())).id);
                    continue;
                }
                let kind =
                    if random.u8(..12) == 0 { random.usize(..FINDINGS.len()) } else { leaning };
                let machine = random.i64(0..machines);
                let id = sample.store(&runs[kind][level], machine, machine % networks);
                uploads.push(Upload { id, machine, level: LEVELS[level], found: FINDINGS[kind].0 });
            }
            cells.push(check(&sample, &uploads, networks));
        }
    }
    for words in ["depends on", "unconfirmed", " of ", " against "] {
        has(&cells.join("\n"), words);
    }
}

/// How many machines say `word` by their last run, under one microcode or under any.
fn saying(uploads: &[Upload], word: &str, level: Option<&str>) -> usize {
    let runs = uploads.iter().filter(|run| level.is_none_or(|level| run.level == level));
    let last: BTreeMap<_, _> = runs.map(|run| (run.machine, run.found)).collect();
    last.values().filter(|&&found| found == word).count()
}

/// Gives the words of the cell.
fn check(sample: &Sample, uploads: &[Upload], networks: i64) -> String {
    let page = sample.page(Subject::Overview);
    let [affected, mild, clean] = WORDS.map(|word| saying(uploads, word, None));
    let networks = BTreeSet::from_iter(uploads.iter().map(|run| run.machine % networks)).len();
    let row = page.csv().into_iter().find(|row| row["cohort"] == "Zen 3").unwrap();
    let fields =
        ["affected", "mild", "machines", "networks"].map(|field| row[field].parse().unwrap());
    assert_eq!([affected, mild, affected + mild + clean, networks], fields);

    let [headline, evidence, details] =
        [".cell b", ".cell small", ".more dd"].map(|selector| page.table(selector).remove(0));
    assert_eq!(row["headline"], format!("{headline} ({evidence})"));
    has(&page.text(), &format!("parts) {headline} "));
    assert!(page.select("overview", ".verdict").contains(&headline));
    let sentences = page.table(".more dd:first-of-type p");
    has(&page.chart("overview").notes.concat(), &sentences[0]);
    assert_eq!(evidence.contains("unconfirmed"), sentences[0].ends_with("unconfirmed)"));
    assert_eq!(
        evidence.contains("unconfirmed"),
        page.text().contains("movsb, bare metal, unconfirmed:")
    );

    // Every machine stands behind the word that it gave, and behind no other.
    let lists = ["last run: ", "disagree: ", "Others: "];
    let list = lists.into_iter().find_map(|lead| details.rsplit_once(lead));
    let mut shares: Vec<_> = list.map(|(_, list)| list.split("; ").collect()).unwrap_or_default();
    shares.push(&sentences[0]);
    for word in WORDS {
        let own = shares.iter().filter(|share| share.starts_with(word));
        let stated: usize = own.map(|share| first_number(share.split_once('(').unwrap().1)).sum();
        assert_eq!(stated, saying(uploads, word, None), "{word}: {details}");
    }

    let captions = page.select("overview", ".caption");
    assert_eq!(captions[0], evidence);
    assert!(captions.len() > 1 || [affected, mild, clean].contains(&fields[2]), "{captions:?}");
    for caption in &captions[1..] {
        let (label, machines) = caption.rsplit_once(": ").unwrap();
        let level = LEVELS.into_iter().find(|level| label.contains(level));
        let word = WORDS.into_iter().find(|word| label.rsplit(", ").next() == Some(word));
        let words = word.map_or(WORDS.to_vec(), |word| vec![word]);
        let expected: usize = words.iter().map(|word| saying(uploads, word, level)).sum();
        assert_eq!(first_number(machines), expected, "{caption}");
    }
    format!("{headline} {evidence}")
}

fn first_number(text: &str) -> usize {
    text.split(' ').next().unwrap().parse().unwrap()
}
