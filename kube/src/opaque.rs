//! Reads kube's `Action` and `Config`, which show their values through `Debug` alone.
//!
//! A controller that guessed at these would reconcile at the wrong times, so a form that is not
//! known is a panic. The tests hold kube to its forms.

use kube::runtime::controller::{Action, Config};
use std::fmt::{Debug, Write};
use std::iter;
use std::time::Duration;

const UNKNOWN_FORM: &str = "logevent-kube does not support this version of kube";

/// When the action asks for another reconcile, if it does.
pub(crate) fn requeue_after(action: &Action) -> Option<Duration> {
    if *action == Action::await_change() {
        return None;
    }
    Some(value_after("Some(", &shown(action)).and_then(duration).expect(UNKNOWN_FORM))
}

pub(crate) fn debounce(config: &Config) -> Duration {
    value_after("debounce: ", &shown(config)).and_then(duration).expect(UNKNOWN_FORM)
}

/// How many reconciles may run at once.
pub(crate) fn concurrency(config: &Config) -> usize {
    let limit = value_after("concurrency: ", &shown(config)).and_then(|it| it.parse().ok());
    match limit.expect(UNKNOWN_FORM) {
        0 => usize::MAX,
        limit => limit,
    }
}

fn shown(value: &dyn Debug) -> String {
    let mut text = String::with_capacity(64);
    _ = write!(text, "{value:?}");
    text
}

fn value_after<'a>(label: &str, text: &'a str) -> Option<&'a str> {
    text.split_once(label)?.1.split([',', ')', ' ']).next()
}

/// Reads a text such as `1.5ms`, which has every nanosecond of the duration.
fn duration(text: &str) -> Option<Duration> {
    let (number, places) = [("ns", 0), ("µs", 3), ("ms", 6), ("s", 9)]
        .into_iter()
        .find_map(|(unit, places)| Some((text.strip_suffix(unit)?, places)))?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let mut digits = whole.chars().chain(fraction.chars().chain(iter::repeat('0')).take(places));
    let nanos =
        digits.try_fold(0, |nanos, digit| Some(10 * nanos + u128::from(digit.to_digit(10)?)));
    nanos.map(Duration::from_nanos_u128)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_duration_is_read_exactly() {
        let powers = (0..28).map(|power| 10_u128.pow(power));
        let nanos = powers.flat_map(|nanos| [nanos - 1, nanos, nanos + 1, nanos * 3 / 2]);
        for wait in nanos.map(Duration::from_nanos_u128).chain([Duration::MAX]) {
            assert_eq!(requeue_after(&Action::requeue(wait)), Some(wait));
            assert_eq!(debounce(&Config::default().debounce(wait)), wait);
        }
        assert_eq!(requeue_after(&Action::await_change()), None);
    }

    #[test]
    fn no_concurrency_is_no_limit() {
        assert_eq!(concurrency(&Config::default()), usize::MAX);
        assert_eq!(concurrency(&Config::default().concurrency(12)), 12);
    }

    #[test]
    fn kube_has_no_setting_that_is_not_read() {
        assert_eq!(format!("{:?}", Config::default()), "Config { debounce: 0ns, concurrency: 0 }");
        assert_eq!(format!("{:?}", Action::await_change()), "Action { requeue_after: None }");
    }
}
