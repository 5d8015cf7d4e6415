//! Reads kube's `Action` and `Config`.
//!
//! kube has no getters for them, so their values come from their `Debug` text, whose form it does
//! not promise. A new field fails the build, and any other change fails [`Pacing::of`] as the
//! controller starts, so that no reconcile is ever the first to meet it.

use kube::runtime::controller::{Action, Config};
use std::fmt::{Debug, Write};
use std::iter;
use std::time::Duration;

const _: () = assert!(
    size_of::<Action>() == size_of::<Option<Duration>>()
        && size_of::<Config>() == size_of::<(Duration, u16)>(),
    "logevent-kube does not support this version of kube"
);

/// What a `Config` says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pacing {
    pub debounce: Duration,
    /// How many reconciles may run at once.
    pub concurrency: usize,
}

impl Pacing {
    /// Panics unless values of every unit read back as they were put in.
    pub(crate) fn of(config: &Config) -> Self {
        let reads_back = |debounce| {
            let config = Config::default().debounce(debounce).concurrency(7);
            Self::read(&config) == Some(Self { debounce, concurrency: 7 })
                && requeue_after(&Action::requeue(debounce)) == Some(debounce)
        };
        let samples = [0, 12, 1_200, 1_200_003, 90_000_000_004].map(Duration::from_nanos);
        let is_known = samples.into_iter().chain([Duration::MAX]).all(reads_back);
        let pacing = Self::read(config).filter(|_| is_known);
        pacing.expect("logevent-kube does not support this version of kube")
    }

    fn read(config: &Config) -> Option<Self> {
        let text = shown(config);
        let concurrency = match value_after("concurrency: ", &text)?.parse().ok()? {
            0 => usize::MAX,
            limit => limit,
        };
        Some(Self { debounce: duration(value_after("debounce: ", &text)?)?, concurrency })
    }
}

/// When the action asks for another reconcile, if it does.
pub(crate) fn requeue_after(action: &Action) -> Option<Duration> {
    if *action == Action::await_change() {
        return None;
    }
    duration(value_after("Some(", &shown(action))?)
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
            assert_eq!(Pacing::of(&Config::default().debounce(wait)).debounce, wait);
        }
        assert_eq!(requeue_after(&Action::await_change()), None);
    }

    #[test]
    fn no_concurrency_is_no_limit() {
        assert_eq!(Pacing::of(&Config::default()).concurrency, usize::MAX);
        assert_eq!(Pacing::of(&Config::default().concurrency(12)).concurrency, 12);
    }

    #[test]
    fn kube_has_no_setting_that_is_not_read() {
        assert_eq!(format!("{:?}", Config::default()), "Config { debounce: 0ns, concurrency: 0 }");
        assert_eq!(format!("{:?}", Action::await_change()), "Action { requeue_after: None }");
    }
}
