//! Finds products by their part number, in the tables or else by a naming rule.

use offsetbench_report::cpu::{Signature, Vendor};

use super::candidate::{Candidate, MatchBasis};
use super::passages::{Passage, is_instance_size, looks_like_a_part};
use crate::products::words::{PRODUCT_LINES, digits};
use crate::products::{Product, Rule, products, rule_for, rules};

/// Graphics cards, boards and memory have numbers like a CPU's.
const OTHER_HARDWARE: [&str; 14] = [
    "radeon", "rx", "geforce", "rtx", "gtx", "quadro", "nvidia", "gpu", "graphics", "arc", "ddr3",
    "ddr4", "ddr5", "ssd",
];
/// What comes before one of these is about another CPU: "fine on a Xeon but not on my 5950X".
const CONNECTIVES: [&str; 10] =
    ["and", "but", "from", "is", "on", "or", "than", "to", "versus", "vs"];
const UNITS: [&str; 6] = ["mt", "kb", "mb", "gb", "kib", "mib"];
/// How many words before a part number may belong to it: "AMD Ryzen AI 9 HX PRO 370".
const CONTEXT_WORDS: usize = 6;
/// How many words a part number may be written in: "5800 X 3D".
const PART_WORDS: usize = 3;
const MOST_MENTIONS: usize = 24;

/// How sure it is that a number is a CPU's, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Anchor {
    ProductLine,
    Company,
    Nothing,
}

/// A word that may start a part number.
struct Mention<'a> {
    context: &'a [String],
    /// That word, and those after it.
    rest: &'a [String],
    vendor: Option<Vendor>,
    lines: Vec<&'a str>,
    anchor: Anchor,
    is_in_short_text: bool,
}

/// What each name of a product fits. Once a CPU is found, a less sure kind of mention needs more
/// to pass for a second one.
pub(super) fn by_part(passages: &[Passage<'_>]) -> Vec<Vec<Candidate>> {
    let mentions: Vec<_> = passages.iter().flat_map(mentions).collect();
    let mut found = Vec::new();
    for anchor in [Anchor::ProductLine, Anchor::Company, Anchor::Nothing] {
        let alike = mentions.iter().filter(|mention| mention.anchor == anchor).take(MOST_MENTIONS);
        let has_surer = !found.is_empty();
        for mention in alike {
            let mut candidates = mention.candidates();
            candidates.retain(|candidate| !has_surer || mention.is_unmistakably(candidate));
            found.extend(Some(candidates).filter(|candidates| !candidates.is_empty()));
        }
    }
    found.extend(whole_brands(passages));
    found
}

/// The products that have every word of a short name without a number, such as "Threadripper PRO".
pub(super) fn by_words(passages: &[Passage<'_>]) -> Vec<Candidate> {
    let [Passage { words, is_whole_question: true, .. }] = passages else { return Vec::new() };
    if !words.iter().any(|word| PRODUCT_LINES.contains(&word.as_str())) {
        return Vec::new();
    }
    let has_all = |product: &&Product| words.iter().all(|word| product.words.contains(word));
    products().all().iter().filter(has_all).map(similar).collect()
}

/// Some brands have no part number, such as "Intel(R) Pentium(R) 4 CPU 3.00GHz".
fn whole_brands(passages: &[Passage<'_>]) -> Vec<Vec<Candidate>> {
    let mut found = Vec::new();
    for passage in passages {
        let after_label = passage.text.split_once(':').map(|(_, value)| value);
        for text in [passage.text].into_iter().chain(after_label) {
            found.push(Vec::from_iter(products().with_brand(text).map(seen)));
        }
    }
    found.retain(|candidates| !candidates.is_empty());
    found
}

fn by_rule(rule: &'static Rule) -> impl Iterator<Item = Candidate> {
    rule.signatures
        .iter()
        .map(|&signature| Candidate { signature, basis: MatchBasis::Rule(rule.name) })
}

fn seen(product: &Product) -> Candidate {
    Candidate { signature: product.signature, basis: MatchBasis::Product(product.name()) }
}

fn similar(product: &Product) -> Candidate {
    Candidate { signature: product.signature, basis: MatchBasis::Similar(product.name()) }
}

fn mentions<'a>(passage: &'a Passage<'_>) -> Vec<Mention<'a>> {
    let words = &passage.words;
    let mut mentions = Vec::new();
    // A context ends at the part number before, as in "Ryzen 5 3600 or i5-10400".
    let mut context_start = 0;
    for (index, word) in words.iter().enumerate() {
        if CONNECTIVES.contains(&word.as_str()) {
            context_start = index + 1;
        }
        let is_line = PRODUCT_LINES.contains(&word.as_str());
        if digits(word) == 0 || word.len() < 2 || is_line {
            continue;
        }
        let context = &words[context_start.max(index.saturating_sub(CONTEXT_WORDS))..index];
        let mention = Mention::new(context, &words[index..], passage.is_whole_question);
        let is_plausible = match mention.anchor {
            Anchor::ProductLine | Anchor::Company => true,
            Anchor::Nothing if mention.is_cloud_instance() => true,
            Anchor::Nothing if passage.is_whole_question => word.len() > 2 || !context.is_empty(),
            Anchor::Nothing => looks_like_a_part(word.as_bytes()),
        };
        if is_plausible && !mention.is_other_hardware() {
            mentions.push(mention);
        }
        if digits(word) >= 3 {
            context_start = index + 1;
        }
    }
    mentions
}

impl<'a> Mention<'a> {
    fn new(context: &'a [String], rest: &'a [String], is_in_short_text: bool) -> Self {
        let words = || context.iter().map(String::as_str);
        let lines: Vec<_> = words().filter(|word| PRODUCT_LINES.contains(word)).collect();
        let company = |word| Vendor::from_slug(word).filter(|&vendor| vendor != Vendor::Other);
        let anchor = if !lines.is_empty() {
            Anchor::ProductLine
        } else if words().rev().take(3).any(|word| company(word).is_some()) {
            Anchor::Company
        } else {
            Anchor::Nothing
        };
        Self {
            context,
            rest,
            vendor: words().rev().find_map(company),
            lines,
            anchor,
            is_in_short_text,
        }
    }

    fn is_cloud_instance(&self) -> bool {
        let mut neighbours = self.context.last().into_iter().chain(self.rest.get(1));
        self.rest[0].starts_with(|c: char| c.is_ascii_alphabetic())
            && neighbours.any(|word| is_instance_size(word.as_bytes()))
    }

    /// Wireless cards, chipsets and memory have plain numbers that some old CPU had too.
    fn is_unmistakably(&self, candidate: &Candidate) -> bool {
        let is_meant = self.anchor == Anchor::Company || self.is_in_short_text;
        match candidate.basis {
            MatchBasis::Similar(_) => false,
            _ if looks_like_a_part(self.rest[0].as_bytes()) || self.is_cloud_instance() => true,
            MatchBasis::Product(_) => {
                is_meant && candidate.signature.is_zen() && digits(&self.rest[0]) > 2
            }
            _ => false,
        }
    }

    fn is_other_hardware(&self) -> bool {
        let is_other = |word: &String| OTHER_HARDWARE.contains(&word.as_str());
        let has_unit = self.rest.get(1).is_some_and(|word| UNITS.contains(&word.as_str()));
        has_unit || self.context.iter().rev().take(2).any(is_other)
    }

    /// The longest part number that starts here and is known wins: "5800x3d" before "5800x". The
    /// tables and the rules both have their say, since a dump may be of an engineering sample.
    fn candidates(&self) -> Vec<Candidate> {
        for part in self.parts() {
            let products = self.products(&part);
            let of_products = products.iter().filter_map(|product| rule_for(product));
            let mut found = Vec::from_iter(products.iter().copied().map(seen));
            found.extend(of_products.chain(self.rules(&part)).flat_map(by_rule));
            if !found.is_empty() {
                return found;
            }
        }
        self.completions()
    }

    /// The longest first.
    fn parts(&self) -> Vec<String> {
        let mut parts = vec![self.rest[0].clone()];
        let mut joined = self.rest[0].clone();
        for word in self.rest.iter().take(PART_WORDS).skip(1) {
            let is_digit = |c: char| c.is_ascii_digit();
            if joined.ends_with(is_digit) && word.starts_with(is_digit) {
                break;
            }
            joined += word;
            parts.push(joined.clone());
        }
        // As in "E-2388G" and "N 100".
        if let Some(letter) =
            self.context.last().filter(|word| word.len() == 1 && digits(word) == 0)
        {
            parts.insert(1, format!("{letter}{}", self.rest[0]));
        }
        parts.reverse();
        parts
    }

    fn agrees_with(&self, signature: Signature, has_word: impl Fn(&str) -> bool) -> bool {
        self.vendor.is_none_or(|vendor| vendor == signature.vendor)
            && self.lines.iter().all(|line| has_word(line))
    }

    /// Of the products that the context does not contradict, those that share the most with it.
    fn products(&self, part: &str) -> Vec<&'static Product> {
        let mut found: Vec<_> = products().with_part(part).collect();
        found.retain(|product| {
            self.agrees_with(product.signature, |word| product.words.iter().any(|own| own == word))
        });
        // Not every table has the vendor in its names.
        let counts = |word: &&String| Vendor::from_slug(word).is_none();
        let shared = |product: &Product| {
            self.context.iter().filter(counts).filter(|word| product.words.contains(word)).count()
        };
        let most = found.iter().map(|product| shared(product)).max();
        found.retain(|product| Some(shared(product)) == most);
        found
    }

    /// The first matching rule of each line of products; of all lines, if the context names one.
    fn rules(&self, part: &str) -> Vec<&'static Rule> {
        let mut found: Vec<&Rule> = Vec::new();
        for rule in rules() {
            let is_named =
                !self.lines.is_empty() || (self.vendor.is_some() && self.anchor == Anchor::Company);
            if (rule.stands_alone || is_named)
                && self.agrees_with(rule.signatures[0], |word| rule.words.contains(&word))
                && found.iter().all(|earlier| self.lines.is_empty() && earlier.words != rule.words)
                && rule.matches(part)
            {
                found.push(rule);
            }
        }
        found
    }

    /// "5950" for the 5950X.
    fn completions(&self) -> Vec<Candidate> {
        let start = &self.rest[0];
        if digits(start) < 3 {
            return Vec::new();
        }
        products().completions(start).flat_map(|part| self.products(part)).map(similar).collect()
    }
}
