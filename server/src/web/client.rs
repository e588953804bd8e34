//! Who is asking. The address stays in this module: only keyed hashes of its network leave.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{ConnectInfo, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{Extensions, HeaderMap, StatusCode, header};
use jiff::Timestamp;

use super::app::App;
use super::error::Problem;
use crate::visitor::secrets::{Credential, Network};

pub(super) struct Client {
    origin: IpAddr,
    /// The other end of the connection. It differs from the origin if it is a trusted proxy.
    peer: IpAddr,
}

impl Client {
    pub(super) fn of(request: &Request, app: &App) -> Self {
        Self::behind(request.extensions(), request.headers(), app)
    }

    fn behind(extensions: &Extensions, headers: &HeaderMap, app: &App) -> Self {
        let ConnectInfo::<SocketAddr>(peer) = extensions.get().expect("every connection has one");
        if app.proxies.should_warn(peer.ip(), headers, Instant::now()) {
            tracing::warn!(
                "a request carries a forwarded address, but its sender is not a trusted proxy; if \
                 it is yours, name it with --trusted-proxy, or everyone behind it is one network \
                 with one vote"
            );
        }
        Self { origin: app.proxies.origin(peer.ip(), headers), peer: peer.ip() }
    }

    pub(super) fn network(&self, app: &App) -> Network {
        app.secret.voter(self.origin)
    }

    /// The networks that this client would have been taken for while its proxy was not trusted.
    pub(super) fn networks_of_proxy(&self, app: &App) -> [Network; 3] {
        let addresses = [self.peer, Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
        addresses.map(|address| app.secret.voter(address))
    }

    /// Counts one of `actions` against this network's hour.
    pub(super) async fn spend(&self, app: &App, actions: &str) -> Result<(), Problem> {
        let limit = app.config.uploads_per_hour;
        if limit == 0 {
            return Ok(());
        }
        let bucket = app.secret.network(actions, self.origin);
        let Some(seconds) = app.db.spend(bucket, limit, Timestamp::now()).await? else {
            return Ok(());
        };
        let detail = format!("your network has reached the limit of {limit} {actions} an hour");
        Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).retry_after(seconds))
    }
}

impl FromRequestParts<Arc<App>> for Client {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        Ok(Self::behind(&parts.extensions, &parts.headers, app))
    }
}

pub(super) struct Bearer(pub(super) Credential);

impl<S: Sync> FromRequestParts<S> for Bearer {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let value = parts
            .headers
            .get(header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        let credential = value
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .and_then(|(_, credential)| Credential::parse(credential.trim()));
        credential.map(Self).ok_or_else(|| {
            let expected = format!("expected `Bearer` and {}", Credential::RULE);
            Problem::in_field(StatusCode::UNAUTHORIZED, "Authorization", expected)
        })
    }
}
