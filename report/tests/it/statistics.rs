use offsetbench_report::statistics::{median, median_of, percentile_by, undisturbed};

#[test]
fn each_statistic_picks_the_value_at_its_rank() {
    assert_eq!(median(&mut [4, 1, 3, 2]), Some(3));
    assert_eq!(median_of([2.5, 0.5, 1.5]), Some(1.5));
    assert_eq!(median_of([]), None);
    assert_eq!(undisturbed(&mut [9, 1, 8, 2, 7, 3, 6, 4, 5]), Some(8));
    let percentile = |percent| percentile_by(&mut Vec::from_iter(0..20), percent, i32::cmp);
    assert_eq!([0, 10, 90, 100].map(percentile), [0, 2, 18, 19].map(Some));
}
