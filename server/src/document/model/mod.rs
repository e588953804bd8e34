//! What a document is made of.

mod blocks;
mod grid;
mod span;

pub(super) use self::blocks::PageLink;
pub(crate) use self::blocks::{Block, Document, Section};
pub(crate) use self::grid::{Grid, GridRow};
pub(crate) use self::span::Span;
pub(super) use self::span::plain;
