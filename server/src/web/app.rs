//! The state that all requests share.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use axum::extract::State;
use tokio::sync::Semaphore;

use super::builds::Installer;
use super::cache::PageCache;
use super::error::Problem;
use super::metrics::Metrics;
use super::proxies::Proxies;
use super::rendered::{Rendered, Rendering};
use super::shares::Shares;
use crate::catalog::Catalog;
use crate::config::{Config, PublicUrl, Site};
use crate::db::{Db, DbError};
use crate::visitor::cores::Cores;
use crate::visitor::secrets::NetworkSecret;
use crate::withdrawal::Keeper;

pub(crate) struct App {
    pub(crate) config: Config,
    /// The configured one, or else the address that the server listens on.
    pub(crate) public_url: PublicUrl,
    pub(crate) db: Db,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) cores: Arc<Cores>,
    pub(crate) proxies: Proxies,
    pub(crate) secret: NetworkSecret,
    pub(crate) metrics: Metrics,
    pub(super) keeper: Keeper,
    pub(super) installer: Installer,
    pub(crate) shares: Shares,
    cache: PageCache,
    renderings: Semaphore,
}

pub(super) type Shared = State<Arc<App>>;

impl App {
    pub(crate) async fn start(
        db: Db,
        keeper: Keeper,
        config: Config,
        listening_on: SocketAddr,
    ) -> Result<Arc<Self>> {
        let public_url =
            config.public_url.clone().unwrap_or_else(|| PublicUrl::of_listener(listening_on));
        Site { url: public_url.clone(), operator: config.operator.clone() }.establish();
        let cores = Arc::new(Cores::of_this_machine());
        let catalog = Catalog::new(db.clone(), cores.clone());
        match catalog.sync().await {
            // Requests get 503 until that passes.
            Ok(_) | Err(DbError::Closed | DbError::Unavailable(_)) => {}
            Err(error) => return Err(error).context("cannot load the runs"),
        }
        Ok(Arc::new(Self {
            installer: Installer::new(config.client_dir.clone(), &public_url, config.allow_http)?,
            secret: db.network_secret().await?,
            proxies: Proxies::new(config.trusted_proxy.clone()),
            metrics: Metrics::new(),
            shares: Shares::new(),
            cache: PageCache::new(cores.clone()),
            renderings: Semaphore::new(2 * cores.count()),
            config,
            public_url,
            db,
            keeper,
            catalog,
            cores,
        }))
    }

    /// Runs heavy `work` within the asking network's share of the cores.
    pub(super) async fn compute<T>(&self, work: impl FnOnce() -> T) -> T {
        self.cores.run(work).await
    }

    /// `rendering` runs only if it must, and only once the index is up to date.
    pub(super) async fn cached(
        &self,
        key: &str,
        rendering: Rendering<'_>,
    ) -> Result<Rendered, Problem> {
        let generation = async { Ok(self.catalog.sync().await?) };
        let rendering = async {
            // A rendering holds what it has fetched while it waits for a core.
            let _place = self.renderings.acquire().await;
            rendering.await
        };
        self.cache.page(key, Instant::now(), generation, rendering).await
    }
}
