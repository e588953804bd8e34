//! A socket that gives up on a peer who reads too slowly, or not at all.

use std::io::{self, IoSlice};
use std::net::Shutdown;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep, sleep_until, timeout_at};

use crate::config::patience::{for_body, for_headers, for_reader};
use crate::web::limits::SLOWEST_READ_RATE;

/// The most that waits in the kernel, unsent. Its own limit is megabytes, which a reader would
/// take minutes to drain before we saw any progress.
const UNSENT_BYTES: u32 = 64 << 10;
/// The most of a refused request that is read and thrown away.
const DISCARDED_BYTES: usize = 64 << 20;

/// How much longer the server will wait for a reader. Waiting uses it up, and each byte that is
/// taken earns some back. So a reader is cut off when it falls [`for_reader`] behind the slowest
/// allowed rate, and time that the server itself takes is never held against it.
struct Patience {
    left: Duration,
    waiting_since: Option<Instant>,
}

impl Patience {
    fn new() -> Self {
        Self { left: for_reader(), waiting_since: None }
    }

    /// For a write that has to wait: when to give up.
    fn deadline(&mut self, now: Instant) -> Instant {
        *self.waiting_since.get_or_insert(now) + self.left
    }

    fn wrote(&mut self, bytes: usize, now: Instant) {
        let waited = self.waiting_since.take().map_or(Duration::ZERO, |since| now - since);
        let earned = Duration::from_secs_f64(bytes as f64 / SLOWEST_READ_RATE as f64);
        self.left = (self.left.saturating_sub(waited) + earned).min(for_reader());
    }
}

pub(super) struct Paced {
    socket: TcpStream,
    patience: Patience,
    alarm: Option<Pin<Box<Sleep>>>,
}

impl Paced {
    pub(super) fn new(socket: TcpStream) -> Self {
        SockRef::from(&socket).set_tcp_notsent_lowat(UNSENT_BYTES).ok();
        Self { socket, patience: Patience::new(), alarm: None }
    }

    /// Throws away what the peer is still sending, until it closes. Closing on unread bytes resets
    /// the connection, and a client that sends all before it reads would never see its refusal.
    pub(super) async fn linger(self) {
        SockRef::from(&self.socket).shutdown(Shutdown::Write).ok();
        let (deadline, mut left) = (Instant::now() + for_body(), DISCARDED_BYTES);
        while left > 0 {
            let pause_ends = deadline.min(Instant::now() + for_headers() / 2);
            let Ok(Ok(())) = timeout_at(pause_ends, self.socket.readable()).await else { return };
            match self.socket.try_read(&mut [0; 16 << 10]) {
                Ok(bytes @ 1..) => left = left.saturating_sub(bytes),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Ok(0) | Err(_) => return,
            }
            tokio::task::yield_now().await;
        }
    }

    fn pace(
        &mut self,
        context: &mut Context<'_>,
        attempt: Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        if let Poll::Ready(written) = attempt {
            self.alarm = None;
            return Poll::Ready(
                written.inspect(|&bytes| self.patience.wrote(bytes, Instant::now())),
            );
        }
        let deadline = self.patience.deadline(Instant::now());
        let alarm = self.alarm.get_or_insert_with(|| Box::pin(sleep_until(deadline)));
        ready!(alarm.as_mut().poll(context));
        // A reset, or the kernel would go on offering what it holds.
        SockRef::from(&self.socket).set_linger(Some(Duration::ZERO)).ok();
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }
}

impl AsyncRead for Paced {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_read(context, buffer)
    }
}

impl AsyncWrite for Paced {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let attempt = Pin::new(&mut self.socket).poll_write(context, bytes);
        self.pace(context, attempt)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let attempt = Pin::new(&mut self.socket).poll_write_vectored(context, slices);
        self.pace(context, attempt)
    }

    /// Otherwise hyper would copy each answer into a buffer of its own.
    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    /// For how many seconds of an hour a reader is served who takes this much once a second.
    fn seconds_served(patience: &mut Patience, start: Instant, bytes: usize) -> u32 {
        let is_in_time = |second: &u32| {
            let now = start + SECOND * *second;
            let deadline = patience.deadline(now);
            patience.wrote(bytes, now + SECOND);
            now + SECOND <= deadline
        };
        (0..3600).take_while(is_in_time).count() as u32
    }

    #[test]
    fn a_reader_is_cut_off_once_it_is_too_far_behind_the_slowest_rate() {
        let served = |bytes| seconds_served(&mut Patience::new(), Instant::now(), bytes);
        let limit = for_reader().as_secs() as u32;
        assert_eq!(served(0), limit);
        assert_eq!(served(SLOWEST_READ_RATE / 2), 2 * limit - 1);
        assert_eq!(served(SLOWEST_READ_RATE), 3600);
    }

    #[test]
    fn a_fast_start_buys_no_time_and_a_slow_server_costs_none() {
        let (mut patience, start) = (Patience::new(), Instant::now());
        patience.wrote(1 << 30, start);
        let much_later = start + 100 * for_reader();
        patience.wrote(1, much_later);
        assert_eq!(patience.deadline(much_later), much_later + for_reader());
        assert_eq!(patience.deadline(much_later + SECOND), much_later + for_reader());
    }
}
