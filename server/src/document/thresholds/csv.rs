//! The CSV of `/thresholds`.

use offsetbench_report::Size;
use offsetbench_report::render::{Cell, Table};

use crate::cohort::{Identity, ThresholdCount, ThresholdRow, ValueAdvice};

const THRESHOLD_COLUMNS: &str = "family stepping platform threshold current advice reason suggested \
                                 gain loss advice_machines advice_networks worst_microcode \
                                 measured_from measured_to measured_machines measured_networks \
                                 machines networks";

pub(in crate::document) fn sheet(families: &[ThresholdRow]) -> Table {
    Table::new(&THRESHOLD_COLUMNS.split(' ').collect::<Vec<_>>(), threshold_rows(families))
}

/// One row for each cohort, platform, threshold and value of it.
fn threshold_rows(families: &[ThresholdRow]) -> Vec<Vec<Cell>> {
    let slug = |row: &ThresholdRow| match &row.identity {
        Identity::Family(slug) => slug.clone(),
        Identity::Stepping(signature) => signature.to_string(),
        _ => String::new(),
    };
    let mut rows = Vec::new();
    for family in families {
        let steppings = family.steppings.iter().map(|stepping| (slug(stepping), stepping));
        for (stepping, cohort) in [(String::new(), family)].into_iter().chain(steppings) {
            for count in &cohort.counts {
                for value in &count.values {
                    let names = [&slug(family), &stepping, cohort.platform.key()].map(Cell::text);
                    rows.push([names.into(), threshold_cells(count, value)].concat());
                }
            }
        }
    }
    rows
}

fn threshold_cells(count: &ThresholdCount, value: &ValueAdvice) -> Vec<Cell> {
    let bytes = |size: Option<Size>| Cell::number(size.map(|Size(bytes)| bytes));
    let measured = count.measured.as_ref();
    let worst = value.worst.as_ref().map(|(stepping, microcode)| format!("{stepping} {microcode}"));
    vec![
        Cell::text(count.kind.key()),
        bytes(value.current),
        Cell::text(value.advice.key()),
        Cell::text(value.reason.key()),
        bytes(value.suggested),
        Cell::number(value.gain),
        Cell::number(value.loss),
        Cell::number(Some(value.machines)),
        Cell::number(Some(value.networks)),
        Cell::text(worst.unwrap_or_default()),
        bytes(measured.map(|crossover| crossover.range.first())),
        bytes(measured.map(|crossover| crossover.range.last())),
        Cell::number(measured.map(|crossover| crossover.machines)),
        Cell::number(measured.map(|crossover| crossover.networks)),
        Cell::number(Some(count.machines)),
        Cell::number(Some(count.networks)),
    ]
}
