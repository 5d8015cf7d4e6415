//! `RUST_LOG`, which other programs read too.

use crate::environment::program;
use crate::filters::{ladder, messages};
use crate::harness::*;
use crate::readers::{get, message, records};
use logevent_tests::child;

const WARNING: &str = "parts of RUST_LOG were skipped";

#[test]
fn what_can_be_used_is_and_one_warning_names_the_rest() {
    let mut command = program(ladder);
    for (value, admitted, skipped) in [
        ("warn,other[conn=1]=debug", "error warn", &["other[conn=1]=debug"][..]),
        ("[conn{a=1,b=/x}]=trace,error,[]", "error", &["[]"]),
        ("warn/time,out", "error warn", &["/time,out"]),
        ("off,stream=1/^v", "error warn v0 v1", &["/^v"]),
        ("error,kube=loud,=debug,a b", "error", &["kube=loud", "=debug", "a b"]),
        ("off,300", "", &["300"]),
    ] {
        let stderr = stderr_of(command.env("RUST_LOG", value));
        let (first, rest) = stderr.split_once('\n').unwrap();
        assert_eq!(messages("json", rest), admitted, "{value}");
        let warning = &records("json", &format!("{first}\n"))[0];
        assert_eq!((get(warning, "level"), message(warning)), (Some("WARN"), WARNING));
        let named = get(warning, "directives").unwrap();
        assert!(skipped.iter().all(|part| named.contains(&format!("{part} ("))), "{named}");
        assert_eq!(named.matches(" (").count(), skipped.len(), "{named}");
    }
}

#[test]
fn a_target_without_a_level_is_turned_on_with_no_warning() {
    let mut command = program(ladder);
    for (value, admitted) in [
        ("warn,other=", "error warn"),
        ("off,stream::filters::Verbose=", "v0 v1 v2 v4 v5 v10"),
        ("warn,audit/v1=debug", "error warn"),
        ("panic", "error warn v0"),
    ] {
        assert_eq!(messages("json", &stderr_of(command.env("RUST_LOG", value))), admitted);
    }
}

#[test]
fn if_nothing_can_be_used_the_programs_filter_stays() {
    let mut command = child(|| {
        let _guard = logfmt().filter("error").from_env().init().unwrap();
        ladder();
    });
    let stderr = stderr_of(command.env("RUST_LOG", "other=loud"));
    assert_eq!(messages("logfmt", &stderr), format!("{WARNING} error"));
}

#[cfg(unix)]
#[test]
fn bytes_that_are_not_utf8_cost_only_their_directive() {
    use std::os::unix::ffi::OsStrExt;
    let value = std::ffi::OsStr::from_bytes(b"error,caf\xe9=debug");
    let stderr = stderr_of(program(ladder).env("RUST_LOG", value));
    assert_eq!(messages("json", &stderr), format!("{WARNING} error"));
}

#[test]
fn log_level_is_strict_and_leaves_rust_log_unread() {
    let mut command = program(ladder);
    command.env("RUST_LOG", "other=loud");
    assert_eq!(messages("json", &stderr_of(command.env("LOG_LEVEL", "error"))), "error");
    for value in ["warn,other=", "warn/timeout", "other"] {
        assert!(stderr_of(command.env("LOG_LEVEL", value)).starts_with("LOG_LEVEL: bad filter"));
    }
}
