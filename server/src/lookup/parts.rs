//! Finds products by their part number, in the tables or else by a naming rule.
//!
//! Laptops, wireless cards and memory have numbers that some CPU had too. So a bare number is a
//! product only if it is the whole question, or follows a word such as "Ryzen" or "Xeon".

use offsetbench_report::cpu::{Signature, Vendor};

use super::candidate::{Basis, Candidate};
use super::passages::{Passage, Role, is_instance_size, looks_like_a_part};
use crate::products::words::{PRODUCT_LINES, digits};
use crate::products::{Product, Rule, products, rule_for, rules};

/// Words that may stand between a product line and the part number: "Ryzen AI 9 HX PRO 370".
const TIERS: [&str; 10] =
    ["ai", "duo", "embedded", "extreme", "hx", "ii", "max", "phi", "plus", "pro"];
/// Graphics cards have suffixes like a CPU's too, as the RX 5600XT does.
const GRAPHICS: [&str; 6] = ["radeon", "rx", "geforce", "rtx", "gtx", "quadro"];
/// How many words a part number may be written in: "5800 X 3D".
const PART_WORDS: usize = 3;
const MOST_MENTIONS: usize = 48;

/// A word that may start a part number.
struct Mention<'a> {
    passage: &'a Passage<'a>,
    /// The words of a brand that stand right before it, such as "AMD Ryzen 9".
    brand: &'a [String],
    /// That word, and those after it.
    rest: &'a [String],
}

pub(super) fn by_part(passages: &[Passage<'_>]) -> Vec<Candidate> {
    let mentions = passages.iter().flat_map(mentions).take(MOST_MENTIONS);
    mentions.flat_map(|mention| mention.candidates()).chain(whole_brands(passages)).collect()
}

/// The products that have every word of a name without a number, such as "Threadripper PRO".
pub(super) fn by_words(passages: &[Passage<'_>]) -> Vec<Candidate> {
    let [Passage { words, role: Role::WholeQuestion, .. }] = passages else { return Vec::new() };
    if !words.iter().any(|word| is_line(word)) {
        return Vec::new();
    }
    let has_all = |product: &&Product| words.iter().all(|word| product.words.contains(word));
    products().all().iter().filter(has_all).map(similar).collect()
}

/// Some brands have no part number, such as "Intel(R) Pentium(R) 4 CPU 3.00GHz".
fn whole_brands<'a>(passages: &'a [Passage<'_>]) -> impl Iterator<Item = Candidate> + 'a {
    let texts = passages.iter().flat_map(|passage| {
        let after_label = passage.text.split_once(':').map(|(_, value)| value);
        [passage.text].into_iter().chain(after_label)
    });
    texts.flat_map(|text| products().with_brand(text).map(seen))
}

fn seen(product: &Product) -> Candidate {
    Candidate::new(product.signature, Basis::Product(product.name()))
}

fn similar(product: &Product) -> Candidate {
    Candidate::new(product.signature, Basis::Similar(product.name()))
}

fn by_rule(rule: &'static Rule) -> impl Iterator<Item = Candidate> {
    rule.signatures.iter().map(|&signature| Candidate::new(signature, Basis::Rule(rule.name)))
}

fn is_line(word: &str) -> bool {
    PRODUCT_LINES.contains(&word)
}

fn company(word: &str) -> Option<Vendor> {
    Vendor::from_slug(word).filter(|&vendor| vendor != Vendor::Other)
}

/// A company, a product line, or a tier such as "PRO", "9", "W", "E5" and "A10".
fn is_brand_word(word: &str) -> bool {
    let is_short_tier =
        matches!(word.as_bytes(), [_] | [b'a'..=b'z', b'0'..=b'9'] | [b'a', b'1', b'0'..=b'9']);
    is_short_tier || TIERS.contains(&word) || is_line(word) || company(word).is_some()
}

fn mentions<'a>(passage: &'a Passage<'_>) -> impl Iterator<Item = Mention<'a>> {
    (0..passage.words.len()).filter_map(|index| {
        let (before, rest) = passage.words.split_at(index);
        let brand_words = before.iter().rev().take_while(|word| is_brand_word(word)).count();
        let mention = Mention { passage, brand: &before[index - brand_words..], rest };
        let is_number = digits(&rest[0]) > 0 && rest[0].len() > 1 && !is_line(&rest[0]);
        let is_graphics = before.last().is_some_and(|word| GRAPHICS.contains(&word.as_str()));
        let may_be_meant = passage.role == Role::WholeQuestion
            || mention.is_announced()
            || looks_like_a_part(rest[0].as_bytes());
        (is_number && !is_graphics && may_be_meant).then_some(mention)
    })
}

impl Mention<'_> {
    /// The longest part number that starts here and is known wins: "5800x3d" before "5800x". The
    /// tables and the rules both have their say, since a dump may be of an engineering sample.
    fn candidates(&self) -> Vec<Candidate> {
        for (part, words) in self.parts() {
            let products = self.products(&part);
            let of_products = products.iter().filter_map(|product| rule_for(product));
            let mut found = Vec::from_iter(products.iter().copied().map(seen));
            found.extend(of_products.chain(self.rules(&part)).flat_map(by_rule));
            found.retain(|one| self.is_surely_a_cpu(words) || self.is_told_by_its_suffix(one));
            if !found.is_empty() {
                return found;
            }
        }
        // "5950" may stand for the 5950X.
        let start = &self.rest[0];
        if digits(start) < 3 || !self.is_surely_a_cpu(1) {
            return Vec::new();
        }
        products().completions(start).flat_map(|part| self.products(part)).map(similar).collect()
    }

    /// Whether the words beside it say that it is a CPU or a cloud's type of instance.
    fn is_announced(&self) -> bool {
        let words = &self.passage.words;
        let previous = words[..words.len() - self.rest.len()].last();
        let mut neighbours = previous.into_iter().chain(self.rest.get(1));
        let is_instance = self.rest[0].starts_with(|c: char| c.is_ascii_alphabetic())
            && neighbours.any(|word| is_instance_size(word.as_bytes()));
        is_instance || self.lines().next().is_some()
    }

    /// For a part number of this many words.
    fn is_surely_a_cpu(&self, words: usize) -> bool {
        let is_everything = self.brand.len() + words == self.passage.words.len();
        self.is_announced() || (is_everything && self.passage.role == Role::WholeQuestion)
    }

    /// "5800X3D" needs no brand. Other CPUs' suffixes can also be units, as in "10240K" and
    /// "4570s". So those do not count in the midst of a long text, and a suffix of one letter
    /// counts only for a product that was seen.
    fn is_told_by_its_suffix(&self, candidate: &Candidate) -> bool {
        let word = &self.rest[0];
        let is_distinct =
            matches!(candidate.basis, Basis::Product(_)) || word.len() > digits(word) + 1;
        let is_meant = self.passage.is_in_question() || self.vendor().is_some();
        looks_like_a_part(word.as_bytes()) && (candidate.is_zen() || is_distinct && is_meant)
    }

    /// The part numbers that may start here, the longest first, each with its number of words.
    fn parts(&self) -> Vec<(String, usize)> {
        let mut joined = self.rest[0].clone();
        let mut parts = vec![(joined.clone(), 1)];
        // As in "E-2388G" and "N 100".
        if let Some(letter) = self.brand.last().filter(|word| word.len() == 1 && digits(word) == 0)
        {
            parts.push((format!("{letter}{joined}"), 1));
        }
        for (word, count) in self.rest.iter().zip(1..=PART_WORDS).skip(1) {
            let is_digit = |c: char| c.is_ascii_digit();
            if joined.ends_with(is_digit) && word.starts_with(is_digit) {
                break;
            }
            joined += word;
            parts.push((joined.clone(), count));
        }
        parts.reverse();
        parts
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.brand.iter().map(String::as_str).filter(|word| is_line(word))
    }

    fn vendor(&self) -> Option<Vendor> {
        self.brand.iter().rev().find_map(|word| company(word))
    }

    fn agrees_with(&self, signature: Signature, has_word: impl Fn(&str) -> bool) -> bool {
        self.vendor().is_none_or(|vendor| vendor == signature.vendor) && self.lines().all(has_word)
    }

    /// Of the products that the brand does not contradict, those that share the most with it.
    fn products(&self, part: &str) -> Vec<&'static Product> {
        let mut found: Vec<_> = products().with_part(part).collect();
        found.retain(|product| {
            self.agrees_with(product.signature, |word| product.words.iter().any(|own| own == word))
        });
        // Not every table has the company in its names.
        let shared = |product: &Product| {
            let words = self.brand.iter().filter(|word| company(word).is_none());
            words.filter(|word| product.words.contains(word)).count()
        };
        let most = found.iter().map(|product| shared(product)).max();
        found.retain(|product| Some(shared(product)) == most);
        found
    }

    /// The first matching rule of the brand's product line, or of each line if it names none.
    fn rules(&self, part: &str) -> Vec<&'static Rule> {
        let has_line = self.lines().next().is_some();
        let mut found: Vec<&Rule> = Vec::new();
        for rule in rules() {
            if (rule.stands_alone || has_line || self.vendor().is_some())
                && self.agrees_with(rule.signatures[0], |word| rule.words.contains(&word))
                && found.iter().all(|earlier| !has_line && earlier.words != rule.words)
                && rule.matches(part)
            {
                found.push(rule);
            }
        }
        found
    }
}
