//! A real `kiwix-serve`, on books made by `zimwriterfs`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use anyhow::Result;
use tempfile::TempDir;

use super::program::{self, Daemon};

/// `zimwriterfs` insists on a picture of 48 by 48 pixels.
const ICON: &[u8] = include_bytes!("icon.png");

pub struct Zim {
    pub name: String,
    pub iso_639_3: &'static str,
    /// The path and HTML of each. The first is the front page.
    pub pages: Vec<(String, String)>,
    pub has_index: bool,
}

pub struct KiwixServe {
    pub address: String,
    _daemon: Daemon,
    _books: TempDir,
}

impl KiwixServe {
    /// Port 0 is any free one. `root` is the path that it serves under, such as `/kiwix`, or empty.
    pub fn start(zims: &[&Zim], port: u16, root: &str) -> Result<Self> {
        let books = tempfile::tempdir()?;
        let files = zims.iter().map(|zim| zim.write(books.path())).collect::<Result<Vec<_>>>()?;
        let port = program::free_port(port)?;
        let mut serve = Command::new("kiwix-serve");
        serve.args(["--address=127.0.0.1", &format!("--port={port}"), &format!("--attachToProcess={}", process::id())]);
        serve.args((!root.is_empty()).then(|| format!("--urlRootLocation={root}"))).args(files);
        Ok(Self {
            address: format!("http://127.0.0.1:{port}{root}"),
            _daemon: Daemon::start(&mut serve, port)?,
            _books: books,
        })
    }
}

impl Zim {
    fn write(&self, folder: &Path) -> Result<PathBuf> {
        let (site, file) = (tempfile::tempdir()?, folder.join(format!("{}.zim", self.name)));
        fs::write(site.path().join("icon.png"), ICON)?;
        for (path, html) in &self.pages {
            fs::write(site.path().join(format!("{path}.html")), html)?;
        }
        let mut writer = Command::new("zimwriterfs");
        writer.args(self.pages.first().map(|(path, _)| format!("--welcome={path}.html")));
        writer.args(["--illustration=icon.png", "--threads=1", "--language", self.iso_639_3]);
        for field in ["--name", "--title", "--description", "--creator", "--publisher"] {
            writer.args([field, &self.name]);
        }
        program::run(writer.args((!self.has_index).then_some("--withoutFTIndex")).arg(site.path()).arg(&file))?;
        Ok(file)
    }
}
