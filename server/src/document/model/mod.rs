//! What a document is made of.

mod blocks;
mod grid;

pub(crate) use self::blocks::{Block, Document, Section};
pub(super) use self::blocks::{Letter, PageLink};
pub(crate) use self::grid::{Grid, GridRow};
