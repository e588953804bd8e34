//! What every page says alike: each phrase is built here, once.

mod contribution;
mod dependence;
mod extents;
mod headline;
pub(super) mod naming;
mod phrases;
mod span;
mod statement;

pub(crate) use self::contribution::what_it_added;
pub(super) use self::dependence::slowdowns;
pub(super) use self::extents::Extent;
pub(crate) use self::headline::{Headline, confidence};
pub(crate) use self::naming::family_title;
pub(crate) use self::phrases::{
    allocator_marks, capitalised, counted, listed, listed_up_to, paragraph, times,
};
pub(crate) use self::span::Span;
pub(super) use self::span::plain;
pub(crate) use self::statement::Statement;
