//! How long a deletion takes, which rewrites the whole record of withdrawals.

use std::time::Instant;

use crate::builder::{Run, VERMEER_B0};
use crate::harness::Site;

const ROUNDS: usize = 11;

pub(crate) fn deletions(site: &Site) {
    let template = Run::affected(VERMEER_B0);
    for earlier in [1_000, 10_000, 100_000] {
        site.sql(&format!(
            "INSERT INTO deleted_runs (id) SELECT gen_random_uuid()
             FROM generate_series(1, {earlier} - (SELECT count(*) FROM deleted_runs))"
        ));
        let mut times = [(); ROUNDS].map(|()| {
            let run = template.again();
            let token = site.upload(&run, u32::MAX, 0);
            let began = Instant::now();
            site.delete(run.id(), &token).is(204);
            began.elapsed()
        });
        times.sort();
        println!("a deletion after {earlier} others: median {:.1?}", times[ROUNDS / 2]);
    }
}
