use super::*;
use crate::web::rendered::TEXT;

const KEY: &str = "/cpus";
const FIRST: Generation = Generation::FIRST;
const SECOND: Generation = FIRST.next();
const THIRD: Generation = SECOND.next();
const MOMENT: Duration = Duration::from_millis(1);

/// Renderings are told apart by their length.
async fn rendering(length: usize) -> Result<Rendered, Problem> {
    tokio::task::yield_now().await;
    Ok(Rendered::new(TEXT, vec![b'x'; length]))
}

async fn renew(cache: &PageCache, generation: Generation, now: Instant, length: usize) -> usize {
    cache.renew(KEY, generation, now, rendering(length)).await.ok().unwrap().bytes().len()
}

async fn served(cache: &PageCache, current: Generation, now: Instant) -> Option<usize> {
    match cache.look_up(KEY, Some(current), now).await {
        Lookup::Hit(page) | Lookup::Due(page, _) => Some(page.bytes().len()),
        Lookup::Miss(_) => None,
    }
}

#[tokio::test]
async fn a_page_is_kept_until_something_changes_or_its_date_may_be_wrong() {
    let (cache, start) = (PageCache::new(), Instant::now());
    assert_eq!(served(&cache, FIRST, start).await, None);
    renew(&cache, FIRST, start, 1).await;

    assert_eq!(served(&cache, FIRST, start + KEPT_FOR - MOMENT).await, Some(1));
    assert_eq!(served(&cache, SECOND, start).await, None);
    assert_eq!(served(&cache, FIRST, start + KEPT_FOR).await, None);
    assert_eq!(renew(&cache, FIRST, start + KEPT_FOR - MOMENT, 2).await, 1);
    assert_eq!(renew(&cache, FIRST, start + KEPT_FOR, 3).await, 3);
}

#[tokio::test]
async fn visitors_who_miss_together_share_one_rendering() {
    let (cache, now) = (PageCache::new(), Instant::now());
    let lengths = tokio::join!(renew(&cache, FIRST, now, 1), renew(&cache, FIRST, now, 2));
    assert_eq!(lengths, (1, 1));
}

#[tokio::test]
async fn during_a_renewal_others_get_the_previous_page_but_never_an_old_one() {
    let (cache, start) = (PageCache::new(), Instant::now());
    renew(&cache, FIRST, start, 1).await;
    let renewal = cache.look_up(KEY, Some(SECOND), start).await;

    assert_eq!(served(&cache, SECOND, start + LONGEST_LAG - MOMENT).await, Some(1));
    assert_eq!(served(&cache, SECOND, start + LONGEST_LAG).await, None);
    drop(renewal);
    assert_eq!(served(&cache, SECOND, start).await, None, "the renewal was given up");
}

#[tokio::test]
async fn a_page_in_demand_is_renewed_behind_its_visitors_until_they_stop_coming() {
    let (cache, start) = (PageCache::new(), Instant::now());
    renew(&cache, FIRST, start, 1).await;
    let _renewal = cache.look_up(KEY, Some(SECOND), start).await;
    assert_eq!(served(&cache, SECOND, start).await, Some(1));
    renew(&cache, SECOND, start, 2).await;

    let after = async |lag| cache.look_up(KEY, Some(THIRD), start + lag).await;
    assert!(matches!(after(REST - MOMENT).await, Lookup::Hit(_)));
    assert!(matches!(after(REST).await, Lookup::Due(..)));
    assert!(matches!(after(LONGEST_LAG).await, Lookup::Miss(_)));
    renew(&cache, THIRD, start + REST, 3).await;
    assert_eq!(served(&cache, THIRD.next(), start + REST).await, None);
}

#[tokio::test]
async fn a_page_that_has_gone_is_not_served_again() {
    let (cache, now) = (PageCache::new(), Instant::now());
    renew(&cache, FIRST, now, 1).await;
    let _renewal = cache.look_up(KEY, Some(SECOND), now).await;
    let gone = async { Err(Problem::not_found("it was deleted")) };
    assert!(cache.renew(KEY, SECOND, now, gone).await.is_err());
    assert_eq!(served(&cache, SECOND, now).await, None);
}
