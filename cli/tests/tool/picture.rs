//! The manual's pictures, from the tool's real output. To draw them again:
//!
//! ```sh
//! UPDATE_PICTURE=1 cargo test -p logevent-cli --test tool picture
//! ```

use crate::*;
use std::fmt::Write;
use std::fs;

const LAST_RELEASE: &str = r#"{"level":"info","ts":1767323045.678,"msg":"Launched node","zone":"eu-west-1b","spot":true}
{"level":"info","ts":1767323046.102,"msg":"Status changed","diff":[{"path":"ready","old":2,"new":3}]}
{"level":"error","ts":1767323047.950,"msg":"Eviction failed","pod":{"name":"web-0","namespace":"shop"},"error":"timed out"}
"#;

const COMMANDS: [&str; 4] = [
    "view v1.log",
    "infer v1.log > contract.json",
    "check contract.json v2.log",
    "reconciles operator.log",
];

#[test]
fn the_picture_of_the_tool_is_up_to_date() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, content: &[u8]| fs::write(folder.path().join(name), content).unwrap();
    save("v1.log", LAST_RELEASE.as_bytes());
    save("v2.log", LAST_RELEASE.replace(r#""spot""#, r#""arch":"arm64","spot""#).as_bytes());
    save("operator.log", SAMPLE.as_bytes());

    let mut screen = String::new();
    for line in COMMANDS {
        writeln!(screen, "\x1b[1m$ logevent {line}\x1b[0m").unwrap();
        let (args, file) = line.split_once(" > ").map_or((line, None), |it| (it.0, Some(it.1)));
        let mut command = logevent(&args.split(' ').collect::<Vec<_>>());
        let shown =
            command.current_dir(&folder).env("CLICOLOR_FORCE", "1").output().unwrap().stdout;
        match file {
            Some(file) => save(file, &shown),
            None => writeln!(screen, "{}\n", str::from_utf8(&shown).unwrap().trim_end()).unwrap(),
        }
    }

    assert_drawn("tool", &screen);
}

const SCHEDULER: &str = r#"{"level":"info","ts":1767323041.353,"logger":"leaderelection","msg":"acquired lease"}
{"level":"info","ts":1767323041.372,"msg":"Starting workers","workers":4,"zones":["eu-west-1a","eu-west-1b"]}
{"level":"debug","ts":1767323041.517,"msg":"Rejected node","name":"web-0","reconcileID":"7d0e","node":"node-b"}
{"level":"warn","ts":1767323041.615,"msg":"Spec drifted","changes":[{"path":"spec.image","old":"cart:1.4","new":"cart:1.5"}]}
{"level":"error","ts":1767323041.649,"msg":"Failed to bind pod","pod":{"name":"cart-0","namespace":"shop"},"error":"timed out"}
"#;

#[test]
fn the_picture_of_the_pretty_format_is_up_to_date() {
    let log = tempfile::NamedTempFile::new().unwrap();
    fs::write(&log, SCHEDULER).unwrap();
    let shown = logevent(&["view"]).arg(log.path()).env("CLICOLOR_FORCE", "1").output().unwrap();
    // The format has no date, which `view` adds.
    let shown = String::from_utf8(shown.stdout).unwrap();
    assert_drawn("pretty", shown.strip_prefix("\x1b[1m2026-01-02\x1b[0m ").unwrap());
}

fn assert_drawn(name: &str, screen: &str) {
    let path = format!("{}/../docs/{name}.svg", env!("CARGO_MANIFEST_DIR"));
    let picture =
        anstyle_svg::Term::new().palette(anstyle_svg::WIN10_CONSOLE).render_svg(screen.trim_end());
    if std::env::var_os("UPDATE_PICTURE").is_some() {
        fs::write(&path, &picture).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap();
    assert!(committed.lines().eq(picture.lines()), "run this test with UPDATE_PICTURE=1");
}
