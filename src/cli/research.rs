//! The options that switch research on and name its sources.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::research::{Preferences, Researcher, Secret};

#[derive(clap::Args, Debug, Default, PartialEq)]
#[group(id = "research")]
pub struct Options {
    /// Send short search terms to Wikipedia, and to SearXNG or Brave (KIBITZ_BRAVE_KEY) if set up
    #[arg(long)]
    web: bool,
    /// Your e-mail address or URL; Wikipedia then allows 200 requests a minute instead of 10
    #[arg(long, value_name = "TEXT")]
    contact: Option<String>,
    /// Address of another wiki's api.php; it may hold {language}
    #[arg(long, value_name = "URL")]
    wikipedia: Option<String>,
    /// Address of a SearXNG server
    #[arg(long, value_name = "URL")]
    searxng: Option<String>,
    /// Address of a kiwix-serve; it needs no --web
    #[arg(long, value_name = "URL")]
    kiwix: Option<String>,
}

impl Options {
    pub fn are_given(&self) -> bool {
        *self != Self::default()
    }

    pub fn on_top_of(&self, saved: Preferences) -> Result<Arc<Researcher>> {
        let given = Preferences {
            web: self.web.then_some(true),
            contact: self.contact.clone(),
            searxng: self.searxng.clone(),
            kiwix: self.kiwix.clone(),
            brave_key: std::env::var("KIBITZ_BRAVE_KEY").ok().filter(|key| !key.is_empty()).map(Secret),
            wikipedia: self.wikipedia.clone(),
        };
        Ok(Arc::new(Researcher::new(&saved.changed_by(&given))?))
    }

    /// A yes for the table is none for a recording of other people.
    pub fn for_a_replay(&self, saved: Preferences) -> Result<Arc<Researcher>> {
        self.on_top_of(Preferences { web: None, kiwix: None, ..saved })
    }
}

/// For commands without a dashboard, in which a source that is named but not allowed would go unnoticed.
pub fn ensure_allowed(options: &Options, researcher: &Researcher) -> Result<()> {
    let is_named = options.wikipedia.is_some() || options.searxng.is_some();
    ensure!(
        !is_named || researcher.preferences().web == Some(true),
        "web research is off; add --web to use that source"
    );
    Ok(())
}
