//! Reads signatures from labelled numbers anywhere in a text: the kernel's log, Windows, the BSDs,
//! `ld.so`, inxi, dmidecode, crash logs, and `lscpu` behind prefixes or on one line.

use std::collections::HashMap;

use super::findings::Partial;
use super::labels::FieldLabel;
use super::sightings::{Number, Radix, Sighting, sightings, words};
use crate::cpu::signature::{Signature, Vendor};

const MOST_SIGNATURES: usize = 16;
const OTHER_ARCHITECTURES: [&str; 6] = ["aarch64", "arm", "ppc", "riscv", "s390", "loongarch"];

pub(super) struct Prose {
    /// Families, models and steppings in the order of the text.
    fields: Vec<Sighting>,
    extensions: HashMap<FieldLabel, Number>,
    eaxes: Vec<Number>,
    /// The vendor whose CPUID string the text holds, if it holds one alone. The kernel's log
    /// lists them all.
    vendor_by_id: Option<Vendor>,
    /// The same for companies' names, which may also be those of a graphics card.
    vendor_by_company: Option<Vendor>,
    /// 7-Zip prints the signature in brackets after the CPU's name.
    in_brackets: Vec<Signature>,
    pub(super) names_another_architecture: bool,
}

/// The numbers of one signature. Some tools print no stepping.
#[derive(Clone, Copy)]
struct Numbers {
    family: Number,
    model: Number,
    stepping: Option<Number>,
}

impl Prose {
    pub(super) fn read(text: &str) -> Self {
        let (mut fields, mut extensions, mut eaxes) = (Vec::new(), HashMap::new(), Vec::new());
        for sighting in sightings(text) {
            match sighting.label {
                FieldLabel::CpuFamily => {
                    fields.push(Sighting { label: FieldLabel::Family, ..sighting })
                }
                FieldLabel::Family | FieldLabel::Model | FieldLabel::Stepping => {
                    fields.push(sighting)
                }
                FieldLabel::Eax => eaxes.push(sighting.number),
                label => {
                    extensions.entry(label).or_insert(sighting.number);
                }
            }
        }
        let (mut ids, mut companies, mut in_brackets) = (Vec::new(), Vec::new(), Vec::new());
        let (mut previous, mut names_another_architecture) = ("", false);
        for span in words(text).filter(|span| span.len() >= "amd".len()) {
            let word = &text[span.clone()];
            names_another_architecture |= is_another_architecture(previous, word);
            previous = word;
            add_new(&mut ids, Vendor::from_any_case(word));
            add_new(&mut companies, Vendor::from_company(word));
            if text[..span.start].ends_with('(') && text[span.end..].starts_with(')') {
                let signature = u32::from_str_radix(word, 16).ok().and_then(Signature::from_leaf_1);
                add_new(&mut in_brackets, signature.filter(|&signature| has_name(signature)));
            }
        }
        let (vendor_by_id, vendor_by_company) = (only(&ids), only(&companies));
        Self {
            fields,
            extensions,
            eaxes,
            vendor_by_id,
            vendor_by_company,
            in_brackets,
            names_another_architecture,
        }
    }

    /// Every whole signature, from the surest kind of evidence that the text has.
    pub(super) fn signatures(&self) -> Vec<Signature> {
        let from_eax = self.signatures_from_eax();
        if from_eax.len() == 1 {
            return from_eax;
        }
        let mut from_fields = Vec::new();
        for numbers in self.triples() {
            for signature in self.readings(numbers) {
                add_new(&mut from_fields, Some(signature));
            }
        }
        let kinds = [from_fields, from_eax, self.in_brackets.clone()];
        kinds.into_iter().find(|signatures| !signatures.is_empty()).unwrap_or_default()
    }

    /// A family with the model after it, or else a lone family or stepping.
    pub(super) fn partial(&self) -> Partial {
        let mut partial = Partial { vendor: self.vendor_by_id, ..Partial::default() };
        let pair = self.fields.array_windows().find_map(|[family, model]| {
            let is_pair = (family.label, model.label) == (FieldLabel::Family, FieldLabel::Model);
            let numbers = Numbers { family: family.number, model: model.number, stepping: None };
            is_pair.then(|| self.readings(numbers).first().copied())?
        });
        if let Some(Signature { vendor, family, model, .. }) = pair {
            (partial.vendor, partial.family, partial.model) =
                (Some(vendor), Some(family), Some(model));
        } else if let [Sighting { label, number }] = self.fields[..] {
            let value = number.value(Radix::Decimal);
            match label {
                FieldLabel::Family => {
                    partial.family = value.and_then(|value| value.try_into().ok())
                }
                FieldLabel::Stepping => {
                    partial.stepping = value.and_then(|value| value.try_into().ok())
                }
                _ => {}
            }
        }
        partial
    }

    fn signatures_from_eax(&self) -> Vec<Signature> {
        let mut signatures = Vec::new();
        for number in &self.eaxes {
            for radix in [Radix::Hex, Radix::Decimal] {
                // Windows's ProcessorId has EDX in its upper half.
                let eax = number.value(radix).map(|number| number as u32);
                add_new(&mut signatures, eax.and_then(Signature::from_leaf_1));
            }
        }
        signatures
    }

    /// Neighbouring families, models and steppings. Another order than that is only looked for
    /// where the usual one is absent, because a stray "Step 1" could pass for a stepping.
    fn triples(&self) -> Vec<Numbers> {
        let numbers_of = |three: &[Sighting; 3]| {
            let find = |label| Some(three.iter().find(|field| field.label == label)?.number);
            let stepping = Some(find(FieldLabel::Stepping)?);
            Some(Numbers {
                family: find(FieldLabel::Family)?,
                model: find(FieldLabel::Model)?,
                stepping,
            })
        };
        let is_usual = |three: &&[Sighting; 3]| {
            three.map(|field| field.label)
                == [FieldLabel::Family, FieldLabel::Model, FieldLabel::Stepping]
        };
        let usual: Vec<_> =
            self.fields.array_windows().filter(is_usual).filter_map(numbers_of).collect();
        match self.fields.as_chunks() {
            (threes, []) if usual.is_empty() => threes.iter().filter_map(numbers_of).collect(),
            _ => usual,
        }
    }

    /// Tools print decimal unless they mark hex, but people also write "family 19, model 21".
    fn readings(&self, numbers: Numbers) -> Vec<Signature> {
        let decimal = self.signature(numbers, Radix::Decimal);
        let hex = self.signature(numbers, Radix::Hex);
        match (decimal, hex) {
            // Family 6 reads the same either way, so nothing speaks for hex.
            (Some(decimal), Some(hex))
                if has_name(hex) && decimal.family != 6 && decimal != hex =>
            {
                let could_be_decimal = has_name(decimal)
                    && self.vendor_by_company.is_none_or(|vendor| vendor == decimal.vendor);
                if could_be_decimal { vec![decimal, hex] } else { vec![hex] }
            }
            _ => decimal.or(hex).into_iter().collect(),
        }
    }

    fn signature(&self, numbers: Numbers, radix: Radix) -> Option<Signature> {
        let family = self.whole_family(numbers.family.value(radix)?, radix);
        let family =
            u16::try_from(family).ok().filter(|&family| family <= Signature::LAST_FAMILY)?;
        let model = self.whole_model(numbers.model.value(radix)?, radix)?.try_into().ok()?;
        let stepping = numbers.stepping.map_or(Some(0), |stepping| stepping.value(radix))?;
        let stepping =
            u8::try_from(stepping).ok().filter(|&number| number <= Signature::LAST_STEPPING)?;
        let by_company =
            self.vendor_by_company.filter(|_| Vendor::SHARED_FAMILIES.contains(&family));
        let vendor = self.vendor_by_id.or(Vendor::of_family(family)).or(by_company)?;
        Some(Signature { vendor, family, model, stepping })
    }

    /// The first number under one of the labels for extended fields.
    fn extension(&self, label: FieldLabel) -> Option<Number> {
        self.extensions.get(&label).copied()
    }

    fn whole_family(&self, base: u64, radix: Radix) -> u64 {
        let value = |label| self.extension(label)?.value(radix);
        match (value(FieldLabel::WholeFamily), value(FieldLabel::ExtendedFamily)) {
            _ if base != 0xf => base,
            (Some(whole @ 0xf..), _) => whole,
            // macOS gives the raw field under the label that others give the whole number.
            (Some(extended), _) | (None, Some(extended)) => base.saturating_add(extended),
            (None, None) => base,
        }
    }

    /// `None` if the whole model does not end in the base model, so that `radix` must be wrong.
    fn whole_model(&self, base: u64, radix: Radix) -> Option<u64> {
        match (self.extension(FieldLabel::WholeModel), self.extension(FieldLabel::ExtendedModel)) {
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

/// "Architecture: aarch64" in most languages, or the "CPU implementer" of Arm's `/proc/cpuinfo`.
fn is_another_architecture(label: &str, value: &str) -> bool {
    let starts_with = |word: &str, start: &str| {
        word.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
    };
    if starts_with(label, "archite") {
        OTHER_ARCHITECTURES.iter().any(|name| starts_with(value, name))
    } else {
        label.eq_ignore_ascii_case("cpu") && value.eq_ignore_ascii_case("implementer")
    }
}

fn has_name(signature: Signature) -> bool {
    signature.names().codename.is_some()
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, item: Option<T>) {
    if let Some(item) = item
        && list.len() < MOST_SIGNATURES
        && !list.contains(&item)
    {
        list.push(item);
    }
}

fn only(vendors: &[Vendor]) -> Option<Vendor> {
    match vendors {
        [only] => Some(*only),
        _ => None,
    }
}
