//! The steps after sampling, on recorded samples.

mod cures;
mod replay;
mod shares;
mod sites;
