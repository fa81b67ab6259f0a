//! Replies from what was said in this sitting. They say who said it, and never that it is so.

use kibitz_gates::{Id, Kind};

use super::Table;
use super::draft::{Content, cited};
use super::jobs::{Recalled, Remembered};
use crate::brain::Lines;
use crate::language::sentences;
use crate::sense::Verdict;
use crate::sense::address::Intent;

impl Table {
    /// The sentences of the sitting, oldest first, without those that are the `request` or one like it.
    pub(super) fn remembered(&self, request: &str) -> Vec<Remembered> {
        let (language, mut talk) = (self.language(), Vec::new());
        for turn in self.conversation.newest_first().filter(|turn| turn.text != request) {
            let said = |text: &str, embedding: &[f32], is_claim| Remembered {
                speaker: turn.speaker.clone(),
                text: text.to_owned(),
                embedding: embedding.to_vec(),
                is_claim,
            };
            match &turn.line {
                Some(line) => {
                    talk.extend(line.sentences.iter().rev().map(|it| said(&it.text, &it.embedding, line.claims(it))))
                }
                None => talk.extend(sentences::split(&turn.text, language).iter().rev().map(|it| said(it, &[], true))),
            }
        }
        talk.retain(|said| !(said.text.ends_with('?') && Intent::of(&said.text, language) == Intent::Recall));
        talk.reverse();
        talk
    }

    pub(super) fn take_recalled(&mut self, id: Id, Recalled { said, finding, otherwise }: Recalled) {
        let lines = Lines::of(self.language());
        if said.is_empty() {
            return match otherwise {
                Some(found) => self.reply_with(id, found),
                None => self.reply(id, Content::plain(Kind::Reply, Some(lines.not_recalled.say(id)))),
            };
        }
        let said: Vec<_> = said.iter().map(|said| (said.speaker.as_deref(), said.text.as_str())).collect();
        let content = match finding.as_ref().and_then(|finding| Some((finding.verdict, finding.source.as_ref()?))) {
            Some((verdict, source)) => {
                let is_refuted = verdict == Verdict::Refuted;
                let comment = if is_refuted { &lines.recalled_and_refuted } else { &lines.recalled_and_supported };
                Content::sourced(Kind::Reply, lines.recall(&said, &comment.cite(id, cited(source))), source)
            }
            None => Content::plain(Kind::Reply, Some(&lines.recall(&said, ""))),
        };
        self.reply(id, content);
    }
}
