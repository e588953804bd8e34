//! Prints what a program may rely on in this crate, one promise a line, from rustdoc's JSON.
//! `scripts/check-api` holds the lines of each release against today's.

use std::collections::BTreeSet;
use std::error::Error;
use std::{env, fs};

use rustdoc_types::{Attribute, Crate, Id, Item, ItemEnum, StructKind, VariantKind};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("usage: api_listing RUSTDOC.json")?;
    let documented: Crate = serde_json::from_slice(&fs::read(&path)?)?;
    let api = public_api::Builder::from_rustdoc_json(path).omit_blanket_impls(true).build()?;
    for item in api.items() {
        println!("{item}");
        if let Some(members) = documented.index.get(&item.id()).and_then(all_members) {
            let names: BTreeSet<_> =
                members.iter().filter_map(|id| documented.index[id].name.as_deref()).collect();
            println!("{item} has only {names:?}");
        }
    }
    Ok(())
}

/// The fields or variants of a type that a program can build or match whole. One more would break
/// that program, though it takes no line away.
fn all_members(item: &Item) -> Option<&[Id]> {
    if item.attrs.contains(&Attribute::NonExhaustive) {
        return None;
    }
    match &item.inner {
        ItemEnum::Enum(it) => Some(&it.variants),
        ItemEnum::Struct(it) => match &it.kind {
            StructKind::Plain { fields, has_stripped_fields: false } => Some(fields),
            StructKind::Unit => Some(&[]),
            // A tuple's own line names all of its fields.
            StructKind::Plain { .. } | StructKind::Tuple(_) => None,
        },
        ItemEnum::Variant(it) => match &it.kind {
            VariantKind::Struct { fields, .. } => Some(fields),
            VariantKind::Plain => Some(&[]),
            VariantKind::Tuple(_) => None,
        },
        ItemEnum::Trait(it) => Some(&it.items),
        _ => None,
    }
}
