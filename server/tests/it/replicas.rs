use crate::builder::{Run, VERMEER_B0};
use crate::database::Database;
use crate::harness::{Site, until};

#[test]
fn two_replicas_start_together_and_share_limits_uploads_and_deletions() {
    let database = Database::new();
    let start = || Site::start_with(&["--database-url", &database.url, "--uploads-per-hour", "2"]);
    let [a, b] = std::thread::scope(|scope| {
        [scope.spawn(start), scope.spawn(start)].map(|thread| thread.join().unwrap())
    });
    // Cached from here on, so that the cache too has to notice the other replica's writes.
    b.standing("cpu");

    let run = Run::affected(VERMEER_B0);
    let token = a.upload(&run, 1, 1);
    b.shows("affected provisional 1/1");
    b.upload(&run.again(), 2, 1);
    a.send(&run.again().bytes(), 3, 1).is(429);
    a.shows("affected provisional 2/2");
    assert_eq!(a.get("/api/v1/cpus/amd-19-21-0").json()["bare_metal"]["networks"], 1);
    b.shows("affected provisional 2/2");
    assert_eq!(a.freeze("/cpus"), b.freeze("/cpus"));

    let page = format!("/runs/{}", run.id());
    a.get(&page).is(200);
    b.delete(run.id(), &token).is(204);
    until("the page is gone", || a.get(&page).status == 410);
    a.shows("affected provisional 1/1");
}
