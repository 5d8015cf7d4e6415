//! Times as numbers since 1970.

use super::Buf;
use super::number::{self, Notation, padded};
use super::time::Timestamp;
use std::hint::select_unpredictable;

pub(super) fn seconds(out: &mut Buf, time: Timestamp) {
    float::<0, 7>(out, time);
}

pub(super) fn millis(out: &mut Buf, time: Timestamp) {
    float::<3, 4>(out, time);
}

pub(super) fn nanos(out: &mut Buf, time: Timestamp) {
    number::integer(out, time.epoch_nanos());
}

/// Writes a float with `WHOLE` digits of the nanoseconds before its point. A float's seventeen
/// digits leave at most `DECIMALS` after it.
///
/// By hand, because only the decimals then wait for the division. That saves a line of `kube-json`
/// a tenth of its time.
#[inline(always)]
fn float<const WHOLE: usize, const DECIMALS: usize>(out: &mut Buf, time: Timestamp) {
    let unit = 10u32.pow(9 - WHOLE as u32);
    // From 2001 to 2106.
    let Ok(seconds @ 1_000_000_000..) = u32::try_from(time.seconds) else {
        return any_float(out, time, unit);
    };
    let to = out.window::<18>();
    to[..2].copy_from_slice(&padded::<2>(seconds / 100_000_000));
    to[2..6].copy_from_slice(&padded::<4>(seconds / 10_000 % 10_000));
    to[6..10].copy_from_slice(&padded::<4>(seconds % 10_000));
    to[10..10 + WHOLE].copy_from_slice(&padded::<WHOLE>(time.nanos / unit));

    let nanos = i64::from(seconds) * 1_000_000_000 + i64::from(time.nanos);
    let (whole, decimals) = shortest::<DECIMALS>(nanos as f64 / f64::from(unit));
    let rounding_changed_the_whole = whole != nanos as u64 / u64::from(unit);
    if rounding_changed_the_whole {
        return any_float(out, time, unit);
    }
    let len = number::fraction_into::<DECIMALS>(&mut to[10 + WHOLE..], decimals);
    out.advance(10 + WHOLE + len);
}

/// Go converts the nanoseconds before it divides, and the last digit depends on that order.
#[cold]
#[inline(never)]
fn any_float(out: &mut Buf, time: Timestamp, unit: u32) {
    number::float(out, time.epoch_nanos() as f64 / f64::from(unit), Notation::Fixed);
}

/// The whole part of `x`, and the shortest decimals that read back as `x`, padded to `N`.
///
/// The step from `x` to the next float must be between 10^-`N` and ten times that. The nearest
/// number with `N` decimals then always reads back, and at most one shorter number does.
#[inline(always)]
fn shortest<const N: usize>(x: f64) -> (u64, u32) {
    let (fine, coarse) = (10u64.pow(N as u32), 10u64.pow(N as u32 - 1));
    // `x` is `steps / 2^bits`.
    let (steps, bits) = (x.to_bits() % (1 << 52) + (1 << 52), 1075 - (x.to_bits() >> 52));
    let (whole, part) = (steps >> bits, steps % (1 << bits));
    let nearest_even = |n: u64| (n + (1 << bits >> 1) - 1 + (n >> bits & 1)) >> bits;
    let shorter = nearest_even(part * coarse);
    let reads_back = 2 * (shorter << bits).abs_diff(part * coarse) < coarse;
    (whole, select_unpredictable(reads_back, 10 * shorter, nearest_even(part * fine)) as u32)
}

#[cfg(all(test, feature = "logger"))]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// Where a float's step doubles, in seconds and in milliseconds, and where the quick way ends.
    const EDGES: [i64; 7] =
        [0, 1_000_000_000, 1 << 30, (1 << 40) / 1000, 1 << 31, (1 << 41) / 1000, 1 << 32];

    fn assert_written_as_any_float(time: Timestamp) {
        let (mut ours, mut expected) = (Buf::default(), Buf::default());
        seconds(&mut ours, time);
        any_float(&mut expected, time, 1_000_000_000);
        millis(&mut ours, time);
        any_float(&mut expected, time, 1_000_000);
        assert_eq!(ours.as_str(), expected.as_str(), "{time:?}");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_time_has_the_digits_of_its_float(seconds in -1..5_000_000_000i64, nanos in 0..1_000_000_000u32) {
            assert_written_as_any_float(Timestamp { seconds, nanos });
        }
    }

    #[test]
    fn so_has_each_float_of_a_millisecond_beside_an_edge() {
        for seconds in EDGES.into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]) {
            let around_a_second = (999_500_000..1_000_000_000).chain(0..500_000);
            for nanos in around_a_second.step_by(100) {
                assert_written_as_any_float(Timestamp { seconds, nanos });
            }
        }
    }
}
