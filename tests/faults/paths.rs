//! Outputs that are named by a path: the standard streams, URLs, and files that are rotated.

use crate::process::{each_way, each_way_with, from_first_line};
use crate::*;
use logevent::ErrorKind;
use std::error::Error as _;
use std::fs;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

fn numbers_in(path: impl AsRef<Path>) -> Vec<u64> {
    numbers(&fs::read_to_string(path).unwrap(), "n")
}

#[test]
fn every_name_of_a_stream_is_that_stream_once_even_on_a_socket() {
    let sockets = [(); 2].map(|()| UnixStream::pair().unwrap());
    let prepare = |command: &mut Command| {
        let [stdout, stderr] =
            sockets.each_ref().map(|it| OwnedFd::from(it.1.try_clone().unwrap()));
        command.stdout(stdout).stderr(stderr);
    };
    each_way_with(prepare, |way| {
        let folder = tempfile::tempdir().unwrap();
        let [link, link_to_link] = ["out.log", "again.log"].map(|name| folder.path().join(name));
        std::os::unix::fs::symlink("/dev/stdout", &link).unwrap();
        std::os::unix::fs::symlink("out.log", &link_to_link).unwrap();
        let own = format!("/proc/{}/fd/2", std::process::id());
        let names = "/dev/stdout /dev/fd/1 stdout /proc/self/fd/1 file:///dev/stdout /dev//stderr /dev/fd/2";
        let paths = names.split(' ').map(Path::new).chain([&link, &link_to_link, Path::new(&own)]);
        let _guard = way.init(way.builder().output_paths(paths));
        ticks(7..8);
    });
    for (ours, theirs) in sockets {
        drop(theirs);
        let text = io::read_to_string(ours).unwrap();
        let lines: Vec<_> = text.lines().map(from_first_line).filter(|it| !it.is_empty()).collect();
        assert_eq!(numbers(&lines.join("\n"), "n"), [7; 4], "one line from each process");
    }
}

#[test]
fn a_file_url_is_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().display();
    let urls = [format!("file://{root}/a%20b.log"), format!("file://localhost{root}/a b.log")];
    run(json().output_paths(urls), |_| ticks(0..2));
    assert_eq!(numbers_in(folder.path().join("a b.log")), [0, 1]);

    for (url, problem) in [("file://var/log/x", "has no host"), ("file:///100%.log", "%25")] {
        let error = json().output_paths([url]).build().unwrap_err().to_string();
        assert!(error.contains(url) && error.contains(problem), "{error}");
    }
}

#[test]
fn no_line_is_lost_or_split_while_files_are_rotated() {
    each_way(|way| {
        let folder = tempfile::tempdir().unwrap();
        std::env::set_current_dir(folder.path()).unwrap();
        let guard = way.init(way.builder().output_paths(["app.log"]));
        std::env::set_current_dir("/").unwrap();
        let (current, old) =
            (folder.path().join("app.log"), |n| folder.path().join(format!("{n}")));
        std::thread::scope(|scope| {
            scope.spawn(|| ticks(0..5000));
            for n in 0..20 {
                fs::rename(&current, old(n)).unwrap();
                guard.reopen().unwrap();
            }
        });
        ticks(5000..5001);
        guard.flush().unwrap();
        assert_eq!(numbers_in(&current).last(), Some(&5000));
        let all: Vec<_> = (0..20).map(old).chain([current]).flat_map(numbers_in).collect();
        assert_eq!(all, (0..5001).collect::<Vec<_>>());
    });
}

#[test]
fn a_file_that_cannot_be_reopened_keeps_its_lines_and_the_others_move_on() {
    let folder = tempfile::tempdir().unwrap();
    let at = |path| folder.path().join(path);
    fs::create_dir(at("logs")).unwrap();
    run(json().output_paths([at("logs/a"), at("b")]), |logger| {
        fs::rename(at("logs"), at("moved")).unwrap();
        fs::remove_file(at("b")).unwrap();
        let error = logger.reopen().unwrap_err();
        let source = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
        assert_eq!((error.kind(), source.kind()), (ErrorKind::Output, io::ErrorKind::NotFound));
        ticks(0..1);
    });
    assert_eq!([numbers_in(at("moved/a")), numbers_in(at("b"))], [[0], [0]]);
}

/// Longer than the logger goes without looking at a file's path.
const NOTICED: std::time::Duration = std::time::Duration::from_millis(1100);

#[test]
fn a_file_that_was_moved_replaced_or_removed_is_opened_again_unasked() {
    for builder in both_sinks() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path| folder.path().join(path);
        let paths = ["moved", "replaced", "removed"].map(at);
        let logger = run(builder.output_paths(&paths), |logger| {
            ticks(0..1);
            logger.flush().unwrap();
            fs::rename(at("moved"), at("moved.1")).unwrap();
            fs::rename(at("replaced"), at("replaced.1")).unwrap();
            fs::write(at("replaced"), "").unwrap();
            fs::remove_file(at("removed")).unwrap();
            std::thread::sleep(NOTICED);
            ticks(1..3);
        });
        assert_eq!(paths.map(numbers_in), [[1, 2]; 3]);
        assert_eq!(["moved.1", "replaced.1"].map(at).map(numbers_in), [[0]; 2]);
        assert_eq!(counts(&logger), [3, 0, 0]);
    }
}

#[test]
fn lines_count_as_failed_while_their_files_directory_is_gone() {
    let folder = tempfile::tempdir().unwrap();
    let logs = folder.path().join("logs");
    fs::create_dir(&logs).unwrap();
    let logger = run(json().output_paths([logs.join("a")]), |_| {
        fs::remove_dir_all(&logs).unwrap();
        std::thread::sleep(NOTICED);
        ticks(0..2);
        fs::create_dir(&logs).unwrap();
        std::thread::sleep(NOTICED);
        ticks(2..3);
    });
    assert_eq!((numbers_in(logs.join("a")), counts(&logger)), (vec![2], [1, 0, 2]));
}

#[test]
fn the_first_line_after_a_torn_one_stands_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("app.log");
    let by_path = || json().output_paths([&path]);
    let as_writer = || json().writer(fs::File::options().append(true).open(&path).unwrap());
    let ways: [&dyn Fn() -> Builder; 2] = [&by_path, &as_writer];
    for builder in &ways[..if cfg!(target_os = "linux") { 2 } else { 1 }] {
        for (before, kept) in [("{\"cut", "{\"cut\n"), ("whole\n", "whole\n"), ("", "")] {
            fs::write(&path, before).unwrap();
            run(builder(), |_| ticks(0..2));
            let text = fs::read_to_string(&path).unwrap();
            assert_eq!(numbers(text.strip_prefix(kept).unwrap(), "n"), [0, 1]);
        }
    }
}
