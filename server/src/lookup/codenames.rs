//! Finds the names of families, code names, and what compilers call them.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use offsetbench_report::cpu::{Signature, family_name, known_models};

use super::passages::Passage;
use crate::products::rows;
use crate::products::words::{PRODUCT_LINES, squashed};

/// "Raptor Cove / Gracemont" has three, and its slug as many.
const NAME_WORDS: usize = 4;
/// In a longer text, a code name counts only soon after one of these, or after a product line.
const CUES: [&str; 5] = ["amd", "intel", "march", "mtune", "arch"];
/// Or straight after one of these, as in "fine on Genoa".
const PREPOSITIONS: [&str; 4] = ["on", "vs", "versus", "than"];
/// Names that start like this need no cue.
const UNMISTAKABLE: [&str; 2] = ["znver", "apple"];

/// What a name stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NameMeaning {
    Family(String),
    /// Every stepping that has this code name.
    Codename(&'static str),
    Stepping(Signature),
    NotX86,
}

/// Those of each name in the text.
pub(super) fn meanings(passages: &[Passage<'_>]) -> Vec<&'static [NameMeaning]> {
    let mut meanings = Vec::new();
    for Passage { words, is_whole_question, .. } in passages {
        let mut index = 0;
        while index < words.len() {
            match longest_name(&words[index..])
                .filter(|_| *is_whole_question || is_cued(words, index))
            {
                Some((length, found)) => {
                    meanings.push(found);
                    index += length;
                }
                None => index += 1,
            }
        }
    }
    meanings
}

fn is_cued(words: &[String], index: usize) -> bool {
    let (before, from_name) = words.split_at(index);
    let is_cue = |word: &String| CUES.iter().chain(&PRODUCT_LINES).any(|cue| cue == word);
    before.iter().rev().take(2).any(is_cue)
        || before.last().is_some_and(|word| PREPOSITIONS.contains(&word.as_str()))
        || UNMISTAKABLE.iter().any(|start| from_name[0].starts_with(start))
        // With a space, since "zen2" also ends the version of a kernel.
        || matches!(from_name, [zen, number, ..] if zen == "zen" && number.len() == 1)
}

/// How many of `words` make the longest name that they start with, and what it means.
fn longest_name(words: &[String]) -> Option<(usize, &'static [NameMeaning])> {
    let (length, meanings) = (1..=NAME_WORDS.min(words.len()))
        .rev()
        .find_map(|length| Some((length, names().get(&words[..length].concat())?)))?;
    // "Zen 9" is not a Zen.
    let is_cut_short =
        words[..length] == ["zen"] && words.get(1).is_some_and(|word| word.len() == 1);
    (!is_cut_short).then_some((length, meanings))
}

/// Keyed by the name without case, spacing or punctuation.
pub(super) fn names() -> &'static HashMap<String, Vec<NameMeaning>> {
    static NAMES: LazyLock<HashMap<String, Vec<NameMeaning>>> = LazyLock::new(|| {
        let mut names = HashMap::<_, Vec<_>>::new();
        for codename in known_models().iter().filter_map(|model| model.names.codename) {
            for spelling in spellings(codename) {
                names.entry(spelling).or_default().push(NameMeaning::Codename(codename));
            }
        }
        // A family's own name, and then an alias, take the place of a code name that is spelt alike.
        for slug in known_models().iter().map(|model| model.first().family_slug()) {
            for name in [squashed(&slug), squashed(&family_name(&slug).unwrap_or_default())] {
                names.insert(name, vec![NameMeaning::Family(slug.clone())]);
            }
        }
        for [aliases, targets] in rows(include_str!("../../data/aliases.tsv")) {
            let meanings: Vec<_> = targets.split(' ').map(NameMeaning::of_target).collect();
            names.extend(aliases.split(' ').map(|alias| (alias.to_owned(), meanings.clone())));
        }
        names
    });
    &NAMES
}

impl NameMeaning {
    fn of_target(target: &str) -> Self {
        match Signature::from_slug(target) {
            Some(signature) => Self::Stepping(signature),
            None if target == "-" => Self::NotX86,
            None => Self::Family(target.into()),
        }
    }
}

/// "Alder Lake-S / Twin Lake" is also "Alder Lake-S", "Alder Lake" and "Twin Lake".
fn spellings(codename: &str) -> BTreeSet<String> {
    let mut spellings = BTreeSet::new();
    for name in codename.split(" / ") {
        let without_segment = name.split(['-', '(']).next().unwrap_or(name).trim_end();
        let without_kind = [" client", " mobile", " desktop", " Dense", " 2"]
            .iter()
            .find_map(|kind| without_segment.strip_suffix(kind));
        spellings.extend([name, without_segment].into_iter().chain(without_kind).map(squashed));
    }
    spellings
}
