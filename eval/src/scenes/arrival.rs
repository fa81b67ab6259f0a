//! Whether research had brought the evidence by the time it was needed.

use std::path::Path;

use anyhow::Result;
use kibitz_eval::servers::Article;

use super::Scored;
use crate::events::CORRECTION;
use crate::interval::Share;

pub fn print_summary(scenes: &[&Scored], library: &Path) -> Result<()> {
    let (mut claims, mut questions) = (Vec::new(), Vec::new());
    for Scored { label, replayed, .. } in scenes {
        let (Some(expected), Some(file)) = (&label.expect, &label.article) else { continue };
        let lateness = replayed.indexed_at(&Article::read(&library.join(file))?.title).map(|at| at - label.key_end);
        if expected == CORRECTION { &mut claims } else { &mut questions }.push(lateness);
    }
    for (name, lateness) in [("false claims", claims), ("questions", questions)] {
        let (in_time, at_all) = shares(&lateness);
        println!("  evidence article indexed, for {name}");
        println!("    {:<22}{in_time}\n    {:<22}{at_all}", "before the line ended", "at all");
    }
    Ok(())
}

fn shares(lateness: &[Option<f64>]) -> (Share, Share) {
    let in_time = lateness.iter().map(|seconds| seconds.is_some_and(|seconds| seconds < 0.0));
    (in_time.collect(), lateness.iter().map(Option::is_some).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_article_that_never_came_counts_against_both_shares() {
        let (in_time, at_all) = shares(&[Some(-2.0), Some(0.4), None]);
        assert_eq!([in_time.hits, in_time.total, at_all.hits, at_all.total], [1, 3, 2, 3]);
    }
}
