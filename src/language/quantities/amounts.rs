//! Counts, measures, money, ranks and shares.

use super::numerals::{Numeral, Style, tidy};
use super::reader::{Found, Reader};
use super::{Form, Kind, Quantity, Unit};

/// One numeral, or the two ends of a range.
#[derive(Clone, Copy)]
pub struct Extent {
    pub low: Numeral,
    pub high: Option<Numeral>,
}

impl Extent {
    pub fn last(&self) -> Numeral {
        self.high.unwrap_or(self.low)
    }
}

impl Reader<'_> {
    pub fn amount(&self, at: usize) -> Option<Found> {
        if let Some(found) = self.below_zero(at) {
            return Some(found);
        }
        let sign = self.words.signs.at(&self.tokens, at);
        let start = sign.map_or(at, |(_, end)| end);
        let low = self.signed_numeral(start, sign.is_some()).or_else(|| self.article_as_one(start))?;
        let extent = self.range(low, sign.is_some()).unwrap_or(Extent { low, high: None });
        let end = extent.last().end;
        if let Some((unit, _)) = sign {
            let end = self.unit(end).filter(|(named, _)| named.kind == Kind::Money).map_or(end, |(_, end)| end);
            return Some(self.measure(extent, unit, at, end));
        }
        if let Some(date) = self.date(extent) {
            return Some(date);
        }
        if extent.last().ordinal {
            return self.is_rank(low).then(|| (self.plain(extent, Kind::Ordinal), end));
        }
        match self.unit(end) {
            Some((unit, end)) => Some(self.with_parts(self.measure(extent, unit, at, end))),
            None => self.year(extent).or_else(|| self.count(extent)),
        }
    }

    pub fn unit(&self, at: usize) -> Option<(Unit, usize)> {
        // "5G" is no weight.
        let is_capital = |end| matches!(self.text[self.span(at, end)].as_bytes(), [b'A'..=b'Z']);
        self.words.units.at(&self.tokens, at).filter(|&(_, end)| !is_capital(end))
    }

    pub fn plain(&self, extent: Extent, kind: Kind) -> Quantity {
        let span = self.span(extent.low.start, extent.last().end);
        Quantity { upper: extent.high.map(|high| high.value), ..Quantity::new(span, extent.low.value, kind) }
    }

    fn measure(&self, extent: Extent, unit: Unit, start: usize, end: usize) -> Found {
        (Quantity { span: self.span(start, end), unit: Some(unit), ..self.plain(extent, unit.kind) }, end)
    }

    /// Only temperatures are negative: elsewhere a minus is more likely a dash or a subtraction.
    fn below_zero(&self, at: usize) -> Option<Found> {
        let is_sign = self.is_dash(at) && !self.is_attached(at) && self.is_attached_digits(at + 1);
        let numeral = self.numeral(self.words.minus.at(&self.tokens, at).or(is_sign.then_some(at + 1))?)?;
        let (unit, end) = self.unit(numeral.end).filter(|(unit, _)| unit.kind == Kind::Temperature)?;
        let low = Numeral { value: -numeral.value, start: at, ..numeral };
        Some(self.measure(Extent { low, high: None }, unit, at, end))
    }

    fn signed_numeral(&self, at: usize, has_sign: bool) -> Option<Numeral> {
        let numeral = self.numeral(at)?;
        let scale = self.words.money_scales.at(&self.tokens, numeral.end).filter(|_| has_sign);
        Some(scale.map_or(numeral, |(scale, end)| numeral.scaled(scale, end)))
    }

    /// "About a mile" and "genau ein Kind" are amounts; "twice a day" holds none.
    fn article_as_one(&self, at: usize) -> Option<Numeral> {
        let end = self.words.articles.at(&self.tokens, at)?;
        let is_number = self.words.number_word(&self.tokens[at].lower).is_some();
        let is_meant = match self.unit(end) {
            Some((unit, _)) => {
                self.hedge(at).is_some() || is_number && !matches!(unit.kind, Kind::Duration | Kind::Factor)
            }
            None => is_number,
        };
        is_meant.then_some(Numeral { value: 1.0, start: at, end, style: Style::Words, ordinal: false, scale: 1.0 })
    }

    fn range(&self, low: Numeral, has_sign: bool) -> Option<Extent> {
        let (words, tokens) = (self.words, &self.tokens);
        let low_unit = self.unit(low.end).filter(|_| !low.ordinal);
        let link = low_unit.map_or(low.end, |(_, end)| end);
        let and_links = low.ordinal || words.between.precedes(tokens, low.start.saturating_sub(usize::from(has_sign)));
        let next = words.to.at(tokens, link).or_else(|| words.and.at(tokens, link).filter(|_| and_links))?;
        let next = words.signs.at(tokens, next).filter(|_| has_sign).map_or(next, |(_, end)| end);
        let mut high = self.signed_numeral(next, has_sign)?;
        let high_unit = self.unit(high.end).map(|(unit, _)| unit);
        if low_unit.is_some_and(|(unit, _)| high_unit != Some(unit)) || low.ordinal && !high.ordinal {
            return None;
        }
        if low.could_be_year() && !has_sign && high_unit.is_none() {
            // "2001–02"
            if self.is_dash(link) && high.style == Style::Digits && tokens[next].lower.len() == 2 {
                high.value += low.value - low.value % 100.0;
            }
            if !high.could_be_year() && low.value % 50.0 != 0.0 {
                return None;
            }
        }
        // "Three to five million"
        let shares_scale = low.scale == 1.0 && low.value * high.scale < high.value;
        let low = if shares_scale { low.scaled(high.scale, low.end) } else { low };
        let counts_down = words.before_common_era.at(tokens, high.end).is_some();
        (low.value < high.value || counts_down).then_some(Extent { low, high: Some(high) })
    }

    /// "Five foot ten", "ein Meter achtzig", "5 ft 3 inches".
    fn with_parts(&self, (mut quantity, end): Found) -> Found {
        let part = || {
            let (unit, part) = (quantity.unit?, self.numeral(end)?);
            let parts = unit.parts().filter(|&parts| !part.ordinal && part.is_whole_within(1.0, parts - 1.0))?;
            let end = match self.unit(part.end) {
                Some((small, end)) if small.kind == unit.kind && small.convert(parts, unit).round() == 1.0 => end,
                None if self.counted_noun(part.end).is_none() => part.end,
                _ => return None,
            };
            Some((part.value / parts, end))
        };
        let Some((extra, end)) = part().filter(|_| quantity.upper.is_none()) else { return (quantity, end) };
        quantity.value = tidy(quantity.value + extra);
        quantity.span.end = self.tokens[end - 1].span.end;
        quantity.number_span = quantity.span.clone();
        (quantity, end)
    }

    fn is_rank(&self, ordinal: Numeral) -> bool {
        let is_possessive = |before: usize| {
            self.words.possessive_endings.iter().any(|ending| self.tokens[before].lower.ends_with(ending))
        };
        !ordinal.is_spoken()
            || self.words.before_ordinal.precedes(&self.tokens, ordinal.start)
            || ordinal.start.checked_sub(1).is_some_and(is_possessive)
    }

    fn count(&self, extent: Extent) -> Option<Found> {
        let Extent { low, high } = extent;
        let end = extent.last().end;
        let mut counted = self.counted_noun(end);
        if high.is_none() && low.is_spoken() && low.value == 1.0 {
            let noun = self.content_word(end).filter(|_| self.words.before_one.precedes(&self.tokens, low.start))?;
            counted = counted.filter(|_| self.words.nouns.capitalised).or_else(|| Some(noun.stem(self.language)));
        }
        // "3D", and "Apollo 11" where nothing is counted.
        let begins_name =
            self.tokens.get(end).is_some_and(|next| next.is_word() && next.span.start == self.span(low.start, end).end);
        let ends_name = counted.is_none()
            && high.is_none()
            && low.style == Style::Digits
            && low.value < 1000.0
            && !self.is_dash(end)
            && self.hedge(low.start).is_none()
            && low.start.checked_sub(1).and_then(|at| self.content_word(at)).is_some_and(|word| word.is_capitalised());
        (!begins_name && !ends_name).then(|| (Quantity { counted, ..self.plain(extent, Kind::Count) }, end))
    }

    pub fn factor(&self, at: usize) -> Option<Found> {
        let (value, end) = self.words.factors.at(&self.tokens, at)?;
        Some((Quantity::new(self.span(at, end), value, Kind::Factor), end))
    }

    /// "Two thirds" is a share; "half a million" and "eine halbe Stunde" are amounts.
    pub fn fraction(&self, at: usize) -> Option<Found> {
        let (words, tokens) = (self.words, &self.tokens);
        let spoken = self.numeral(at).filter(|numeral| !numeral.ordinal && numeral.end == at + 1);
        let word = spoken.map_or_else(|| words.articles.skip(tokens, at), |numeral| numeral.end);
        let (denominator, end) = words.fractions.at(tokens, word)?;
        let value = spoken.map_or(1.0, |numeral| numeral.value) / denominator;
        let follows_ordinal = at.checked_sub(1).and_then(|at| self.spoken(at)).is_some_and(|numeral| numeral.ordinal);
        if value >= 1.0 || follows_ordinal || word == at && denominator != 2.0 {
            return None;
        }
        // "A third term" and "a fifth year" are ranks.
        let may_be_rank = spoken.is_none() && self.spoken(word).is_some() && self.hedge(at).is_none();
        if may_be_rank && self.content_word(end).is_some() {
            return None;
        }
        let whole = words.articles.skip(tokens, words.of.skip(tokens, end));
        let mut low = Numeral { value, start: at, end, style: Style::Words, ordinal: false, scale: 1.0 };
        if let Some((scale, end)) = words.scales.at(tokens, whole) {
            low = low.scaled(scale, end);
        }
        let extent = Extent { low, high: None };
        let (quantity, end) = match self.unit(low.end.max(whole)) {
            Some((unit, end)) => self.measure(extent, unit, at, end),
            None if low.scale > 1.0 => self.count(extent)?,
            None => self.share(value, at, end),
        };
        Some((Quantity { form: Form::Fraction, ..quantity }, end))
    }

    /// "One in five", "3/4", "jeder Fünfte".
    pub fn ratio(&self, at: usize) -> Option<Found> {
        let (words, tokens) = (self.words, &self.tokens);
        let (part, whole) = if let Some(next) = words.every.at(tokens, at) {
            (1.0, self.numeral(next).filter(|whole| whole.ordinal)?)
        } else {
            let article = || words.articles.at(tokens, at).map(|end| (1.0, end));
            let (part, link) = self.numeral(at).filter(|n| !n.ordinal).map(|n| (n.value, n.end)).or_else(article)?;
            let next = words.out_of.at(tokens, link).or(self.is(link, "/").then_some(link + 1))?;
            (part, self.numeral(next).filter(|whole| !whole.ordinal)?)
        };
        // "12 out of 41 castles" counts castles, and "one in 1990" is no share.
        let is_round = whole.is_whole_within(2.0, 10.0) || [20.0, 50.0, 100.0, 1000.0].contains(&whole.value);
        (is_round && part < whole.value && self.unit(whole.end).is_none())
            .then(|| self.share(part / whole.value, at, whole.end))
    }

    fn share(&self, fraction: f64, start: usize, end: usize) -> Found {
        let quantity = Quantity::new(self.span(start, end), tidy(fraction * 100.0), Kind::Percent);
        (Quantity { form: Form::Fraction, unit: Some(Unit::PERCENT), ..quantity }, end)
    }
}
