//! The manual can be found from anywhere that it is read: the repository, docs.rs and crates.io.

use std::fs;
use std::path::{Path, PathBuf};

const ON_DOCS_RS: &str = "https://docs.rs/logevent/latest/logevent/manual";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap().replace('\r', "")
}

/// The name of each page, without `.md`.
fn pages() -> Vec<String> {
    let files = fs::read_dir(root().join("docs")).unwrap().map(|it| it.unwrap().file_name());
    files.filter_map(|name| Some(name.to_str()?.strip_suffix(".md")?.to_owned())).collect()
}

fn links(text: &str) -> impl Iterator<Item = &str> {
    text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0))
}

fn anchors(text: &str) -> impl Iterator<Item = String> {
    let headings = text.lines().filter_map(|it| it.strip_prefix('#')?.split_once(' '));
    headings.map(|(_, title)| {
        let kept = title.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        String::from_iter(kept).to_lowercase().replace(' ', "-")
    })
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let files = pages().into_iter().map(|page| PathBuf::from(format!("docs/{page}.md")));
    for file in files.chain(["README.md".into()]) {
        for link in links(&read(&file)).filter(|link| !link.starts_with("https://")) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { file.clone() } else { file.with_file_name(path) };
            assert!(root().join(&target).exists(), "{link} in {}", file.display());
            let is_there = anchor.is_empty() || anchors(&read(target)).any(|it| it == anchor);
            assert!(is_there, "{link} in {}", file.display());
        }
    }
}

#[test]
fn every_page_is_in_the_readme_and_in_rustdoc() {
    let (readme, modules) = (read("README.md"), read("runtime/src/manual.rs"));
    for page in pages() {
        assert!(links(&readme).any(|link| link == format!("docs/{page}.md")), "{page}");
        assert!(modules.contains(&format!("[`{}`]", page.replace('-', "_"))), "{page}");
    }
}

/// crates.io has none of the repository's files, so its links lead to docs.rs.
fn for_crates_io(readme: &str) -> String {
    let mut text = readme.replace("![", "[Picture: ");
    for link in links(readme).filter(|link| !link.starts_with("https://")) {
        let (path, anchor) = link.split_at(link.find('#').unwrap_or(link.len()));
        let address = match path.strip_prefix("docs/").and_then(|it| it.split_once('.')) {
            // A picture is on the page of the same name.
            Some((page, _)) => {
                format!("{ON_DOCS_RS}/{}/index.html{anchor}", page.replace('-', "_"))
            }
            None => format!("https://docs.rs/crate/logevent/latest/source/{path}"),
        };
        text = text.replace(&format!("]({link})"), &format!("]({address})"));
    }
    format!("<!-- Made from the repository's README.md by tests/manual.rs. -->\n{text}")
}

#[test]
fn the_published_readme_is_up_to_date() {
    let published = for_crates_io(&read("README.md"));
    if std::env::var_os("UPDATE_README").is_some() {
        fs::write(root().join("runtime/README.md"), &published).unwrap();
    }
    assert!(read("runtime/README.md") == published, "run this test with UPDATE_README=1");
    for link in links(&published) {
        assert!(link.starts_with("https://"), "{link}");
        if let Some(page) = link.strip_prefix(ON_DOCS_RS).and_then(|it| it.split('/').nth(1)) {
            assert!(pages().contains(&page.replace('_', "-")), "{link}");
        }
    }
}
