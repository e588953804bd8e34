//! What every page says alike: each phrase is built here, once.

mod contribution;
mod dependence;
pub(super) mod naming;
mod phrases;
mod statement;
mod verdict;

pub(crate) use self::contribution::what_it_added;
pub(crate) use self::naming::family_title;
pub(crate) use self::phrases::{
    allocator_marks, capitalised, counted, listed, listed_up_to, paragraph, times,
};
pub(super) use self::statement::without_link;
pub(crate) use self::statement::{Statement, Tone, Wording};
