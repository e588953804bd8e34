use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Vendor {
    Amd,
    Intel,
    Hygon,
    Other,
}

impl Vendor {
    pub const ALL: &[Self] = &[Self::Amd, Self::Intel, Self::Hygon, Self::Other];

    /// From CPUID's vendor string.
    pub fn from_id(id: &str) -> Self {
        match id {
            "AuthenticAMD" => Self::Amd,
            "GenuineIntel" => Self::Intel,
            "HygonGenuine" => Self::Hygon,
            _ => Self::Other,
        }
    }

    /// CPUID's vendor string.
    pub fn id(self) -> Option<&'static str> {
        match self {
            Self::Amd => Some("AuthenticAMD"),
            Self::Intel => Some("GenuineIntel"),
            Self::Hygon => Some("HygonGenuine"),
            Self::Other => None,
        }
    }

    pub fn slug(self) -> &'static str {
        match self {
            Self::Amd => "amd",
            Self::Intel => "intel",
            Self::Hygon => "hygon",
            Self::Other => "other",
        }
    }

    pub fn from_slug(slug: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|vendor| vendor.slug() == slug)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Amd => "AMD",
            Self::Intel => "Intel",
            Self::Hygon => "Hygon",
            Self::Other => "Other",
        }
    }
}

/// One stepping. It displays as its slug, such as `amd-19-21-0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signature {
    pub vendor: Vendor,
    pub family: u16,
    pub model: u8,
    pub stepping: u8,
}

impl Signature {
    pub const LAST_FAMILY: u16 = 0xf + 0xff;
    pub const LAST_STEPPING: u8 = 0xf;

    /// From leaf 1's EAX, as Linux reads it, so that it agrees with `/proc/cpuinfo`.
    pub fn from_eax(vendor: Vendor, eax: u32) -> Self {
        let nibble = |at: u32| (eax >> at & 0xf) as u8;
        let extended_family = if nibble(8) == 0xf { (eax >> 20 & 0xff) as u16 } else { 0 };
        let family = u16::from(nibble(8)) + extended_family;
        let model = if family >= 6 { nibble(16) << 4 | nibble(4) } else { nibble(4) };
        Self { vendor, family, model, stepping: nibble(0) }
    }

    /// Whether this is one of AMD's Zen cores. They start with family 17h, and a family that has
    /// no name yet is not assumed to be one. Hygon's licensed cores do not count.
    pub fn is_zen(self) -> bool {
        self.vendor == Vendor::Amd && matches!(self.family, 0x17 | 0x19 | 0x1a)
    }

    /// Accepts either case, and numbers without their leading zero.
    pub fn from_slug(slug: &str) -> Option<Self> {
        let slug = slug.to_ascii_lowercase();
        let [vendor, family, model, stepping] = *slug.split('-').collect::<Vec<_>>() else {
            return None;
        };
        let hex = |digits: &str, last: u16| {
            let number = u16::from_str_radix(digits, 16).ok();
            number.filter(|&number| number <= last && !digits.starts_with('+'))
        };
        Some(Self {
            vendor: Vendor::from_slug(vendor)?,
            family: hex(family, Self::LAST_FAMILY)?,
            model: hex(model, 0xff)? as u8,
            stepping: hex(stepping, Self::LAST_STEPPING.into())? as u8,
        })
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { vendor, family, model, stepping } = self;
        write!(f, "{}-{family:02x}-{model:02x}-{stepping:x}", vendor.slug())
    }
}
