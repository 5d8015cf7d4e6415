//! The tool on a real pseudo-terminal.

use crate::*;
use rustix::fs::{Mode, OFlags, open};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use std::io::Read;
use std::process::Stdio;

/// What reaches a terminal that `connect` gives to the command.
fn on_terminal(mut command: Command, connect: fn(&mut Command, File) -> &mut Command) -> String {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let path = ptsname(&screen, Vec::new()).unwrap();
    let terminal = open(path, OFlags::WRONLY | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty());
    command.env("TERM", "xterm").stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = connect(&mut command, terminal.unwrap().into()).spawn().unwrap();
    drop(command);

    let mut shown = Vec::new();
    // Reading ends with an error once nobody has the other end.
    _ = File::from(screen).read_to_end(&mut shown);
    assert!(child.wait().unwrap().success());
    String::from_utf8(shown).unwrap()
}

#[test]
fn a_terminal_gets_colour_unless_it_is_refused() {
    let log = Saved::new(SAMPLE);
    for name in ["view", "reconciles"] {
        assert!(on_terminal(logevent(&[name, log.path()]), Command::stdout).contains("\x1b["));

        let mut no_color = logevent(&[name, log.path()]);
        no_color.env("NO_COLOR", "1");
        for command in [no_color, logevent(&[name, log.path(), "--color", "never"])] {
            let shown = on_terminal(command, Command::stdout);
            assert_eq!(shown.replace("\r\n", "\n"), run(&[name], SAMPLE).passed());
        }
    }
}

#[test]
fn no_format_brings_a_logs_codes_to_a_terminal() {
    let log = Saved::new("level=info msg=\x1b[2J a=\u{9b}2J b=\"\\u009b\\n\\u007f\"\n\x1b[2J\n");
    for (name, _) in formats() {
        let shown = on_terminal(logevent(&["view", log.path(), "--format", name]), Command::stdout);
        assert!(!shown.contains(['\x1b', '\u{9b}', '\x7f']) && shown.contains("2J"), "{shown:?}");
    }
}

#[test]
fn only_a_long_file_shows_progress() {
    let [short, long] =
        [1, 20].map(|mib| Saved::new(format!("msg={}\n", "x".repeat((1 << 20) - 4)).repeat(mib)));
    assert_eq!(on_terminal(logevent(&["reconciles", short.path()]), Command::stderr), "");
    let shown = on_terminal(logevent(&["reconciles", long.path()]), Command::stderr);
    assert!(shown.contains("% of 20.00 MiB") && shown.ends_with("\x1b[2K"), "{shown:?}");
    assert_eq!(run(&["reconciles", long.path()], "").err, "");
}
