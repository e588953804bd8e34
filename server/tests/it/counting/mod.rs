//! How runs become claims, and that every form of a page makes the same ones.

mod feed;
mod misleading;
mod random;
mod rules;
mod shoulders;
