//! What can go wrong with a source, and what its owner can do about it.

use std::time::Duration;

use serde::Serialize;

use crate::language::Language;

/// Reads as a sentence after the source's name. As JSON it is `{"cause":"too_many_requests","seconds":30}`, for wording
/// in other languages. It never holds a key, an address or search terms.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(tag = "cause", rename_all = "snake_case")]
pub enum Trouble {
    #[error("the address is not a web address; give one that starts with http:// or https://")]
    BadAddress,
    #[error("the contact is not one line of at most 200 ASCII characters; give an e-mail address or a URL")]
    BadContact,
    #[error("the key is empty or holds characters that no key has; paste it again")]
    BadKey,
    #[error("cannot connect ({detail}); check the address, the network and that the server is running")]
    Unreachable { detail: String },
    #[error("no answer in time; check the network and the server's load")]
    Timeout,
    #[error("the answer is not that of its API; check the address, and that no login page stands in front of it")]
    NotTheApi,
    #[error("the server redirects elsewhere; give the address that a browser ends up at")]
    Redirected,
    #[error("access was refused; check that the server allows this machine to read without a login")]
    Forbidden,
    #[error("the server failed ({detail}); if this lasts, look at its log or status page")]
    Failed { detail: String },
    #[error("the server is busy; it can be asked again in {seconds} s")]
    Busy { seconds: u64 },
    #[error("too many requests; it can be asked again in {seconds} s")]
    TooManyRequests { seconds: u64 },
    #[error("only 10 requests a minute are allowed without a contact; give your e-mail address as the contact for 200")]
    NeedsContact { seconds: u64 },
    #[error("the wiki gives no plain text; enable its TextExtracts extension")]
    NoExtracts,
    #[error("JSON is switched off; add `json` to `search.formats` in its settings.yml")]
    JsonOff,
    #[error("its limiter refuses this machine; add this machine's address to `pass_ip` in its limiter.toml")]
    Limiter { seconds: u64 },
    #[error("its engines do not answer ({detail}); check its network, or enable other engines")]
    EnginesDown { detail: String },
    #[error("the key was refused; paste a key of a plan that includes web search")]
    KeyRefused,
    #[error("the plan's quota is used up; wait for the next period, or change the plan")]
    QuotaUsed { seconds: u64 },
    #[error("it has no book in the language `{language}`; add such a ZIM file to kiwix-serve")]
    NoBook { language: Language },
    #[error("its book has no full-text index; serve a ZIM file that has one")]
    NoIndex,
    #[error("a result leads to an address that is not public, and was skipped")]
    PageNotPublic,
    #[error("a page is larger than 4 MiB, and was skipped")]
    PageTooLarge,
    #[error("a page has too many elements or nests them too deeply, and was skipped")]
    PageTooComplex,
    #[error("a page holds no article to read, and was skipped")]
    PageWithoutText,
    #[error("a page could not be fetched ({detail}), and was skipped")]
    PageUnavailable { detail: String },
}

impl Trouble {
    /// How long the source wants to be left alone. Until then it refuses at once, without a request.
    pub fn retry_after(&self) -> Option<Duration> {
        self.clone().seconds_mut().copied().map(Duration::from_secs)
    }

    /// Whether the source itself is well, so that its next lead is worth reading.
    pub fn is_about_one_page(&self) -> bool {
        matches!(
            self,
            Self::PageNotPublic
                | Self::PageTooLarge
                | Self::PageTooComplex
                | Self::PageWithoutText
                | Self::PageUnavailable { .. }
        )
    }

    pub(super) fn seconds_mut(&mut self) -> Option<&mut u64> {
        match self {
            Self::Busy { seconds }
            | Self::TooManyRequests { seconds }
            | Self::NeedsContact { seconds }
            | Self::Limiter { seconds }
            | Self::QuotaUsed { seconds } => Some(seconds),
            _ => None,
        }
    }
}

/// Someone else's words, made fit for a `detail`: one short line.
pub fn detail(text: &str) -> String {
    text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).take(120).collect()
}
