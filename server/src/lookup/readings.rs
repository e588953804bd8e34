//! Finds every CPU that a text names. Each name gives a reading, which may fit several steppings.

use offsetbench_report::cpu::{Partial, Signature, known_models};

use super::candidate::{Candidate, MatchBasis};
use super::codenames::{self, NameMeaning};
use super::passages::{Passage, passages};
use super::sightings::Sightings;
use super::{numbers, parts};

/// The first Zen's slug is also how firmware, kernels and people name all of them.
const ANY_ZEN: &str = "zen";

#[derive(Default)]
pub(super) struct Readings {
    pub(super) steppings: Vec<Candidate>,
    /// Slugs.
    pub(super) families: Vec<String>,
    pub(super) names_another_architecture: bool,
}

impl Readings {
    /// The surest kind of name goes first. A vaguer one adds nothing where it fits a surer one, so
    /// "Zen 3 Vermeer 5800X3D" is one CPU, while "Milan or 7950X" is two.
    pub(super) fn of(text: &str, passages: &[Passage<'_>], sightings: &Sightings) -> Self {
        let mut steppings = numbers::embedded(text, passages, sightings);
        let by_numbers = steppings.clone();
        let products = parts::by_part(passages).into_iter();
        steppings.extend(products.filter(|product| !share_a_model(product, &by_numbers)).flatten());

        let mut readings = Self { steppings, ..Self::default() };
        let mut names = codenames::meanings(passages);
        names.sort_by_key(|meanings| matches!(meanings, [NameMeaning::Family(_), ..]));
        for meanings in names {
            readings.add_unless_covered(Self::of_meanings(meanings, sightings));
        }
        if readings.is_empty() && !readings.names_another_architecture {
            readings.steppings = parts::by_words(passages);
        }
        readings
    }

    /// All that one code name, family's name or alias stands for.
    pub(super) fn of_meanings(meanings: &[NameMeaning], sightings: &Sightings) -> Self {
        let mut readings = Self::default();
        let candidate = |signature| Candidate { signature, basis: MatchBasis::Codename };
        for meaning in meanings {
            match meaning {
                NameMeaning::Stepping(signature) => readings.steppings.push(candidate(*signature)),
                NameMeaning::Family(slug) => readings.families.push(slug.clone()),
                NameMeaning::Codename(name) => {
                    let has_it = |signature: &Signature| signature.names().codename == Some(name);
                    readings
                        .steppings
                        .extend(sightings.all_steppings().filter(has_it).map(candidate));
                    // Where none of its steppings is known by number, its family is all there is.
                    let firsts = known_models().iter().map(|model| model.first());
                    readings
                        .families
                        .extend(firsts.filter(has_it).map(|first| first.family_slug()));
                }
                NameMeaning::NotX86 => readings.names_another_architecture = true,
            }
        }
        if !readings.steppings.is_empty() {
            readings.families.clear();
        }
        readings
    }

    pub(super) fn is_empty(&self) -> bool {
        self.steppings.is_empty() && self.families.is_empty()
    }

    /// What agrees with the numbers that the text states.
    pub(super) fn admitted_by(&self, partial: Partial) -> Self {
        // A family alone does not tell its radix: "family 19" is a Zen as often as an Intel.
        let mut in_hex = partial;
        if partial.model.is_none() {
            let digits = partial.family.map(|family| family.to_string());
            in_hex.family = digits.and_then(|digits| u16::from_str_radix(&digits, 16).ok());
        }
        let admits = |signature| partial.admits(signature) || in_hex.admits(signature);
        let has_member = |slug: &&String| {
            let firsts = known_models().iter().map(|model| model.first());
            let mut members = firsts.filter(|first| first.family_slug() == **slug);
            members
                .any(|first| admits(Signature { stepping: partial.stepping.unwrap_or(0), ..first }))
        };
        Self {
            steppings: self.steppings.iter().filter(|one| admits(one.signature)).cloned().collect(),
            families: self.families.iter().filter(has_member).cloned().collect(),
            names_another_architecture: self.names_another_architecture,
        }
    }

    fn add_unless_covered(&mut self, vaguer: Self) {
        self.names_another_architecture |= vaguer.names_another_architecture;
        let covers = |slug: &String| {
            self.steppings.iter().any(|Candidate { signature, .. }| {
                signature.family_slug() == *slug || (slug == ANY_ZEN && signature.is_zen())
            })
        };
        if !share_a_model(&vaguer.steppings, &self.steppings) && !vaguer.families.iter().any(covers)
        {
            self.steppings.extend(vaguer.steppings);
            self.families.extend(vaguer.families);
        }
    }
}

/// The products that a text names beside the CPU whose whole signature it gives. A hypervisor may
/// put the wrong brand on that CPU, so one odd name of the same vendor is not a second CPU.
pub(super) fn named_beside(signature: Signature, text: &str) -> Vec<Candidate> {
    let own = [Candidate { signature, basis: MatchBasis::Numbers }];
    let (of_own, others): (Vec<_>, Vec<_>) = parts::by_part(&passages(text))
        .into_iter()
        .partition(|product| share_a_model(product, &own));
    let is_second_cpu = |product: &Vec<Candidate>| {
        product.iter().any(|one| !matches!(one.basis, MatchBasis::Similar(_)))
            && (!of_own.is_empty()
                || product.iter().all(|one| one.signature.vendor != signature.vendor))
    };
    others.into_iter().filter(is_second_cpu).flatten().collect()
}

fn share_a_model(some: &[Candidate], others: &[Candidate]) -> bool {
    let model = |candidate: &Candidate| Signature { stepping: 0, ..candidate.signature };
    some.iter().any(|one| others.iter().any(|other| model(one) == model(other)))
}
