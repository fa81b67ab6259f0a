//! Days, months, years, decades and centuries.

use std::ops::RangeInclusive;

use super::amounts::Extent;
use super::numerals::{Numeral, Style};
use super::reader::{Found, Reader};
use super::{Form, Kind, Quantity};

/// Numbers that are taken for years without an era or a word such as "in".
pub const LIKELY_YEARS: RangeInclusive<f64> = 1000.0..=2100.0;

impl Numeral {
    pub fn could_be_year(&self) -> bool {
        self.style != Style::Marked && !self.ordinal && self.value.fract() == 0.0 && LIKELY_YEARS.contains(&self.value)
    }
}

impl Reader<'_> {
    pub fn month_at(&self, at: usize) -> Option<(f64, usize)> {
        (1..).zip(&self.words.months).find_map(|(month, names)| Some((f64::from(month), names.at(&self.tokens, at)?)))
    }

    pub fn month(&self, at: usize) -> Option<Found> {
        let (words, tokens) = (self.words, &self.tokens);
        let (month, end) = self.month_at(at)?;
        if words.doubtful_months.at(tokens, at).is_some() {
            let in_date = words.year_cues.precedes(tokens, at)
                || self.numeral(words.date_links.skip(tokens, end)).is_some()
                || at.checked_sub(1).and_then(|before| self.numeral(before)).is_some()
                || at.checked_sub(2).and_then(|before| self.numeral(before)).is_some_and(|day| day.end == at);
            if !in_date || !self.is_capitalised(at) {
                return None;
            }
        }
        Some((Quantity::new(self.span(at, end), month, Kind::Month), end))
    }

    fn is_capitalised(&self, at: usize) -> bool {
        self.text[self.span(at, at + 1)].starts_with(char::is_uppercase)
    }

    fn follows_month(&self, at: usize) -> bool {
        let link = usize::from(self.words.date_links.precedes(&self.tokens, at));
        at.checked_sub(1 + link).is_some_and(|month| self.month(month).is_some())
    }

    /// "30.11.2022" and "2022-11-30". Dates with slashes are left out, because their order differs by country.
    pub fn numeric_date(&self, at: usize) -> Option<(Vec<Quantity>, usize)> {
        let is_iso = [1, 3].iter().all(|dash| self.is(at + dash, "-") && self.is_attached_digits(at + dash + 1));
        let (end, mark, kinds) = match is_iso {
            true => (at + 5, '-', [Kind::Year, Kind::Month, Kind::Day]),
            false => (at + 1, '.', [Kind::Day, Kind::Month, Kind::Year]),
        };
        let span = self.span(at, end);
        let mut start = span.start;
        let mut fields = self.text[span].split(mark);
        let mut parts = Vec::new();
        for kind in kinds {
            let field = fields.next()?;
            let allowed = match kind {
                Kind::Day => 1.0..=31.0,
                Kind::Month => 1.0..=12.0,
                _ => LIKELY_YEARS,
            };
            let value = field.parse::<u16>().ok().map(f64::from).filter(|value| allowed.contains(value))?;
            parts.push(Quantity::new(start..start + field.len(), value, kind));
            start += field.len() + 1;
        }
        fields.next().is_none().then_some((parts, end))
    }

    /// "The 1920s", "the nineteen twenties", "die 80er Jahre", and "the 1800s", which is a century.
    pub fn decade(&self, at: usize) -> Option<Found> {
        let (words, tokens) = (self.words, &self.tokens);
        let (first, end) = if tokens[at].is_digits() {
            let end = words.decade_endings.at(tokens, at + 1).filter(|_| self.is_attached(at + 1))?;
            (self.numeral(at)?.value, end)
        } else {
            let century = self.spoken(at).filter(|century| !century.ordinal && century.is_whole_within(10.0, 20.0));
            let (decade, end) = words.decades.at(tokens, century.map_or(at, |century| century.end))?;
            (century.map_or(0.0, |century| century.value * 100.0) + decade, end)
        };
        let is_age = first < 100.0 && (at.saturating_sub(1)..=at).any(|at| words.age_cues.precedes(tokens, at));
        if first % 10.0 != 0.0 || !(20.0..=*LIKELY_YEARS.end()).contains(&first) || is_age {
            return None;
        }
        let years = if first % 100.0 == 0.0 && first < 2000.0 { 100.0 } else { 10.0 };
        let quantity = Quantity::new(self.span(at, end), first, Kind::Year);
        Some((
            Quantity { upper: Some(first + years - 1.0), form: Form::Period, century_open: first < 100.0, ..quantity },
            end,
        ))
    }

    /// A number that the words next to it make a century, a year of an era or a day.
    pub fn date(&self, extent: Extent) -> Option<Found> {
        let (words, tokens) = (self.words, &self.tokens);
        let (low, last) = (extent.low, extent.last());
        let century = words.century.at(tokens, last.end).filter(|_| last.ordinal);
        let after = century.unwrap_or(last.end);
        let before_era = words.before_common_era.at(tokens, after);
        let era = before_era.or_else(|| words.common_era.at(tokens, after));
        if let Some(end) = era.or(century).or(words.common_era.precedes(tokens, low.start).then_some(after)) {
            let (mut first, mut upper) = (low.value.min(last.value), low.value.max(last.value));
            if century.is_some() {
                (first, upper) = ((first - 1.0) * 100.0, upper * 100.0 - 1.0);
            }
            if before_era.is_some() {
                (first, upper) = (-upper, -first);
            }
            let quantity = Quantity {
                span: self.span(low.start, end),
                value: first,
                upper: (upper > first).then_some(upper),
                form: if century.is_some() { Form::Period } else { Form::Number },
                ..self.plain(extent, Kind::Year)
            };
            return Some((quantity, end));
        }
        let link = if last.ordinal { words.date_links.skip(tokens, last.end) } else { last.end };
        let follows_month =
            self.follows_month(low.start) && (last.ordinal || self.unit(last.end).is_none() && !self.counts(last));
        (last.is_whole_within(1.0, 31.0) && (self.month(link).is_some() || follows_month))
            .then(|| (self.plain(extent, Kind::Day), last.end))
    }

    fn counts(&self, numeral: Numeral) -> bool {
        self.counted_noun(numeral.end).is_some()
    }

    /// A number without a unit, if it reads as a year.
    pub fn year(&self, extent: Extent) -> Option<Found> {
        let (words, tokens) = (self.words, &self.tokens);
        let (low, last) = (extent.low, extent.last());
        let is_year = if low.could_be_year() && last.could_be_year() {
            let is_cued = words.year_cues.precedes(tokens, low.start) || self.follows_month(low.start);
            let is_hedged = self.hedge(low.start).is_some();
            if low.style == Style::Paired || low.value % 50.0 != 0.0 || last.value % 50.0 != 0.0 {
                is_cued || !(is_hedged && self.counts(last))
            } else if self.counts(last) {
                // Round numbers count things more often than they date them: "around 1500 soldiers".
                self.follows_month(low.start) || words.certain_year_cues.precedes(tokens, low.start)
            } else {
                is_cued || !is_hedged && !low.is_spoken()
            }
        } else {
            let first = &tokens[low.start];
            let is_short = first.lower.len() == 2 && (first.elided || first.lower.starts_with('0'));
            // Up to 31 it could as well be a day, an age or a time.
            let is_cued = (words.short_year_cues.precedes(tokens, low.start) || self.follows_month(low.start))
                && low.is_whole_within(32.0, 999.0)
                && last.is_whole_within(32.0, 999.0)
                && low.value % 100.0 != 0.0
                && words.not_after_short_year.at(tokens, last.end).is_none()
                && !self.counts(last);
            low.style != Style::Marked && low.scale <= 100.0 && (is_short || is_cued)
        };
        is_year.then(|| (Quantity { century_open: last.value < 100.0, ..self.plain(extent, Kind::Year) }, last.end))
    }
}
