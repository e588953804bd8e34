use serde::{Deserialize, Serialize};

/// A piece of a sentence.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Span {
    Text(String),
    /// Text that stays on one line.
    Unbroken(String),
    Link {
        text: String,
        href: String,
    },
}

impl Span {
    pub(crate) fn text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Unbroken(text) | Self::Link { text, .. } => text,
        }
    }
}

/// A sentence without its links.
pub(in crate::document) fn plain(spans: &[Span]) -> String {
    spans.iter().map(Span::text).collect()
}
