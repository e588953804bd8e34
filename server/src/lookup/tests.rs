//! Whole texts in, slugs out. The tests of the pages and of the API go through HTTP.

use offsetbench_report::cpu::{Paste, PasteError};

use super::answer::{LookupAnswer, look_up, with_other_cpus};
use super::candidate::MatchBasis;
use super::sightings::Sightings;
use crate::products::{known_as, known_steppings, products, rows};

fn answer(text: &str) -> LookupAnswer {
    look_up(&Paste::read(text.as_bytes()), &Sightings::default())
}

/// The slugs of the steppings and the families that fit.
fn offered(text: &str) -> Vec<String> {
    let answer = match Paste::read(text.as_bytes()).identified {
        Ok(pasted) => match with_other_cpus(pasted.signature, text) {
            Some(answer) => answer,
            None => return vec![pasted.signature.to_string()],
        },
        Err(_) => answer(text),
    };
    let steppings = answer.steppings.iter().map(|candidate| candidate.signature.to_string());
    if answer.is_nearest { Vec::new() } else { steppings.chain(answer.families).collect() }
}

fn unescaped(input: &str) -> String {
    input.replace("\\n", "\n").replace("\\t", "\t").replace("\\e", "\u{1b}").replace("\\c", "\u{3}")
}

#[test]
fn names_signatures_and_pastes_give_exactly_their_steppings() {
    let mut wrong = Vec::new();
    for [input, expected] in rows(include_str!("../../tests/fixtures/lookups-exact.tsv")) {
        let offered = offered(&unescaped(input)).join(" ");
        if offered != expected.trim_matches('-') {
            wrong.push(format!("{input}: {offered}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_product_offers_its_steppings_however_it_is_written() {
    let filler = "Steps to reproduce: run the job twice, and compare the times.\n".repeat(8);
    let mut wrong = Vec::new();
    for product in products().all() {
        let brand = &product.brand;
        let mut spellings =
            vec![brand.clone(), brand.to_uppercase(), format!("model name\t: {brand}")];
        // Zen's names must also be found shortened, without spaces, and within a long report.
        if product.signature.is_zen() && !product.part_numbers().is_empty() {
            let name = product.name();
            spellings.extend([name.to_lowercase(), format!("{filler}CPU: {brand}\n{filler}")]);
            let is_plain = (name.starts_with("Ryzen ") || name.starts_with("EPYC "))
                && name.to_lowercase().ends_with(&product.part_numbers()[0]);
            spellings.extend(is_plain.then(|| name.replace(' ', "")));
        }
        let slug = product.signature.to_string();
        spellings.retain(|spelling| !offered(spelling).contains(&slug));
        wrong.extend(spellings.iter().map(|spelling| spelling.replace(&filler, "...")));
    }
    assert!(products().all().len() > 2900);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_rule_says_that_it_is_one() {
    let basis = |text| answer(text).steppings[0].basis.clone();
    assert_eq!(basis("7730U"), MatchBasis::Rule("Ryzen 7030 mobile"));
    assert_eq!(basis("5700G"), MatchBasis::Product("Ryzen 7 5700G".into()));
    assert_eq!(basis("Ryzen 7 5825"), MatchBasis::Similar("Ryzen 7 5825U".into()));
}

#[test]
fn a_slip_offers_the_nearest() {
    for (typed, slug) in
        [("9550X3E", "amd-1a-44-0"), ("i5-8700K", "intel-06-9e-a"), ("vermer", "amd-19-21-0")]
    {
        let answer = answer(typed);
        let mut slugs = answer.steppings.iter().map(|candidate| candidate.signature.to_string());
        assert!(slugs.any(|offered| offered == slug), "{typed}: {answer:?}");
    }
    assert!(answer("vermer").is_nearest);
}

#[test]
fn other_architectures_are_named_as_such() {
    for text in ["Apple M2 Pro", "graviton3", "Architecture: aarch64\nModel: 1"] {
        assert_eq!(answer(text).fault, Some(PasteError::NotX86), "{text}");
    }
}

#[test]
fn a_text_is_not_taken_for_one_cpu_while_it_says_anything_else() {
    for text in ["Slow on EPYC Rome but not on Graviton", "5800X3D stepping 0", "Chagall or Zen 5"]
    {
        let answer = answer(text);
        assert_eq!(answer.steppings.len(), 1, "{text}");
        assert!(answer.only_stepping().is_none() && answer.only_family().is_none(), "{text}");
    }
}

#[test]
fn the_example_of_each_series_leads_to_its_model() {
    for &signature in known_steppings() {
        let Some(name) = known_as(signature) else { continue };
        let Some((series, example)) = name.split_once(", such as the ") else { continue };
        let line =
            ["Ryzen", "EPYC", "Xeon", "Ultra"].into_iter().find(|line| series.contains(line));
        let model = &signature.to_string()[..signature.to_string().len() - 1];
        let offered = offered(&format!("{} {example}", line.unwrap_or_default()));
        assert!(offered.iter().any(|slug| slug.starts_with(model)), "{name}: {offered:?}");
    }
}
