//! Logging from the destructor of a thread-local.

use crate::process::each_way;
use crate::reentry::lines_of;
use crate::*;
use std::thread;

struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        Job { job: "farewell" }.span().in_scope(|| show(|f| f.write_str("bye")));
        tracing::info!(value = "bye");
    }
}

thread_local! {
    static FAREWELL: Farewell = const { Farewell };
}

#[test]
fn the_lines_are_written_whichever_thread_local_came_first() {
    each_way(|way| {
        let log = || Job { job: "main" }.span().in_scope(|| show(|f| f.write_str("hello")));
        let touch = || FAREWELL.with(|_| ());
        let lines = lines_of(way, || {
            thread::spawn(move || (touch(), log())).join().unwrap();
            thread::spawn(move || (log(), touch())).join().unwrap();
            thread::spawn(touch).join().unwrap();
        });
        let values: Vec<_> = lines.iter().map(|line| line["value"].as_str().unwrap()).collect();
        assert_eq!(values, ["hello", "bye", "bye", "hello", "bye", "bye", "bye", "bye"]);
        // A registry cannot open a span once its own thread-locals are gone.
        if !way.is_layered {
            assert_eq!([1, 4, 6].map(|at| &lines[at]["job"]), ["farewell"; 3]);
        }
    });
}
