//! What a document is made of.

mod blocks;
mod grid;
mod map;

pub(crate) use self::blocks::{Block, Document, Section};
pub(super) use self::blocks::{Mail, PageLink};
pub(crate) use self::grid::{Grid, GridRow};
pub(super) use self::map::{MapCell, RatioMap};
