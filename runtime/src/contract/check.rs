//! The contract test.

use super::change::Rule;
use super::{Catalog, Change, Entry, built_in, file};
use crate::sorting;
use std::env;
use std::io::{self, Write};
use std::path::Path;

const VARIABLE: &str = "LOGEVENT_CONTRACT";

/// Fails a test when the program's log lines differ from those in a committed file.
///
/// ```no_run
/// # /*
/// #[test]
/// # */
/// fn log_contract() {
///     logevent::assert_contract("log-contract.json");
/// }
/// # log_contract();
/// ```
///
/// It covers every event, context and inline call that is linked into the test, other than
/// logevent's own. A relative path starts at the working directory, which under `cargo test` is the
/// package's root.
/// To cover the format and the rest of the logger's set-up too, see [`Catalog::logged_by`].
///
/// | `LOGEVENT_CONTRACT` | Effect |
/// |---|---|
/// | not set | Any difference fails. The file is never written. |
/// | `update` | Writes a missing file and takes in compatible changes. A breaking one still fails. |
/// | `accept-breaking=key-removed,key-moved` | As `update`, and takes in changes under these rules. |
/// | `accept-breaking` | Takes in every change. |
///
/// # Panics
///
/// With a report, if there is a difference that the variable does not allow, if the program has no
/// events or contexts, or if the file cannot be read or written. A file that cannot be read is
/// never overwritten.
#[track_caller]
pub fn assert_contract(path: impl AsRef<Path>) {
    Catalog::current().filter(|entry| !entry.is_builtin()).assert_contract(path);
}

enum Mode {
    Check,
    /// Takes in compatible changes, and breaking ones under these rules.
    Update(Vec<&'static str>),
    AcceptAll,
}

impl Mode {
    #[inline]
    fn from_env() -> Result<Self, String> {
        let value = env::var_os(VARIABLE).unwrap_or_default();
        let rule = |id: &str| {
            Rule::BREAKING_IDS.iter().copied().find(|known| *known == id.trim()).ok_or_else(|| {
                let known = Rule::BREAKING_IDS.join(", ");
                format!(
                    "{VARIABLE} names {id:?}, which is no breaking rule; expected one of {known}"
                )
            })
        };
        match value.to_string_lossy().trim().to_ascii_lowercase().as_str() {
            "" => Ok(Self::Check),
            "update" => Ok(Self::Update(Vec::new())),
            "accept-breaking" => Ok(Self::AcceptAll),
            other => match other.strip_prefix("accept-breaking=") {
                Some(ids) => ids.split(',').map(rule).collect::<Result<_, _>>().map(Self::Update),
                None => Err(format!(
                    "{VARIABLE} is {value:?}; expected update, accept-breaking=RULE or accept-breaking"
                )),
            },
        }
    }

    #[inline]
    fn allows(&self, change: &Change) -> bool {
        match self {
            Self::Check => false,
            Self::Update(rules) => !change.is_breaking() || rules.contains(&change.rule()),
            Self::AcceptAll => true,
        }
    }
}

/// Gives the report, if the test fails.
#[inline]
pub(super) fn run(current: &Catalog, path: &Path) -> Result<(), String> {
    let mode = Mode::from_env()?;
    if current.entries().next().is_none() && current.unguarded().is_empty() {
        return Err(format!(
            "there are no events or contexts to hold against the log contract {}\n\n\
             Only crates that the test names are linked into it: add `use your_crate as _;`. The \
             events of a binary need a test inside that binary.",
            path.display()
        ));
    }

    let committed = committed(current, path)?;
    list_unguarded(current);
    let mut changes = current.changes_since(committed.as_ref().unwrap_or(&Catalog::default()));
    if committed.is_some() {
        // An upgrade that only adds to logevent's own lines asks nothing of the user.
        changes.retain(|change| change.is_breaking() || !built_in::is_builtin(change.path()));
    }
    let is_same = committed.is_some() && changes.is_empty();
    let is_allowed = match mode {
        Mode::Check => is_same,
        _ => changes.iter().all(|change| mode.allows(change)),
    };
    if !is_allowed {
        return Err(report(path, committed.is_some(), changes));
    }
    let is_outdated = match mode {
        Mode::Check | Mode::Update(_) => !is_same,
        Mode::AcceptAll => committed.as_ref() != Some(current),
    };
    if is_outdated {
        file::write(path, current).map_err(|error| {
            format!("cannot write the log contract {}: {error}", path.display())
        })?;
        // The file's diff does not show these. A test harness hides `eprintln!` when a test passes.
        for change in changes.iter().filter(|change| change.is(Rule::CONTEXT_KEY_REUSED)) {
            _ = writeln!(io::stderr(), "{change}");
        }
        if let count @ 1.. = current.unguarded().len() {
            _ = writeln!(io::stderr(), "{count} call(s) are not guarded; --nocapture lists them");
        }
    }
    Ok(())
}

#[inline]
fn list_unguarded(catalog: &Catalog) {
    for call in catalog.unguarded() {
        eprintln!("not guarded, since its message has values in it: {call}");
    }
}

/// What the file holds, unless there is no file.
#[inline]
fn committed(current: &Catalog, path: &Path) -> Result<Option<Catalog>, String> {
    let covers_builtin = current.entries().any(Entry::is_builtin);
    match Catalog::read(path) {
        // A file saved from `Catalog::current` has more than the check looks at.
        Ok(catalog) => Ok(Some(catalog.filter(|entry| covers_builtin || !entry.is_builtin()))),
        Err(error) if error.is_missing_file() => Ok(None),
        Err(error) => Err(format!(
            "{error}\n\nThe file is left as it is, whatever {VARIABLE} says. To start again \
             without its history, delete it."
        )),
    }
}

#[inline]
fn report(path: &Path, file_exists: bool, mut changes: Vec<Change>) -> String {
    let breaking = changes.iter().filter(|change| change.is_breaking()).count();
    let (path, compatible) = (path.display(), changes.len() - breaking);
    let headline = if file_exists {
        format!(
            "the log lines differ from the contract {path}: {breaking} breaking, {compatible} \
             compatible"
        )
    } else {
        // That every event is new goes without saying.
        changes.retain(|change| !change.is(Rule::EVENT_ADDED) && !change.is(Rule::CONTEXT_ADDED));
        format!("the log contract {path} does not exist")
    };
    let next_step = if breaking > 0 {
        let rules = changes.iter().filter(|it| it.is_breaking()).map(Change::rule);
        let mut rules = Vec::from_iter(rules);
        sorting::by(&mut rules, Ord::cmp);
        rules.dedup();
        let rules = rules.join(",");
        format!(
            "A breaking change can break the parsers, alerts and indexes that read these lines. \
             Fix it as shown, or, if it is meant, run this test with \
             {VARIABLE}=accept-breaking={rules} and commit the file."
        )
    } else {
        format!("Run this test with {VARIABLE}=update, and commit the file.")
    };
    let changes: String = changes.iter().map(|change| format!("{change}\n\n")).collect();
    format!("{headline}\n\n{changes}{next_step}")
}
