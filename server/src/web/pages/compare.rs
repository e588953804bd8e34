//! The form that chooses what to compare.

use std::collections::BTreeSet;

use askama::Template;
use offsetbench_report::cpu::{family_name, known_models};

use crate::cohort::{Index, Member};
use crate::web::address::member_key;
use crate::web::rendered::{HTML, Rendered};
use crate::web::{App, limits};

const RECENT_RUNS: usize = 10;
const MOST_STEPPINGS: usize = 300;

pub(super) struct Choices {
    /// Under each heading, values and their labels.
    pub(super) groups: [(&'static str, Vec<(String, String)>); 3],
    /// One value for each list, or an empty one.
    pub(super) chosen: Vec<String>,
}

impl Choices {
    pub(super) fn new(index: &Index, chosen: &[Member]) -> Self {
        let mut steppings: BTreeSet<_> =
            index.measured().into_iter().take(MOST_STEPPINGS).collect();
        let zens = known_models()
            .iter()
            .map(|it| it.first().family_slug())
            .filter(|slug| slug.starts_with("zen"));
        let mut families: BTreeSet<_> =
            steppings.iter().map(|it| it.family_slug()).chain(zens).collect();
        let mut runs = index.newest(None, 0, RECENT_RUNS).0;
        for member in chosen {
            match member {
                Member::Family(slug) => families.extend([slug.clone()]),
                Member::Cpu(signature) => steppings.extend([*signature]),
                Member::Run(id) => {
                    runs.extend(index.find(*id).filter(|_| runs.iter().all(|run| run.id != *id)))
                }
            }
        }
        let families = families
            .into_iter()
            .map(|slug| (family_name(&slug).unwrap_or_default(), Member::Family(slug)));
        let steppings =
            steppings.into_iter().map(|it| (format!("{} ({it})", it.title()), Member::Cpu(it)));
        let runs = runs.into_iter().map(|it| {
            (
                format!("{:.8}, {}, {}", it.id.to_string(), it.signature, it.measured_on),
                Member::Run(it.id),
            )
        });
        let option = |(label, member): (String, Member)| (member_key(&member), label);
        let mut chosen: Vec<_> = chosen.iter().map(member_key).collect();
        chosen.resize(*limits::COMPARED.end(), String::new());
        let groups = [
            ("Families", families.map(option).collect()),
            ("Steppings", steppings.map(option).collect()),
            ("Runs", runs.map(option).collect()),
        ];
        Self { groups, chosen }
    }
}

#[derive(Template)]
#[template(path = "compare.html")]
struct Form {
    choices: Choices,
}

pub(super) async fn render_form(app: &App, first: Option<Member>) -> Rendered {
    let choices = app.catalog.read(move |index| Choices::new(index, first.as_slice())).await;
    Rendered::new(HTML, Form { choices }.to_string())
}
