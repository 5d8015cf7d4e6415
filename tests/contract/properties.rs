//! The comparison, held against a reader that knows the old lines only.

use logevent::Catalog;
use logevent_tests::seeded;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::json;

/// A key, its type and its presence.
type Fields = Vec<(&'static str, &'static str, &'static str)>;

fn fields() -> impl Strategy<Value = Fields> {
    let keys = subsequence(vec!["a", "b", "c", "d"], 0..=4).prop_shuffle();
    let ty = prop_oneof![9 => Just("integer"), 1 => Just("bool")];
    let rest = [(); 4].map(|()| (ty.clone(), select(&["always", "always", "sometimes"][..])));
    (keys, rest).prop_map(|(keys, rest)| {
        keys.into_iter().zip(rest).map(|(key, (ty, present))| (key, ty, present)).collect()
    })
}

fn catalog(fields: &Fields, is_nested: bool) -> Catalog {
    let field = |&(key, ty, present)| json!({ "key": key, "type": ty, "present": present });
    let mut fields = json!(fields.iter().map(field).collect::<Vec<_>>());
    if is_nested {
        fields =
            json!([{ "key": "k", "type": { "list": { "object": fields } }, "present": "always" }]);
    }
    let event = json!({ "path": "app::A", "message": "a", "level": "info", "fields": fields });
    let file = json!({ "format_version": 1, "events": [event], "contexts": [] });
    Catalog::from_json(&file.to_string()).unwrap()
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn breaking_means_that_the_old_fields_are_no_longer_the_first(
        old in fields(), new in fields(), is_nested: bool,
    ) {
        let is_kept = old.len() <= new.len() && old.iter().zip(&new).all(|(was, now)| {
            (was.0, was.1) == (now.0, now.1) && (was.2 != "always" || now.2 == "always")
        });
        let changes = catalog(&new, is_nested).changes_since(&catalog(&old, is_nested));
        prop_assert_eq!(changes.iter().any(|it| it.is_breaking()), !is_kept, "{:#?}", changes);
        prop_assert_eq!(changes.is_empty(), old == new);
    }
}
