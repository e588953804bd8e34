//! The names of series that the site prints, such as "Ryzen 5000 desktop".

use std::collections::HashMap;
use std::sync::LazyLock;

use offsetbench_report::cpu::Signature;

use super::rules::rules;
use super::tsv::rows;
use super::vouching::known_steppings;
use super::words::squashed;

/// No name of a series is longer, in bytes.
const LONGEST_NAME: usize = 100;

/// The name that people know, such as "Ryzen 5000 desktop, such as the 5900X".
pub(crate) fn known_as(signature: Signature) -> Option<&'static str> {
    let slug = signature.to_string();
    static SERIES: LazyLock<Vec<[&str; 2]>> =
        LazyLock::new(|| rows(include_str!("../../data/series.tsv")).collect());
    SERIES.iter().find(|[start, _]| slug.starts_with(start)).map(|&[_, name]| name)
}

/// The steppings of the series or naming rule whose whole name is `text`, each beside that name.
pub(crate) fn series_named(text: &str) -> impl Iterator<Item = (&'static str, Signature)> {
    static BY_NAME: LazyLock<HashMap<String, Vec<(&str, Signature)>>> = LazyLock::new(|| {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for &signature in known_steppings() {
            let Some(whole) = known_as(signature) else { continue };
            let name = whole.split(", such as").next().unwrap_or(whole);
            for spelling in [whole, name] {
                by_name.entry(squashed(spelling)).or_default().push((name, signature));
            }
        }
        for rule in rules() {
            let steppings = rule.signatures.iter().map(|&signature| (rule.name, signature));
            by_name.entry(squashed(rule.name)).or_default().extend(steppings);
        }
        by_name
    });
    let key = if text.len() <= LONGEST_NAME { squashed(text) } else { String::new() };
    let without_company = key.trim_start_matches("amd").trim_start_matches("intel");
    BY_NAME.get(without_company).into_iter().flatten().copied()
}
