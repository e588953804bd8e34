//! Text with links in it.

/// A piece of a sentence.
#[derive(Clone, PartialEq)]
pub(crate) enum Span {
    Text(String),
    Link { text: String, href: String },
}

impl Span {
    pub(crate) fn text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Link { text, .. } => text,
        }
    }
}

/// A sentence without its links.
pub(in crate::document) fn plain(spans: &[Span]) -> String {
    spans.iter().map(Span::text).collect()
}
