//! Small steps that many statistics share.

use std::collections::BTreeMap;

/// Keeps the order within each group.
pub(super) fn grouped<K: Ord, V>(pairs: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<K, Vec<V>>::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}

/// A tie goes to the greatest value, so that every replica chooses alike.
pub(super) fn commonest<T: Ord>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let groups = grouped(values.into_iter().map(|value| (value, ())));
    groups.into_iter().max_by_key(|(_, same)| same.len()).map(|(value, _)| value)
}

/// A key that sorts "6.8" before "6.12".
pub(crate) fn natural_order(text: &str) -> (String, String) {
    let characters: Vec<char> = text.chars().collect();
    let mut padded = String::new();
    for part in characters.chunk_by(|one, next| one.is_ascii_digit() && next.is_ascii_digit()) {
        let part = String::from_iter(part);
        if part.starts_with(|first: char| first.is_ascii_digit()) {
            padded += &format!("{part:0>10}");
        } else {
            padded += &part;
        }
    }
    (padded, text.to_owned())
}
