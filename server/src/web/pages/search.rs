//! From a product's name, a codename or a signature to pages. Several matches stay several.

use std::collections::{BTreeMap, BTreeSet};

use offsetbench_report::cpu::{Signature, Vendor, family_name, known_models};

use crate::cohort::Index;

const MOST_MATCHES: usize = 60;

pub(super) struct Match {
    pub(super) href: String,
    pub(super) name: String,
    pub(super) detail: String,
}

pub(super) fn search(text: &str, index: &Index) -> Vec<Match> {
    let wanted = words(text);
    if wanted.is_empty() {
        return Vec::new();
    }
    let measured = index.measured();
    let stepping = |signature: Signature| {
        let family = family_name(&signature.family_slug()).unwrap_or_default();
        let state = if measured.contains(&signature) { "measured" } else { "not measured yet" };
        Match {
            href: format!("/cpus/{signature}"),
            name: signature.title(),
            detail: format!("{family}, {signature}, {state}"),
        }
    };
    let family = |slug: String, detail: String| Match {
        name: family_name(&slug).unwrap_or_default(),
        href: format!("/families/{slug}"),
        detail,
    };

    let numbered = by_numbers(text, &measured);
    if !numbered.is_empty() {
        return numbered.into_iter().map(stepping).collect();
    }
    let slugs: BTreeSet<_> = known_models().iter().map(|it| it.first().family_slug()).collect();
    let is_called = |slug: &String| {
        [slug.clone(), family_name(slug).unwrap_or_default()]
            .iter()
            .any(|it| words(it).concat() == wanted.concat())
    };
    if let Some(slug) = slugs.into_iter().find(is_called) {
        return vec![family(slug, String::new())];
    }

    let fits = |name: &str| {
        let name = words(name);
        wanted.iter().all(|word| name.contains(word))
    };
    let products = parts()
        .chain(index.brands())
        .filter(|(name, _)| fits(name))
        .map(|(_, signature)| signature);
    let known = known_models().iter().flat_map(|model| {
        model
            .steppings
            .clone()
            .into_iter()
            .flatten()
            .map(|stepping| Signature { stepping, ..model.first() })
    });
    let by_codename = known
        .chain(measured.iter().copied())
        .filter(|it| it.names().codename.is_some() && fits(&it.title()));
    let signatures: BTreeSet<_> = products.chain(by_codename).collect();
    // A model none of whose steppings we know by number can only lead to its family.
    let unnumbered =
        known_models().iter().filter(|model| !signatures.iter().any(|&it| model.covers(it)));
    let families: BTreeMap<_, _> = unnumbered
        .filter_map(|it| {
            Some((it.first().family_slug(), it.names.codename.filter(|name| fits(name))?))
        })
        .collect();
    let families = families
        .into_iter()
        .map(|(slug, codename)| family(slug, format!("the family of {codename}")));
    signatures.iter().copied().map(stepping).chain(families).take(MOST_MATCHES).collect()
}

/// "19-21-0" or "19h/21h/0" in hex, with or without a vendor; failing that, in decimal.
fn by_numbers(text: &str, measured: &BTreeSet<Signature>) -> Vec<Signature> {
    let text = text.trim().to_ascii_lowercase();
    let parts: Vec<_> = text.split(['-', '/', ':', ' ', ',']).filter(|it| !it.is_empty()).collect();
    let (vendors, numbers) = match parts.split_first() {
        Some((first, rest)) if let Some(vendor) = Vendor::from_slug(first) => (vec![vendor], rest),
        _ => (vec![Vendor::Amd, Vendor::Intel, Vendor::Hygon], &parts[..]),
    };
    let read_as = |radix| {
        let number = |it: &&str| {
            u16::from_str_radix(it.trim_start_matches("0x").trim_end_matches('h'), radix).ok()
        };
        let numbers: Option<Vec<_>> =
            numbers.iter().map(|it| number(it).map(|it| format!("{it:x}"))).collect();
        let slug = |vendor: &Vendor| {
            Signature::from_slug(&format!("{}-{}", vendor.slug(), numbers.as_ref()?.join("-")))
        };
        vendors.iter().filter_map(slug).collect::<Vec<_>>()
    };
    let exists = |it: &Signature| {
        measured.contains(it) || known_models().iter().any(|model| model.covers(*it))
    };
    let existing = |radix| {
        Some(read_as(radix).into_iter().filter(exists).collect::<Vec<_>>())
            .filter(|it| !it.is_empty())
    };
    match vendors.len() {
        1 => read_as(16),
        _ => existing(16).or_else(|| existing(10)).unwrap_or_else(|| read_as(16)),
    }
}

/// Lower-case words, without those that say nothing about which CPU it is.
fn words(text: &str) -> Vec<String> {
    const FILLER: [&str; 11] =
        ["amd", "intel", "r", "tm", "cpu", "processor", "with", "w", "radeon", "graphics", "core"];
    let text = text.to_lowercase().replace('+', " plus");
    let text = text
        .split_whitespace()
        .filter(|word| !word.ends_with("-core"))
        .collect::<Vec<_>>()
        .join(" ");
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !FILLER.contains(word))
        .map(str::to_owned)
        .collect()
}

fn parts<'a>() -> impl Iterator<Item = (&'a str, Signature)> {
    let rows =
        include_str!("../../../data/parts.tsv").lines().filter(|line| !line.starts_with('#'));
    rows.flat_map(|row| {
        let (slug, names) = row.split_once('\t').expect("each row of parts.tsv has two columns");
        let signature =
            Signature::from_slug(slug).expect("each row of parts.tsv starts with a slug");
        names.split(", ").map(move |name| (name, signature))
    })
}
