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
    /// The families that both AMD and Intel have used.
    pub const SHARED_FAMILIES: &[u16] = &[0x0f, 0x12];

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

    /// From CPUID's vendor string as people write it.
    pub fn from_any_case(word: &str) -> Option<Self> {
        let is_it = |vendor: &Self| vendor.id().is_some_and(|id| id.eq_ignore_ascii_case(word));
        Self::ALL.iter().copied().find(is_it)
    }

    /// From the first word of the company's name. "AMD64" is no sign of AMD, but only Windows on
    /// an Intel says "Intel64".
    pub(super) fn from_company(word: &str) -> Option<Self> {
        let is = |name: &str| name.eq_ignore_ascii_case(word);
        if is("AMD") || is("Advanced") {
            Some(Self::Amd)
        } else if is("Intel") || is("Intel64") {
            Some(Self::Intel)
        } else {
            is("Hygon").then_some(Self::Hygon)
        }
    }

    /// Whose x86-64 CPUs have this family, if only one vendor's do.
    pub fn of_family(family: u16) -> Option<Self> {
        match family {
            0x06 | 0x13 => Some(Self::Intel),
            0x10 | 0x11 | 0x14..=0x17 | 0x19 | 0x1a => Some(Self::Amd),
            0x18 => Some(Self::Hygon),
            _ => None,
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
    pub(super) const LAST_FAMILY: u16 = 0xf + 0xff;
    pub(super) const LAST_STEPPING: u8 = 0xf;

    /// From leaf 1's EAX, as Linux reads it, so that it agrees with `/proc/cpuinfo`.
    pub(super) fn from_eax(vendor: Vendor, eax: u32) -> Self {
        let nibble = |at: u32| (eax >> at & 0xf) as u8;
        let extended_family = if nibble(8) == 0xf { (eax >> 20 & 0xff) as u16 } else { 0 };
        let family = u16::from(nibble(8)) + extended_family;
        let model = if family >= 6 { nibble(16) << 4 | nibble(4) } else { nibble(4) };
        Self { vendor, family, model, stepping: nibble(0) }
    }

    /// From a number that may be leaf 1's EAX. `None` unless it has the shape of a signature from
    /// 2008 or later, in a family that tells the vendor.
    pub fn from_leaf_1(eax: u32) -> Option<Self> {
        const RESERVED: u32 = 0xf000_f000;
        let (extended_family, base_family) = (eax >> 20, eax >> 8 & 0xf);
        let is_shaped = eax & RESERVED == 0
            && eax > 0xffff
            && (base_family == 0xf || (base_family == 6 && extended_family == 0));
        let signature = Self::from_eax(Vendor::Other, eax);
        let vendor = Vendor::of_family(signature.family).filter(|_| is_shaped)?;
        Some(Self { vendor, ..signature })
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
