//! Products that were seen on a stepping, by their part number.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use offsetbench_report::cpu::Signature;

use super::tsv::{rows, signature};
use super::words::{digits, squashed, words};

pub(crate) struct Product {
    pub(crate) brand: String,
    pub(crate) signature: Signature,
    /// Of the name itself, without what follows it about graphics or speed.
    pub(crate) words: Vec<String>,
}

impl Product {
    pub(super) fn new(brand: &str, signature: Signature) -> Self {
        let mut words = words(brand.split('@').next().unwrap_or(brand));
        let graphics = words.iter().position(|word| matches!(word.as_str(), "with" | "radeon"));
        words.truncate(graphics.unwrap_or(words.len()));
        Self { brand: brand.into(), signature, words }
    }

    /// The brand as people would write it: "Ryzen 7 5700G", "Core i7-8700K".
    pub(crate) fn name(&self) -> String {
        let mut name = self.brand.as_str();
        // A brand without a number has only its speed to tell it apart.
        let speed = self.part_index().map(|_| " @");
        for tail in speed.into_iter().chain([" with ", " w/ "]) {
            name = name.split(tail).next().unwrap_or(name);
        }
        let name = ["(R)", "(TM)", "(tm)"]
            .iter()
            .fold(name.to_owned(), |name, mark| name.replace(mark, " "));
        let says_nothing = |word: &&str| {
            matches!(*word, "AMD" | "Intel" | "CPU" | "Processor") || word.contains("-Core")
        };
        name.split_whitespace()
            .filter(|word| !says_nothing(word))
            .collect::<Vec<_>>()
            .join(" ")
            .replace(" -", "-")
    }

    /// Where the part number stands: at the first of the words with the most digits.
    pub(super) fn part_index(&self) -> Option<usize> {
        let most = self.words.iter().map(|word| digits(word)).max()?;
        let is_named = self.words.iter().any(|word| digits(word) == 0);
        self.words
            .iter()
            .position(|word| digits(word) == most && is_named && (most > 1 || word == "z1"))
    }

    /// The ways in which people write its part number, the plainest first.
    pub(crate) fn part_numbers(&self) -> Vec<String> {
        let Some(index) = self.part_index() else { return Vec::new() };
        let mut part = self.words[index].clone();
        if let Some(next) = self.words.get(index + 1)
            && (next == "plus" || matches!(next.as_bytes(), [b'v', b'0'..=b'9']))
        {
            part += next;
        }
        let mut parts = vec![part.clone()];
        // A letter that stands apart, as in "W-2123" and "i5 CPU M 520", is also written joined.
        if let Some(before) = self.words[..index].last()
            && before.len() <= 2
            && digits(before) == 0
        {
            parts.extend([format!("{before}{part}"), format!("{part}{before}")]);
        }
        parts
    }
}

#[derive(Default)]
pub(crate) struct Products {
    all: Vec<Product>,
    /// The values are indices into `all`.
    by_part: BTreeMap<String, Vec<usize>>,
    by_brand: HashMap<String, Vec<usize>>,
}

/// Those of `products.tsv` and `parts.tsv`.
pub(crate) fn products() -> &'static Products {
    static PRODUCTS: LazyLock<Products> = LazyLock::new(|| {
        let seen = rows(include_str!("../../data/products.tsv"))
            .map(|[slug, brand, _sources]| (brand, signature(slug)));
        let added = rows(include_str!("../../data/parts.tsv"))
            .flat_map(|[slug, names]| names.split(", ").map(move |name| (name, signature(slug))));
        Products::of(seen.chain(added))
    });
    &PRODUCTS
}

impl Products {
    fn of<'a>(brands: impl Iterator<Item = (&'a str, Signature)>) -> Self {
        let mut products = Self::default();
        for (index, (brand, signature)) in brands.enumerate() {
            let product = Product::new(brand, signature);
            for part in product.part_numbers() {
                products.by_part.entry(part).or_default().push(index);
            }
            products.by_brand.entry(brand_key(brand)).or_default().push(index);
            // Some short names have no product line to announce their number: "Custom APU 0405".
            if product.signature.is_zen() && product.part_index().is_some() {
                products.by_brand.entry(brand_key(&product.name())).or_default().push(index);
            }
            products.all.push(product);
        }
        products
    }

    pub(crate) fn all(&self) -> &[Product] {
        &self.all
    }

    pub(crate) fn with_part(&self, part: &str) -> impl Iterator<Item = &Product> {
        self.at(self.by_part.get(part))
    }

    /// Those whose whole brand is `text`, but for case, spacing and punctuation.
    pub(crate) fn with_brand(&self, text: &str) -> impl Iterator<Item = &Product> {
        self.at(self.by_brand.get(&brand_key(text)))
    }

    /// The part numbers that add letters to `start`, as "5950x" does to "5950".
    pub(crate) fn completions<'a>(&'a self, start: &'a str) -> impl Iterator<Item = &'a str> {
        let from_start = self.by_part.range(start.to_owned()..).map(|(part, _)| part.as_str());
        from_start
            .take_while(move |part| part.starts_with(start))
            .filter(|part| part[start.len()..].starts_with(|c: char| c.is_ascii_alphabetic()))
    }

    fn at<'a>(&'a self, indices: Option<&'a Vec<usize>>) -> impl Iterator<Item = &'a Product> {
        indices.into_iter().flatten().map(|&index| &self.all[index])
    }
}

/// The "@" stays, because it alone tells Google's "Xeon CPU @ 2.80GHz" from one of 2004.
fn brand_key(brand: &str) -> String {
    squashed(&brand.replace('@', " at "))
}
