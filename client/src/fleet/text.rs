//! The labels and footnotes that both text tables share.

use std::collections::BTreeSet;

use super::host::HostCure;

/// The slug of a masked CPU names some other CPU.
pub(super) fn stepping_label(slug: &str, is_masked: bool) -> &str {
    if is_masked { "masked" } else { slug }
}

pub(super) fn libc_label(build: Option<&str>, is_altered: bool) -> String {
    let build = build.unwrap_or("unknown");
    if is_altered { format!("{build}, altered") } else { build.to_owned() }
}

/// Cures are too long for a cell, so they stand under the table, each with its cost.
#[derive(Default)]
pub(super) struct Footnotes<'a> {
    cures: Vec<HostCure<'a>>,
}

impl<'a> Footnotes<'a> {
    /// Such as `[1]`, or `-` when there are no cures.
    pub(super) fn marks(&mut self, cures: impl IntoIterator<Item = HostCure<'a>>) -> String {
        let mut numbers = BTreeSet::new();
        for cure in cures {
            let known = self.cures.iter().position(|known| known.setting == cure.setting);
            let index = known.unwrap_or_else(|| {
                self.cures.push(cure);
                self.cures.len() - 1
            });
            self.cures[index].merge(cure);
            numbers.insert(index + 1);
        }
        let marks: String = numbers.iter().map(|number| format!("[{number}]")).collect();
        if marks.is_empty() { "-".into() } else { marks }
    }

    pub(super) fn text(&self) -> String {
        let mut text = String::new();
        for (number, cure) in (1..).zip(&self.cures) {
            let (setting, cost) = (cure.setting, cure.cost_in_words());
            text += &format!("[{number}] GLIBC_TUNABLES={setting}\n    {cost}\n");
        }
        if text.is_empty() { text } else { format!("\n{text}") }
    }
}
