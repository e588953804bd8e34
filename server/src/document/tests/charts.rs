//! Which lines a chart has, and what it says of them.

use super::{Sample, has};
use crate::builder::{Run, VERMEER_B0, VERMEER_B2};
use crate::cohort::Subject;

#[test]
fn a_strip_counts_its_machines_and_not_its_sample() {
    let mut sample = Sample::default();
    sample.add(45, &[Run::affected(VERMEER_B0)]).add_lab(10, &[Run::clean(VERMEER_B2)]);
    let labels = sample.page(Subject::Overview).select("overview", "text").join("\n");
    has(&labels, "\naffected: 45 machines\n");
    has(&labels, "\nnot affected: 10 machines\n");
}
