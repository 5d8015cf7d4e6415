//! A stable sort for code that is not hot, and may allocate.
//!
//! Each call of one of std's sorts adds about 10 kB of code, which every user has to compile. These
//! share one, which sorts indices.

use std::cmp::Ordering;

pub(crate) fn by<T>(list: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if list.len() > 1 {
        for (to, from) in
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
    for (to, from) in swaps(keys.len(), &|a, b| keys[a].cmp(&keys[b])).into_iter().enumerate() {
        list.swap(to, from);
    }
}

/// For each place in turn, the place to swap it with.
#[inline(never)]
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order = Vec::from_iter(0..len);
    order.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    for place in 0..len {
        // An item that was before this place has been swapped onwards.
        let mut from = order[place];
        while from < place {
            from = order[from];
        }
        order[place] = from;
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
