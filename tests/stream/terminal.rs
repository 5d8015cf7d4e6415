//! Colour and the default format, on a real pseudo-terminal.

use crate::harness::*;
use logevent::{LogContext, LogEvent};
use logevent_tests::child;
use rustix::fs::{Mode, OFlags, open};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

#[derive(LogEvent)]
#[log(level = "error")]
struct Failed<'a> {
    pods: u8,
    #[log(error, display)]
    error: &'a str,
}

/// The line that a program writes to a terminal on its standard error.
fn on_terminal(variables: &[(&str, &str)]) -> String {
    let mut command = child(|| {
        let _guard = logevent::init().unwrap();
        Object { name: "web" }.span().in_scope(|| Failed { pods: 2, error: "\x1b[2J" }.emit());
    });
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let path = ptsname(&screen, Vec::new()).unwrap();
    let terminal = open(path, OFlags::WRONLY | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty());
    let terminal = terminal.unwrap();
    command.env("TERM", "xterm").envs(variables.iter().copied());
    assert!(command.stdout(Stdio::null()).stderr(terminal).status().unwrap().success());
    drop(command);

    let mut line = String::new();
    BufReader::new(File::from(screen)).read_line(&mut line).unwrap();
    line.trim_end().to_owned()
}

/// Takes out the codes that set a style, and the time.
fn unstyled(line: &str) -> String {
    let mut parts = line.split("\x1b[");
    let first = parts.next().unwrap().to_owned();
    let text = parts.fold(first, |text, part| text + part.split_once('m').unwrap().1);
    text.split_once(' ').unwrap().1.to_owned()
}

#[test]
fn a_terminal_gets_pretty_in_colour() {
    let line = on_terminal(&[]);
    assert!(line.contains("\x1b[1m\x1b[31mERROR\x1b[0m"), "{line:?}");
    assert!(line.ends_with("\x1b[31m\"\\u001b[2J\"\x1b[0m"), "{line:?}");
    assert_eq!(unstyled(&line), unstyled(&on_terminal(&[("NO_COLOR", "1")])));
}

#[test]
fn no_color_and_a_dumb_terminal_turn_colour_off() {
    for variable in [("NO_COLOR", "1"), ("NO_COLOR", "0"), ("TERM", "dumb")] {
        let line = on_terminal(&[variable]);
        assert!(line.contains(" ERROR failed ") && !line.contains('\x1b'), "{line:?}");
    }
    assert!(on_terminal(&[("NO_COLOR", "")]).contains('\x1b'));
}

#[test]
fn one_output_that_is_no_terminal_means_json_and_no_colour() {
    let paths = ("LOG_OUTPUT_PATHS", "stderr,stdout");
    assert!(on_terminal(&[paths]).starts_with(r#"{"level":"ERROR""#));
    let line = on_terminal(&[paths, ("LOG_FORMAT", "pretty")]);
    assert!(line.contains(" ERROR failed ") && !line.contains('\x1b'), "{line:?}");
}

#[test]
fn other_formats_have_no_colour_on_a_terminal() {
    for format in ["klog", "logrus", "logfmt", "json"] {
        assert!(!on_terminal(&[("LOG_FORMAT", format)]).contains('\x1b'));
    }
}
