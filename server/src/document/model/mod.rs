//! What a document is made of. Snapshots store the types that derive `Serialize` for ever: a field
//! may be added with a default, but none may change its meaning or go.

mod blocks;
mod grid;
pub(crate) mod released;
mod span;

pub(super) use self::blocks::PageLink;
pub(crate) use self::blocks::{Block, Document, Section};
pub(crate) use self::grid::{Grid, GridRow};
pub(crate) use self::span::Span;
pub(super) use self::span::plain;
