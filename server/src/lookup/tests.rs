//! Whole texts in, slugs out. The tests of the pages and of the API go through HTTP.

use std::fs;

use offsetbench_report::cpu::{Signature, family_name, known_models};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Answer, Basis, Doubt, PASTE_LINES, Paste, Target, look_up, recognised};
use crate::products::{known_as, known_steppings, products, rows, rules};

const LSCPU: &str = "Vendor ID:  AuthenticAMD\nBIOS CPU family: 107\nModel name: AMD Ryzen 9\n\
                     CPU family: 25\nModel: 33\nStepping: 2\n";

fn answer(text: impl AsRef<[u8]>) -> Answer {
    look_up(&Paste::read(text.as_ref()), &[])
}

/// The slugs of the steppings and the families that fit.
fn offered(text: impl AsRef<[u8]>) -> Vec<String> {
    let slug = |target| match target {
        Target::Stepping(signature) => signature.to_string(),
        Target::Family(slug) => slug,
    };
    answer(text).candidates.into_iter().map(|candidate| slug(candidate.target)).collect()
}

fn as_people_paste(text: &str) -> [String; 11] {
    let each_line =
        |change: &dyn Fn(&str) -> String| text.lines().map(change).collect::<Vec<_>>().join("\n");
    [
        text.into(),
        text.replace('\n', "\r\n"),
        each_line(&|line| format!("> > {line}")),
        each_line(&|line| line.split_whitespace().collect::<Vec<_>>().join(" ")),
        format!("\u{feff}{}", text.replace(' ', "\u{a0}")),
        text.to_uppercase(),
        each_line(&|line| format!("2026-01-10T10:02:11.5Z {line}")),
        each_line(&|line| format!("[10:02] <nick> {line}")),
        each_line(&|line| format!("\u{1b}[1;32m{}\u{1b}[0m", line.replacen(':', ":\u{1b}[m", 1))),
        text.replace('\n', " "),
        format!("Hello,\n```\n{text}\n```\nDisk model: Samsung 980\nThanks"),
    ]
}

fn unescaped(input: &str) -> String {
    input.replace("\\n", "\n").replace("\\t", "\t").replace("\\e", "\u{1b}").replace("\\c", "\u{3}")
}

#[test]
fn names_signatures_and_pastes_give_exactly_their_steppings() {
    let mut wrong = Vec::new();
    for [input, expected] in rows(include_str!("../../tests/fixtures/lookups-exact.tsv")) {
        let offered = offered(unescaped(input)).join(" ");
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
    let basis = |text| answer(text).candidates[0].basis.clone();
    assert_eq!(basis("7730U"), Basis::Rule("Ryzen 7030 mobile"));
    assert_eq!(basis("5700G"), Basis::Product("Ryzen 7 5700G".into()));
    assert_eq!(basis("Ryzen 7 5825"), Basis::Similar("Ryzen 7 5825U".into()));
}

#[test]
fn what_keeps_a_text_from_being_one_cpu_is_named() {
    for (text, doubt) in [
        ("Apple M2 Pro", Doubt::NotX86),
        ("graviton3", Doubt::NotX86),
        ("Architecture: aarch64\nModel: 1", Doubt::NotX86),
        ("Slow on EPYC Rome but not on Graviton", Doubt::AlsoNotX86),
        ("5800X3D stepping 0", Doubt::NumbersDisagree),
        (&LSCPU.replace("Stepping: 2", "Stepping: unknown"), Doubt::NoStepping),
        (&format!("{LSCPU}{}", LSCPU.replace("33", "97")), Doubt::SeveralCpus),
        (&":\n".repeat(PASTE_LINES + 1), Doubt::TooManyLines),
    ] {
        assert_eq!(answer(text).doubt, Some(doubt), "{text:.60}");
    }
}

#[test]
fn a_masked_cpu_is_never_taken_for_the_one_that_it_imitates() {
    for brand in ["QEMU Virtual CPU version 2.5+", "AMD EPYC Processor", "AMD EPYC-Rome Processor"]
    {
        for text in as_people_paste(&LSCPU.replace("AMD Ryzen 9", brand)) {
            assert_eq!(answer(&text).doubt, Some(Doubt::Masked), "{text}");
            assert!(!offered(&text).contains(&"amd-19-21-2".into()), "{text}");
        }
    }
    for words in ["our AMD EPYC-based hosts", "AMD EPYC processors", "BIOS Vendor ID: QEMU"] {
        assert_eq!(answer(format!("{words}\n{LSCPU}")).doubt, None, "{words}");
    }
}

#[test]
fn every_name_that_the_site_prints_leads_to_its_cpus() {
    let mut printed = Vec::new();
    for &signature in known_steppings() {
        let mut names = Vec::from_iter(signature.names().codename.map(|_| signature.title()));
        if let Some(name) = known_as(signature) {
            names.extend([name, name.split(", such as").next().unwrap()].map(String::from));
        }
        printed.extend(names.into_iter().map(|name| (name, signature)));
    }
    for rule in rules() {
        printed.extend(rule.signatures.iter().map(|&signature| (rule.name.into(), signature)));
    }
    let leads_there = |name: &str, signature: Signature| {
        let offered = offered(name);
        offered.contains(&signature.to_string()) || offered.contains(&signature.family_slug())
    };
    printed.retain(|(name, signature)| !leads_there(name, *signature));
    assert_eq!(printed, []);

    for slug in known_models().iter().map(|model| model.first().family_slug()) {
        assert_eq!(offered(family_name(&slug).unwrap()), [slug]);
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
        let offered = offered(format!("{} {example}", line.unwrap_or_default()));
        assert!(offered.iter().any(|slug| slug.starts_with(model)), "{name}: {offered:?}");
    }
}

#[test]
fn a_page_repeats_only_a_name_that_the_tables_give_it() {
    for [input, _] in rows(include_str!("../../tests/fixtures/lookups-exact.tsv")) {
        let answer = answer(unescaped(input));
        let Some(only) = answer.only().filter(|only| !only.basis.is_guess()) else { continue };
        let link = only.link();
        let (_, found) =
            form_urlencoded::parse(link.split_once('?').unwrap().1.as_bytes()).next().unwrap();
        assert!(recognised(&only.target, &found).is_some(), "{input}: {link}");
    }
    let cezanne = Target::Stepping(Signature::from_slug("amd-19-50-0").unwrap());
    assert!(recognised(&cezanne, "Ryzen 7 5700G").unwrap().contains("“Ryzen 7 5700G”"));
    for found in ["Ryzen 9 5950X", "Vermeer", "C-e-z-a-n-n-e", "cheap pills"] {
        assert_eq!(recognised(&cezanne, found), None, "{found}");
    }
}

#[test]
fn quoting_spacing_and_encoding_make_no_difference() {
    let latin_1 = b"Identifiant constructeur\xa0: AuthenticAMD\nFamille de processeur : 25\n\
                    Mod\xe8le : 33\nR\xe9vision : 2";
    for text in as_people_paste(LSCPU) {
        assert_eq!(offered(&text), ["amd-19-21-2"], "{text}");
    }
    assert_eq!(offered(latin_1), ["amd-19-21-2"]);
}

#[test]
#[ignore = "reads ../shared, which a user's clone lacks"]
fn every_paste_of_the_shared_data_gives_its_expected_answer() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/cpus/pastes");
    let table = fs::read_to_string(format!("{folder}/expected.tsv")).unwrap();
    assert_eq!(table.lines().count(), 29);
    for (file, expected) in table.lines().skip(1).map(|line| line.split_once('\t').unwrap()) {
        for text in as_people_paste(&fs::read_to_string(format!("{folder}/{file}")).unwrap()) {
            let answer = answer(&text);
            let found = match answer.only().and_then(|only| only.signature()) {
                Some(Signature { vendor, family, model, stepping }) => {
                    format!("{}\t{family}\t{model}\t{stepping}", vendor.id().unwrap())
                }
                None if answer.doubt == Some(Doubt::NotX86) => "-\t-\t-\t-".into(),
                None => format!("{answer:?}"),
            };
            assert_eq!(found, expected, "{file}: {text:.60}");
        }
    }
}

#[test]
fn a_paste_that_is_cut_off_is_right_or_undecided() {
    for length in 0..LSCPU.len() {
        let only = answer(&LSCPU[..length]).only().and_then(|only| only.signature());
        assert!(only.is_none_or(|only| only.to_string() == "amd-19-21-2"), "{length}");
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(4096),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_around_a_paste_leaves_its_answer(before in "\\PC{0,200}", after in "\\PC{0,200}") {
        prop_assert_eq!(offered(format!("{before}\n{LSCPU}{after}")), ["amd-19-21-2"]);
    }

    #[test]
    fn labels_and_numbers_in_any_order_never_panic(
        text in "((family|model|stepping|ext model|extended family|extended model|CPUID|AuthenticAMD|Ryzen)[:= ] ?(0x)?[0-9a-f]{1,16}h?( \\(é?[0-9]{1,2}\\))?[ \n]){0,8}",
    ) {
        for signature in answer(text).candidates.iter().filter_map(|one| one.signature()) {
            prop_assert_eq!(Signature::from_slug(&signature.to_string()), Some(signature));
        }
    }
}
