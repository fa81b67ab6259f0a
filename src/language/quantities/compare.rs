//! Whether what someone said agrees with what a source states, by the standards of a dinner table.

use super::dates::LIKELY_YEARS;
use super::{Bound, Form, Kind, Quantity, Unit};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Agrees,
    /// Not borne out, but not worth interrupting for.
    Close,
    Differs,
}

/// The largest misses that still agree and that are still close.
#[derive(Clone, Copy)]
struct Slack(f64, f64);

impl Slack {
    fn judge(self, miss: f64) -> Agreement {
        match miss {
            miss if miss <= self.0 => Agreement::Agrees,
            miss if miss <= self.1 => Agreement::Close,
            _ => Agreement::Differs,
        }
    }
}

// As shares of the larger value.
const PLAIN: Slack = Slack(0.01, 0.08);
const CONVERTED: Slack = Slack(0.04, 0.1);
const ROUNDED: Slack = Slack(0.1, 0.34);
const HEDGED: Slack = Slack(0.1, 0.25);
/// On the open side of "more than", which implies "but not much more".
const BEYOND_BOUND: Slack = Slack(0.3, 0.5);

/// In degrees. Near zero, a share of the value would mean nothing.
const DEGREES: Slack = Slack(0.5, 2.0);
/// Nobody rounds a count up to this one.
const SMALL_COUNT: f64 = 20.0;
/// A bare number further than this factor from a measure was probably meant in another unit.
const SAME_UNIT_FACTOR: f64 = 8.0;

/// `None` when the two are not of a comparable kind or currency. Whether they are about the same thing, such as the
/// same counted noun, is for the caller to decide.
pub fn compare(claimed: &Quantity, stated: &Quantity) -> Option<Agreement> {
    let (claimed, stated) = (&settle_pounds(claimed, stated), &settle_pounds(stated, claimed));
    match (claimed.kind, stated.kind) {
        (Kind::Year, Kind::Year) => Some(years(claimed, stated)),
        (Kind::Count, Kind::Year) => bare_year(claimed, |year| years(year, stated)),
        (Kind::Year, Kind::Count) => bare_year(stated, |year| years(claimed, year)),
        (Kind::Day, Kind::Day) | (Kind::Month, Kind::Month) | (Kind::Ordinal, Kind::Ordinal) => {
            Some(Slack(0.0, 0.0).judge(gap(claimed, stated)))
        }
        (Kind::Count, _) if stated.unit.is_some() => dropped_unit(claimed, stated),
        (Kind::Money, Kind::Money) if claimed.unit != stated.unit => None,
        (Kind::Temperature, Kind::Temperature) => temperatures(claimed, stated),
        (a, b) => (a == b).then(|| amounts(claimed, stated)),
    }
}

fn settle_pounds(quantity: &Quantity, other: &Quantity) -> Quantity {
    if quantity.unit != Some(Unit::POUND) {
        return quantity.clone();
    }
    let unit = if other.kind == Kind::Mass { Unit::POUND_MASS } else { Unit::POUND_STERLING };
    Quantity { unit: Some(unit), kind: unit.kind, ..quantity.clone() }
}

fn mapped(quantity: &Quantity, change: impl Fn(f64) -> f64) -> Quantity {
    let (a, b) = (change(quantity.value), change(quantity.highest()));
    Quantity { value: a.min(b), upper: quantity.upper.map(|_| a.max(b)), ..quantity.clone() }
}

/// The two values, one from each range, that lie nearest to each other.
fn nearest(claimed: &Quantity, stated: &Quantity) -> (f64, f64) {
    let said = stated.value.min(claimed.highest()).max(claimed.value);
    (said, said.min(stated.highest()).max(stated.value))
}

fn gap(claimed: &Quantity, stated: &Quantity) -> f64 {
    let (said, truth) = nearest(claimed, stated);
    (said - truth).abs()
}

/// The place value of the last digit that is not zero: 100,000 for 700,000 and 0.1 for 5.3.
fn step(value: f64) -> f64 {
    let is_multiple = |step: f64| (value / step - (value / step).round()).abs() < 1e-6 && value.abs() >= step * 0.99;
    (-3..=15).rev().map(|power| 10f64.powi(power)).find(|&step| is_multiple(step)).unwrap_or(0.0)
}

/// Whether `other` lies on the side that the bound of `value` leaves open.
fn is_beyond(bound: Bound, value: f64, other: f64) -> bool {
    bound == Bound::AtLeast && other > value || bound == Bound::AtMost && other < value
}

/// A count that may be a year. Two digits could be anything, so they can agree with a year but not contradict it.
fn bare_year(count: &Quantity, judge: impl Fn(&Quantity) -> Agreement) -> Option<Agreement> {
    if count.counted.is_some() || count.value.fract() != 0.0 || count.upper.is_some() {
        return None;
    }
    let agreement = judge(&Quantity { century_open: count.value < 100.0, ..count.clone() });
    (LIKELY_YEARS.contains(&count.value) || count.value >= 10.0 && agreement == Agreement::Agrees).then_some(agreement)
}

fn years(claimed: &Quantity, stated: &Quantity) -> Agreement {
    // Speech drops "BC" once the era is clear.
    let stated = &if claimed.value > 0.0 && stated.value < 0.0 { mapped(stated, f64::abs) } else { stated.clone() };
    let in_century_of = |year: &Quantity, other: &Quantity| {
        let middle = (other.value + other.highest()) / 2.0;
        let shift = if year.century_open { ((middle - year.value) / 100.0).round() * 100.0 } else { 0.0 };
        mapped(year, |value| value + shift)
    };
    let claimed = &in_century_of(claimed, stated);
    let stated = &in_century_of(stated, claimed);
    let (said, truth) = nearest(claimed, stated);
    if is_beyond(claimed.bound, said, truth) {
        return Agreement::Agrees;
    }
    if is_beyond(stated.bound, truth, said) {
        return Agreement::Close;
    }
    let hedged = [claimed, stated].into_iter().find(|year| year.bound == Bound::About);
    let is_period = claimed.form == Form::Period || stated.form == Form::Period;
    let slack = match hedged.map(|year| step(year.value)) {
        _ if is_period => Slack(0.0, 1.0),
        None => Slack(0.0, 0.0),
        Some(100.0..) => Slack(10.0, 25.0),
        Some(10.0..) => Slack(3.0, 7.0),
        Some(_) => Slack(1.0, 3.0),
    };
    let misses = [(claimed.value - stated.value).abs(), (claimed.highest() - stated.highest()).abs()];
    let overlap = slack.judge((said - truth).abs());
    match (claimed.upper, stated.upper) {
        _ if is_period => overlap,
        (Some(_), Some(_)) => slack.judge(misses[0].max(misses[1])),
        // A year inside "1031–1095" is neither borne out nor contradicted.
        (None, Some(_)) => slack.judge(misses[0].min(misses[1])).min(overlap.max(Agreement::Close)),
        _ => overlap,
    }
}

fn dropped_unit(claimed: &Quantity, stated: &Quantity) -> Option<Agreement> {
    let (said, truth) = nearest(claimed, stated);
    let is_plausible = said <= truth * SAME_UNIT_FACTOR && truth <= said * SAME_UNIT_FACTOR;
    (claimed.counted.is_none() && is_plausible).then(|| amounts(claimed, stated))
}

/// Plain "degrees" get the benefit of the doubt: they may be on either scale.
fn temperatures(claimed: &Quantity, stated: &Quantity) -> Option<Agreement> {
    let readings = |quantity: &Quantity, other: &Quantity| match quantity.unit {
        Some(Unit::DEGREES) if other.unit != quantity.unit => [Some(Unit::CELSIUS), Some(Unit::FAHRENHEIT), other.unit]
            .map(|unit| Quantity { unit, ..quantity.clone() })
            .to_vec(),
        _ => vec![quantity.clone()],
    };
    let truths = readings(stated, claimed);
    readings(claimed, stated).iter().flat_map(|said| truths.iter().map(move |truth| amounts(said, truth))).min()
}

fn amounts(claimed: &Quantity, stated: &Quantity) -> Agreement {
    let conversion = stated.unit.zip(claimed.unit).filter(|(from, to)| from != to);
    let stated = &mapped(stated, |value| conversion.map_or(value, |(from, to)| from.convert(value, to)));
    let judge = |said, truth| values(claimed, said, stated, truth, conversion.is_some());
    let (said, truth) = nearest(claimed, stated);
    let overlap = judge(said, truth);
    if claimed.upper.is_none() || stated.upper.is_none() {
        return overlap;
    }
    let ends = judge(claimed.value, stated.value).max(judge(claimed.highest(), stated.highest()));
    ends.min(overlap.max(Agreement::Close))
}

/// Judges the value `said` of `claimed` against the value `truth` of `stated`, both in the same unit.
fn values(claimed: &Quantity, said: f64, stated: &Quantity, truth: f64, converted: bool) -> Agreement {
    let gap = (said - truth).abs();
    if gap == 0.0 {
        return Agreement::Agrees;
    }
    let larger = said.abs().max(truth.abs());
    let is_hedged = claimed.bound != Bound::Exact || stated.bound != Bound::Exact;
    let is_tally = matches!(stated.kind, Kind::Count | Kind::Factor) && said.fract() == 0.0 && truth.fract() == 0.0;
    if is_tally && larger <= SMALL_COUNT && !is_hedged {
        return Agreement::Differs;
    }
    let miss = gap / larger;
    let is_fraction = claimed.form == Form::Fraction || stated.form == Form::Fraction;
    let both_at_most = claimed.bound == Bound::AtMost && stated.bound == Bound::AtMost;
    let verdicts = [
        Some(if converted { CONVERTED } else { PLAIN }.judge(miss)),
        (is_hedged || is_fraction).then(|| HEDGED.judge(miss)),
        (!is_fraction && gap <= step(said) / 2.0).then(|| ROUNDED.judge(miss)),
        (stated.kind == Kind::Temperature).then(|| DEGREES.judge(gap)),
        // An understatement is still true.
        (is_beyond(claimed.bound, said, truth) && !both_at_most)
            .then(|| BEYOND_BOUND.judge(miss).min(Agreement::Close)),
        (is_beyond(stated.bound, truth, said) && !both_at_most).then(|| match stated.bound {
            Bound::AtMost => BEYOND_BOUND.judge(miss).min(Agreement::Close),
            _ => BEYOND_BOUND.judge(miss),
        }),
    ];
    verdicts.into_iter().flatten().min().unwrap_or(Agreement::Differs)
}
