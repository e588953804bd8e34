//! Keeps other cores busy with the very case that this one is timing.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, mpsc};
use std::{io, thread};

use offsetbench_report::{Rate, Size};

use super::arena::Arena;
use super::case::TimedCase;
use crate::host::pin_thread;
use crate::memory::Pages;
use crate::timer::Timer;

/// What the timing thread tells the others.
#[derive(Default)]
struct Orders {
    case: Mutex<Option<TimedCase>>,
    /// Rises with each new case.
    serial: AtomicUsize,
    /// How many threads have taken up the newest case.
    following: AtomicUsize,
    finished: AtomicBool,
}

/// Ends the other threads however the timing thread leaves.
struct Dismissal<'a>(&'a Orders);

impl Drop for Dismissal<'_> {
    fn drop(&mut self) {
        self.0.finished.store(true, SeqCst);
    }
}

/// Hands `work` a function that samples a case here while a thread on each of `other_cpus` repeats
/// it. Each thread has buffers of its own, for up to `largest` bytes.
pub(crate) fn with_crowd<T>(
    other_cpus: &[usize],
    timer: Timer,
    largest: Size,
    work: impl FnOnce(&mut dyn FnMut(&TimedCase, usize) -> io::Result<Rate>) -> io::Result<T>,
) -> io::Result<T> {
    let new_arena =
        || Pages::touched(Arena::bytes_for(largest)).map(|pages| Arena::new(pages, timer));
    let mut arena = new_arena()?;
    let orders = &Orders::default();
    thread::scope(|scope| {
        let _dismissal = Dismissal(orders);
        let (ready, readiness) = mpsc::channel();
        for &cpu in other_cpus {
            let ready = ready.clone();
            thread::Builder::new().spawn_scoped(scope, move || {
                // Pinned first, so that its memory lies near it.
                match pin_thread(cpu).and_then(|()| new_arena()) {
                    Ok(arena) => {
                        ready.send(Ok(())).ok();
                        follow(orders, arena);
                    }
                    Err(error) => drop(ready.send(Err(error))),
                }
            })?;
        }
        readiness.iter().take(other_cpus.len()).collect::<io::Result<()>>()?;

        work(&mut |case, round| {
            *orders.case.lock().expect("no thread panics with the lock") = Some(*case);
            orders.following.store(0, SeqCst);
            orders.serial.fetch_add(1, SeqCst);
            while orders.following.load(SeqCst) < other_cpus.len() {
                thread::yield_now();
            }
            arena.sample(case, round)
        })
    })
}

fn follow(orders: &Orders, mut arena: Arena) {
    let (mut serial, mut case) = (0, None);
    while !orders.finished.load(SeqCst) {
        let newest = orders.serial.load(SeqCst);
        if newest != serial {
            serial = newest;
            case = *orders.case.lock().expect("no thread panics with the lock");
            orders.following.fetch_add(1, SeqCst);
        }
        match case {
            // Whatever fails here fails on the timing thread too, which reports it.
            Some(case) => drop(arena.sample(&TimedCase { warm_up: false, ..case }, 0)),
            None => thread::yield_now(),
        }
    }
}
