//! Distances, sizes and rates, and ranges of them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// (destination - source) mod 4096. Also an offset within a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u64")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Distance(u16);

impl Distance {
    /// How many distances there are.
    pub const COUNT: usize = 4096;
    pub const ZERO: Self = Self(0);

    pub const fn wrapping(bytes: i64) -> Self {
        Self(bytes.rem_euclid(Self::COUNT as i64) as u16)
    }

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT as u16).map(Self)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn plus(self, bytes: i64) -> Self {
        Self::wrapping(self.0 as i64 + bytes)
    }

    /// How far `later` lies past this distance, going up and around the page.
    pub(crate) const fn steps_to(self, later: Self) -> usize {
        later.plus(-(self.0 as i64)).index()
    }
}

impl TryFrom<u64> for Distance {
    type Error = String;

    fn try_from(bytes: u64) -> Result<Self, String> {
        if bytes < Self::COUNT as u64 {
            Ok(Self(bytes as u16))
        } else {
            Err(format!("{bytes} is past the limit of {}", Self::COUNT - 1))
        }
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Adjacent slow distances, first and last included. `[4064, 15]` wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = Vec<u16>))]
pub struct Window(pub Distance, pub Distance);

impl Window {
    pub const fn new(first: Distance, last: Distance) -> Self {
        Self(first, last)
    }

    pub const fn first(self) -> Distance {
        self.0
    }

    /// Below [`first`](Self::first) when the window wraps.
    pub const fn last(self) -> Distance {
        self.1
    }

    pub fn width(self) -> usize {
        self.position(self.last()) + 1
    }

    pub fn contains(self, distance: Distance) -> bool {
        self.position(distance) < self.width()
    }

    pub fn middle(self) -> Distance {
        self.first().plus(self.width() as i64 / 2)
    }

    pub fn distances(self) -> impl Iterator<Item = Distance> + Clone {
        (0..self.width() as i64).map(move |step| self.first().plus(step))
    }

    /// With `margin` more distances on each side, up to the whole page.
    pub fn widened(self, margin: usize) -> Self {
        let margin = margin.min((Distance::COUNT - self.width()) / 2) as i64;
        Self::new(self.first().plus(-margin), self.last().plus(margin))
    }

    fn position(self, distance: Distance) -> usize {
        self.first().steps_to(distance)
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.first(), self.last())
    }
}

/// Bytes in one copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Size(pub u64);

impl Size {
    /// glibc's value for a threshold that is never reached.
    pub const NEVER: Self = Self(u64::MAX);

    pub const fn kib(count: u64) -> Self {
        Self(count << 10)
    }

    pub const fn mib(count: u64) -> Self {
        Self(count << 20)
    }

    /// Whether a threshold of this size lies past every address space, as a tunable's largest does.
    pub const fn is_never(self) -> bool {
        self.0 >= 1 << 56
    }

    pub const fn bytes(self) -> usize {
        self.0 as usize
    }

    /// For a narrow table or a command: "2112", "32K", "192M" or "never". It is never rounded.
    pub fn short(self) -> String {
        self.to_string().replace("iB", "").replace(" B", "").replace(' ', "")
    }
}

/// Exact, never rounded: "64 KiB", but "65535 B". One that [`Size::is_never`] reads "never".
impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_never() {
            return f.pad("never");
        }
        let (shift, unit) = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
            .into_iter()
            .find(|(shift, _)| self.0 > 0 && self.0.trailing_zeros() >= *shift)
            .unwrap_or((0, "B"));
        f.pad(&format!("{} {unit}", self.0 >> shift))
    }
}

/// Sizes in bytes, first and last included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = Vec<u64>))]
pub struct SizeRange(pub Size, pub Size);

impl SizeRange {
    pub const fn new(first: Size, last: Size) -> Self {
        Self(first, last)
    }

    pub const fn first(self) -> Size {
        self.0
    }

    pub const fn last(self) -> Size {
        self.1
    }

    /// The size just below the range and the size just above it.
    pub fn neighbours(self) -> [Size; 2] {
        let (Size(first), Size(last)) = (self.first(), self.last());
        [Size(first.saturating_sub(1)), Size(last.saturating_add(1))]
    }

    pub fn contains(self, size: Size) -> bool {
        (self.first()..=self.last()).contains(&size)
    }

    /// Such as "16K..256K".
    pub fn short(self) -> String {
        format!("{}..{}", self.first().short(), self.last().short())
    }
}

impl fmt::Display for SizeRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.first().bytes(), self.last().bytes())
    }
}

/// MB/s: 10^6 bytes a second, each copied byte counted once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Rate(pub u32);

impl Rate {
    /// Rounded to three significant digits, and at least 1.
    pub fn rounded(mb_per_s: f64) -> Self {
        let exact = mb_per_s.clamp(1.0, 4e9);
        let digits = (exact as u32).max(1).ilog10() + 1;
        let step = f64::from(10u32.pow(digits.saturating_sub(3)));
        let rounded = (exact / step).round() * step;
        Self((rounded as u32).max(1))
    }

    /// How many times faster than `other`.
    pub fn over(self, other: Self) -> f64 {
        f64::from(self.0) / f64::from(other.0.max(1))
    }

    pub fn gb_per_s(self) -> f64 {
        f64::from(self.0) / 1000.0
    }
}

/// In GB/s, without the unit.
impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = match self.0 {
            ..1_000 => 3,
            1_000..10_000 => 2,
            10_000..100_000 => 1,
            100_000.. => 0,
        };
        f.pad(&format!("{:.decimals$}", self.gb_per_s()))
    }
}
