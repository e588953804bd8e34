//! What a side of a trial is. Every string here is checked when it is read, so a side can hold
//! no path, and its words are safe in a page and, without quotes, in a shell command.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::case::Function;
use crate::limits::{FILE_NAME_CHARS, TUNABLES_CHARS};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = TrialSide))]
pub enum Side {
    /// The machine's own C library, which the report's `system.libc` describes.
    Libc {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tunables: Option<Tunables>,
    },
    /// A glibc from a folder, known by the GNU build id of its `libc.so.6`.
    Build { build_id: Digest },
    /// A C or assembly file that the volunteer compiled.
    File { name: FileName, sha256: Digest },
    /// One of the client's own loops.
    Loop { name: Loop },
}

impl Side {
    pub const LIBC: Self = Self::Libc { tunables: None };

    /// Whether what this side does depends on the libc build of the machine.
    pub fn is_libc(&self) -> bool {
        matches!(self, Self::Libc { .. })
    }

    /// All that makes it the same side on two machines. A file may be renamed.
    pub(super) fn identity(&self) -> String {
        match self {
            Self::Libc { tunables: None } => "libc".to_owned(),
            Self::Libc { tunables: Some(tunables) } => format!("libc {tunables}"),
            Self::Build { build_id } => format!("build {build_id}"),
            Self::File { sha256, .. } => format!("file {sha256}"),
            Self::Loop { name } => format!("loop {}", name.name()),
        }
    }
}

/// The side's name, which is also its argument to `offsetbench trial`. A build's folder is not
/// recorded, so its name stands for a folder that holds that build.
impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Libc { tunables: None } => f.write_str("libc"),
            Self::Libc { tunables: Some(tunables) } => write!(f, "libc:{tunables}"),
            Self::Build { build_id } => write!(f, "glibc-{}", &build_id.0[..Digest::FEWEST_DIGITS]),
            Self::File { name, .. } => name.fmt(f),
            Self::Loop { name } => f.write_str(name.name()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = TrialLoop))]
pub enum Loop {
    /// Ordinary stores from the widest vector registers that pay on the CPU.
    Vector,
    RepMovsb,
    RepStosb,
    /// Non-temporal stores, one page at a time.
    OnePage,
    /// Non-temporal stores to two or four pages in turn, as glibc makes them.
    TwoPages,
    FourPages,
}

impl Loop {
    /// The loops that can stand for `function`.
    pub fn all_for(function: Function) -> &'static [Self] {
        match function {
            Function::Memcpy => {
                &[Self::Vector, Self::RepMovsb, Self::OnePage, Self::TwoPages, Self::FourPages]
            }
            Function::Memset => &[Self::Vector, Self::RepStosb, Self::OnePage],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Vector => "vector",
            Self::RepMovsb => "rep-movsb",
            Self::RepStosb => "rep-stosb",
            Self::OnePage => "one-page",
            Self::TwoPages => "two-pages",
            Self::FourPages => "four-pages",
        }
    }
}

/// A value for `GLIBC_TUNABLES`. It is kept sorted by name, so that the order in which someone
/// typed the settings does not make another trial.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Tunables(String);

impl Tunables {
    /// Each name, with its value.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.split(':').filter_map(|setting| setting.split_once('='))
    }
}

impl TryFrom<String> for Tunables {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.len() > TUNABLES_CHARS {
            return Err(format!("the tunables are longer than {TUNABLES_CHARS} characters"));
        }
        // Of two values for one name, glibc takes the later, and so does the map.
        let mut by_name = BTreeMap::new();
        for setting in text.split(':') {
            let (name, value) = setting.split_once('=').unwrap_or_default();
            if !(name.starts_with("glibc.") && is_word(name, "._") && is_word(value, "_,-")) {
                return Err("tunables must be written glibc.NAME=VALUE, with colons between \
                            them, as in glibc.cpu.x86_rep_movsb_threshold=65536"
                    .to_owned());
            }
            by_name.insert(name, setting);
        }
        Ok(Self(Vec::from_iter(by_name.into_values()).join(":")))
    }
}

/// The name of a `.c` or `.S` file, without its folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FileName(String);

impl FileName {
    /// Shortens a long name, and puts `_` for each character that a name may not hold. `None` if
    /// it is not the name of a `.c` or `.S` file.
    pub fn lossy(name: &str) -> Option<Self> {
        let (stem, extension) = name.rsplit_once('.')?;
        if !["c", "S"].contains(&extension) {
            return None;
        }
        let allowed = |(index, character): (usize, char)| match character {
            '.' | '-' if index > 0 => character,
            _ if character.is_ascii_alphanumeric() => character,
            _ => '_',
        };
        let room = FILE_NAME_CHARS - ".c".len();
        let stem: String = stem.chars().enumerate().map(allowed).take(room).collect();
        Some(Self(format!("{stem}.{extension}")))
    }
}

impl TryFrom<String> for FileName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::lossy(&name).filter(|checked| checked.0 == name).ok_or_else(|| {
            format!(
                "a file's name must end in .c or .S, and have at most {FILE_NAME_CHARS} letters, \
                 digits, dots, dashes and underscores"
            )
        })
    }
}

/// A hash or a build id, in lowercase hex.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = HexDigest))]
pub struct Digest(String);

impl Digest {
    const FEWEST_DIGITS: usize = 8;
    const MOST_DIGITS: usize = 64;

    pub fn sha256_of(bytes: &[u8]) -> Self {
        Self(hex::encode(Sha256::digest(bytes)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Digest {
    type Error = String;

    fn try_from(digits: String) -> Result<Self, String> {
        let (fewest, most) = (Self::FEWEST_DIGITS, Self::MOST_DIGITS);
        let is_hex = digits.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        if !is_hex || !(fewest..=most).contains(&digits.len()) {
            return Err(format!("a hash must be {fewest} to {most} lowercase hex digits"));
        }
        Ok(Self(digits))
    }
}

/// Whether `text` is made of letters, digits and `punctuation` alone.
fn is_word(text: &str, punctuation: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

impl fmt::Display for Tunables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
