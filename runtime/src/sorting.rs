//! A stable sort for code that is not hot.
//!
//! Each call of one of std's sorts adds about 10 kB of code, which every user has to compile. These
//! share one, which sorts indices. Only [`indices`] allocates nothing.

use std::cmp::Ordering;

pub(crate) fn by<T>(list: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if list.len() > 1 {
        for (to, (_, from)) in
            swaps(list.len(), &|a, b| compare(&list[a], &list[b])).into_iter().enumerate()
        {
            list.swap(to, from);
        }
    }
}

pub(crate) fn by_key<T, K: Ord>(list: &mut [T], key: impl Fn(&T) -> K) {
    by(list, |a, b| key(a).cmp(&key(b)));
}

/// Makes each item's key only once.
#[cfg(feature = "catalog")]
pub(crate) fn by_cached_key<T, K: Ord>(list: &mut [T], key: impl Fn(&T) -> K) {
    let keys = Vec::from_iter(list.iter().map(key));
    for (to, (_, from)) in swaps(keys.len(), &|a, b| keys[a].cmp(&keys[b])).into_iter().enumerate()
    {
        list.swap(to, from);
    }
}

/// Sorts the indices in `order`. The number beside each is the caller's.
#[inline(never)]
pub(crate) fn indices(order: &mut [(u64, usize)], compare: &dyn Fn(usize, usize) -> Ordering) {
    order.sort_unstable_by(|&(_, a), &(_, b)| compare(a, b).then(a.cmp(&b)));
}

/// For each place in turn, the place to swap it with.
#[inline(never)]
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(u64, usize)> {
    let mut order = Vec::from_iter((0..len).map(|index| (0, index)));
    indices(&mut order, compare);
    for place in 0..len {
        // An item that was before this place has been swapped onwards.
        let mut from = order[place].1;
        while from < place {
            from = order[from].1;
        }
        order[place].1 = from;
    }
    order
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn agrees_with_the_stable_sort_of_std(mut list: Vec<(u8, u8)>) {
            let mut expected = list.clone();
            expected.sort_by_key(|it| it.0 % 8);
            super::by_key(&mut list, |it| it.0 % 8);
            prop_assert_eq!(list, expected);
        }
    }
}
