//! The files that a command's paths stand for.

use crate::report;
use anyhow::{Context, ensure};
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

pub struct LogFile {
    /// `None` for standard input.
    path: Option<PathBuf>,
    pub name: String,
    /// Whether it was found in a folder, and not named itself.
    pub is_in_folder: bool,
}

/// A folder gives the files at any depth in it, by name, without the hidden ones.
pub fn list(paths: &[PathBuf]) -> anyhow::Result<Vec<LogFile>> {
    let mut files = Vec::new();
    for path in paths {
        let cannot_read = || format!("cannot read {}", path.display());
        if path == "-" {
            files.push(LogFile { path: None, name: "standard input".into(), is_in_folder: false });
        } else if fs::metadata(path).with_context(cannot_read)?.is_dir() {
            let before = files.len();
            files.extend(inside(path).map(|path| LogFile::at(path, true)));
            ensure!(files.len() > before, "{} is a folder with no files", path.display());
        } else {
            files.push(LogFile::at(path.clone(), false));
        }
    }
    Ok(files)
}

/// What cannot be entered or followed is listed too, so that opening it reports why.
fn inside(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_shown =
        |it: &DirEntry| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".");
    // The logs under /var/log/containers are links.
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    entries.into_iter().filter_entry(is_shown).filter_map(|entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
        Err(error) => error.path().filter(|_| error.loop_ancestor().is_none()).map(Into::into),
    })
}

impl LogFile {
    fn at(path: PathBuf, is_in_folder: bool) -> Self {
        Self { name: path.to_string_lossy().into_owned(), path: Some(path), is_in_folder }
    }

    pub fn size(&self) -> Option<u64> {
        let path = self.path.as_deref().unwrap_or(Path::new("/dev/stdin"));
        fs::metadata(path).ok().filter(|it| it.is_file()).map(|it| it.len())
    }

    pub fn open(&self) -> io::Result<Box<dyn Read>> {
        if let Some(path) = &self.path {
            return Ok(Box::new(File::open(path)?));
        }
        if io::stdin().is_terminal() {
            report::note("reading what you type; name a file, or pipe a log in");
        }
        Ok(Box::new(io::stdin()))
    }
}
