//! The vendors' naming rules, from `data/rules.tsv`.

use std::sync::LazyLock;

use offsetbench_report::cpu::Signature;
use regex_lite::Regex;

use super::table::Product;
use super::tsv::{rows, signature};
use super::words::PRODUCT_LINES;

pub(crate) struct Rule {
    /// The vendor, and then the product lines.
    pub(crate) words: Vec<&'static str>,
    part: Regex,
    /// Whether the part number is enough without the name of its line.
    pub(crate) stands_alone: bool,
    pub(crate) signatures: Vec<Signature>,
    pub(crate) name: &'static str,
}

impl Rule {
    fn parse([words, part, alone, steppings, name]: [&'static str; 5]) -> Self {
        let words: Vec<_> = words.split(' ').collect();
        let of_vendor = |numbers| signature(&format!("{}-{numbers}", words[0]));
        Self {
            part: Regex::new(&format!("^(?:{part})$")).unwrap_or_else(|error| panic!("{error}")),
            stands_alone: alone == "yes",
            signatures: steppings.split(' ').map(of_vendor).collect(),
            words,
            name,
        }
    }

    pub(crate) fn matches(&self, part: &str) -> bool {
        self.part.is_match(part)
    }
}

/// The more specific of two rules for one line comes first.
pub(crate) fn rules() -> &'static [Rule] {
    static RULES: LazyLock<Vec<Rule>> =
        LazyLock::new(|| rows(include_str!("../../data/rules.tsv")).map(Rule::parse).collect());
    &RULES
}

/// The rule for this product's line and number. The rules do not reach back to CPUs too old to have
/// a name here, whose numbers came again.
pub(crate) fn rule_for(product: &Product) -> Option<&'static Rule> {
    product.signature.names().codename?;
    let part = product.part_numbers().into_iter().next()?;
    let has_word = |line: &&str| product.words.iter().any(|word| word == line);
    let lines = Vec::from_iter(PRODUCT_LINES.into_iter().filter(has_word));
    rules().iter().find(|rule| {
        !lines.is_empty()
            && lines.iter().all(|line| rule.words.contains(line))
            && rule.matches(&part)
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::products::table::products;

    #[test]
    fn no_rule_contradicts_a_product_that_was_seen() {
        let mut seen = BTreeMap::<_, Vec<_>>::new();
        let is_named = |product: &&Product| product.signature.names().codename.is_some();
        for product in products().all().iter().filter(is_named) {
            seen.entry(&product.words).or_default().push(product);
        }
        let (mut checked, mut contradicted) = (0, Vec::new());
        for products in seen.into_values() {
            let Some(rule) = rule_for(products[0]) else { continue };
            let same_model = |one: &Signature, other: Signature| {
                Signature { stepping: other.stepping, ..*one } == other
            };
            checked += 1;
            if !products
                .iter()
                .any(|product| rule.signatures.iter().any(|one| same_model(one, product.signature)))
            {
                contradicted.push(format!("{}: {}", products[0].brand, rule.name));
            }
        }
        assert_eq!(contradicted, [""; 0]);
        assert!(checked > 700, "{checked}");
    }
}
