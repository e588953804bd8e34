//! A snapshot's finished files. A snapshot is cited in archives that cannot be edited, so it must say
//! for ever what it said on its first day. It is therefore stored as it is served, with its own
//! style sheet, and no later change to the code can reach it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::packing::{pack, unpack};

/// The names of the files that every snapshot has. Each chart is another, such as `sweep.svg`.
pub(crate) const PAGE: &str = "page.html";
pub(crate) const STYLE: &str = "style.css";
pub(crate) const TEXT: &str = "page.txt";
pub(crate) const CSV: &str = "page.csv";

/// Format 4. It is stored for ever, so its fields must not change.
#[derive(Serialize, Deserialize)]
pub(crate) struct Files {
    /// The site's address when the files were made.
    site: String,
    by_name: BTreeMap<String, String>,
}

impl Files {
    pub(crate) fn new(site: &str) -> Self {
        Self { site: site.into(), by_name: BTreeMap::new() }
    }

    /// Of two files with one name, the first stays.
    pub(crate) fn add(&mut self, name: &str, content: String) {
        self.by_name.entry(name.into()).or_insert(content);
    }

    /// `site` is the site's address today. If the site has moved, the file's links move with it.
    pub(crate) fn get(&self, name: &str, site: &str) -> Option<String> {
        Some(self.by_name.get(name)?.replace(&self.site, site))
    }

    pub(crate) fn pack(&self) -> Vec<u8> {
        pack(&serde_json::to_vec(self).expect("it holds only text"))
    }

    pub(crate) fn unpack(packed: &[u8]) -> Result<Self> {
        Ok(serde_json::from_slice(&unpack(packed)?)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_4_opens_as_it_was_first_written() {
        let stored = br#"{"site":"https://old.example","by_name":{"page.csv":"a","page.html":"b",
            "page.txt":"https://old.example/cpus","style.css":"c"}}"#;
        let files = Files::unpack(&pack(stored)).unwrap();
        let served =
            [CSV, PAGE, TEXT, STYLE].map(|name| files.get(name, "https://new.example").unwrap());
        assert_eq!(served, ["a", "b", "https://new.example/cpus", "c"]);
    }
}
