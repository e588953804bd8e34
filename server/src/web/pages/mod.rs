//! A page is one file, whose handler returns it. `citable` and `surveyed` have what several pages
//! share.

pub(super) mod about;
pub(super) mod case;
mod choices;
mod citable;
pub(super) mod cite;
pub(super) mod compare;
pub(super) mod cpus;
pub(super) mod delete;
pub(super) mod family;
pub(super) mod feed;
pub(super) mod fix;
mod fixed;
pub(super) mod home;
pub(super) mod libc;
mod links;
pub(super) mod lookup;
mod message;
mod offers;
pub(super) mod overview;
mod pager;
pub(super) mod run;
pub(super) mod snapshot;
pub(super) mod stepping;
mod surveyed;
pub(super) mod thresholds;
pub(super) mod trial;
pub(super) mod trials;

pub(super) use self::fixed::{assets_version, fixed};
pub(super) use self::message::error;
