//! What the client keeps in `$XDG_STATE_HOME/offsetbench`:
//!
//! - `server`: the address that the installer came from
//! - `reports/ID.json`
//! - `keys/SERVER`: one random key for each server
//! - `published/ID@SERVER`: a run that was sent with that server's key, and its delete token
//! - `moved/SERVER`: the address that this site has moved to
//! - `told/HINT`: a hint that is not given again
//!
//! A move renames nothing. Keys and records stay under the address that they began with, so a
//! move cannot be half done, and a mistaken one can be corrected.

mod files;
mod folder;
mod keys;
mod moves;
mod publications;

pub(crate) use self::files::write_whole;
pub(crate) use self::folder::State;
pub(crate) use self::keys::{Key, KeyFile};
pub(crate) use self::publications::{Publication, PublicationStatus};
