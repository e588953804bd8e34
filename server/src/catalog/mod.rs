//! Keeps what is worked out from the stored runs in step with the database.

mod index;
pub(crate) mod news;
pub(crate) mod rederive;

pub(crate) use self::index::{Catalog, Generation};
