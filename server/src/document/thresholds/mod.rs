//! `/thresholds`: the way that a named glibc takes at each size, beside the fastest way. The pages
//! of a family and a stepping repeat their part of it. It proposes no change, only trials.

mod page;
mod picture;
mod tables;
mod trials;
mod words;
