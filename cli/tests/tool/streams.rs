//! Live logs, closed pipes, and files as people save them.

use crate::*;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};

fn piped(args: &[&str]) -> Child {
    let mut command = logevent(args);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn each_record_is_shown_before_the_next_has_come() {
    let mut view = piped(&["view"]);
    let (mut input, output) = (view.stdin.take().unwrap(), view.stdout.take().unwrap());
    let (sender, lines) = std::sync::mpsc::channel();
    std::thread::spawn(move || BufReader::new(output).lines().try_for_each(|it| sender.send(it)));
    let next = || lines.recv_timeout(std::time::Duration::from_secs(60)).unwrap().unwrap();

    input.write_all(b"level=info msg=first\nlevel=info msg=sec").unwrap();
    assert!(next().ends_with("first"));
    input.write_all(b"ond\nI0307 09:05:02.123456 1 a.go:1] \"third\" a=<\n\tx\n\ty\n >\n").unwrap();
    assert!(next().ends_with("second"));
    assert!(next().contains("third"));
    drop(input);
    assert!(view.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_an_endless_log_quietly() {
    let mut view = piped(&["view"]);
    drop(view.stdout.take());
    let mut input = view.stdin.take().unwrap();
    while input.write_all(SAMPLE.as_bytes()).is_ok() {}
    let mut errors = String::new();
    view.stderr.take().unwrap().read_to_string(&mut errors).unwrap();
    assert_eq!((view.wait().unwrap().code(), &*errors), (Some(0), ""));
}

#[test]
fn a_closed_pipe_does_not_change_a_verdict() {
    let contract = inferred(SAMPLE);
    let mut check = piped(&["check", contract.path()]);
    drop(check.stdout.take());
    assert_eq!(check.wait().unwrap().code(), Some(1));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let (log, full) = (Saved::new(SAMPLE), File::options().write(true).open("/dev/full").unwrap());
    let output = logevent(&["view", log.path()]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"));
}

fn as_powershell_saves(text: &str) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn every_command_gives_the_same_for_a_log_that_was_saved_or_collected() {
    let contract = Saved::new(as_powershell_saves(&run(&["infer"], SAMPLE).passed()));
    let stamp = "2026-03-07T09:05:02.123456789Z";
    let cri: String = SAMPLE.lines().map(|it| format!("{stamp} stderr F {it}\n")).collect();
    for args in [&["view"][..], &["reconciles"], &["infer"], &["check", contract.path()]] {
        let expected = run(args, SAMPLE).passed();
        assert_eq!(run(args, as_powershell_saves(SAMPLE)).passed(), expected);
        assert_eq!(run(args, &cri).passed(), expected);
    }
}

#[test]
fn a_record_past_the_limit_is_an_error_and_the_rest_is_read() {
    let line = "level=info msg=m\n";
    let log = format!("{line}{}\n{line}", "x".repeat(9 << 20));
    let viewed = run(&["view", "--format", "logfmt"], &log);
    let err = "error: standard input: the record at line 2 is longer than the limit of 8 MiB\n";
    assert_eq!(viewed, Run { code: 2, out: line.repeat(2), err: err.into() });

    let checked = run(&["check", inferred(line).path()], &log);
    assert!(checked.code == 2 && checked.out.contains("FAIL"), "{checked:?}");
}

#[test]
fn files_are_read_in_order_and_a_dash_is_standard_input() {
    let (first, last) = (Saved::new("msg=first"), Saved::new("msg=last"));
    let shown =
        run(&["view", "--format", "klog", first.path(), "-", last.path()], "msg=middle").passed();
    assert_eq!(shown, "msg=first\nmsg=middle\nmsg=last\n");
}

#[test]
fn a_compressed_log_an_array_and_a_folder_read_as_the_plain_one() {
    let expected = run(&["view"], SAMPLE).passed();
    let (start, end) = SAMPLE.as_bytes().split_at(SAMPLE.len() / 2);
    type Pack = fn(&[u8]) -> Vec<u8>;
    let packers: [Pack; 3] = [
        |text| read_all(flate2::read::GzEncoder::new(text, Default::default())),
        |text| read_all(bzip2::read::BzEncoder::new(text, Default::default())),
        |text| compress_to_vec(text, CompressionLevel::Fastest),
    ];
    for pack in packers {
        assert_eq!(run(&["view"], [pack(start), pack(end)].concat()).passed(), expected);
        let cut = pack(SAMPLE.as_bytes());
        assert_eq!(run(&["view"], &cut[..cut.len() / 2]).code, 2);
    }

    let spread = Vec::from_iter(SAMPLE.lines().map(|it| it.replacen('{', "{\n  ", 1)));
    let array = format!("[\n{}\n]\n", spread.join(",\n"));
    let strings = serde_json::to_vec(&Vec::from_iter(SAMPLE.lines())).unwrap();
    for saved in [as_powershell_saves(&array), array.into(), spread.concat().into(), strings] {
        assert_eq!(run(&["view"], saved).passed(), expected);
    }

    let folder = tempfile::tempdir().unwrap();
    let (first, rest) = SAMPLE.split_once('\n').unwrap();
    std::fs::create_dir(folder.path().join("b")).unwrap();
    for (name, bytes) in
        [("a.log", first.into()), ("b/c.gz", packers[0](rest.as_bytes())), (".x", vec![b'x'])]
    {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    assert_eq!(run(&["view", folder.path().to_str().unwrap()], "").passed(), expected);
}

fn read_all(mut input: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn an_xz_file_is_unpacked() {
    let shown = run(&["view", "--format", "logfmt"], include_bytes!("ready.log.xz")).passed();
    assert_eq!(shown, "level=info msg=ready\n");
}

#[test]
fn an_array_that_breaks_off_loses_nothing() {
    let cut = run(&["view", "--format", "logfmt"], r#"[{"level":"info","msg":"a"},{"level":"in"#);
    assert_eq!(cut.out, "level=info msg=a\n{\"level\":\"in\n");
    assert!(cut.err.contains("could not read 1 line"), "{cut:?}");
}
