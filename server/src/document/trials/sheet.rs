//! A trial's CSV: one row for each CPU, case and change that some machine found.

use offsetbench_report::render::{Cell, Table};

use crate::cohort::TrialResults;

const COLUMNS: &str = "family stepping platform libc size distance use outcome change ratio \
                       machines networks votes";

pub(crate) fn trial_sheet(trial: &TrialResults) -> Table {
    let mut lines = Vec::new();
    for row in &trial.rows {
        for pooled in &row.cases {
            for result in &pooled.claim.shares {
                lines.push(vec![
                    Cell::text(row.signature.family_slug()),
                    Cell::text(row.signature),
                    Cell::text(row.platform.key()),
                    Cell::text(row.builds.join("; ")),
                    Cell::number(Some(pooled.case.size.0)),
                    Cell::number(Some(pooled.case.distance)),
                    Cell::text(pooled.case.usage.key()),
                    Cell::text(pooled.outcome()),
                    Cell::text(result.value.key()),
                    Cell::number(Some(result.ratio())),
                    Cell::number(Some(result.support.machines)),
                    Cell::number(Some(result.support.networks)),
                    Cell::number(Some(result.votes)),
                ]);
            }
        }
    }
    Table::new(&Vec::from_iter(COLUMNS.split(' ')), lines)
}
