//! How glibc chooses a way to copy or fill by size, and which thresholds each release starts with.
//!
//! This follows `sysdeps/x86/dl-cacheinfo.h`, `cpu-features.c` and the two
//! `*-vec-unaligned-erms.S` files, for buffers that do not overlap.

mod defaults;
mod hardware;
mod release;
mod strategy;

pub use hardware::Hardware;
pub use release::Release;
pub use strategy::{Strategy, Way};
