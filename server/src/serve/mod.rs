//! Runs the site: its connections, its log and its upkeep.

mod allocator;
mod connection;
mod listener;
mod logging;
mod merging;
mod paced;
mod upkeep;

pub(crate) use self::allocator::return_large_blocks;
pub(crate) use self::listener::serve;
pub(crate) use self::logging::start_logging;
