//! Admits a connection, and speaks HTTP on it.

use std::io::Write;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpStream;
use tokio::sync::watch;
use tower::ServiceExt;

use super::paced::Paced;
use crate::config::patience;
use crate::visitor::quota::Exhausted;
use crate::web::{self, App, limits};

pub(super) struct Connections {
    app: Arc<App>,
    router: Router,
    /// Each connection listens to it for as long as it speaks HTTP.
    shutdown: watch::Sender<()>,
}

impl Connections {
    pub(super) fn new(app: Arc<App>) -> Self {
        Self { router: web::router(app.clone()), shutdown: watch::Sender::new(()), app }
    }

    pub(super) fn admit(&self, socket: TcpStream, peer: SocketAddr) {
        // A proxy's connections carry everybody's requests, so they are not counted.
        let App { proxies, secret, shares, metrics, .. } = &*self.app;
        let counted = Some(peer.ip()).filter(|&peer| !proxies.trusts(peer));
        let place = counted.map(|peer| shares.connections.take(secret.voter(peer), 1));
        if let Some(Err(exhausted)) = &place {
            metrics.count_refusal("too_many_connections");
            return refuse(socket, exhausted);
        }
        socket.set_nodelay(true).ok();
        let service = self.router.clone().map_request(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            web::tidy::request(request)
        });
        let mut shutdown = self.shutdown.subscribe();
        tokio::spawn(async move {
            let mut socket = Paced::new(socket);
            let mut connection = http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(patience::for_headers())
                .max_header_size(limits::HEADER_BYTES)
                .max_buf_size(limits::HEADER_BYTES)
                .serve_connection(TokioIo::new(&mut socket), TowerToHyperService::new(service));
            let outcome = tokio::select! {
                outcome = &mut connection => outcome,
                _ = shutdown.changed() => {
                    std::pin::Pin::new(&mut connection).graceful_shutdown();
                    (&mut connection).await
                }
            };
            drop((connection, shutdown));
            // A connection that fails is its peer's affair, and its error may name an address.
            let was_answered = outcome.err().is_none_or(|failure| failure.is_parse());
            if was_answered {
                socket.linger().await;
            }
            drop(place);
        });
    }

    /// Lets the requests in flight finish.
    pub(super) async fn close(self) {
        self.shutdown.send_replace(());
        self.shutdown.closed().await;
    }
}

/// Says why in one write that cannot block, since waiting for the request would hold the very
/// thing that is being refused.
fn refuse(socket: TcpStream, exhausted: &Exhausted) {
    let reason = format!("Too Many Requests: {exhausted}\n");
    let answer = format!(
        "HTTP/1.1 429 Too Many Requests\r\nconnection: close\r\nretry-after: 5\r\n\
         content-type: text/plain\r\ncontent-length: {}\r\n\r\n{reason}",
        reason.len()
    );
    if let Ok(mut socket) = socket.into_std() {
        socket.write_all(answer.as_bytes()).ok();
    }
}
