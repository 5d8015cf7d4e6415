//! The README's picture, from the tool's real output. To draw it again:
//!
//! ```sh
//! UPDATE_PICTURE=1 cargo test -p logevent-cli --test tool picture
//! ```

use crate::*;
use std::fmt::Write;
use std::fs;

const PICTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/tool.svg");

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
fn the_picture_is_up_to_date() {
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

    let picture =
        anstyle_svg::Term::new().palette(anstyle_svg::WIN10_CONSOLE).render_svg(screen.trim_end());
    if std::env::var_os("UPDATE_PICTURE").is_some() {
        fs::write(PICTURE, &picture).unwrap();
    }
    let committed = fs::read_to_string(PICTURE).unwrap();
    assert!(committed.lines().eq(picture.lines()), "run this test with UPDATE_PICTURE=1");
}
