//! Names for signatures, from `data/models.tsv`.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::signature::{Signature, Vendor};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Names {
    pub microarchitecture: Option<&'static str>,
    pub codename: Option<&'static str>,
    /// Such as `B2`.
    pub stepping: Option<&'static str>,
    family_slug: Option<&'static str>,
}

/// A row of the table of names.
#[derive(Clone, Debug)]
pub struct Model {
    pub vendor: Vendor,
    pub family: u16,
    pub models: RangeInclusive<u8>,
    /// `None` stands for every stepping.
    pub steppings: Option<RangeInclusive<u8>>,
    pub names: Names,
}

impl Model {
    pub fn covers(&self, cpu: Signature) -> bool {
        (self.vendor, self.family) == (cpu.vendor, cpu.family)
            && self.models.contains(&cpu.model)
            && self.steppings.as_ref().is_none_or(|steppings| steppings.contains(&cpu.stepping))
    }

    /// The row's first stepping, or stepping 0 when it stands for all.
    pub fn first(&self) -> Signature {
        let stepping = self.steppings.as_ref().map_or(0, |steppings| *steppings.start());
        Signature {
            vendor: self.vendor,
            family: self.family,
            model: *self.models.start(),
            stepping,
        }
    }

    fn parse(line: &'static str) -> Option<Self> {
        let [vendor, family, models, steppings, slug, microarchitecture, codename, stepping] =
            *line.split('\t').collect::<Vec<_>>()
        else {
            return None;
        };
        let range = |text: &str, radix| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            Some(u8::from_str_radix(first, radix).ok()?..=u8::from_str_radix(last, radix).ok()?)
        };
        let known = |name: &'static str| (name != "-").then_some(name);
        Some(Self {
            vendor: Vendor::from_slug(vendor)?,
            family: u16::from_str_radix(family, 16).ok()?,
            models: range(models, 16)?,
            steppings: if steppings == "*" { None } else { Some(range(steppings, 10)?) },
            names: Names {
                microarchitecture: known(microarchitecture),
                codename: known(codename),
                stepping: known(stepping),
                family_slug: known(slug),
            },
        })
    }
}

/// The most specific rows come first.
pub fn known_models() -> &'static [Model] {
    static MODELS: LazyLock<Vec<Model>> = LazyLock::new(|| {
        let lines = include_str!("../../data/models.tsv").lines();
        let rows = lines.filter(|line| !line.starts_with('#')).skip(1);
        rows.map(|row| Model::parse(row).unwrap_or_else(|| panic!("models.tsv: {row}"))).collect()
    });
    &MODELS
}

/// "Zen 3" for `zen-3`, and "AMD family 1Bh" for `amd-1b`.
pub fn family_name(slug: &str) -> Option<String> {
    let members = known_models().iter().filter(|model| model.names.family_slug == Some(slug));
    let names = members.filter_map(|model| model.names.microarchitecture);
    // The shortest name is the family's own: "Zen 5", not "Zen 5 / Zen 5c".
    match names.min_by_key(|name| name.len()) {
        Some(name) => Some(name.to_owned()),
        None => numbered_family_name(slug),
    }
}

fn numbered_family_name(slug: &str) -> Option<String> {
    let (vendor, digits) = slug.split_once('-')?;
    let vendor = Vendor::from_slug(vendor)?;
    let family = u16::from_str_radix(digits, 16).ok()?;
    let is_canonical = family <= Signature::LAST_FAMILY && digits == format!("{family:02x}");
    is_canonical.then(|| format!("{} family {family:02X}h", vendor.name()))
}

/// Whether `slug` names a generation of Zen, as `zen-3` does.
pub fn is_zen_family(slug: &str) -> bool {
    let mut members = known_models().iter().filter(|model| model.names.family_slug == Some(slug));
    members.any(|model| model.first().is_zen())
}

impl Signature {
    pub fn names(self) -> Names {
        let model = known_models().iter().find(|model| model.covers(self));
        model.map(|model| model.names).unwrap_or_default()
    }

    /// `zen-3`, or `amd-1b` while the family has no name.
    pub fn family_slug(self) -> String {
        match self.names().family_slug {
            Some(slug) => slug.to_owned(),
            None => format!("{}-{:02x}", self.vendor.slug(), self.family),
        }
    }

    /// "Vermeer B0", or the numbers where names are missing.
    pub fn title(self) -> String {
        let names = self.names();
        let model = names.codename.map_or_else(|| format!("Model {:02X}h", self.model), Into::into);
        match names.stepping {
            Some(stepping) => format!("{model} {stepping}"),
            None => format!("{model} stepping {}", self.stepping),
        }
    }
}
