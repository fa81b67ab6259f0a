//! The dates in a document's metadata.

use chrono::NaiveDate;

/// `01/02/2024` is none of them, as it may be January or February.
const FORMS: [&str; 6] = ["%Y-%m-%d", "%Y/%m/%d", "D:%Y%m%d", "%d.%m.%Y", "%B %d, %Y", "%d %B %Y"];

/// The date that `text` starts with.
pub fn parse(text: &str) -> Option<NaiveDate> {
    let has_century = |date: &NaiveDate| chrono::Datelike::year(date) >= 1000;
    FORMS.iter().filter_map(|form| Some(NaiveDate::parse_and_remainder(text.trim(), form).ok()?.0)).find(has_century)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_dates_are_read_and_doubtful_ones_are_not() {
        for text in ["2024-03-01T09:30:00+01:00", "D:20240301093000Z", "1.3.2024", "March 1, 2024", "1 Mar 2024"] {
            assert_eq!(parse(text), NaiveDate::from_ymd_opt(2024, 3, 1), "{text}");
        }
        for text in ["01/03/2024", "01-03-24", "1.3.24", "2024-13-01", "soon", ""] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
