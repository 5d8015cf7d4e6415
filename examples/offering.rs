//! Karpenter's "removing offering from offerings" line, with and without its `fleet-id`.
//!
//! People parse this line with regexes, so the key has to come last, and an empty `"fleet-id":""`
//! would mislead them. Here that is one `Option` at the end of a struct.

use logevent::{Builder, Format, KRef, LogContext, LogEvent, Logger};
use std::time::Duration;

/// An offering is not used for a while, because launching from it failed or was interrupted.
#[derive(LogEvent)]
#[log(level = "debug", message = "removing offering from offerings", rename_all = "kebab-case")]
struct OfferingUnavailable<'a> {
    /// The cloud provider's code for what happened.
    reason: &'a str,
    instance_type: &'a str,
    zone: &'a str,
    capacity_type: &'a str,
    /// How long the offering stays unused.
    ttl: Duration,
    /// The fleet request that failed. An interruption has none.
    fleet_id: Option<&'a str>,
}

/// The build that is running.
#[derive(LogContext)]
struct Build {
    commit: &'static str,
}

/// controller-runtime's keys for a reconcile. It writes an empty namespace too.
#[derive(LogContext)]
#[log(rename_all = "camelCase", keep_empty)]
struct Reconcile<'a> {
    controller: &'a str,
    controller_group: &'a str,
    controller_kind: &'a str,
    #[log(rename = "NodeClaim")]
    claim: KRef<'a>,
    namespace: &'a str,
    name: &'a str,
    #[log(rename = "reconcileID")]
    reconcile_id: &'a str,
}

/// What shapes the lines, and so is part of the contract.
fn logger() -> Builder {
    Logger::builder(Format::karpenter())
        .name("controller")
        .caller(true)
        .with(&Build { commit: "434f54c" })
}

fn main() -> Result<(), logevent::Error> {
    let _guard = logger().filter("debug").writer(std::io::stdout()).init()?;

    let reconcile = Reconcile {
        controller: "nodeclaim.lifecycle",
        controller_group: "karpenter.sh",
        controller_kind: "NodeClaim",
        claim: KRef::new("default-x7k2p"),
        namespace: "",
        name: "default-x7k2p",
        reconcile_id: "1569d46a-22ad-4d50-be67-f2e0392df3dd",
    };
    let _entered = reconcile.span().entered();

    let launch_failed = OfferingUnavailable {
        reason: "InsufficientInstanceCapacity",
        instance_type: "r6a.32xlarge",
        zone: "eu-west-1b",
        capacity_type: "on-demand",
        ttl: Duration::from_secs(180),
        fleet_id: Some("fleet-XXX"),
    };
    launch_failed.emit();

    let interrupted = OfferingUnavailable {
        reason: "spot_interrupted",
        capacity_type: "spot",
        fleet_id: None,
        ..launch_failed
    };
    interrupted.emit();
    Ok(())
}

#[test]
fn log_contract() {
    let own = logevent::Catalog::current().filter(|entry| !entry.is_builtin());
    own.logged_by(&logger()).assert_contract("contracts/offering.json");
}
