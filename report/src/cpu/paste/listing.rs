//! Reads text that gives one field a line, as `lscpu` and `/proc/cpuinfo` do.

use super::findings::{Partial, PasteError, Pasted};
use super::labels::{FieldLabel, LabelReader};
use crate::cpu::signature::{Signature, Vendor};
use crate::text::printable;

#[derive(Default)]
pub(super) struct FieldListing<'a> {
    vendors: Vec<Vendor>,
    /// The value of a vendor's line, where it names none that we know.
    other_vendor: Option<&'a str>,
    family: Field,
    model: Field,
    stepping: Field,
    /// The first two numbers after the vendor. They are the family and the model in any language.
    after_vendor: Vec<u16>,
}

/// All the lines that have one label.
#[derive(Default)]
struct Field {
    is_present: bool,
    /// Other tools say "Model:" of disks and boards, so only numbers are candidates.
    number: Option<u16>,
    has_several: bool,
}

impl Field {
    fn add(&mut self, value: &str) {
        self.is_present = true;
        if let Some(number) = parse_number(value) {
            self.has_several |= *self.number.get_or_insert(number) != number;
        }
    }

    fn number(&self, name: &'static str, last: u16) -> Result<u16, PasteError> {
        match self.number {
            Some(number) if number > last => Err(PasteError::Unreadable(name)),
            Some(_) if self.has_several => Err(PasteError::Several(name)),
            Some(number) => Ok(number),
            None => Err(PasteError::Unreadable(name)),
        }
    }
}

impl<'a> FieldListing<'a> {
    pub(super) fn read(text: &'a str) -> Self {
        let mut listing = Self::default();
        let mut labels = LabelReader::default();
        for (label, value) in lines(text).chain(json_entries(text)) {
            let value = value.trim_matches(|c: char| !c.is_alphanumeric());
            if !value.is_empty() {
                listing.add(label, value, &mut labels);
            }
        }
        listing
    }

    fn add(&mut self, label: &str, value: &'a str, labels: &mut LabelReader) {
        if let Some(number) = parse_number(value)
            && !self.vendors.is_empty()
            && self.after_vendor.len() < 2
            && !label.contains("BIOS")
        {
            self.after_vendor.push(number);
        }
        match labels.read(label) {
            Some(FieldLabel::CpuFamily) => self.family.add(value),
            Some(FieldLabel::Model) => self.model.add(value),
            Some(FieldLabel::Stepping) => self.stepping.add(value),
            Some(FieldLabel::Vendor) => {
                let first_word =
                    value.split(|c: char| !c.is_alphanumeric()).next().unwrap_or(value);
                match Vendor::from_any_case(first_word).or(Vendor::from_company(first_word)) {
                    Some(vendor) => self.add_vendor(vendor),
                    None => self.other_vendor = self.other_vendor.or(Some(value)),
                }
            }
            // A translation that we lack still has the vendor's string.
            _ if let Some(vendor) = Vendor::from_any_case(value) => self.add_vendor(vendor),
            _ => {}
        }
    }

    fn add_vendor(&mut self, vendor: Vendor) {
        if !self.vendors.contains(&vendor) {
            self.vendors.push(vendor);
        }
    }

    pub(super) fn identify(&self) -> Result<Pasted, PasteError> {
        let fields = [
            ("vendor", !self.vendors.is_empty() || self.other_vendor.is_some()),
            ("CPU family", self.family.is_present),
            ("model", self.model.is_present),
            ("stepping", self.stepping.is_present),
        ];
        let absent = fields.into_iter().filter(|(_, is_present)| !is_present);
        let missing: Vec<_> = absent.map(|(name, _)| name).collect();
        match missing.len() {
            0 => {}
            count if count == fields.len() => return Err(PasteError::NoFields),
            _ => return Err(PasteError::Missing(missing)),
        }

        let vendor = match self.vendors[..] {
            [] => Vendor::Other,
            [only] => only,
            _ => return Err(PasteError::Several("vendor")),
        };
        let signature = Signature {
            vendor,
            family: self.family.number("CPU family", Signature::LAST_FAMILY)?,
            model: self.model.number("model", u8::MAX.into())? as u8,
            stepping: self.stepping.number("stepping", Signature::LAST_STEPPING.into())? as u8,
        };
        let vendor_id = vendor.id().or(self.other_vendor).unwrap_or_default();
        Ok(Pasted { vendor_id: printable(vendor_id).chars().take(12).collect(), signature })
    }

    pub(super) fn partial(&self) -> Partial {
        let vendor = self.vendors.first().copied().filter(|_| self.vendors.len() == 1);
        let family = self.family.number("CPU family", Signature::LAST_FAMILY).ok();
        // Without a CPU family beside it, the model may be a disk's.
        let model = family.and(self.model.number("model", u8::MAX.into()).ok());
        let labelled =
            Partial { vendor, family, model: model.map(|model| model as u8), stepping: None };
        labelled.or(self.by_position(vendor).unwrap_or_default())
    }

    /// The family and the model under unknown labels, if they are those of a CPU with a name.
    fn by_position(&self, vendor: Option<Vendor>) -> Option<Partial> {
        let [family, model] = self.after_vendor[..] else { return None };
        let model = u8::try_from(model).ok()?;
        Signature { vendor: vendor?, family, model, stepping: 0 }.names().codename?;
        Some(Partial { vendor, family: Some(family), model: Some(model), stepping: None })
    }
}

fn parse_number(value: &str) -> Option<u16> {
    match value.strip_prefix("0x") {
        Some(digits) => u16::from_str_radix(digits, 16).ok(),
        None => value.parse().ok(),
    }
}

/// Each line's label and value.
fn lines(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.filter_map(|line| line.split_once(':'))
}

/// `lscpu --json` is read as text too, because mail quoting leaves it no longer JSON.
fn json_entries(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let json = if text.contains('"') { text } else { "" };
    json.split(['{', '}']).filter_map(|entry| {
        let string_after = |key| {
            // Between quotes come the key, the colon and then the value.
            entry.split('"').skip_while(|piece| !piece.eq_ignore_ascii_case(key)).nth(2)
        };
        Some((string_after("field")?, string_after("data")?))
    })
}
