//! Signatures without labels: "A20F12", "19-21-0", "6/85/7", perf's "AuthenticAMD-25-21-0".

use std::collections::BTreeSet;

use offsetbench_report::cpu::{Signature, Vendor};

use super::candidate::{Basis, Candidate, KnownSteppings};
use super::passages::Passage;
use super::paste::{from_leaf_1, vendor_of_id, vendors_of_family};

/// Words that may stand around a signature that is typed alone.
const LABELS: [&str; 6] = ["cpu", "cpuid", "cpus", "fms", "signature", "eax"];
const LONGEST_ALONE: usize = 100;

/// The readings of a text that is a signature and nothing else.
pub(super) fn alone(text: &str, known: &KnownSteppings) -> Vec<Candidate> {
    if text.len() > LONGEST_ALONE {
        return Vec::new();
    }
    let text = text.to_ascii_lowercase().replace("f-m-s", "");
    // A link to a stepping's page holds its slug.
    let text = text.split_once("/cpus/").map_or(&*text, |(_, page)| page);
    let text = text.split(['?', '#']).next().unwrap_or(text).trim();
    if let Some(signature) = Signature::from_slug(text).filter(|slug| slug.to_string() == text) {
        return vec![Candidate::new(signature, Basis::Hex)];
    }
    let vendor_of = |word| Vendor::from_slug(word).or(vendor_of_id(word));
    let mut words: Vec<_> = split(text).filter(|word| !LABELS.contains(word)).collect();
    let vendor = words.iter().find_map(|word| vendor_of(word));
    words.retain(|word| vendor_of(word).is_none());
    let readings = match words[..] {
        [eax] => Vec::from_iter(raw_signature(eax).map(|signature| (signature, Basis::Numbers))),
        [family, model, stepping] => likeliest(readings(vendor, [family, model, stepping]), known),
        [family, model] => steppings_of(&readings(vendor, [family, model, "0"]), known),
        _ => Vec::new(),
    };
    readings.into_iter().map(|(signature, basis)| Candidate::new(signature, basis)).collect()
}

/// Signatures among other words. Each must be a known CPU's, since any number might pass for one.
pub(super) fn among_words(
    text: &str,
    passages: &[Passage<'_>],
    known: &KnownSteppings,
) -> Vec<Candidate> {
    let mut found = BTreeSet::from_iter(split(text).filter_map(raw_signature));
    found.extend(from_initials(text));
    // perf prints three numbers after the vendor's string, and OpenBSD after the speed.
    for passage in passages {
        let text = passage.text.to_ascii_lowercase();
        for &[before, family, model, stepping] in Vec::from_iter(split(&text)).array_windows() {
            if vendor_of_id(before).is_some() || before == "mhz" {
                let readings = readings(vendor_of_id(before), [family, model, stepping]);
                found.extend(readings.into_iter().map(|(signature, _)| signature));
            }
        }
    }
    found.intersection(known).map(|&signature| Candidate::new(signature, Basis::Numbers)).collect()
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn without_hex_marks(word: &str) -> &str {
    word.trim_start_matches("0x").trim_start_matches("0X").trim_end_matches('h')
}

/// Leaf 1's EAX. Five or six decimal digits are more likely a product, a port or a process.
fn raw_signature(word: &str) -> Option<Signature> {
    let digits = without_hex_marks(word);
    if !matches!(digits.len(), 5 | 6 | 8 | 16) {
        return None;
    }
    let is_hex = digits != word || word.starts_with("00") || word.parse::<u64>().is_err();
    let hex = u64::from_str_radix(digits, 16).ok().filter(|_| is_hex);
    from_leaf_1(hex.or_else(|| word.parse().ok().filter(|_| word.len() == 8))?)
}

/// The fields of EAX under their initials: "F=0xF EF=0xA M=0x1 EM=0x2 S=0x0", in any order.
fn from_initials(text: &str) -> Option<Signature> {
    const SHIFTS: [(&str, u32); 5] = [("EF", 20), ("EM", 16), ("F", 8), ("M", 4), ("S", 0)];
    let has_them = |line: &&str| line.contains("EF") && line.contains("EM");
    let words = Vec::from_iter(split(text.lines().find(has_them)?).take(100));
    let mut eax = 0;
    for (initials, shift) in SHIFTS {
        let [_, value] = words.array_windows().find(|[label, _]| *label == initials)?;
        let value = value.parse().or(u8::from_str_radix(without_hex_marks(value), 16)).ok()?;
        eax |= u64::from(value) << shift;
    }
    from_leaf_1(eax)
}

/// A signature, and the radix in which bare numbers give it.
type Reading = (Signature, Basis);

fn readings(vendor: Option<Vendor>, numbers: [&str; 3]) -> Vec<Reading> {
    let hex = numbers.map(|word| u16::from_str_radix(without_hex_marks(word), 16).ok());
    // Only hex is padded with zeros.
    let is_padded = |word: &str| word.len() > 1 && word.starts_with('0');
    let decimal = numbers.map(|word| word.parse().ok().filter(|_| !is_padded(word)));
    // perf gives the family alone in decimal. Family 6 reads the same either way.
    let mixed = [decimal[0].filter(|&family| vendor.is_some() && family > 9), hex[1], hex[2]];

    let mut readings = Vec::new();
    for (numbers, basis) in [(hex, Basis::Hex), (decimal, Basis::Decimal), (mixed, Basis::Numbers)]
    {
        let [Some(family), Some(model), Some(stepping)] = numbers else { continue };
        for vendor in vendor.as_ref().map_or(vendors_of_family(family), std::slice::from_ref) {
            let slug = format!("{}-{family:x}-{model:x}-{stepping:x}", vendor.slug());
            readings.extend(Signature::from_slug(&slug).map(|one| (one, basis.clone())));
        }
    }
    readings
}

/// The readings that are of real CPUs; failing that, those of a real family.
fn likeliest(mut readings: Vec<Reading>, known: &KnownSteppings) -> Vec<Reading> {
    let likelihood = |(signature, _): &Reading| {
        let is_real_family = vendors_of_family(signature.family).contains(&signature.vendor);
        (known.contains(signature) || signature.names().codename.is_some(), is_real_family)
    };
    let best = readings.iter().map(likelihood).max();
    readings.retain(|reading| Some(likelihood(reading)) == best);
    readings
}

/// Every known stepping of those models that have a name.
fn steppings_of(models: &[Reading], known: &KnownSteppings) -> Vec<Reading> {
    let mut found = Vec::new();
    for (model, basis) in models {
        let steppings = known.range(*model..=Signature { stepping: u8::MAX, ..*model });
        let named = steppings.filter(|signature| signature.names().codename.is_some());
        found.extend(named.map(|&signature| (signature, basis.clone())));
    }
    found
}
