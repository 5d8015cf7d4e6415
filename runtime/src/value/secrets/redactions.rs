//! The `redact` fields of each type, for a value that is read through serde, as a `Diff` reads it.
//!
//! serde says no more of a value than the name of its type. So each derive with such a field
//! registers it here, under that name.

use crate::sorting;
use std::sync::LazyLock;

pub struct Redactions {
    pub module: &'static str,
    pub name: &'static str,
    /// The fields' names, and any that serde was given for them.
    pub keys: &'static [&'static str],
    /// Whether all of a value has to go, since the field may have no key.
    pub is_whole: bool,
}

inventory::collect!(Redactions);

/// In the order of their names.
static ALL: LazyLock<Vec<&Redactions>> = LazyLock::new(|| {
    let mut all = Vec::from_iter(inventory::iter::<Redactions>);
    sorting::by_key(&mut all, |it| it.name);
    all
});

/// What serde looks through.
const POINTERS: [&str; 8] = ["Box", "Rc", "Arc", "Cow", "Pin", "RefCell", "Mutex", "RwLock"];

/// The redactions that apply to one value.
#[derive(Clone, Copy, Default)]
pub(crate) struct Redacted(&'static [&'static Redactions]);

impl Redacted {
    /// For a struct that serde flattens others into, of which it names none.
    pub(crate) fn of_any_type() -> Self {
        Self(&ALL)
    }

    #[inline]
    pub(crate) fn of(type_name: &str) -> Self {
        if ALL.is_empty() { Self::default() } else { Self::find(type_name) }
    }

    fn find(mut type_name: &str) -> Self {
        loop {
            type_name = type_name
                .trim_start_matches('&')
                .trim_start_matches("mut ")
                .trim_start_matches("'_, ");
            let (path, inside) = type_name.split_once('<').unwrap_or((type_name, ""));
            let path = path.trim_end_matches('>');
            let Some((module, name)) = path.rsplit_once("::") else { return Self::default() };
            if POINTERS.contains(&name) && !inside.is_empty() {
                type_name = inside;
                continue;
            }
            // A type inside a function has that in its path too, so two can match.
            let same_name =
                ALL.partition_point(|it| it.name < name)..ALL.partition_point(|it| it.name <= name);
            let same_name = &ALL[same_name];
            let is_it = |it: &&Redactions| module.starts_with(it.module);
            let ends = same_name.iter().position(is_it).zip(same_name.iter().rposition(is_it));
            return Self(ends.map_or(&[], |(first, last)| &same_name[first..=last]));
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn is_whole(self) -> bool {
        self.0.iter().any(|it| it.is_whole)
    }

    /// `rename_all` changes only the case of a name, and what parts its words.
    #[inline]
    pub(crate) fn has(self, key: &str) -> bool {
        fn letters(key: &str) -> impl Iterator<Item = u8> {
            key.bytes().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
        }
        self.0.iter().flat_map(|it| it.keys).any(|it| letters(it).eq(letters(key)))
    }
}
