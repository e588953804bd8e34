//! Makes signatures of labelled numbers: those of `lscpu`, `/proc/cpuinfo`, the kernel's log,
//! Windows, the BSDs, `ld.so`, inxi, dmidecode and crash logs.

use std::collections::{BTreeSet, HashMap};

use offsetbench_report::cpu::{Signature, Vendor};

use super::fields::{Field, Number, Radix, fields, words};
use super::labels::Label;
use super::numbering::{from_leaf_1, vendor_id, vendor_of_company, vendors_of_family};

const MOST_SIGNATURES: usize = 16;

/// The parts of a signature that a text gives.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Partial {
    pub(crate) vendor: Option<Vendor>,
    pub(crate) family: Option<u16>,
    pub(crate) model: Option<u8>,
    pub(crate) stepping: Option<u8>,
}

impl Partial {
    /// Whether `signature` agrees with every part that is given.
    pub(crate) fn admits(self, signature: Signature) -> bool {
        // A family alone does not tell its radix: "family 19" is a Zen as often as an Intel.
        let is_family = |family: u16| {
            let in_hex = family.to_string() == format!("{:x}", signature.family);
            family == signature.family || (in_hex && self.model.is_none())
        };
        self.vendor.is_none_or(|vendor| vendor == signature.vendor)
            && self.family.is_none_or(is_family)
            && self.model.is_none_or(|model| model == signature.model)
            && self.stepping.is_none_or(|stepping| stepping == signature.stepping)
    }
}

pub(super) struct Stated {
    /// Families, models and steppings, in the order of the text.
    main: Vec<Field>,
    eaxes: Vec<Number>,
    /// The first number under each of the other labels.
    extensions: HashMap<Label, Number>,
    /// Whether it says "CPU family", as `lscpu` and `/proc/cpuinfo` do.
    is_listing: bool,
    /// `None` if there are several, as in the kernel's log.
    pub(super) vendor_id: Option<&'static str>,
    /// The same for companies' names, which may also be those of a graphics card.
    company: Option<Vendor>,
}

impl Stated {
    pub(super) fn read(text: &str) -> Self {
        let (mut main, mut eaxes, mut extensions) = (Vec::new(), Vec::new(), HashMap::new());
        let mut is_listing = false;
        for field in fields(text) {
            match field.label {
                Label::CpuFamily => {
                    is_listing = true;
                    main.push(Field { label: Label::Family, ..field });
                }
                Label::Family | Label::Model | Label::Stepping => main.push(field),
                Label::Eax => eaxes.push(field.number),
                label => {
                    extensions.entry(label).or_insert(field.number);
                }
            }
        }
        let (mut ids, mut companies) = (BTreeSet::new(), BTreeSet::new());
        for word in words(text).map(|span| &text[span]) {
            ids.extend(vendor_id(word));
            companies.extend(vendor_of_company(word));
        }
        Self { main, eaxes, extensions, is_listing, vendor_id: only(ids), company: only(companies) }
    }

    /// Every whole signature, from the surest kind of evidence that the text has.
    pub(super) fn signatures(&self) -> Vec<Signature> {
        let values =
            self.eaxes.iter().flat_map(|eax| [eax.value(Radix::Hex), eax.value(Radix::Decimal)]);
        let from_eax = BTreeSet::from_iter(values.flatten().filter_map(from_leaf_1));
        let triples = self.triples().into_iter();
        let from_fields = BTreeSet::from_iter(triples.flat_map(|triple| self.readings(triple)));
        // FreeBSD prints the model in hex and the stepping in decimal, beside the whole EAX.
        let trusts_eax = from_fields.is_empty() || (from_eax.len() == 1 && !self.is_listing);
        let signatures = if trusts_eax { from_eax } else { from_fields };
        signatures.into_iter().take(MOST_SIGNATURES).collect()
    }

    /// A family with the model after it, or else a lone family or stepping.
    pub(super) fn partial(&self) -> Partial {
        let pair = self.main.array_windows().find_map(|[family, model]| {
            let is_pair = (family.label, model.label) == (Label::Family, Label::Model);
            let numbers = [family.number, model.number, Number::certain(0)];
            is_pair.then(|| self.readings(numbers).first().copied())?
        });
        if let Some(Signature { vendor, family, model, .. }) = pair {
            let (vendor, family, model) = (Some(vendor), Some(family), Some(model));
            return Partial { vendor, family, model, stepping: None };
        }
        let lone = |wanted| match self.main[..] {
            [Field { label, number }] if label == wanted => number.value(Radix::Decimal),
            _ => None,
        };
        Partial {
            vendor: self.vendor_id.map(Vendor::from_id),
            family: lone(Label::Family).and_then(|family| family.try_into().ok()),
            model: None,
            stepping: lone(Label::Stepping).and_then(|stepping| stepping.try_into().ok()),
        }
    }

    /// Neighbouring families, models and steppings. Another order than that is only looked for
    /// where the usual one is absent, because a stray "Step 1" could pass for a stepping.
    fn triples(&self) -> Vec<[Number; 3]> {
        let numbers_of = |three: &[Field; 3]| {
            let find = |label| Some(three.iter().find(|field| field.label == label)?.number);
            Some([find(Label::Family)?, find(Label::Model)?, find(Label::Stepping)?])
        };
        let is_usual = |three: &&[Field; 3]| {
            three.map(|field| field.label) == [Label::Family, Label::Model, Label::Stepping]
        };
        let usual: Vec<_> =
            self.main.array_windows().filter(is_usual).filter_map(numbers_of).collect();
        match self.main.as_chunks() {
            (threes, []) if usual.is_empty() => threes.iter().filter_map(numbers_of).collect(),
            _ => usual,
        }
    }

    /// Tools print decimal unless they mark hex, but people also write "family 19, model 21".
    fn readings(&self, numbers: [Number; 3]) -> Vec<Signature> {
        let has_name = |signature: Signature| signature.names().codename.is_some();
        match (self.signature(numbers, Radix::Decimal), self.signature(numbers, Radix::Hex)) {
            // Family 6 reads the same either way, so nothing speaks for hex.
            (Some(decimal), Some(hex)) if has_name(hex) && decimal.family != 6 => {
                let could_be_decimal =
                    has_name(decimal) && self.company.is_none_or(|own| own == decimal.vendor);
                if could_be_decimal { vec![decimal, hex] } else { vec![hex] }
            }
            (decimal, hex) => decimal.or(hex).into_iter().collect(),
        }
    }

    fn signature(&self, [family, model, stepping]: [Number; 3], radix: Radix) -> Option<Signature> {
        let family = self.whole_family(family.value(radix)?, radix).try_into().ok()?;
        let model = self.whole_model(model.value(radix)?, radix)?.try_into().ok()?;
        let stepping = stepping.value(radix)?.try_into().ok()?;
        let vendor = match (self.vendor_id, vendors_of_family(family)) {
            (Some(id), _) => Vendor::from_id(id),
            (None, [only]) => *only,
            (None, several) => self.company.filter(|company| several.contains(company))?,
        };
        let is_possible = family <= Signature::LAST_FAMILY && stepping <= Signature::LAST_STEPPING;
        is_possible.then_some(Signature { vendor, family, model, stepping })
    }

    fn whole_family(&self, base: u64, radix: Radix) -> u64 {
        let value = |label| self.extensions.get(&label)?.value(radix);
        match (value(Label::WholeFamily), value(Label::ExtendedFamily)) {
            _ if base != 0xf => base,
            (Some(whole @ 0xf..), _) => whole,
            // macOS gives the raw field under the label that others give the whole number.
            (Some(extended), _) | (None, Some(extended)) => base.saturating_add(extended),
            (None, None) => base,
        }
    }

    /// `None` if the whole model does not end in the base model, so that `radix` must be wrong.
    fn whole_model(&self, base: u64, radix: Radix) -> Option<u64> {
        match (self.extensions.get(&Label::WholeModel), self.extensions.get(&Label::ExtendedModel))
        {
            _ if base > 0xf => Some(base),
            (Some(whole), _) => match whole.value(radix)? {
                0 => Some(base),
                whole => (whole & 0xf == base).then_some(whole),
            },
            (None, Some(extended)) => Some(extended.value(radix)?.checked_mul(16)? | base),
            (None, None) => Some(base),
        }
    }
}

fn only<T: Ord>(mut set: BTreeSet<T>) -> Option<T> {
    set.pop_first().filter(|_| set.is_empty())
}
