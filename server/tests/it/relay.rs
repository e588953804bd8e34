//! A TCP port that leads to a database's socket, over a link that a test can cut.

use std::io::copy;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};
use std::thread;

use crate::database::Database;

pub(crate) struct Relay {
    pub(crate) database_url: String,
    pub(crate) port: u16,
    /// `None` while the link is cut.
    links: Arc<Mutex<Option<Vec<TcpStream>>>>,
}

impl Relay {
    pub(crate) fn to(database: &Database) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let database_url = format!("postgres://offsetbench@127.0.0.1:{port}/{}", database.name);
        let links = Arc::new(Mutex::new(Some(Vec::new())));
        let (socket, shared) = (database.socket(), links.clone());
        thread::spawn(move || {
            for mut near in listener.incoming().flatten() {
                let mut links = shared.lock().unwrap();
                let (Some(links), Ok(mut far)) = (links.as_mut(), UnixStream::connect(&socket))
                else {
                    continue;
                };
                links.push(near.try_clone().unwrap());
                let (mut near_out, mut far_out) =
                    (near.try_clone().unwrap(), far.try_clone().unwrap());
                thread::spawn(move || {
                    (copy(&mut near, &mut far_out), far_out.shutdown(Shutdown::Both))
                });
                thread::spawn(move || {
                    (copy(&mut far, &mut near_out), near_out.shutdown(Shutdown::Both))
                });
            }
        });
        Self { database_url, port, links }
    }

    pub(crate) fn cut(&self) {
        for link in self.links.lock().unwrap().take().unwrap() {
            link.shutdown(Shutdown::Both).ok();
        }
    }

    pub(crate) fn mend(&self) {
        *self.links.lock().unwrap() = Some(Vec::new());
    }
}
