//! Whether the sources, taken together, bear a correction out.

use std::time::Duration;

use chrono::{Datelike, NaiveDate};
use url::Url;

use super::vocabulary::Vocabulary;
use super::{Assessment, grammar};
use crate::knowledge::{Origin, Passage};
use crate::language::Language;
use crate::language::quantities::{self, Agreement, Kind};

/// What a source said longer ago than this may no longer be so.
const CURRENT_FOR: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// Whether `passage` was written too early to know about what is `said`.
pub(super) fn is_outdated(passage: &Passage, said: &str, today: NaiveDate, language: Language) -> bool {
    let is_about_now = grammar::is_about_the_present(said, language);
    // A page may state any date for itself.
    let Some(date) = passage.date.filter(|date| *date <= today) else {
        return is_about_now && passage.origin == Origin::Website;
    };
    let years = |text, language| {
        let years = quantities::find(text, language).into_iter().filter(|it| it.kind == Kind::Year && !it.century_open);
        years.map(|year| year.value)
    };
    // A source may well look ahead to a year that it names.
    let known_until = years(&passage.text, passage.language).fold(date.year().into(), f64::max);
    is_about_now && (today - date).to_std().is_ok_and(|age| age > CURRENT_FOR)
        || years(said, language).any(|year| year > known_until)
}

/// Who stands behind a passage: a document, or a website with all its pages and subdomains.
pub(super) fn publisher(passage: &Passage) -> String {
    let url = Url::parse(&passage.address).ok().filter(|_| passage.origin == Origin::Website);
    let Some(url) = url else { return passage.address.clone() };
    // Under "co.uk" this takes different sites for one, which errs towards silence.
    let labels = url.domain().map(|domain| domain.rsplit('.').take(2).collect::<Vec<_>>().join("."));
    labels.unwrap_or_else(|| url.host_str().unwrap_or_default().to_owned())
}

/// The one to quote of `refuting`, which has the best first. `None` if sources disagree or one website stands alone.
pub(super) fn corroborated<'a>(refuting: &[&'a Assessment]) -> Option<&'a Assessment> {
    let best = *refuting.first()?;
    let own = publisher(&best.source.passage);
    let others: Vec<_> = refuting.iter().copied().filter(|it| publisher(&it.source.passage) != own).collect();
    if others.iter().any(|other| disagree(best, other)) {
        return None;
    }
    let known = refuting.iter().copied().find(|it| it.source.passage.origin != Origin::Website);
    known.or((!others.is_empty()).then_some(best))
}

/// Whether they put different values in place of the same one.
fn disagree(one: &Assessment, other: &Assessment) -> bool {
    let (Some(a), Some(b)) = (&one.fix, &other.fix) else { return false };
    let (one, other) = (&one.source.passage, &other.source.passage);
    let is_same = if a.is_number && b.is_number {
        let (these, those) = (quantities::find(&a.right, one.language), quantities::find(&b.right, other.language));
        let agree = |a, b| quantities::compare(a, b) == Some(Agreement::Agrees);
        these.iter().any(|a| those.iter().any(|b| agree(a, b) || agree(b, a)))
    } else {
        let names = |passage: &Passage, name| Vocabulary::of(&passage.text, passage.language).has_name(name);
        names(one, &b.right) || names(other, &a.right)
    };
    a.wrong == b.wrong && !is_same
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sense::{Fix, Quotation};

    const EN: Language = Language::ENGLISH;

    fn passage(origin: Origin, address: &str, text: &str) -> Passage {
        let (title, address, text) = (String::new(), address.to_owned(), text.to_owned());
        Passage { id: 0, title, address, origin, date: None, text, before: None, language: EN }
    }

    fn quoted(sources: &[(Origin, &str, &str)]) -> Option<String> {
        let refutation = |&(origin, address, right): &(Origin, &str, &str)| Assessment {
            fix: Some(Fix { wrong: "X".into(), right: right.into(), is_number: right < "A", is_sure: true }),
            ..Assessment::of(Quotation { passage: passage(origin, address, right), excerpt: String::new() })
        };
        let all: Vec<_> = sources.iter().map(refutation).collect();
        corroborated(&all.iter().collect::<Vec<_>>()).map(|it| it.source.passage.address.clone())
    }

    #[test]
    fn one_website_is_not_enough_however_many_pages_it_has() {
        let site = |address| (Origin::Website, address, "330 metres");
        let (one, same, other) = ("https://a.example/1", "https://www.a.example/2", "https://b.example/");
        assert_eq!([quoted(&[site(one)]), quoted(&[site(one), site(same)])], [None, None]);
        assert_eq!(quoted(&[site(one), site(other)]).unwrap(), one);
        assert_eq!(quoted(&[site(one), (Origin::Encyclopedia, "wiki", "330 m")]).unwrap(), "wiki");
    }

    #[test]
    fn sources_that_disagree_give_no_correction() {
        let of = |a, b| quoted(&[(Origin::Library, "a.md", a), (Origin::Encyclopedia, "wiki", b)]).is_some();
        assert!(of("330 metres", "1,083 feet") && of("Gustave Eiffel", "Eiffel"));
        assert!(!of("330 metres", "210 metres") && !of("Gustave Eiffel", "Brunel"));
    }

    #[test]
    fn an_old_source_knows_nothing_of_the_present_or_of_later_years() {
        let day = |year| NaiveDate::from_ymd_opt(year, 6, 1).unwrap();
        let is_old = |origin, year: Option<i32>, said| {
            is_outdated(&Passage { date: year.map(day), ..passage(origin, "", "") }, said, day(2030), EN)
        };
        let (now, past) = ("The current record is 9 seconds.", "It opened in 1889.");
        assert!(is_old(Origin::Library, Some(2020), now) && is_old(Origin::Website, None, now));
        assert!(is_old(Origin::Encyclopedia, Some(2020), "They won the cup in 2024."));
        assert!(!is_old(Origin::Website, Some(2030), now) && !is_old(Origin::Library, None, now));
        assert!(!is_old(Origin::Website, Some(2020), past));
        let plan = Passage { date: Some(day(2020)), ..passage(Origin::Library, "", "Paris hosts the games in 2024.") };
        assert!(!is_outdated(&plan, "Rome hosted the games in 2024.", day(2030), EN));
    }
}
