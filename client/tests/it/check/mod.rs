//! `offsetbench check`, on the C programs in `tests/programs`. Nearly all of these pass `--window`,
//! so they hold on any CPU, and they ask what was seen and not how much, so they hold on a busy one.
//! The arithmetic is tested on made-up samples, and the accuracy by the benchmark.

mod attaching;
mod cures;
mod following;
mod host;
mod keeping;
mod languages;
mod messages;
mod paths;
mod stacks;
mod unnoticed;
mod whole_calls;
mod workshop;
