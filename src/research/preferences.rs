//! What the owner has allowed and set up.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Also a change to them, in which what is `None` stays as it is. An empty text switches its source off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// `None` until the owner has answered, which is a no.
    pub web: Option<bool>,
    pub contact: Option<String>,
    pub searxng: Option<String>,
    pub kiwix: Option<String>,
    pub brave_key: Option<Secret>,
    /// Only the command line sets it.
    #[serde(skip)]
    pub wikipedia: Option<String>,
}

/// Text that no log line shows.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("…")
    }
}

impl Preferences {
    pub fn changed_by(&self, change: &Self) -> Self {
        let (old, new) = (self.clone(), change.clone());
        Self {
            web: new.web.or(old.web),
            contact: new.contact.or(old.contact),
            searxng: new.searxng.or(old.searxng),
            kiwix: new.kiwix.or(old.kiwix),
            brave_key: new.brave_key.or(old.brave_key),
            wikipedia: new.wikipedia.or(old.wikipedia),
        }
    }

    pub fn key(&self) -> Option<&str> {
        self.brave_key.as_ref().map(|key| key.0.trim()).filter(|key| !key.is_empty())
    }
}

/// `None` for a setting that is blank.
pub(super) fn given(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
