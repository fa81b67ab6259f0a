//! Numbers, dates and amounts in written sources and in recognised speech, and whether two of them agree.
//!
//! `tokens` cuts the text up, `numerals` reads bare numbers, `dates` and `amounts` give them a meaning from the words
//! around them, and `compare` weighs one against another. The words are in `languages/<code>/quantities.toml`.

mod amounts;
mod compare;
mod dates;
mod numerals;
mod reader;
mod rewrite;
#[cfg(test)]
mod tests;
mod tokens;
mod units;
mod vocabulary;

use std::ops::Range;

pub use self::compare::{Agreement, compare};
use self::reader::Reader;
pub use self::rewrite::to_digits;
pub use self::units::Unit;
use super::Language;

#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    /// Byte range of the number with its unit and scale word, without hedge words.
    pub span: Range<usize>,
    /// Byte range of the number with its scale word, or of both ends of a range.
    pub number_span: Range<usize>,
    /// In `unit`. Shares are in percent, years before the common era are negative, and January is 1.
    pub value: f64,
    /// The far end of a range, a decade or a century.
    pub upper: Option<f64>,
    pub kind: Kind,
    pub unit: Option<Unit>,
    pub bound: Bound,
    /// The stem of the noun that a [`Kind::Count`] counts.
    pub counted: Option<String>,
    pub form: Form,
    /// The year has two digits ("in 73", "the twenties"), so it may lie in any century.
    pub century_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Year,
    /// The day of a date.
    Day,
    Month,
    Percent,
    Money,
    Length,
    Area,
    Mass,
    Temperature,
    Duration,
    Speed,
    Volume,
    /// "Ten times", "twice".
    Factor,
    Ordinal,
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    Exact,
    About,
    AtLeast,
    AtMost,
}

/// How a value was put, which says how precisely it was meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Number,
    /// "A third", "one in five".
    Fraction,
    /// A decade or a century.
    Period,
}

impl Quantity {
    fn new(span: Range<usize>, value: f64, kind: Kind) -> Self {
        Self {
            number_span: span.clone(),
            span,
            value,
            upper: None,
            kind,
            unit: None,
            bound: Bound::Exact,
            counted: None,
            form: Form::Number,
            century_open: false,
        }
    }

    /// The length of time, if that is what it is.
    pub fn duration(&self) -> Option<std::time::Duration> {
        let unit = self.unit.filter(|unit| unit.kind == Kind::Duration)?;
        std::time::Duration::try_from_secs_f64(unit.convert(self.value, Unit::SECOND)).ok()
    }

    fn highest(&self) -> f64 {
        self.upper.unwrap_or(self.value)
    }
}

/// The quantities of `text`, in order and without overlap. A date gives its day, month and year separately.
pub fn find(text: &str, language: Language) -> Vec<Quantity> {
    Reader::new(text, language).quantities()
}
