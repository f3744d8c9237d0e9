//! The manual's links lead somewhere, and it shows the code that is tested.

use std::fs::{read_dir, read_to_string};
use std::path::{Path, PathBuf};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: impl AsRef<Path>) -> String {
    read_to_string(repository().join(path)).unwrap().replace("\r\n", "\n")
}

fn pages() -> Vec<PathBuf> {
    let folders = [".", "docs", "docs/learn", "docs/tasks", "docs/reference", "docs/internals"];
    let files = folders.iter().flat_map(|folder| read_dir(repository().join(folder)).unwrap());
    files.map(|file| file.unwrap().path()).filter(|path| is_page(path)).collect()
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "md")
}

/// The lines of a page that are outside its blocks of code.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2).flat_map(str::lines)
}

/// The anchor that GitHub and rustdoc give a heading.
fn anchor(heading: &str) -> String {
    let text = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    text.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it)).collect()
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    target.exists()
        && (wanted.is_empty()
            || prose(&read(target)).any(|line| line.starts_with('#') && anchor(line) == wanted))
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let (mut count, mut broken) = (0, Vec::new());
    for page in pages() {
        let text = read(&page);
        let links = prose(&text).flat_map(|line| line.split("](").skip(1));
        let links = links.map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            count += 1;
            if !leads_somewhere(&page, link) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(count > 100, "only {count} links were found");
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

fn blocks<'a>(page: &'a str, language: &'a str) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn the_tutorial_shows_its_finished_crate() {
    let page = read("docs/learn/tutorial.md");
    assert_eq!(blocks(&page, "c"), [read("examples/tutorial/src/filters.cl")]);
    assert_eq!(blocks(&page, "rust").join("\n"), read("examples/tutorial/src/main.rs"));
}
