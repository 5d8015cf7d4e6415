//! `assert_contract`. It reads the environment, so each call has a process of its own.

use logevent::Catalog;
use logevent_tests::child;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

const FILE: &str = "log-contract.json";

/// A directory in which a check runs.
struct Project {
    root: TempDir,
    command: Command,
}

impl Project {
    fn new(check: impl FnOnce()) -> Self {
        let mut command = child(|| {
            std::panic::set_hook(Box::new(|panic| {
                assert_eq!(panic.location().unwrap().file(), file!());
                eprint!("{}", panic.payload_as_str().unwrap());
            }));
            check();
        });
        let root = TempDir::new().unwrap();
        command.current_dir(&root);
        Self { root, command }
    }

    /// A project that is at the second release, with a contract from the first.
    fn released((old, new): &(Catalog, Catalog)) -> Self {
        let project = Self::new(|| new.assert_contract(FILE));
        fs::write(project.file(), old.to_json()).unwrap();
        project
    }

    fn file(&self) -> PathBuf {
        self.root.path().join(FILE)
    }

    fn text(&self) -> Option<String> {
        fs::read_to_string(self.file()).ok()
    }

    fn run(&mut self, mode: &str) -> Result<(), String> {
        let output = self.command.env("LOGEVENT_CONTRACT", mode).output().unwrap();
        if output.status.success() {
            Ok(())
        } else {
            Err(String::from_utf8(output.stderr).unwrap())
        }
    }

    /// Gives the report of a run that must fail and leave the file alone.
    #[track_caller]
    fn refused(&mut self, mode: &str) -> String {
        let before = self.text();
        let report = self.run(mode).unwrap_err();
        assert_eq!(self.text(), before);
        report
    }
}

fn appended() -> (Catalog, Catalog) {
    releases!(appended:
        old { #[derive(LogEvent)] struct Launched { zone: String } }
        new { #[derive(LogEvent)] struct Launched { zone: String, cores: u8 } }
    )
}

#[test]
fn a_missing_file_fails_until_update_writes_it() {
    let (_, current) = appended();
    let mut project = Project::new(|| current.assert_contract(FILE));
    insta::assert_snapshot!(project.refused(""));

    project.run("update").unwrap();
    assert_eq!(project.text(), Some(current.to_json()));
    assert_eq!(fs::read_dir(&project.root).unwrap().count(), 1);
    project.run("").unwrap();
}

#[test]
fn a_compatible_change_fails_until_update_takes_it_in() {
    let releases = appended();
    let mut project = Project::released(&releases);
    insta::assert_snapshot!(project.refused(""));

    project.run("update").unwrap();
    assert_eq!(project.text(), Some(releases.1.to_json()));
}

#[test]
fn a_breaking_change_fails_until_it_is_accepted() {
    let releases = releases!(inserted:
        old { #[derive(LogEvent)] struct Launched { zone: String } }
        new { #[derive(LogEvent)] struct Launched { group: String, zone: String, cores: u8 } }
    );
    let mut project = Project::released(&releases);
    let report = project.refused("");
    assert_eq!(project.refused("update"), report);
    insta::assert_snapshot!(report);

    project.run("accept-breaking").unwrap();
    assert_eq!(project.text(), Some(releases.1.to_json()));
    project.run("").unwrap();
}

#[test]
fn a_conflict_fails_even_the_first_update_until_it_is_accepted() {
    let (_, current) = releases!(conflict:
        old {}
        new {
            #[derive(LogEvent)] struct Launched { pods: u32 }
            #[derive(LogEvent)] struct Evicted { pods: String }
        }
    );
    let mut project = Project::new(|| current.assert_contract(FILE));
    insta::assert_snapshot!(project.refused("update"));

    project.run("accept-breaking").unwrap();
    project.run("").unwrap();
}

#[test]
fn an_empty_catalog_always_fails() {
    let mut project = Project::released(&(Catalog::default(), Catalog::default()));
    let report = project.refused("");
    assert_eq!(project.refused("accept-breaking"), report);
    insta::assert_snapshot!(report);
}

#[test]
fn an_unknown_mode_fails() {
    let (old, _) = appended();
    assert_eq!(
        Project::released(&(old.clone(), old)).refused("1"),
        r#"LOGEVENT_CONTRACT is "1"; expected update, accept-breaking=RULE or accept-breaking"#
    );
}

#[test]
fn a_file_that_cannot_be_read_is_never_overwritten() {
    let mut project = Project::released(&appended());
    for (text, cause) in [
        ("", "it is empty"),
        ("{\"format_version\": 1,", "it is damaged"),
        ("<<<<<<< HEAD\n", "merge marker on line 1"),
        ("{\"format_version\": 4}", "upgrade logevent"),
    ] {
        fs::write(project.file(), text).unwrap();
        for mode in ["", "update", "accept-breaking"] {
            let report = project.refused(mode);
            assert!(report.contains(FILE) && report.contains(cause), "{report}");
        }
    }
}

#[test]
fn a_file_that_says_the_same_is_not_rewritten() {
    let releases = appended();
    let mut project = Project::released(&releases);
    let reformatted = format!("\u{feff}{}", releases.1.to_json().replace('\n', "\r\n"));
    fs::write(project.file(), &reformatted).unwrap();

    project.run("").unwrap();
    project.run("update").unwrap();
    assert_eq!(project.text(), Some(reformatted));
}

#[test]
fn missing_directories_are_made() {
    let (_, current) = appended();
    let path = PathBuf::from("api/log lines/contract");
    let mut project = Project::new(|| current.assert_contract(&path));
    project.run("update").unwrap();
    assert_eq!(Catalog::read(project.root.path().join(path)).unwrap(), current);
}

#[test]
#[cfg(unix)]
fn the_file_is_replaced_whole_and_keeps_its_link_and_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let releases = appended();
    let mut project = Project::released(&releases);
    let real = project.root.path().join("real.json");
    fs::rename(project.file(), &real).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, project.file()).unwrap();
    let opened_before = fs::File::open(&real).unwrap();

    project.run("update").unwrap();
    assert_eq!(std::io::read_to_string(opened_before).unwrap(), releases.0.to_json());
    assert_eq!(Catalog::read(&real).unwrap(), releases.1);
    assert!(project.file().is_symlink());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn the_function_covers_every_crate_but_logevent() {
    let mut project = Project::new(|| logevent::assert_contract(FILE));
    // The other tests' types conflict with each other.
    project.run("accept-breaking").unwrap();
    let written = Catalog::read(project.file()).unwrap();
    assert_eq!(written, Catalog::current().filter(|entry| !entry.is_builtin()));
    assert!(written.events().iter().any(|it| it.path() == "fixture_library::LeaseExpired"));
    project.run("").unwrap();

    let upgraded = Catalog::current().to_json().replace("\"panicked\"", "\"another message\"");
    fs::write(project.file(), upgraded).unwrap();
    project.run("").unwrap();
}

#[test]
fn a_key_that_will_hide_a_contexts_is_pointed_out_even_by_an_update() {
    let (_, current) = releases!(reused:
        old {}
        new {
            #[derive(LogContext)] struct Reconcile { name: String }
            #[derive(LogEvent)] struct Launched { name: String }
        }
    );
    let mut project = Project::new(|| current.assert_contract(FILE));
    let note = "`name` will hide the key of the context app::Reconcile";
    assert!(project.refused("").contains(note));

    let output = project.command.env("LOGEVENT_CONTRACT", "update").output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8(output.stderr).unwrap().contains(note));
}

#[test]
fn what_a_file_already_has_is_accepted() {
    let (_, current) = releases!(findings:
        old {}
        new {
            #[derive(LogContext)] struct Reconcile { name: String, pod: String }
            #[derive(LogEvent)]
            struct Launched {
                name: String,
                location: KRef<'static>,
                #[log(rename = "pod.uid")] uid: String,
            }
        }
    );
    let findings = current.changes_since(&Catalog::default());
    assert_eq!(findings.iter().filter(|it| it.rule() == "type-conflict").count(), 2);

    let mut project = Project::released(&(current.clone(), current.clone()));
    for mode in ["", "update", "accept-breaking"] {
        project.run(mode).unwrap();
        assert_eq!(project.text(), Some(current.to_json()));
    }
}

#[test]
fn a_file_with_the_built_in_lines_of_the_first_release_passes_and_is_left_alone() {
    let released = include_str!("fixtures/built-in-version-1.json");
    let mut project = Project::new(|| {
        Catalog::current().filter(|entry| entry.is_builtin()).assert_contract(FILE);
    });
    // As if the upgrade had brought an event and a key.
    let mut older: serde_json::Value = serde_json::from_str(released).unwrap();
    older["events"].as_array_mut().unwrap().pop();
    older["events"][0]["fields"].as_array_mut().unwrap().pop().unwrap();

    for text in [released.to_owned(), older.to_string()] {
        fs::write(project.file(), &text).unwrap();
        project.run("").unwrap();
        project.run("update").unwrap();
        assert_eq!(project.text(), Some(text));
    }
}

#[test]
fn a_file_becomes_version_2_only_with_the_set_up() {
    let (_, plain) = appended();
    let current = plain.clone().logged_by(&logevent::Logger::builder(logevent::Format::zap()));
    let mut project = Project::released(&(plain, current));
    assert!(project.refused("").contains("compatible [setup-added]"));
    assert!(project.text().unwrap().contains(r#""format_version": 1"#));

    project.run("update").unwrap();
    assert!(project.text().unwrap().contains(r#""format_version": 2"#));
    project.run("").unwrap();
}

#[test]
fn the_method_can_cover_logevent_too() {
    let builtin = Catalog::current().filter(|entry| entry.is_builtin());
    let upgraded = builtin.to_json().replace("\"panicked\"", "\"another message\"");
    let mut project = Project::released(&(Catalog::from_json(&upgraded).unwrap(), builtin));
    assert!(project.refused("").contains("[message-changed]"));
}

#[test]
fn the_built_in_lines_keep_the_paths_that_contracts_have_stored() {
    let released: serde_json::Value =
        serde_json::from_str(include_str!("fixtures/built-in-version-1.json")).unwrap();
    let current = Catalog::current();
    for event in released["events"].as_array().unwrap() {
        let stored = event["path"].as_str().unwrap();
        // `Suppressed` had a variant for each level.
        let has_it = |entry: &logevent::catalog::Entry| stored.starts_with(entry.path());
        assert!(current.events().iter().any(has_it), "{stored}");
    }
}

#[test]
fn accepting_one_rule_hides_no_other() {
    let releases = releases!(two_breaks:
        old { #[derive(LogEvent)] struct Launched { #[log(redact)] token: String, cores: u8 } }
        new { #[derive(LogEvent)] struct Launched { #[log(keep_empty)] token: String } }
    );
    let mut project = Project::released(&releases);
    let report = project.refused("accept-breaking=key-removed");
    assert!(report.contains("=accept-breaking=key-removed,redaction-removed and"), "{report}");
    for mistake in ["accept-breaking=", "accept-breaking=key-removd", "accept-breaking=max-changed"]
    {
        assert!(
            project.refused(mistake).contains("no breaking rule; expected one of event-removed")
        );
    }
    project.run("accept-breaking=redaction-removed, key-removed").unwrap();
    assert_eq!(project.text(), Some(releases.1.to_json()));
}
