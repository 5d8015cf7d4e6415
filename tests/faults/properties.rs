//! What holds for any event under any limit, and for any program of spans and faults.

use crate::any_line::Case;
use crate::{any_program, process};
use logevent_tests::{FORMATS, seeded};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;

/// A word, or a few awkward characters, repeated so that it is often too long.
fn text() -> impl Strategy<Value = String> {
    let awkward: Vec<char> =
        "ab \"\\\n\t\r=<>.,[]{}\x01\x7f\u{85}é\u{ad}\u{2028}😀\u{e0001}".chars().collect();
    let piece =
        prop_oneof!["[a-z/-]{0,12}", vec(select(awkward), 0..6).prop_map(String::from_iter)];
    (piece, prop_oneof![3 => Just(1), 1 => 1..200_usize]).prop_map(|(piece, n)| piece.repeat(n))
}

fn key() -> impl Strategy<Value = String> {
    let taken = ["", "outer", "text", "msg", "level", "error", "err", "v", "truncated", "logger"];
    prop_oneof![text(), select(taken.to_vec()).prop_map(String::from)]
}

fn tree() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![3 => text().prop_map(Value::from), 1 => any::<Option<i64>>().prop_map(Value::from)];
    leaf.prop_recursive(4, 24, 6, |inner| {
        let objects = vec((key(), inner.clone()), 0..6).prop_map(Value::from_iter);
        prop_oneof![vec(inner, 0..6).prop_map(Value::from), objects]
    })
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn any_event_gives_one_valid_line_within_any_limit(
        limit in prop_oneof![256..400_usize, 256..4096_usize],
        name in text(),
        key in key(),
        texts in [text(), text(), text()],
        values in [tree(), tree()],
        number in proptest::num::f64::ANY,
        error in proptest::option::of(text()),
    ) {
        let case = Case { limit, name, key, texts, values, number, error };
        FORMATS.iter().for_each(|format| case.check(format));
    }
}

#[test]
fn any_program_of_spans_and_faults_accounts_for_every_line() {
    process::each_way(|way| {
        let guard = way.init_alone(any_program::set_up(way.builder()));
        // Without shrinking, since a program that failed leaves the logger in any state.
        let config = ProptestConfig { max_shrink_iters: 0, ..seeded(40) };
        proptest!(config, |(steps in vec(any::<u8>(), 0..200))| any_program::check(&guard, &steps));
    });
}
