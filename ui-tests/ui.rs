//! What the compiler says about the derives.
//!
//! After changing a message, run this with `TRYBUILD=overwrite` and read the difference.

use std::fs;
use std::path::Path;

#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "the expected wording is Rust 1.95's")]
fn mistakes_are_explained() {
    trybuild::TestCases::new().compile_fail("fail/*.rs");
}

#[test]
fn their_neighbours_compile() {
    trybuild::TestCases::new().pass("pass/*.rs");
}

/// Each mistake in a case is marked with `//~`. This keeps an overwritten `.stderr` from gaining
/// an error that follows from another, or losing one.
#[test]
fn each_mistake_is_one_error_on_its_own_line() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files =
        ["fail", "read/fail", "strict/fail"].map(|folder| fs::read_dir(root.join(folder)).unwrap());
    for case in files.into_iter().flatten().map(|entry| entry.unwrap().path()) {
        if case.extension().is_some_and(|extension| extension == "rs") {
            let source = fs::read_to_string(&case).unwrap();
            let stderr = fs::read_to_string(case.with_extension("stderr")).unwrap();
            assert_eq!(reported_lines(&stderr), marked_lines(&source), "in {}", case.display());
        }
    }
}

fn marked_lines(source: &str) -> Vec<usize> {
    let marks = |(line, number): (&str, usize)| vec![number; line.matches("//~").count()];
    source.lines().zip(1..).flat_map(marks).collect()
}

/// The line of the first `--> file:line:column` after each error or warning.
fn reported_lines(stderr: &str) -> Vec<usize> {
    let (mut lines, mut numbers) = (stderr.lines(), Vec::new());
    while lines.any(|line| line.starts_with("error") || line.starts_with("warning")) {
        let place = lines.find(|line| line.trim_start().starts_with("-->")).unwrap();
        numbers.push(place.rsplit(':').nth(1).unwrap().parse().unwrap());
    }
    numbers.sort_unstable();
    numbers
}
