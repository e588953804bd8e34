//! Pages. Each handler sits beside its template's struct.

pub(super) mod about;
mod candidates;
mod citable;
mod cite;
mod cohorts;
mod compare;
mod controls;
mod feed;
mod fix;
mod fixed;
pub(super) mod forms;
mod home;
mod live;
pub(super) mod lookup;
mod message;
mod offers;
mod pager;
mod run;
mod run_list;
mod sitemap;
mod snapshot;

pub(super) use self::citable::Citable;
pub(super) use self::cite::cite;
pub(super) use self::controls::Frozen;
pub(super) use self::feed::feed;
pub(super) use self::fix::fix;
pub(super) use self::fixed::{assets_version, fixed};
pub(super) use self::live::draw;
pub(super) use self::message::error;
pub(super) use self::sitemap::sitemap;
