//! Decides what a text means, from the surest kind of evidence that it has.

use std::cell::LazyCell;

use offsetbench_report::cpu::{INVENTED_BRANDS, Signature};

use super::candidate::{Basis, Candidate, KnownSteppings, Target};
use super::passages::{Passage, passages};
use super::paste::{PASTE_LINES, Partial, Paste};
use super::{names, parts, unlabelled};
use crate::products::{known_steppings, products, series_named};

/// Family 6 alone fits hundreds of steppings, and a list of those helps nobody.
const MOST_CANDIDATES: usize = 60;

#[derive(Debug)]
pub(crate) struct Answer {
    /// Zen leads, since most readers come for it.
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) doubt: Option<Doubt>,
}

/// Why the candidates, if there are any, do not settle the question. No message quotes the text.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Doubt {
    #[error(
        "your hypervisor hides the CPU behind one of QEMU's models, which also runs on later \
         CPUs; set the guest's CPU type to \"host\", or run lscpu on the host"
    )]
    Masked,
    #[error("this is not an x86 CPU, so it has no rep movsb")]
    NotX86,
    #[error("the text also names a CPU that is not x86, and so has no rep movsb")]
    AlsoNotX86,
    #[error("the text lacks the stepping; paste all of lscpu or /proc/cpuinfo")]
    NoStepping,
    #[error("the text gives more than one CPU; paste one machine at a time")]
    SeveralCpus,
    #[error("this fits the name but not the numbers; the output of lscpu tells for certain")]
    NumbersDisagree,
    #[error(
        "the text is longer than the limit of {PASTE_LINES} lines; paste the part about the CPU"
    )]
    TooManyLines,
}

/// `measured` are the steppings of this site's runs, which may be newer than the tables.
pub(crate) fn look_up(paste: &Paste, measured: &[Signature]) -> Answer {
    let known: KnownSteppings = known_steppings().iter().chain(measured).copied().collect();
    let Paste { text, signatures, partial, .. } = paste;
    if paste.has_too_many_lines {
        return Answer::new(Vec::new(), Some(Doubt::TooManyLines));
    }
    // The numbers beside such a brand are invented too.
    if has_invented_brand(text) {
        return Answer::new(by_name(&passages(text), &known), Some(Doubt::Masked));
    }
    if !signatures.is_empty() {
        let doubt = (signatures.len() > 1).then_some(Doubt::SeveralCpus);
        return Answer::new(signatures.iter().copied().map(by_numbers).collect(), doubt);
    }
    let mut whole = unlabelled::alone(text, &known);
    whole.extend(series_named(text).map(|(name, one)| Candidate::new(one, Basis::Rule(name))));
    if !whole.is_empty() {
        return Answer::new(whole, None);
    }
    if partial.model.is_some() {
        return by_partial(*partial, &known);
    }

    let passages = passages(text);
    let mut found = among_words(text, &passages, &known);
    if names::in_text(&passages).iter().any(|name| name.is_not_x86()) {
        let doubt = if found.is_empty() { Doubt::NotX86 } else { Doubt::AlsoNotX86 };
        return Answer::new(found, Some(doubt));
    }
    if found.is_empty() && partial.family.is_some() {
        return by_partial(*partial, &known);
    }
    if found.is_empty() {
        return Answer::new(parts::by_words(&passages), None);
    }
    let agrees = |one: &Candidate| one.signature().is_none_or(|one| partial.admits(one));
    if !found.iter().any(agrees) {
        return Answer::new(found, Some(Doubt::NumbersDisagree));
    }
    found.retain(agrees);
    Answer::new(with_the_named_stepping(found, &passages), None)
}

fn has_invented_brand(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let brands = INVENTED_BRANDS.iter().map(|brand| brand.to_ascii_lowercase());
    // Evening out the spaces of a long text is slow, and most texts have no such words.
    let evenly_spaced = LazyCell::new(|| Vec::from_iter(text.split_whitespace()).join(" ") + " ");
    brands.filter(|brand| brand.split(' ').all(|word| text.contains(word))).any(|brand| {
        let mut rests = evenly_spaced.split(&brand).skip(1);
        // People also write "AMD EPYC-based" and "AMD EPYC processors".
        rests.any(|rest| match brand.chars().last() {
            Some('-') => rest.split(' ').nth(1).is_some_and(|word| word.starts_with("processor")),
            Some('r') => !rest.starts_with('s'),
            _ => true,
        })
    })
}

fn by_numbers(signature: Signature) -> Candidate {
    Candidate::new(signature, Basis::Numbers)
}

/// The known steppings of a stated model or family. Failing those, the family of the model.
fn by_partial(partial: Partial, known: &KnownSteppings) -> Answer {
    let admitted = known.iter().copied().filter(|&signature| partial.admits(signature));
    let mut candidates = Vec::from_iter(admitted.map(by_numbers));
    if let Partial { vendor: Some(vendor), family: Some(family), model: Some(model), .. } = partial
        && candidates.is_empty()
    {
        let slug = Signature { vendor, family, model, stepping: 0 }.family_slug();
        candidates.push(Candidate { target: Target::Family(slug), basis: Basis::Numbers });
    }
    Answer::new(candidates, Some(Doubt::NoStepping))
}

/// Every CPU that the passages name. A vaguer name adds nothing where it fits a surer one, so
/// "Zen 3 Vermeer 5800X3D" is one CPU, while "Milan or 7950X" is two.
fn by_name(passages: &[Passage<'_>], known: &KnownSteppings) -> Vec<Candidate> {
    let mut found = parts::by_part(passages);
    let names = names::in_text(passages).into_iter();
    let mut readings = Vec::from_iter(names.map(|name| name.candidates(known)));
    readings.sort_by_key(|reading| reading.iter().all(|one| one.signature().is_none()));
    for reading in readings {
        if !reading.iter().any(|vaguer| found.iter().any(|surer| vaguer.covers(surer))) {
            found.extend(reading);
        }
    }
    found
}

/// The names in a text, made exact by a signature without a label. Such a signature may be any
/// number, such as a commit's, so it is ignored if it fits none of the names.
fn among_words(text: &str, passages: &[Passage<'_>], known: &KnownSteppings) -> Vec<Candidate> {
    let mut found = by_name(passages, known);
    let mut exact = unlabelled::among_words(text, passages, known);
    exact.retain(|one| found.is_empty() || found.iter().any(|named| named.covers(one)));
    found.retain(|named| !exact.iter().any(|one| named.covers(one)));
    found.extend(exact);
    found
}

/// A stepping's name, such as "B2", rules out the others of its model.
fn with_the_named_stepping(mut found: Vec<Candidate>, passages: &[Passage<'_>]) -> Vec<Candidate> {
    let is_named = |one: &Candidate| {
        let name = one.signature().and_then(|signature| signature.names().stepping);
        let mut typed = passages.iter().filter(|passage| passage.is_in_question());
        name.map(|name| name.rsplit('-').next().unwrap_or(name).to_ascii_lowercase())
            .is_some_and(|name| typed.any(|passage| passage.words.contains(&name)))
    };
    let named = Vec::from_iter(found.iter().filter(|one| is_named(one)).cloned());
    found.retain(|one| is_named(one) || !named.iter().any(|sibling| sibling.covers(one)));
    found
}

impl Answer {
    /// Keeps one reason for each target, and a guess only if there is no other.
    fn new(mut candidates: Vec<Candidate>, doubt: Option<Doubt>) -> Self {
        candidates.sort_by_key(|one| (!one.is_zen(), one.target.clone(), one.basis.is_guess()));
        candidates.dedup_by(|one, other| one.target == other.target);
        if candidates.len() > MOST_CANDIDATES {
            candidates.clear();
        }
        Self { candidates, doubt }
    }

    /// The one candidate, if nothing speaks against it.
    pub(crate) fn only(&self) -> Option<&Candidate> {
        match (&self.candidates[..], self.doubt) {
            ([only], None) => Some(only),
            _ => None,
        }
    }
}

impl Candidate {
    /// The address of its page, which then says what was recognised. It holds a name from our
    /// tables, and nothing of the text.
    pub(crate) fn link(&self) -> String {
        let found = self.basis.name().unwrap_or(FOUND_NUMBERS);
        let found: String = form_urlencoded::byte_serialize(found.as_bytes()).collect();
        format!("{}?found={found}", self.target.path())
    }
}

const FOUND_NUMBERS: &str = "numbers";

/// What the page of `target` says about the `found` of a [`Candidate::link`]. Anyone can write a
/// link, so this is `None` unless the tables give `target` that very name.
pub(crate) fn recognised(target: &Target, found: &str) -> Option<String> {
    let what = match *target {
        Target::Stepping(Signature { family, model, stepping, .. }) if found == FOUND_NUMBERS => {
            format!("family {family}, model {model} and stepping {stepping}")
        }
        _ if is_a_name_of(target, found) => format!("the name “{found}”"),
        _ => return None,
    };
    Some(format!("The lookup recognised {what} in your text."))
}

fn is_a_name_of(target: &Target, name: &str) -> bool {
    let on_it = products().all().iter().filter(|one| Target::Stepping(one.signature) == *target);
    on_it.map(|product| product.name()).any(|own| own == name) || names::stands_for(name, target)
}
