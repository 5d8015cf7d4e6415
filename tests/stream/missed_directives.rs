//! The warning about a directive that does not cover the crate that it is meant for.

use crate::harness::*;
use logevent::LogEvent;
use logevent_tests::isolated;
use tracing::debug;

fn warning(directive: &str, missed: &str, suggestion: &str) -> String {
    format!(
        "level=warn msg=\"a filter directive misses a crate\" \
         directive={directive:?} missed={missed} suggestion={suggestion:?}"
    )
}

fn chatter() {
    for _ in 0..2 {
        debug!(target: "kube_runtime::controller", "reconciling");
        debug!(target: "kube_client", "requesting");
        debug!(target: "kubelet", "syncing");
        debug!(target: "node_agent::sync_all", "synced");
    }
}

#[test]
fn one_warning_gives_a_spelling_that_works() {
    for (directive, missed, suggestion) in [
        ("kube=debug", "kube_runtime", "kube*=debug"),
        ("kube-client=4", "kube_client", "kube_client=4"),
        ("node-agent=debug", "node_agent", "node_agent=debug"),
        ("node-agent::sync_all=trace", "node_agent", "node_agent::sync_all=trace"),
        ("node-a*=debug", "node_agent", "node_a*=debug"),
    ] {
        let expected = [warning(directive, missed, suggestion)];
        assert_eq!(lines_at(&format!("off,{directive}"), chatter), expected);
        let mended = lines_at(&format!("off,{suggestion}"), chatter);
        assert!(mended[0].starts_with(&format!("level=debug logger={missed}")), "{mended:?}");
    }
}

#[test]
fn there_is_no_warning_if_nothing_is_amiss() {
    for filter in [
        "info,kube=info,other=debug",
        "kube=debug,kube_runtime=warn,kube_client=warn",
        "node_agent::sync=debug",
        "audit-log=debug",
        "kub=debug",
    ] {
        assert_eq!(lines_at(filter, chatter), [""; 0], "{filter}");
    }
}

#[test]
fn typed_events_log_records_and_lines_that_should_be_hidden_all_count() {
    #[derive(LogEvent)]
    #[log(level = "debug", target = "node_agent::Synced")]
    struct Synced;

    let expected = [warning("node-agent=debug", "node_agent", "node_agent=debug")];
    assert_eq!(lines_at("node-agent=debug", || Synced.emit()), expected);
    assert_eq!(lines_at("node-agent=debug", || log::debug!(target: "node_agent", "x")), expected);
    assert_eq!(
        lines_at("kube=error", || tracing::info!(target: "kube_client", "noise")),
        [
            &warning("kube=error", "kube_client", "kube*=error"),
            "level=info logger=kube_client msg=noise"
        ]
    );
}

#[test]
fn setting_the_same_filter_again_does_not_repeat_it() {
    let stderr = isolated(|| {
        let logger = logfmt().init().unwrap();
        for _ in 0..3 {
            chatter();
            logger.set_filter("kube=debug").unwrap();
        }
    });
    assert_eq!(timeless(&stderr), [warning("kube=debug", "kube_runtime", "kube*=debug")]);
}
