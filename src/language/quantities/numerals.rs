//! Bare numbers, in digits, in words or in both ("1.4 million").

use super::reader::Reader;

/// Longer runs of digits are identifiers, and would not survive as an `f64`.
const MAX_DIGITS: usize = 15;

#[derive(Clone, Copy, Debug)]
pub struct Numeral {
    pub value: f64,
    pub start: usize,
    pub end: usize,
    pub style: Style,
    pub ordinal: bool,
    /// The scale word it ends with, or 1.
    pub scale: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Nothing but digits, as years are written.
    Digits,
    /// Digits with a decimal or grouping mark.
    Marked,
    Words,
    /// Two halves, as years are spoken: "nineteen forty-three".
    Paired,
}

impl Numeral {
    fn new(value: f64, start: usize, end: usize, style: Style) -> Self {
        Self { value, start, end, style, ordinal: false, scale: 1.0 }
    }

    pub fn is_whole_within(&self, lowest: f64, highest: f64) -> bool {
        self.value.fract() == 0.0 && (lowest..=highest).contains(&self.value)
    }

    pub fn is_spoken(&self) -> bool {
        matches!(self.style, Style::Words | Style::Paired)
    }

    pub fn scaled(self, scale: f64, end: usize) -> Self {
        Self { value: tidy(self.value * scale), scale, end, ..self }
    }
}

/// Removes the noise of binary fractions, so that 1.1 million is 1,100,000.
pub fn tidy(value: f64) -> f64 {
    format!("{value:.14e}").parse().unwrap_or(value)
}

impl Reader<'_> {
    pub fn numeral(&self, at: usize) -> Option<Numeral> {
        let first = if self.tokens.get(at)?.is_digits() {
            self.digits(at)?
        } else if let Some(year) = self.paired_year(at) {
            return Some(year);
        } else {
            self.spoken(at).or_else(|| self.implied_one(at))?
        };
        Some(if first.ordinal { first } else { self.with_scales(self.with_decimals(first)) })
    }

    fn digits(&self, at: usize) -> Option<Numeral> {
        let written = &self.tokens[at].lower;
        let style = if written.bytes().all(|byte| byte.is_ascii_digit()) { Style::Digits } else { Style::Marked };
        let numeral = Numeral::new(parse_digits(written, self.words.decimal_mark)?, at, at + 1, style);
        let ending = self.words.ordinal_endings.at(&self.tokens, at + 1).or_else(|| self.ordinal_dot(at));
        Some(match ending.filter(|_| style == Style::Digits && self.is_attached(at + 1)) {
            Some(end) => Numeral { ordinal: true, end, ..numeral },
            None => numeral,
        })
    }

    /// The position after the dot of "7. Januar", unless that dot ends a sentence.
    fn ordinal_dot(&self, at: usize) -> Option<usize> {
        let (words, tokens) = (self.words, &self.tokens);
        if !words.dotted_ordinals || !self.is(at + 1, ".") || tokens[at].lower.len() > 3 {
            return None;
        }
        let goes_on = self.month_at(at + 2).is_some()
            || words.century.at(tokens, at + 2).is_some()
            || words.to.at(tokens, at + 2).is_some()
            || words.before_ordinal.precedes(tokens, at) && at + 2 < tokens.len();
        goes_on.then_some(at + 2)
    }

    /// One number word, or tens and ones: "seven", "forty-third", "zwölfhundert".
    pub fn spoken(&self, at: usize) -> Option<Numeral> {
        let word = |at: usize| {
            let token = self.tokens.get(at).filter(|token| token.is_word())?;
            let has_other_use =
                self.words.scales.at(&self.tokens, at).is_some() || self.words.articles.at(&self.tokens, at).is_some();
            let (value, ordinal) = self.words.number_word(&token.lower).filter(|_| !has_other_use)?;
            Some(Numeral { ordinal, ..Numeral::new(value, at, at + 1, Style::Words) })
        };
        if let Some((value, end)) = self.words.other_numbers.at(&self.tokens, at) {
            return Some(Numeral::new(value, at, end, Style::Words));
        }
        let first = word(at)?;
        let is_tens = !first.ordinal && first.is_whole_within(20.0, 90.0) && first.value % 10.0 == 0.0;
        Some(match word(at + 1).filter(|ones| is_tens && ones.is_whole_within(1.0, 9.0)) {
            Some(ones) => Numeral { value: first.value + ones.value, start: at, ..ones },
            None => first,
        })
    }

    fn spoken_within(&self, at: usize, lowest: f64, highest: f64) -> Option<Numeral> {
        self.spoken(at).filter(|numeral| !numeral.ordinal && numeral.is_whole_within(lowest, highest))
    }

    /// The one in "a million" and in a bare "hundred".
    fn implied_one(&self, at: usize) -> Option<Numeral> {
        let next = self.words.articles.skip(&self.tokens, at);
        let is_meant = match self.words.scales.at(&self.tokens, next) {
            // "A few hundred" and "Millionen Menschen" name no number.
            Some((scale, _)) => next > at || (100.0..=1000.0).contains(&scale) && !self.is_vague(at),
            None => next > at && self.words.point.at(&self.tokens, next).is_some() && self.spoken(next + 1).is_some(),
        };
        is_meant.then(|| Numeral::new(1.0, at, next, Style::Words))
    }

    fn is_vague(&self, at: usize) -> bool {
        self.words.vague.precedes(&self.tokens, at)
    }

    fn paired_year(&self, at: usize) -> Option<Numeral> {
        let century = self.spoken_within(at, 10.0, 20.0)?;
        let rest = match self.words.zero.at(&self.tokens, century.end) {
            Some(next) => self.spoken_within(next, 1.0, 9.0)?,
            None => self.spoken_within(century.end, 10.0, 99.0)?,
        };
        // "Fifteen twenty minutes" is a guess at an amount.
        let is_amount = self.unit(rest.end).is_some() || self.words.scales.at(&self.tokens, rest.end).is_some();
        (!is_amount).then(|| Numeral::new(century.value * 100.0 + rest.value, at, rest.end, Style::Paired))
    }

    /// The position after "three fifty", which may be 350, 3.50 or a time of day.
    pub fn ambiguous_pair(&self, at: usize) -> Option<usize> {
        Some(self.spoken_within(self.spoken_within(at, 1.0, 9.0)?.end, 10.0, 99.0)?.end)
    }

    /// "Five point three", "two and a half".
    fn with_decimals(&self, whole: Numeral) -> Numeral {
        if let Some(end) = self.words.and_a_half.at(&self.tokens, whole.end) {
            return Numeral { value: whole.value + 0.5, end, ..whole };
        }
        let Some(mut end) = self.words.point.at(&self.tokens, whole.end) else { return whole };
        let mut decimals = String::new();
        while decimals.len() < MAX_DIGITS {
            let zero = self.words.zero.at(&self.tokens, end).map(|end| (0.0, end));
            let next = zero.or_else(|| self.spoken_within(end, 0.0, 99.0).map(|digits| (digits.value, digits.end)));
            let Some((digits, next)) = next else { break };
            decimals += &digits.to_string();
            end = next;
        }
        match format!("{}.{decimals}", whole.value).parse() {
            Ok(value) if !decimals.is_empty() => Numeral { value, end, ..whole },
            _ => whole,
        }
    }

    /// Reads on through scale words: "two hundred thousand and nine".
    fn with_scales(&self, first: Numeral) -> Numeral {
        // Summands, each smaller than the scale of the one before.
        let mut parts = vec![first];
        while let Some(&last) = parts.last() {
            if let Some((scale, end)) = self.words.scales.at(&self.tokens, last.end) {
                let kept = parts.iter().take_while(|part| part.scale >= scale).count();
                let scaled = parts.split_off(kept);
                // "Two hundred and three hundred" are two numbers.
                if parts.last().is_some_and(|part| part.scale == scale) || scaled.is_empty() {
                    break;
                }
                parts.push(Numeral { value: scaled.iter().map(|part| part.value).sum(), ..last }.scaled(scale, end));
                continue;
            }
            let next = self.spoken(self.words.and.skip(&self.tokens, last.end));
            match next.filter(|next| first.is_spoken() && last.scale >= 100.0 && next.value < last.scale) {
                Some(next) if !next.ordinal => parts.push(next),
                _ => break,
            }
        }
        let last = parts.last().unwrap_or(&first);
        Numeral { value: parts.iter().map(|part| part.value).sum(), end: last.end, scale: last.scale, ..first }
    }
}

/// A mark groups thousands where it can and is not the language's decimal mark, so a German "3.5" is still read.
fn parse_digits(written: &str, decimal_mark: char) -> Option<f64> {
    let written = written.replace(char::is_whitespace, "");
    let groups: Vec<&str> = written.split(['.', ',']).collect();
    let marks: Vec<char> = written.chars().filter(|c| !c.is_ascii_digit()).collect();
    let are_thousands = |groups: &[&str]| match groups {
        [first, rest @ ..] if !rest.is_empty() => {
            first.len() <= 3 && !first.starts_with('0') && rest.iter().all(|group| group.len() == 3)
        }
        _ => true,
    };
    if written.len() - marks.len() > MAX_DIGITS {
        return None;
    }
    let Some((last_mark, other_marks)) = marks.split_last() else { return written.parse().ok() };
    let is_decimal = if other_marks.is_empty() { *last_mark == decimal_mark } else { !other_marks.contains(last_mark) };
    if !is_decimal && are_thousands(&groups) {
        return groups.concat().parse().ok();
    }
    let (decimals, whole) = groups.split_last()?;
    are_thousands(whole).then(|| format!("{}.{decimals}", whole.concat()).parse().ok())?
}
