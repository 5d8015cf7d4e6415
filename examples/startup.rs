//! An operator starting up, in the lines that controller-runtime writes.
//!
//! Leader election is a library that knows only the `log` crate. Its lines come out in the same
//! format as the rest, whichever that is: try `LOG_FORMAT=klog`.

use logevent::{Builder, Format, LogContext, LogEvent, Logger};
use std::net::{Ipv4Addr, SocketAddr};

/// One more part of the dotted logger name, as logr's `WithName` adds.
#[derive(LogContext)]
struct Named<'a> {
    #[log(logger)]
    name: &'a str,
}

/// controller-runtime writes the core API group as `""`.
#[derive(LogContext)]
#[log(rename_all = "camelCase", keep_empty)]
struct Controller<'a> {
    controller: &'a str,
    controller_group: &'a str,
    controller_kind: &'a str,
}

#[derive(LogEvent)]
#[log(rename_all = "camelCase")]
enum Startup<'a> {
    #[log(message = "discovered operator version")]
    Version { version: &'a str },
    #[log(message = "Serving metrics server")]
    Metrics { bind_address: SocketAddr, secure: bool },
    #[log(message = "starting server")]
    Server { kind: &'a str, addr: SocketAddr },
    #[log(message = "starting controller")]
    Singleton,
    #[log(message = "Starting EventSource")]
    EventSource { source: std::fmt::Arguments<'a> },
    #[log(message = "Starting Controller")]
    Controller,
    #[log(message = "Starting workers")]
    Workers {
        #[log(rename = "worker count")]
        count: usize,
    },
}

/// Stands in for another crate.
mod leader_election {
    pub fn acquire(lease: &str) {
        log::info!(target: "leaderelection", "attempting to acquire leader lease {lease}...");
        log::info!(target: "leaderelection", "successfully acquired lease {lease}");
    }
}

fn named(name: &str, run: impl FnOnce()) {
    Named { name }.span().in_scope(run);
}

fn start(controller: Controller<'_>, workers: usize) {
    let _entered = controller.span().entered();
    let kind = controller.controller_kind;
    Startup::EventSource { source: format_args!("kind source: *v1.{kind}") }.emit();
    Startup::Controller.emit();
    Startup::Workers { count: workers }.emit();
}

/// What shapes the lines, and so is part of the contract.
fn logger() -> Builder {
    Logger::builder(Format::zap())
}

fn main() -> Result<(), logevent::Error> {
    let _guard = logger().from_env().init()?;
    let on_port = |port| SocketAddr::from((Ipv4Addr::LOCALHOST, port));

    named("controller-runtime", || {
        named("metrics", || Startup::Metrics { bind_address: on_port(9090), secure: true }.emit());
    });
    named("operator", || {
        Startup::Version { version: "1.4.2" }.emit();
        Startup::Server { kind: "health probe", addr: on_port(9440) }.emit();
        leader_election::acquire("backup-system/backup-operator");

        named("retention", || named("queue", || Startup::Singleton.emit()));
        for (controller, controller_group, controller_kind, workers) in
            [("volume", "", "PersistentVolumeClaim", 4), ("snapshot", "batch", "Job", 16)]
        {
            start(Controller { controller, controller_group, controller_kind }, workers);
        }
    });
    Ok(())
}

#[test]
fn log_contract() {
    let own = logevent::Catalog::current().filter(|entry| !entry.is_builtin());
    own.logged_by(&logger()).assert_contract("contracts/startup.json");
}
