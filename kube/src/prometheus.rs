//! Metrics for Prometheus, with histograms that its queries can read.

use crate::HISTOGRAM_BUCKETS;
use metrics_exporter_prometheus::{BuildError, Matcher, PrometheusBuilder};
use std::net::SocketAddr;

/// From a millisecond to an hour.
const SECONDS: &[f64] = &[
    0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 20.0, 30.0, 60.0,
    120.0, 300.0, 600.0, 1800.0, 3600.0,
];

/// For counts and sizes.
const OTHER: &[f64] = &[
    0.01, 0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1e3, 1e4, 1e5, 1e6, 1e7,
    1e8, 1e9,
];

/// Serves the program's metrics at `/metrics` on `address`, with the buckets of [`prometheus`].
///
/// Call it before the controller runs. It serves from the current tokio runtime, or else from a
/// thread of its own.
///
/// ```no_run
/// logevent_kube::serve_metrics(([0, 0, 0, 0], 8080))?;
/// # Ok::<(), metrics_exporter_prometheus::BuildError>(())
/// ```
///
/// # Errors
///
/// If it cannot listen on `address`, or if the process has a `metrics` recorder already.
pub fn serve_metrics(address: impl Into<SocketAddr>) -> Result<(), BuildError> {
    prometheus().with_http_listener(address).install()?;
    logevent::__private::kube::start_metrics();
    Ok(())
}

/// Prometheus's exporter, set up so that every histogram has buckets and none is a summary.
///
/// A controller's histograms have controller-runtime's buckets. Others whose names end in `_seconds`
/// go from a millisecond to an hour, and the rest from 0.01 to a billion. To give one its own, call
/// `set_buckets_for_metric` with `Matcher::Full`.
pub fn prometheus() -> PrometheusBuilder {
    let own = HISTOGRAM_BUCKETS.iter().map(|&(name, it)| (Matcher::Full(name.to_owned()), it));
    let with_buckets = |builder| {
        own.chain([(Matcher::Suffix("_seconds".to_owned()), SECONDS)])
            .try_fold(builder, |builder: PrometheusBuilder, (names, it)| {
                builder.set_buckets_for_metric(names, it)
            })
    };
    let builder = PrometheusBuilder::new().set_buckets(OTHER).and_then(with_buckets);
    builder.expect("only an empty list of buckets is refused")
}
