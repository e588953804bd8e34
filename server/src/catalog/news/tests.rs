//! The feed tells of each change once.

use uuid::Uuid;

use super::{BUSY_DAY, news};
use crate::builder::{RAPHAEL, Run, VERMEER_B0};
use crate::db::FeedEntry;
use crate::document::Position;
use crate::document::tests::Sample;

const VERMEER: &str = "Zen 3 Vermeer B0, bare metal";
const DEBIAN: &str = "Debian 12, glibc 2.36, bare metal";

#[derive(Default)]
struct Feed {
    runs: Sample,
    entries: Vec<FeedEntry>,
    day: u32,
}

impl Feed {
    /// The titles of the entries that are added now.
    fn announce(&mut self) -> Vec<String> {
        let (positions, today) = (Position::all(&self.runs.index), self.day.to_string());
        let mut titles = Vec::new();
        for new in news(&self.entries, &positions, &today) {
            titles.push(new.title.clone());
            let entry = FeedEntry {
                id: Uuid::nil(),
                subject: new.subject.into(),
                number: new.number,
                standings: new.standings,
                family: new.family.map(str::to_owned),
                path: new.path.into(),
                title: new.title,
                summary: new.summary.into(),
                announced_on: today.clone(),
            };
            self.entries.insert(0, entry);
        }
        titles
    }
}

#[test]
fn each_change_of_a_stepping_or_a_build_is_told_and_only_the_first_is_a_first_result() {
    let (mut feed, run) = (Feed::default(), Run::affected(VERMEER_B0));
    let both = |libc, cpu| [format!("{DEBIAN}: {libc}"), format!("{VERMEER}: {cpu}")];
    feed.runs.add(2, std::slice::from_ref(&run));
    assert_eq!(
        feed.announce(),
        both(
            "memcpy affected, unconfirmed (first result)",
            "rep movsb affected, unconfirmed (first result)"
        )
    );
    assert!(feed.announce().is_empty());

    let third = feed.runs.upload(&run, 1, 1);
    assert_eq!(
        feed.announce(),
        both("memcpy affected, now confirmed", "rep movsb affected, now confirmed")
    );
    feed.runs.remove(third);
    assert_eq!(feed.announce()[1], format!("{VERMEER}: rep movsb affected, no longer confirmed"));

    feed.runs.upload(&run.clone().large_copies(4), 1, 1);
    let large = "large memcpy affected, unconfirmed (newly measured)";
    assert_eq!(feed.announce(), both(large, large));
    feed.runs.add(1, &[run.guest()]);
    assert!(
        feed.announce()[1].ends_with("virtual: rep movsb affected, unconfirmed (newly measured)")
    );
    feed.runs.add(2, &[Run::clean(VERMEER_B0)]);
    assert_eq!(feed.announce(), [format!("{VERMEER}: rep movsb mixed, confirmed (was affected)")]);
}

#[test]
fn a_distribution_is_announced_when_it_gains_its_name_and_not_before() {
    let mut feed = Feed::default();
    let run = [Run::affected(VERMEER_B0).on("Newcomer Linux 1", "2.36-1")];
    let mut builds = Vec::new();
    for _ in 0..4 {
        feed.runs.add(1, &run);
        builds.extend(feed.announce().into_iter().filter(|title| title.contains("glibc")));
    }
    assert_eq!(
        builds,
        ["Newcomer Linux 1, glibc 2.36-1, bare metal: memcpy affected, confirmed (first result)"]
    );
}

#[test]
fn all_of_one_networks_steppings_are_announced_but_only_so_many_in_a_day() {
    let mut feed = Feed::default();
    let models = [VERMEER_B0, RAPHAEL & !0xf, 0x00c0_0f00];
    let signatures = models.into_iter().flat_map(|model| (0..16).map(move |own| model | own));
    for (machine, signature) in (1..).zip(signatures) {
        feed.runs.upload(&Run::clean(signature), machine, 1);
    }
    let first_day = feed.announce().len();
    assert!((BUSY_DAY..48).contains(&first_day), "{first_day}");
    // Other networks' news does not wait.
    feed.runs.add(1, &[Run::clean(crate::machines::MATISSE)]);
    assert_eq!(feed.announce().len(), 1);
    feed.day += 1;
    assert_eq!(first_day + feed.announce().len(), 48);
}
