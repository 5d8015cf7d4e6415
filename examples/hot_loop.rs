//! An operator logs "status has changed, updating" without end, and nobody can tell what changes.
//!
//! Each reconcile stamps the status with the time, so each writes it, and each write starts the
//! next reconcile. At info, one warning names the field. At debug, the same lines gain the diff.

use logevent::{Diff, Format, HotLoop, LogContext, LogEvent, Logger};
use serde::Serialize;
use std::time::Duration;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    provisioned: bool,
    last_sync_generation: u64,
    last_sync_timestamp: String,
}

/// A credentials request's status is about to be written.
#[derive(LogEvent)]
#[log(message = "status has changed, updating")]
struct StatusChanged<'a> {
    /// What changed.
    #[log(level = "debug")]
    diff: Diff<'a, Status>,
}

#[derive(LogContext)]
struct Reconcile<'a> {
    controller: &'a str,
    /// The credentials request, as `namespace/name`.
    cr: &'a str,
}

const REQUEST: &str = "openshift-cloud-credential-operator/aws-ebs-csi-driver-operator";

struct Operator {
    stored: Status,
    hot_loop: HotLoop,
}

impl Operator {
    fn new() -> Self {
        let last_sync_timestamp = String::new();
        let stored = Status { provisioned: false, last_sync_generation: 0, last_sync_timestamp };
        Self { stored, hot_loop: HotLoop::new() }
    }

    fn reconcile(&mut self) {
        let _entered = Reconcile { controller: "credreq", cr: REQUEST }.span().entered();
        // The bug: the time is new even when nothing else is.
        let last_sync_timestamp = format!("{:.3}", jiff::Timestamp::now());
        let status = Status { provisioned: true, last_sync_generation: 1, last_sync_timestamp };

        // The cure is `.ignore("lastSyncTimestamp")` here.
        let diff = Diff::new(&self.stored, &status);
        if diff.is_empty() {
            return;
        }
        self.hot_loop.observe(REQUEST, &diff);
        StatusChanged { diff }.emit();
        self.stored = status;
    }

    fn run(&mut self, reconciles: usize) {
        for _ in 0..reconciles {
            self.reconcile();
            // The round trip to the API server.
            std::thread::sleep(Duration::from_millis(8));
        }
    }
}

fn main() -> Result<(), logevent::Error> {
    let logger = Logger::builder(Format::logrus()).writer(std::io::stdout()).from_env().init()?;
    let mut operator = Operator::new();
    operator.run(22);
    logger.set_filter("debug")?;
    operator.run(3);
    Ok(())
}

#[test]
fn info_has_one_warning_and_debug_has_the_diffs() {
    let mut operator = Operator::new();
    let stopped = std::time::Instant::now();
    operator.hot_loop = HotLoop::new().clock(move || stopped);
    let mut log = |filter, reconciles| {
        let builder = Logger::builder(Format::logrus()).filter(filter);
        logevent::testing::capture(builder, || operator.run(reconciles))
    };

    let info = log("info", 22);
    let plain = format!(r#"msg="status has changed, updating" controller=credreq cr={REQUEST}"#);
    let others: Vec<_> = info.lines().filter(|line| !line.ends_with(&plain)).collect();
    assert_eq!((info.lines().count(), others.len()), (23, 1), "{info}");
    assert!(others[0].contains("level=warning") && others[0].contains("lastSyncTimestamp"));
    assert!(!others[0].contains("provisioned"));

    let debug = log("debug", 3);
    let has_diff = |line: &&str| line.contains(&plain) && line.contains("lastSyncTimestamp");
    assert_eq!(debug.lines().filter(has_diff).count(), 3, "{debug}");
}

#[test]
fn log_contract() {
    logevent::assert_contract("contracts/hot_loop.json");
}
