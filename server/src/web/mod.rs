//! HTTP. Handlers parse, call and answer: they hold no SQL and no statistics.

mod address;
mod api;
mod app;
mod body;
mod builds;
mod cache;
mod client;
mod error;
mod export;
mod installer;
pub(crate) mod limits;
mod metrics;
mod middleware;
mod pages;
mod parameters;
mod proxies;
mod rendered;
mod router;
mod shares;
mod summaries;
pub(crate) mod tidy;
mod visit;
mod withdrawal;

pub(crate) use self::app::App;
pub(crate) use self::router::{metrics_router, router};
