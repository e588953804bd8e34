//! What the tables vouch for. Uploads can invent both brands and signatures.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use offsetbench_report::cpu::{Signature, known_models};

use super::rules::rules;
use super::table::{Product, products};
use super::words::words;

/// Every stepping that a table gives by its number.
pub(crate) fn known_steppings() -> &'static BTreeSet<Signature> {
    static STEPPINGS: LazyLock<BTreeSet<Signature>> = LazyLock::new(|| {
        let mut steppings: BTreeSet<_> =
            products().all().iter().map(|product| product.signature).collect();
        steppings.extend(rules().iter().flat_map(|rule| &rule.signatures));
        let numbered = known_models().iter().filter(|model| model.steppings.is_some());
        steppings.extend(numbered.map(|model| model.first()));
        steppings
    });
    &STEPPINGS
}

/// Whether `brand` is a product that belongs on the model of `signature`, and says nothing else.
pub(crate) fn is_known_brand(brand: &str, signature: Signature) -> bool {
    let same_model =
        |other: Signature| Signature { stepping: other.stepping, ..signature } == other;
    if !brand.is_ascii() {
        return false;
    }
    if products().with_brand(brand).any(|product| same_model(product.signature)) {
        return true;
    }
    let product = Product::new(brand, signature);
    let Some(part_index) = product.part_index() else { return is_nameless_server(brand) };
    let part_fits = |part: &String| {
        let mut rules =
            rules().iter().filter(|rule| rule.signatures.iter().copied().any(same_model));
        products().with_part(part).any(|product| same_model(product.signature))
            || rules.any(|rule| rule.matches(part))
    };
    let is_harmless = |word: &String| *word == product.words[part_index] || is_usual(word);
    product.part_numbers().iter().any(part_fits) && words(brand).iter().all(is_harmless)
}

/// Firecracker and some clouds leave only the series, as in "AMD EPYC".
fn is_nameless_server(brand: &str) -> bool {
    let words = words(brand);
    words == ["amd", "epyc"] || words == ["intel", "xeon"]
}

/// A word of real brands, or a number as small as a count of cores.
fn is_usual(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<String>> = LazyLock::new(|| {
        products().all().iter().flat_map(|product| words(&product.brand)).collect()
    });
    WORDS.contains(word) || word.parse::<u8>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brand_is_known_on_its_own_model_and_with_nothing_added() {
        for (brand, slug, is_known) in [
            ("AMD Ryzen 9 5950X 16-Core Processor", "amd-19-21-2", true),
            ("AMD Ryzen 5 PRO 5650GE with Radeon Graphics", "amd-19-50-0", true),
            ("AMD EPYC 7R13 48-Core Processor", "amd-19-01-1", true),
            ("AMD EPYC", "amd-19-01-1", true),
            ("Intel(R) Xeon(R) Platinum 8375C CPU @ 2.90GHz", "intel-06-6a-6", true),
            ("AMD Ryzen 9 5950X 16-Core Processor", "amd-1a-44-0", false),
            ("AMD Ryzen 9 5950X @ cheap-pills.example", "amd-19-21-2", false),
            ("AMD Ryzen 9 5950X 买药", "amd-19-21-2", false),
            ("AMD EPYC-Pills Processor", "amd-19-01-1", false),
        ] {
            assert_eq!(
                is_known_brand(brand, Signature::from_slug(slug).unwrap()),
                is_known,
                "{brand}"
            );
        }
    }
}
