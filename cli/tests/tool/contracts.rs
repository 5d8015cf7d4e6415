//! `logevent diff` and `logevent export`

use crate::*;

const OLD: &str = "level=info msg=launched pods=1 zone=a\nlevel=info msg=drained\n";

#[test]
fn only_a_breaking_change_fails() {
    let diff = |new: &str| run(&["diff", inferred(OLD).path(), inferred(new).path()], "");
    assert_eq!(diff(OLD).passed(), "0 changes: 0 breaking, 0 compatible\n");
    assert!(diff(&OLD.replace("zone=a", "zone=a new=1")).passed().contains("key-appended"));
    assert_eq!(diff(&OLD.replace("zone=a", "new=1 zone=a")).code, 1);
}

#[test]
fn the_changes_are_those_of_the_contract_test_in_each_form() {
    let new = "level=info msg=launched pods=x zone=a <b>*=1\nlevel=info msg=added\n";
    let (old, new) = (inferred(OLD), inferred(new));
    let diff = |form| run(&["diff", old.path(), new.path(), "--output", form], "");

    let [old, new] = [&old, &new].map(|it| Catalog::read(it.path()).unwrap());
    let (changes, text, json) = (new.changes_since(&old), diff("text").out, diff("json").json());
    assert_eq!(json["changes"].as_array().unwrap().len(), changes.len());
    for (index, change) in changes.iter().enumerate() {
        assert!(text.contains(&change.to_string()), "{text}");
        assert_eq!(json["changes"][index]["rule"], change.rule());
    }
    insta::assert_snapshot!(diff("markdown").out);
}

#[test]
fn an_export_is_the_librarys_and_follows_the_contracts_format() {
    let plain = Catalog::read(inferred(SAMPLE).path()).unwrap();
    let of_zap = plain.clone().logged_by(&logger(Format::zap()));
    for (catalog, flags, format) in [
        (&plain, &[][..], Format::json()),
        (&of_zap, &[], Format::zap()),
        (&of_zap, &["--format", "kube-json"], Format::kube_json()),
    ] {
        let file = Saved::new(catalog.to_json());
        let export = |to| run(&[&["export", file.path(), "--to", to], flags].concat(), "").passed();
        assert_eq!(export("markdown"), catalog.to_markdown());
        assert_eq!(export("json-schema"), catalog.to_json_schema(&format).unwrap());
        assert_eq!(export("opensearch"), catalog.to_index_mapping(&format).unwrap());
    }
}
