//! What stands between a program and its reader.

use crate::*;
use logevent::read::{MAX_RECORD_BYTES, Reader, Record};
use std::io::{self, BufReader, Read};

const STAMP: &str = "2021-03-07T09:05:03.123456789Z";
const BLOCK: &str =
    "I0307 09:05:02.123456 1 a.go:1] \"Changed\" diff=<\n\t- é\n\t\n > next=<\n\tb\n >";
const RECORDS: [&str; 5] = [
    r#"{"level":"info","ts":1,"msg":"naïve 🦀"}"#,
    "panic: oh no",
    BLOCK,
    "\t/src/main.go:12 +0x1d",
    "level=info msg=last",
];

fn records(input: impl AsRef<[u8]>) -> Vec<Record> {
    Reader::new(input.as_ref()).map(Result::unwrap).collect()
}

#[track_caller]
fn assert_undone(input: impl AsRef<[u8]>) {
    let records = records(input);
    assert_eq!(records.iter().map(Record::text).collect::<Vec<_>>(), RECORDS);
    let are_lines: Vec<_> = records.iter().map(|record| record.line().is_some()).collect();
    assert_eq!(are_lines, [true, false, true, false, true]);
}

fn wrapped(wrap: impl Fn(&str) -> String) -> String {
    RECORDS.join("\n").lines().map(wrap).collect()
}

fn docker(log: &str, stream: &str) -> String {
    format!("{}\n", serde_json::json!({ "log": log, "stream": stream, "time": STAMP }))
}

#[test]
fn kubectls_prefix_and_timestamps() {
    assert_undone(wrapped(|line| format!("[pod/web-0/app] {line}\n")));
    assert_undone(wrapped(|line| format!("{STAMP} {line}\n")));
    let both = wrapped(|line| format!("[pod/web-0/app] {STAMP} {line}\r\n"));
    assert_undone(&both);
    assert!(records(&both).iter().all(|record| record.source() == Some("pod/web-0/app")));
}

#[test]
fn cri_splits_a_line_anywhere_even_inside_a_character() {
    for size in [1, 2, 7, 40, 8192] {
        let mut file = Vec::new();
        for line in RECORDS.join("\n").lines() {
            let mut parts = line.as_bytes().chunks(size).peekable();
            while let Some(part) = parts.next() {
                let tag = if parts.peek().is_some() { "P" } else { "F" };
                file.extend([format!("{STAMP} stderr {tag} ").as_bytes(), part, b"\n"].concat());
            }
        }
        assert_undone(file);
    }
}

#[test]
fn dockers_json_file() {
    assert_undone(wrapped(|line| docker(&format!("{line}\n"), "stderr")));
    assert_undone(wrapped(|line| {
        let (start, end) = line.split_at(1);
        docker(start, "stdout") + &docker(&format!("{end}\r\n"), "stdout")
    }));
}

#[test]
fn marks_line_ends_and_blank_lines_make_no_difference() {
    assert_undone(RECORDS.join("\n"));
    assert_undone(format!("\u{feff}\n{}", wrapped(|line| format!("{line}\r\n\r\n  \n"))));
    let powershell = format!("\u{feff}{}", wrapped(|line| format!("{line}\r\n")));
    assert_undone(powershell.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_undone(powershell.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
}

#[test]
fn streams_interleave() {
    let cri = format!(
        "{STAMP} stdout P level=info \n{STAMP} stderr F other\n{STAMP} stdout F msg=whole\n"
    );
    let found: Vec<_> =
        records(cri).iter().map(|it| (it.line_number(), it.text().to_owned())).collect();
    assert_eq!(found, [(2, "other".into()), (1, "level=info msg=whole".into())]);

    let pods: String =
        BLOCK.lines().map(|it| format!("[pod/a/app] {it}\n[pod/b/app] {it}\n")).collect();
    let records = records(pods);
    let found: Vec<_> = records.iter().map(|it| (it.source().unwrap(), it.text())).collect();
    assert_eq!(found, [("pod/a/app", BLOCK), ("pod/b/app", BLOCK)]);
}

#[test]
fn a_collectors_time_supplies_what_the_line_lacks() {
    let records = records(wrapped(|line| format!("{STAMP} {line}\n")));
    assert_eq!(records[2].line().unwrap().time(), Some(time("2021-03-07T09:05:02.123456Z")));
    assert_eq!(records[4].line().unwrap().time(), Some(time(STAMP)));
}

#[test]
fn nothing_is_dropped() {
    let open_block = "I0307 09:05:02.123456 1 a.go:1] \"m\" a=<\n\tnever closed";
    let own_time = "2021-03-07T09:05:03.123456Z and no level";
    let mut input = format!("{open_block}\n{own_time}\n[pod] x\n").into_bytes();
    input.extend(b"caf\xe9\n");
    input.extend(format!("{STAMP} stdout P never finished").bytes());
    let texts: Vec<_> = records(input).iter().map(|it| it.text().to_owned()).collect();
    assert_eq!(texts, [open_block, own_time, "[pod] x", "caf\u{fffd}", "never finished"]);
}

#[test]
fn a_record_past_the_limit_is_refused_by_its_number_and_reading_goes_on() {
    let part = "x".repeat(MAX_RECORD_BYTES / 4);
    let opening = BLOCK.lines().next().unwrap();
    for too_long in [
        part.repeat(4) + "x\n",
        part.repeat(9) + "\n",
        format!("{STAMP} stdout P {part}\n").repeat(5) + STAMP + " stdout F end\n",
        docker(&part, "stdout").repeat(5) + &docker("end\n", "stdout"),
        format!("{opening}\n{} > n=1\n", format!("\t{part}\n").repeat(5)),
    ] {
        let input = format!("first\n{too_long}last\n");
        let results: Vec<_> = Reader::new(input.as_bytes()).collect();
        let [Ok(first), Err(error), Ok(last)] = &results[..] else { panic!("{}", results.len()) };
        assert_eq!((first.text(), last.text()), ("first", "last"));
        assert_eq!(last.line_number(), input.lines().count() as u64);
        assert_eq!(error.line_number(), Some(2));
        assert_eq!(error.to_string(), "the record at line 2 is longer than the limit of 8 MiB");
    }
    assert_eq!(records(part.repeat(4))[0].text().len(), MAX_RECORD_BYTES);
}

struct Failing;

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("gone"))
    }
}

#[test]
fn a_record_comes_before_the_next_read_and_an_error_ends_the_log() {
    let input = format!("{BLOCK}\n");
    let mut reader = Reader::new(BufReader::new(input.as_bytes().chain(Failing)));
    assert_eq!(reader.next().unwrap().unwrap().text(), BLOCK);
    assert_eq!(format!("{:?}", reader.next().unwrap().unwrap_err()), "cannot read line 7: gone");
    assert!(reader.next().is_none());
}
