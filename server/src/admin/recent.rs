//! `recent`: the latest uploads, with what an operator needs to decide whether to hide one.

use std::io::{Write, stdout};
use std::sync::Arc;

use anyhow::Result;
use offsetbench_report::cpu::Signature;
use offsetbench_report::{Summary, Topic, visible};

use crate::catalog::Catalog;
use crate::cohort::{Confidence, Index, RunOutcome};
use crate::db::{Db, RecentRun};
use crate::visitor::cores::Cores;

pub(crate) async fn recent(db: &Db, count: u32) -> Result<()> {
    let runs = db.recent_runs(count).await?;
    if runs.is_empty() {
        return Ok(writeln!(stdout(), "No run is stored.")?);
    }
    let catalog = Catalog::new(db.clone(), Arc::new(Cores::of_this_machine()));
    catalog.sync().await?;
    let describe = move |index: &Index| Vec::from_iter(runs.iter().map(|run| row(run, index)));
    let header = ["RUN", "UPLOADED", "CPU", "NETWORK'S RUNS", "BRAND", "ODD"].map(String::from);
    let mut rows = vec![header];
    rows.extend(catalog.read(describe).await);

    let brand_width = rows.iter().map(|[.., brand, _]| brand.chars().count()).max().unwrap_or(0);
    let mut out = stdout().lock();
    for [id, uploaded, cpu, from_network, brand, odd] in rows {
        let line = format!(
            "{id:36}  {uploaded:10}  {cpu:13}  {from_network:>14}  {brand:brand_width$}  {odd}"
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

fn row(run: &RecentRun, index: &Index) -> [String; 6] {
    let mut oddities = Vec::new();
    if run.hidden {
        oddities.push("hidden".to_owned());
    }
    if run.is_unreadable {
        oddities.push("its stored report is unreadable".to_owned());
    }
    oddities.extend(run.exclusion.iter().map(|why| format!("not counted: {why}")));
    oddities.extend(run.copy_of.map(|original| format!("a copy of {original}")));
    let (slug, brand) = match serde_json::from_str::<Summary>(&run.summary) {
        Ok(summary) => {
            oddities.extend(dissent(&summary, index));
            (summary.cpu.slug, summary.cpu.brand.unwrap_or_default())
        }
        Err(_) => {
            oddities.push("its summary is unreadable".into());
            (String::new(), String::new())
        }
    };
    [
        run.id.to_string(),
        run.uploaded_on.clone(),
        slug,
        run.runs_from_network.to_string(),
        visible(&brand).into_owned(),
        oddities.join("; "),
    ]
}

/// Only the `cpu` verdict is held against the stepping's: the others rightly differ with the libc
/// and the kernel.
fn dissent(summary: &Summary, index: &Index) -> Option<String> {
    let stepping = index.stepping_counts(Signature::from_slug(&summary.cpu.slug)?);
    let count = stepping.on(summary.cpu.platform)?.count(Topic::Cpu);
    let claim = count.claim.as_ref()?;
    let (own, theirs) = match (RunOutcome::of(&summary.verdicts.cpu), claim.leader()?.value) {
        (RunOutcome::Affected, RunOutcome::Clean) => ("affected", "not affected"),
        (RunOutcome::Clean, RunOutcome::Affected) => ("not affected", "affected"),
        _ => return None,
    };
    (claim.confidence == Confidence::Confirmed && count.decisive().is_none())
        .then(|| format!("{own}, against a cohort confirmed as {theirs}"))
}
