//! Puts a library's articles behind a server, so that the product has to research them.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use kibitz_eval::servers::kiwix::{KiwixServe, Zim};
use kibitz_eval::servers::loopback::Loopback;
use kibitz_eval::servers::{Article, wikipedia};
use serde::{Deserialize, Serialize};

const WIKIPEDIA_DELAY: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Options {
    /// The data folder
    data: PathBuf,
    /// A folder in DATA/library
    set: String,
    #[arg(long, value_enum, default_value = "wikipedia")]
    through: Through,
    /// [default: a free one]
    #[arg(long)]
    port: Option<u16>,
}

#[derive(Clone, Copy, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Through {
    /// A stand-in for Wikipedia's API that answers after 300 ms
    Wikipedia,
    /// A real kiwix-serve
    Kiwix,
}

pub enum Served {
    Wikipedia(Loopback),
    Kiwix(KiwixServe),
}

pub fn run(options: &Options) -> Result<()> {
    let library = options.data.join("library").join(&options.set);
    let served = Served::start(options.through, &library, options.port.unwrap_or(0))?;
    println!("{}", served.arguments().join(" "));
    loop {
        thread::park();
    }
}

impl Served {
    /// A library named `en` is English. The others are German.
    pub fn start(through: Through, library: &Path, port: u16) -> Result<Self> {
        let articles = Article::read_folder(library)?;
        let (language, iso_639_3) = if library.ends_with("en") { ("en", "eng") } else { ("de", "deu") };
        Ok(match through {
            Through::Wikipedia => Self::Wikipedia(wikipedia::start(articles, language, WIKIPEDIA_DELAY, port)?),
            Through::Kiwix => {
                let pages = articles.iter().map(|article| (article.path(), article.html())).collect();
                let zim = Zim { name: format!("wikipedia_{language}"), iso_639_3, pages, has_index: true };
                Self::Kiwix(KiwixServe::start(&[&zim], port, "")?)
            }
        })
    }

    /// The product's options for this server, and no other.
    pub fn arguments(&self) -> Vec<String> {
        match self {
            Self::Wikipedia(server) => vec!["--web".into(), "--wikipedia".into(), wikipedia::template(server)],
            Self::Kiwix(server) => vec!["--kiwix".into(), server.address.clone()],
        }
    }
}
