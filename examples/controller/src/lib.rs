//! A small operator: it publishes each `Greeting` in a ConfigMap, with the version of a Secret.

mod backoff;
mod events;
mod greeting;
mod reconcile;

pub use backoff::Steady;
pub use greeting::{Greeting, GreetingSpec, GreetingStatus};
pub use reconcile::{Context, run};

#[test]
fn log_contract() {
    logevent::assert_contract("log-contract.json");
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/controllers.md")]
mod manual {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/serving-metrics.md")]
mod serving_metrics {}
