//! Finds the names of families, code names, and what compilers call them.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use offsetbench_report::cpu::{Signature, Vendor, family_name, known_models};

use super::candidate::{Basis, Candidate, KnownSteppings, Target};
use super::passages::{NAME_CUES, Passage, Role, is_unmistakable};
use crate::products::rows;
use crate::products::words::{PRODUCT_LINES, squashed};

/// "Raptor Cove / Gracemont" has three, and its slug as many.
const NAME_WORDS: usize = 4;
/// In a longer text, a name also counts straight after one of these, as in "fine on Genoa".
const PREPOSITIONS: [&str; 4] = ["on", "vs", "versus", "than"];

pub(super) struct Name {
    /// As the tables write it.
    spelling: String,
    meaning: Meaning,
}

enum Meaning {
    /// Every stepping that has one of these code names. "Phoenix" is part of two.
    Codenames(BTreeSet<&'static str>),
    Targets(Vec<Target>),
    NotX86,
}

impl Name {
    pub(super) fn is_not_x86(&self) -> bool {
        matches!(self.meaning, Meaning::NotX86)
    }

    pub(super) fn candidates(&'static self, known: &KnownSteppings) -> Vec<Candidate> {
        let targets = match &self.meaning {
            Meaning::Codenames(codenames) => with_codename(codenames, known),
            Meaning::Targets(targets) => targets.clone(),
            Meaning::NotX86 => Vec::new(),
        };
        let candidate = |target| Candidate { target, basis: Basis::Name(&self.spelling) };
        targets.into_iter().map(candidate).collect()
    }
}

/// Where none of a code name's steppings is known by number, its family is all there is.
fn with_codename(codenames: &BTreeSet<&str>, known: &KnownSteppings) -> Vec<Target> {
    let has_it = |one: &Signature| one.names().codename.is_some_and(|own| codenames.contains(own));
    let steppings = Vec::from_iter(known.iter().copied().filter(has_it).map(Target::Stepping));
    if !steppings.is_empty() {
        return steppings;
    }
    let firsts = known_models().iter().map(|model| model.first());
    firsts.filter(has_it).map(|first| Target::Family(first.family_slug())).collect()
}

/// Whether `spelling` is exactly a name of the tables, and one for `target`.
pub(super) fn stands_for(spelling: &str, target: &Target) -> bool {
    let own = match target {
        Target::Stepping(signature) => KnownSteppings::from([*signature]),
        Target::Family(_) => KnownSteppings::new(),
    };
    let name = names().get(&squashed(spelling)).filter(|name| name.spelling == spelling);
    name.is_some_and(|name| name.candidates(&own).iter().any(|one| one.target == *target))
}

pub(super) fn in_text(passages: &[Passage<'_>]) -> Vec<&'static Name> {
    let mut found = Vec::new();
    for passage in passages {
        let mut index = 0;
        while index < passage.words.len() {
            let name = name_at(passage, index);
            found.extend(name.map(|(_, name)| name));
            index += name.map_or(1, |(length, _)| length);
        }
    }
    found
}

/// The longest name that starts at this word and is meant as a CPU's, with its number of words.
fn name_at(passage: &Passage<'_>, index: usize) -> Option<(usize, &'static Name)> {
    let (before, rest) = passage.words.split_at(index);
    let (length, name) = (1..=NAME_WORDS.min(rest.len()))
        .rev()
        .find_map(|length| Some((length, names().get(&rest[..length].concat())?)))?;
    let is_meant = match &rest[..length] {
        // Firmware, a kernel and a browser say "Zen" too, and none of them means the first Zen.
        [zen] if zen == "zen" => {
            let is_vendor = |word: &String| Vendor::from_slug(word).is_some();
            passage.role == Role::WholeQuestion && rest.len() == 1 && before.iter().all(is_vendor)
        }
        [zen, _, ..] if zen == "zen" => true,
        _ => passage.is_in_question() || is_unmistakable(rest[0].as_bytes()) || is_cued(before),
    };
    is_meant.then_some((length, name))
}

/// Whether the words `before` a name say that a CPU follows.
fn is_cued(before: &[String]) -> bool {
    let is_cue = |word: &String| NAME_CUES.iter().chain(&PRODUCT_LINES).any(|cue| cue == word);
    before.iter().rev().take(2).any(is_cue)
        || before.last().is_some_and(|word| PREPOSITIONS.contains(&word.as_str()))
}

/// Keyed by the name without case, spacing or punctuation.
fn names() -> &'static HashMap<String, Name> {
    static NAMES: LazyLock<HashMap<String, Name>> = LazyLock::new(|| {
        let mut codenames = HashMap::<_, BTreeSet<_>>::new();
        for codename in known_models().iter().filter_map(|model| model.names.codename) {
            for spelling in spellings(codename) {
                codenames.entry(spelling).or_default().insert(codename);
            }
        }
        let mut names = HashMap::new();
        let mut add = |spelling: &str, meaning| {
            names.insert(squashed(spelling), Name { spelling: spelling.to_owned(), meaning });
        };
        codenames.into_iter().for_each(|(spelling, all)| add(spelling, Meaning::Codenames(all)));
        // A family's own name, and then an alias, take the place of a code name that is spelt alike.
        for slug in known_models().iter().map(|model| model.first().family_slug()) {
            for spelling in [slug.clone(), family_name(&slug).unwrap_or_default()] {
                add(&spelling, Meaning::Targets(vec![Target::Family(slug.clone())]));
            }
        }
        for [aliases, targets] in rows(include_str!("../../data/aliases.tsv")) {
            aliases.split(' ').for_each(|alias| add(alias, meaning_of(targets)));
        }
        names
    });
    &NAMES
}

fn meaning_of(targets: &str) -> Meaning {
    let target = |slug: &str| {
        Signature::from_slug(slug).map_or_else(|| Target::Family(slug.into()), Target::Stepping)
    };
    match targets {
        "-" => Meaning::NotX86,
        _ => Meaning::Targets(targets.split(' ').map(target).collect()),
    }
}

/// "Alder Lake-S / Twin Lake" is also "Alder Lake-S", "Alder Lake" and "Twin Lake".
fn spellings(codename: &str) -> BTreeSet<&str> {
    let mut spellings = BTreeSet::new();
    for name in codename.split(" / ") {
        let without_segment = name.split(['-', '(']).next().unwrap_or(name).trim_end();
        let without_kind = [" client", " mobile", " desktop", " Dense", " 2"]
            .iter()
            .find_map(|kind| without_segment.strip_suffix(kind));
        spellings.extend([name, without_segment].into_iter().chain(without_kind));
    }
    spellings
}
