//! Memory comes back.

use crate::process::each_way;
use crate::*;
use allocation_counter::measure;

#[test]
fn a_threads_buffers_shrink_back_after_one_huge_line() {
    each_way(|way| {
        let _guard = way.init_alone(way.builder().writer(io::sink()).buffer_bytes(4096));
        let line = |text: &str| {
            Job { job: text }.span().in_scope(|| ticks(0..1));
            show(|f| f.write_str(text));
            tracing::info!(text, "{text}");
            tracing::info!("{text}");
        };
        let huge = "x".repeat(900_000);
        line("small");
        let kept = measure(|| line(&huge)).bytes_current;
        // In a buffered sink the other thread frees what this one allocated for a huge line.
        assert!(kept < 64 * 1024 || way.is_buffered, "{kept}");
    });
}

#[test]
fn a_new_context_allocates_nothing() {
    each_way(|way| {
        let _guard = way.init_alone(way.builder().writer(io::sink()));
        let reconcile = |n| Job { job: "web" }.span().in_scope(|| Tick { n }.emit());
        reconcile(0);
        let used = measure(|| (0..20_000).for_each(reconcile));
        assert_eq!((used.count_total, used.bytes_current), (0, 0));
    });
}

#[test]
fn a_very_deep_chain_of_spans_is_read_and_freed_without_recursion() {
    let text = testing::capture(json(), || {
        let mut span = Job { job: "root" }.span();
        for n in 0..100_000 {
            span = tracing::info_span!(parent: &span, "level", depth = n);
        }
        span.in_scope(|| ticks(0..1));
    });
    assert_eq!(numbers(&text, "depth"), [99_999]);
    assert_eq!(json_lines(&text)[0]["job"], "root");
}
