//! Signatures without labels: "A20F12", "19-21-0", "6/85/7", perf's "AuthenticAMD-25-21-0".

use std::collections::BTreeSet;

use offsetbench_report::cpu::{Signature, Vendor};

use super::candidate::{Candidate, MatchBasis};
use super::passages::Passage;
use super::sightings::Sightings;

/// Words that may stand around a signature that is typed alone.
const LABELS: [&str; 6] = ["cpu", "cpuid", "cpus", "fms", "signature", "eax"];

/// The readings of a text that is a signature and nothing else.
pub(super) fn typed(text: &str, sightings: &Sightings) -> Vec<Candidate> {
    if text.len() > 100 {
        return Vec::new();
    }
    let text = text.to_ascii_lowercase().replace("f-m-s", "");
    // A link to a stepping's page holds its slug.
    let text = text.rsplit("/cpus/").next().unwrap_or(&text);
    let mut words: Vec<_> = split(text).filter(|word| !LABELS.contains(word)).collect();
    let vendor = words.iter().find_map(|word| vendor_of(word));
    words.retain(|word| vendor_of(word).is_none());
    match words[..] {
        [eax] => from_eax(eax),
        [family, model, stepping] => {
            let readings = readings(vendor, [family, model, stepping]);
            let is_slug =
                Signature::from_slug(text.trim()).filter(|slug| slug.to_string() == text.trim());
            match is_slug {
                Some(signature) => vec![Candidate { signature, basis: MatchBasis::Hex }],
                None => likeliest(readings, sightings),
            }
        }
        [family, model] => steppings_of(&readings(vendor, [family, model, "0"]), sightings),
        _ => Vec::new(),
    }
}

/// Every known stepping of those models that have a name.
fn steppings_of(models: &[Candidate], sightings: &Sightings) -> Vec<Candidate> {
    let mut found = Vec::new();
    for Candidate { signature: model, basis } in models {
        let is_of_it = |signature: &Signature| {
            Signature { stepping: model.stepping, ..*signature } == *model
                && signature.names().codename.is_some()
        };
        let steppings = sightings.all_steppings().filter(is_of_it);
        found.extend(steppings.map(|signature| Candidate { signature, basis: basis.clone() }));
    }
    found
}

/// Signatures among other words. Each must be a known CPU's, since any number might pass for one.
pub(super) fn embedded(
    text: &str,
    passages: &[Passage<'_>],
    sightings: &Sightings,
) -> Vec<Candidate> {
    let mut signatures = BTreeSet::from_iter(split(text).filter_map(raw_signature));
    signatures.extend(from_initials(text));
    let by_numbers = |signature| Candidate { signature, basis: MatchBasis::Numbers };
    let mut found = Vec::from_iter(signatures.into_iter().map(by_numbers));
    // Three numbers after the vendor's string, as perf prints them, or after the speed, as OpenBSD does.
    for passage in passages {
        let text = passage.text.to_ascii_lowercase();
        let words: Vec<_> = split(&text).collect();
        for &[before, family, model, stepping] in words.array_windows() {
            let vendor = Vendor::from_any_case(before);
            if vendor.is_some() || before == "mhz" {
                found.extend(readings(vendor, [family, model, stepping]));
            }
        }
    }
    found.retain(|candidate| sightings.knows(candidate.signature));
    found
}

/// Leaf 1's EAX under any label. Five or six decimal digits are more likely a port or a process.
fn raw_signature(word: &str) -> Option<Signature> {
    let digits = without_hex_marks(word);
    if !matches!(digits.len(), 5 | 6 | 8 | 16) {
        return None;
    }
    let is_hex = digits != word || word.starts_with("00") || word.parse::<u64>().is_err();
    // Windows's ProcessorId has EDX in its upper half.
    let hex = u64::from_str_radix(digits, 16).ok().filter(|_| is_hex).map(|number| number as u32);
    let decimal = || word.parse().ok().filter(|_| word.len() == 8);
    Signature::from_leaf_1(hex.or_else(decimal)?)
}

/// The fields of EAX under their initials: "F=0xF EF=0xA M=0x1 EM=0x2 S=0x0", in any order.
fn from_initials(text: &str) -> Option<Signature> {
    const SHIFTS: [(&str, u32); 5] = [("EF", 20), ("EM", 16), ("F", 8), ("M", 4), ("S", 0)];
    let is_first = |line: &&str| line.contains("EF") && line.contains("EM");
    let words = Vec::from_iter(split(text.lines().find(is_first)?).take(100));
    let mut eax = 0;
    for (initials, shift) in SHIFTS {
        let [_, value] = words.array_windows().find(|[label, _]| *label == initials)?;
        let value = value.parse().or(u8::from_str_radix(without_hex_marks(value), 16)).ok()?;
        eax |= u32::from(value) << shift;
    }
    Signature::from_leaf_1(eax)
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn vendor_of(word: &str) -> Option<Vendor> {
    Vendor::from_slug(word).or(Vendor::from_any_case(word))
}

fn without_hex_marks(word: &str) -> &str {
    word.trim_start_matches("0x").trim_start_matches("0X").trim_end_matches('h')
}

fn from_eax(word: &str) -> Vec<Candidate> {
    // Windows's ProcessorId has EDX in its upper half.
    let hex = u64::from_str_radix(without_hex_marks(word), 16).ok().map(|number| number as u32);
    let readings = [(hex, MatchBasis::Hex), (word.parse().ok(), MatchBasis::Decimal)];
    let candidate = |(eax, basis): (Option<u32>, MatchBasis)| {
        let signature = Signature::from_leaf_1(eax?)?;
        // "10600" is more likely a product than a signature.
        let is_likely = word.parse::<u16>().is_err() || signature.names().codename.is_some();
        is_likely.then_some(Candidate { signature, basis })
    };
    readings.into_iter().filter_map(candidate).collect()
}

fn readings(vendor: Option<Vendor>, numbers: [&str; 3]) -> Vec<Candidate> {
    let hex = numbers.map(|word| u16::from_str_radix(without_hex_marks(word), 16).ok());
    // Only hex is padded with zeros.
    let is_padded = |word: &str| word.len() > 1 && word.starts_with('0');
    let decimal = numbers.map(|word| word.parse().ok().filter(|_| !is_padded(word)));
    let ([decimal_family, ..], [_, hex_model, hex_stepping]) = (decimal, hex);
    // perf gives the family alone in decimal. Family 6 reads the same either way.
    let mixed =
        [decimal_family.filter(|&family| vendor.is_some() && family > 9), hex_model, hex_stepping];

    let mut readings = Vec::new();
    for (numbers, basis) in
        [(hex, MatchBasis::Hex), (decimal, MatchBasis::Decimal), (mixed, MatchBasis::Numbers)]
    {
        let [Some(family), Some(model), Some(stepping)] = numbers else { continue };
        let vendors = match vendor.or(Vendor::of_family(family)) {
            Some(vendor) => vec![vendor],
            None if Vendor::SHARED_FAMILIES.contains(&family) => vec![Vendor::Amd, Vendor::Intel],
            None => Vec::new(),
        };
        for vendor in vendors {
            let slug = format!("{}-{family:x}-{model:x}-{stepping:x}", vendor.slug());
            let signature = Signature::from_slug(&slug);
            readings
                .extend(signature.map(|signature| Candidate { signature, basis: basis.clone() }));
        }
    }
    readings
}

/// The readings that are of real CPUs; failing that, those of a real family.
fn likeliest(mut readings: Vec<Candidate>, sightings: &Sightings) -> Vec<Candidate> {
    let likelihood = |candidate: &Candidate| {
        let signature = candidate.signature;
        let is_real_family = Vendor::of_family(signature.family) == Some(signature.vendor);
        (sightings.knows(signature) || signature.names().codename.is_some(), is_real_family)
    };
    let best = readings.iter().map(likelihood).max();
    readings.retain(|candidate| Some(likelihood(candidate)) == best);
    readings
}
