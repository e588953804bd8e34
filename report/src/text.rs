use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::limits::TEXT_CHARS;

/// A short string that is safe to store and to print: no NUL, escape or direction override.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Text(String);

impl Text {
    /// Replaces what is not printable and cuts what is too long.
    pub fn lossy(text: &str) -> Self {
        Self(printable(text.trim()).chars().take(TEXT_CHARS).collect())
    }
}

/// Replaces each character that could steer a terminal, line breaks included, with `?`.
pub fn printable(text: &str) -> String {
    text.replace(steers_terminals, "?")
}

/// UTF-8, or the UTF-16 that Windows tools write, without a byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().map(Cow::Owned)
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).ok().map(Cow::Borrowed),
    }
}

fn steers_terminals(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

impl TryFrom<String> for Text {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.chars().count() > TEXT_CHARS {
            return Err(format!("longer than the limit of {TEXT_CHARS} characters"));
        }
        match text.chars().find(|&c| steers_terminals(c)) {
            Some(c) => Err(format!("holds the control character U+{:04X}", c as u32)),
            None => Ok(Self(text)),
        }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
