//! Talks to a server. Nothing here prints or touches the state folder.

mod agent;
mod answer;
mod api;
mod failure;
mod forward_proxy;
mod proxy;

pub(crate) use self::api::{Deletion, Presence, Remote, UploadAnswer};
pub(crate) use self::failure::Failure;
