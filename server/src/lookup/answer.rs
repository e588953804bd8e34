//! Holds the names in a text against its numbers, and falls back on the nearest.

use offsetbench_report::cpu::{Partial, Paste, PasteError, Signature};

use super::candidate::{Candidate, MatchBasis, tidied};
use super::passages::{Passage, passages};
use super::readings::{Readings, named_beside};
use super::sightings::Sightings;
use super::{nearest, numbers};

/// Family 6 alone fits hundreds of steppings, and a list of those helps nobody.
const MOST_CANDIDATES: usize = 60;

/// What a text means that is more or less than one whole signature under labels.
#[derive(Debug, Default)]
pub(crate) struct LookupAnswer {
    pub(crate) steppings: Vec<Candidate>,
    /// Slugs.
    pub(crate) families: Vec<String>,
    /// Nothing fits, and the steppings and families are only the nearest.
    pub(crate) is_nearest: bool,
    /// What is wrong with the text's numbers, if it has any.
    pub(crate) fault: Option<PasteError>,
    pub(crate) caveat: Option<Caveat>,
}

/// Why what fits is not the whole truth of a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Caveat {
    /// It also names a CPU that is not x86.
    OtherArchitecture,
    /// Its numbers fit neither its name nor any CPU that we know.
    NumbersDisagree,
}

/// For a text that gives one whole signature: that and any other CPU that it names, if it does.
pub(crate) fn with_other_cpus(signature: Signature, text: &str) -> Option<LookupAnswer> {
    let mut steppings = named_beside(signature, text);
    (!steppings.is_empty()).then(|| {
        steppings.push(by_numbers(signature));
        LookupAnswer::of(steppings)
    })
}

pub(crate) fn look_up(paste: &Paste, sightings: &Sightings) -> LookupAnswer {
    let fault = paste.identified.clone().err().filter(|error| *error != PasteError::NoFields);
    if let Some(PasteError::TooManyLines | PasteError::Several(_)) = fault {
        let steppings = paste.several.iter().map(|&signature| by_numbers(signature)).collect();
        return LookupAnswer { fault, ..LookupAnswer::of(steppings) };
    }
    let typed = numbers::typed(&paste.text, sightings);
    if !typed.is_empty() {
        return LookupAnswer::of(typed);
    }

    let passages = passages(&paste.text);
    let mut named = Readings::of(&paste.text, &passages, sightings);
    named.names_another_architecture |= fault == Some(PasteError::NotX86);
    if named.names_another_architecture {
        named.steppings.retain(|candidate| !matches!(candidate.basis, MatchBasis::Similar(_)));
        if named.is_empty() {
            return LookupAnswer { fault: Some(PasteError::NotX86), ..LookupAnswer::default() };
        }
    }
    let admitted = LookupAnswer::from(named.admitted_by(paste.partial)).narrowed(&passages);
    let has_signature = admitted.steppings.iter().any(|one| one.basis.is_from_numbers());
    if !admitted.is_empty() && (has_signature || paste.partial.model.is_none()) {
        return admitted;
    }
    if paste.partial.family.is_some() {
        let stated =
            LookupAnswer { fault: fault.clone(), ..by_partial(paste.partial, admitted, sightings) };
        if !stated.is_empty() || named.is_empty() {
            return stated;
        }
    }
    if named.is_empty() {
        LookupAnswer { fault, ..nearest(&passages, sightings) }
    } else {
        LookupAnswer { caveat: Some(Caveat::NumbersDisagree), ..named.into() }
    }
}

fn by_numbers(signature: Signature) -> Candidate {
    Candidate { signature, basis: MatchBasis::Numbers }
}

/// The steppings of the model or the family. A name beside the numbers says which are likelier,
/// but a product may have more steppings than were seen, so it rules none of a model out.
fn by_partial(partial: Partial, named: LookupAnswer, sightings: &Sightings) -> LookupAnswer {
    let mut steppings = named.steppings;
    steppings.extend(
        sightings.all_steppings().filter(|&signature| partial.admits(signature)).map(by_numbers),
    );
    let mut answer = LookupAnswer::of(steppings);
    if let Partial { vendor: Some(vendor), family: Some(family), model: Some(model), .. } = partial
        && answer.steppings.is_empty()
    {
        answer.families.push(Signature { vendor, family, model, stepping: 0 }.family_slug());
    }
    answer
}

fn nearest(passages: &[Passage<'_>], sightings: &Sightings) -> LookupAnswer {
    let mut steppings: Vec<Candidate> = Vec::new();
    for product in nearest::products_near(passages) {
        let candidate =
            Candidate { signature: product.signature, basis: MatchBasis::Similar(product.name()) };
        if steppings.iter().all(|earlier| earlier.signature != candidate.signature) {
            steppings.push(candidate);
        }
    }
    let answer = if steppings.is_empty() {
        Readings::of_meanings(nearest::meanings_near(passages), sightings).into()
    } else {
        LookupAnswer { steppings, ..LookupAnswer::default() }
    };
    LookupAnswer { is_nearest: true, caveat: None, ..answer }
}

impl From<Readings> for LookupAnswer {
    fn from(Readings { steppings, mut families, names_another_architecture }: Readings) -> Self {
        families.sort();
        families.dedup();
        let caveat = names_another_architecture.then_some(Caveat::OtherArchitecture);
        Self { families, caveat, ..Self::of(steppings) }
    }
}

impl LookupAnswer {
    fn of(steppings: Vec<Candidate>) -> Self {
        let steppings = Some(tidied(steppings)).filter(|list| list.len() <= MOST_CANDIDATES);
        Self { steppings: steppings.unwrap_or_default(), ..Self::default() }
    }

    fn is_empty(&self) -> bool {
        self.steppings.is_empty() && self.families.is_empty()
    }

    /// A stepping's name, such as "B2", rules out the others of its model.
    fn narrowed(mut self, passages: &[Passage<'_>]) -> Self {
        let is_named = |signature: &Signature| {
            let name = signature.names().stepping.unwrap_or_default();
            let mut typed = passages.iter().filter(|passage| passage.is_whole_question);
            typed.any(|passage| passage.words.iter().any(|word| word.eq_ignore_ascii_case(name)))
        };
        let named = Vec::from_iter(self.steppings.iter().map(|one| one.signature).filter(is_named));
        self.steppings.retain(|Candidate { signature, .. }| {
            let is_sibling =
                |named: &Signature| Signature { stepping: named.stepping, ..*signature } == *named;
            named.contains(signature) || !named.iter().any(is_sibling)
        });
        self
    }

    /// Whether nothing speaks against going to what fits.
    fn is_plain(&self) -> bool {
        !self.is_nearest && self.fault.is_none() && self.caveat.is_none()
    }

    pub(crate) fn only_stepping(&self) -> Option<&Candidate> {
        match (&self.steppings[..], &self.families[..]) {
            ([only], []) if self.is_plain() => Some(only),
            _ => None,
        }
    }

    /// Its slug.
    pub(crate) fn only_family(&self) -> Option<&str> {
        match (&self.steppings[..], &self.families[..]) {
            ([], [only]) if self.is_plain() => Some(only),
            _ => None,
        }
    }
}
