//! Rates with their 95% confidence intervals.

use std::fmt;

use statrs::distribution::{ContinuousCDF, Gamma};

const TAIL: f64 = 0.025;
/// The normal distribution's quantile at `1 - TAIL`.
const Z: f64 = 1.959_964;
const RESAMPLES: usize = 10_000;

/// So many out of so many.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Share {
    pub hits: usize,
    pub total: usize,
}

impl Share {
    pub fn value(self) -> f64 {
        self.hits as f64 / self.total as f64
    }

    /// Wilson's score interval, which stays honest at 0 hits and with few trials.
    fn interval(self) -> (f64, f64) {
        let (share, total) = (self.value(), self.total as f64);
        let centre = share + Z * Z / (2.0 * total);
        let spread = Z * (share * (1.0 - share) / total + Z * Z / (4.0 * total * total)).sqrt();
        let scale = 1.0 + Z * Z / total;
        (((centre - spread) / scale).max(0.0), ((centre + spread) / scale).min(1.0))
    }
}

impl FromIterator<bool> for Share {
    fn from_iter<I: IntoIterator<Item = bool>>(trials: I) -> Self {
        let add = |sum: Self, hit| Self { hits: sum.hits + usize::from(hit), total: sum.total + 1 };
        trials.into_iter().fold(Self::default(), add)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} of {}", self.hits, self.total)?;
        if self.total == 0 { Ok(()) } else { write!(out, " = {}", percent(self.value(), self.interval())) }
    }
}

pub fn percent(value: f64, (low, high): (f64, f64)) -> String {
    format!("{:.1}% [{:.1}, {:.1}]", value * 100.0, low * 100.0, high * 100.0)
}

/// So many events in so many hours.
#[derive(Clone, Copy)]
pub struct Hourly {
    pub count: usize,
    pub hours: f64,
}

impl Hourly {
    pub fn value(self) -> f64 {
        self.count as f64 / self.hours
    }

    /// The exact Poisson interval: a count in time has no number of trials for Wilson's.
    fn interval(self) -> (f64, f64) {
        // A shape of 0 is no distribution, and its quantile is 0.
        let quantile = |shape: usize, p| Gamma::new(shape as f64, 1.0).map_or(0.0, |gamma| gamma.inverse_cdf(p));
        (quantile(self.count, TAIL) / self.hours, quantile(self.count + 1, 1.0 - TAIL) / self.hours)
    }
}

impl fmt::Display for Hourly {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (low, high) = self.interval();
        write!(out, "{} in {:.2} h = {:.1} an hour [{low:.1}, {high:.1}]", self.count, self.hours, self.value())
    }
}

pub fn pool(groups: impl IntoIterator<Item = Share>) -> Share {
    let add = |sum: Share, group: Share| Share { hits: sum.hits + group.hits, total: sum.total + group.total };
    groups.into_iter().fold(Share::default(), add)
}

/// The interval of the pooled share, from drawing whole groups, because hits within a group are not independent.
pub fn bootstrap(groups: &[Share]) -> (f64, f64) {
    let mut random = fastrand::Rng::with_seed(0);
    let resample = |_| pool(groups.iter().map(|_| groups[random.usize(..groups.len())])).value();
    let mut values: Vec<f64> = (0..RESAMPLES).map(resample).collect();
    values.sort_by(f64::total_cmp);
    let cut = (RESAMPLES as f64 * TAIL) as usize;
    (values[cut], values[RESAMPLES - 1 - cut])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilson_intervals_match_known_values() {
        assert_eq!(Share { hits: 5, total: 10 }.to_string(), "5 of 10 = 50.0% [23.7, 76.3]");
        assert_eq!(Share { hits: 0, total: 10 }.to_string(), "0 of 10 = 0.0% [0.0, 27.8]");
        assert_eq!(Share { hits: 10, total: 10 }.to_string(), "10 of 10 = 100.0% [72.2, 100.0]");
        assert_eq!(Share::default().to_string(), "0 of 0");
    }

    #[test]
    fn poisson_intervals_match_known_values() {
        assert_eq!(Hourly { count: 0, hours: 1.0 }.to_string(), "0 in 1.00 h = 0.0 an hour [0.0, 3.7]");
        assert_eq!(Hourly { count: 1, hours: 0.1 }.to_string(), "1 in 0.10 h = 10.0 an hour [0.3, 55.7]");
        assert_eq!(Hourly { count: 10, hours: 2.0 }.to_string(), "10 in 2.00 h = 5.0 an hour [2.4, 9.2]");
    }

    #[test]
    fn the_bootstrap_widens_when_errors_cluster() {
        let even = [Share { hits: 1, total: 10 }; 20];
        let clustered: Vec<_> = (0..20).map(|clip| Share { hits: if clip < 2 { 10 } else { 0 }, total: 10 }).collect();
        assert_eq!(bootstrap(&even), (0.1, 0.1));
        // The number of bad clips drawn is binomial(20, 0.1), whose quantiles are 0 and 5.
        assert_eq!(bootstrap(&clustered), (0.0, 0.25));
    }
}
