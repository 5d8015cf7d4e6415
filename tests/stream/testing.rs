//! What the `testing` module shows, and when.

use logevent::testing::{self, TestWriter};
use logevent::{Builder, Format, Logger};
use std::process::Command;
use std::time::Duration;
use tracing::instrument::WithSubscriber;

fn logfmt() -> Builder {
    Logger::builder(Format::logfmt())
}

/// Runs `body` as this same test in a harness that captures output, and gives all that it shows.
fn shown_by_cargo_test(should_pass: bool, body: impl FnOnce()) -> Option<String> {
    const INNER: &str = "LOGEVENT_TEST_INNER";
    if std::env::var_os(INNER).is_some() {
        body();
        return None;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([std::thread::current().name().unwrap(), "--exact"]);
    let output = command.env(INNER, "1").env_remove("RUST_TEST_NOCAPTURE").output().unwrap();
    assert_eq!((output.status.success(), &output.stderr[..]), (should_pass, &[][..]));
    String::from_utf8(output.stdout)
        .ok()
        .filter(|text| text.contains("running 1 test"))
        .or_else(|| panic!("no test ran"))
}

fn log_to_the_test_writer() {
    for _ in 0..2 {
        _ = logfmt().writer(TestWriter).panic_hook(false).init();
    }
    tracing::info!("the clue");
}

#[test]
fn the_test_writer_is_silent_for_a_test_that_passes() {
    let Some(shown) = shown_by_cargo_test(true, log_to_the_test_writer) else { return };
    assert!(!shown.contains("the clue"), "{shown}");
}

/// Checks that a test which fails as `body` does shows its one line, once.
fn assert_clue_is_shown(body: impl FnOnce()) {
    let Some(shown) = shown_by_cargo_test(false, body) else { return };
    assert_eq!(shown.matches("msg=\"the clue\"").count(), 1, "{shown}");
}

#[test]
fn the_test_writer_shows_the_lines_of_a_test_that_fails() {
    assert_clue_is_shown(|| {
        log_to_the_test_writer();
        panic!("on purpose");
    });
}

#[test]
fn a_capture_that_panics_keeps_its_lines() {
    assert_clue_is_shown(|| {
        testing::capture(logfmt().buffered(logevent::Overflow::Block), || {
            tracing::info!("the clue");
            panic!("on purpose");
        });
    });
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_time().build().unwrap()
}

#[test]
fn an_async_capture_that_panics_keeps_its_lines() {
    assert_clue_is_shown(|| {
        runtime().block_on(testing::capture_async(logfmt(), async {
            tracing::info!("the clue");
            tokio::task::yield_now().await;
            panic!("on purpose");
        }));
    });
}

#[test]
fn an_async_capture_that_times_out_keeps_its_lines() {
    assert_clue_is_shown(|| {
        let hangs = testing::capture_async(logfmt(), async {
            tracing::info!("the clue");
            std::future::pending::<()>().await;
        });
        let limited = async { tokio::time::timeout(Duration::from_millis(1), hangs).await };
        runtime().block_on(limited).unwrap();
    });
}

#[test]
fn async_captures_that_share_threads_see_only_their_own_lines() {
    let capture = |n: u8| {
        let work = async move {
            for _ in 0..20 {
                tokio::task::yield_now().await;
                log::info!("step");
            }
            tokio::spawn(async { tracing::info!("elsewhere") }).await.unwrap();
            let handed = async move { tracing::info!(n, "handed over") };
            tokio::spawn(handed.with_current_subscriber()).await.unwrap();
        };
        let in_span =
            async move { tracing::Instrument::instrument(work, tracing::info_span!("s", n)).await };
        testing::capture_async(logfmt(), in_span)
    };
    let runtime = runtime();
    let tasks = Vec::from_iter((0..8).map(|n| runtime.spawn(capture(n))));
    for (n, task) in tasks.into_iter().enumerate() {
        let lines = runtime.block_on(task).unwrap();
        let own = lines.lines().filter(|line| line.ends_with(&format!(" n={n}")));
        assert_eq!((own.count(), lines.lines().count()), (21, 21), "{lines}");
    }
}
