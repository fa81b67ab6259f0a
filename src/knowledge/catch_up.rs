//! Brings the index in step with the folder, in short steps.

use std::collections::VecDeque;
use std::thread;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::background::Background;
use super::catalog::Validity;
use super::document::Document;
use super::folder::{self, Problem, SourceFile};
use super::{Library, Origin, Progress, STEP, Stage};

/// See [`Library::catch_up`].
pub struct CatchUp {
    library: Library,
    work: Work,
    /// The most that was left to do in this stage.
    total: usize,
}

enum Work {
    Restoring,
    Scanning(Background<VecDeque<SourceFile>>),
    Reading(VecDeque<SourceFile>, Option<Background<()>>),
    Embedding(VecDeque<u64>),
    Tidying(Background<()>),
    Finished,
}

impl CatchUp {
    pub(super) fn new(library: Library) -> Self {
        Self { library, work: Work::Restoring, total: 0 }
    }

    /// Takes about a [`STEP`] at the most. A file that cannot be read is no error, but one of [`Library::problems`].
    pub fn step(&mut self) -> Result<Progress> {
        self.total = self.total.max(self.left().1);
        if let Some(next) = self.work.step(&self.library)? {
            (self.work, self.total) = (next, 0);
        }
        let (stage, left) = self.left();
        self.total = self.total.max(left);
        Ok(Progress { stage, done: self.total - left, total: self.total })
    }

    /// Takes all steps, with a progress bar if stderr is a terminal and there is something to do.
    pub fn finish(mut self) -> Result<()> {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left")?;
        let mut shown: Option<(Stage, ProgressBar)> = None;
        loop {
            let Progress { stage, done, total } = self.step()?;
            let message = match stage {
                Stage::Restoring => "Rebuilding the vector index",
                Stage::Reading => "Reading the library",
                Stage::Embedding => "Indexing the library",
                Stage::Tidying => "Saving the index",
                Stage::Finished => return Ok(()),
            };
            shown.take_if(|(shown, _)| *shown != stage);
            if total > 0 {
                let bar = || ProgressBar::new(total as u64).with_style(style.clone()).with_message(message);
                let (_, bar) = shown.get_or_insert_with(|| (stage, bar().with_finish(ProgressFinish::AndClear)));
                bar.set_position(done as u64);
            }
        }
    }

    fn left(&self) -> (Stage, usize) {
        match &self.work {
            Work::Restoring => (Stage::Restoring, unstored(&self.library)),
            Work::Scanning(_) => (Stage::Reading, 0),
            Work::Reading(files, current) => (Stage::Reading, files.len() + usize::from(current.is_some())),
            Work::Embedding(sentences) => (Stage::Embedding, sentences.len() + unstored(&self.library)),
            Work::Tidying(_) => (Stage::Tidying, 1),
            Work::Finished => (Stage::Finished, 0),
        }
    }
}

impl Work {
    /// Returns the next work once this is done.
    fn step(&mut self, library: &Library) -> Result<Option<Self>> {
        let handle = library.clone();
        Ok(match self {
            Self::Restoring => match follow(library)? {
                0 => Some(Self::Scanning(Background::start(move || changed_files(&handle))?)),
                _ => None,
            },
            Self::Scanning(scan) => scan.wait_a_step()?.map(|files| Self::Reading(files, None)),
            Self::Reading(files, current) => {
                let reading = match current.take() {
                    Some(reading) => reading,
                    None => match files.pop_front() {
                        Some(file) => Background::start(move || read(&handle, file))?,
                        None => return Ok(Some(Self::Embedding(unembedded(library)?))),
                    },
                };
                *current = reading.wait_a_step()?.is_none().then_some(reading);
                None
            }
            Self::Embedding(sentences) => match sentences.front() {
                Some(&first) => {
                    embed_some(library, first, sentences)?;
                    None
                }
                None if follow(library)? > 0 => None,
                None => {
                    let tidy = move || handle.collections().into_iter().try_for_each(|collection| collection.tidy());
                    Some(Self::Tidying(Background::start(tidy)?))
                }
            },
            Self::Tidying(tidy) => tidy.wait_a_step()?.map(|()| Self::Finished),
            Self::Finished => None,
        })
    }
}

/// Returns how many vectors are still to be stored.
fn follow(library: &Library) -> Result<usize> {
    library.collections().into_iter().try_for_each(|collection| collection.follow())?;
    Ok(unstored(library))
}

fn unstored(library: &Library) -> usize {
    library.collections().into_iter().map(|collection| collection.unstored()).sum()
}

/// Also removes the documents whose files are gone.
fn changed_files(library: &Library) -> Result<VecDeque<SourceFile>> {
    // A drive that is away for a moment must not empty the index.
    let folder = folder::resolve(&library.0.folder)?;
    let catalog = &library.0.files.catalog;
    let (mut gone, known_problems) = (catalog.stamps()?, library.0.problems.lock().clone());
    let (mut changed, mut problems) = (VecDeque::new(), Vec::new());
    for file in folder::scan(&folder) {
        match file {
            Ok(file) if gone.remove(&file.name).as_ref() == Some(&file.stamp) => {}
            Ok(file) => match known_problems.iter().find(|problem| problem.file.as_ref() == Some(&file)) {
                Some(unchanged) => problems.push(unchanged.clone()),
                None => changed.push_back(file),
            },
            Err(error) => problems.push(Problem { file: None, message: format!("{error:#}") }),
        }
    }
    *library.0.problems.lock() = problems;
    gone.keys().try_for_each(|name| catalog.remove(name))?;
    Ok(changed)
}

fn read(library: &Library, file: SourceFile) -> Result<()> {
    let catalog = &library.0.files.catalog;
    match Document::of_file(&file.path) {
        Ok(document) => catalog.replace(&file.name, Origin::Library, Validity::Stamp(&file.stamp), &document).map(drop),
        Err(error) => {
            catalog.remove(&file.name)?;
            let problem = Problem { file: Some(file), message: format!("{error:#}") };
            let mut problems = library.0.problems.lock();
            // A catch-up that was dropped may still have been at this file.
            if !problems.contains(&problem) {
                problems.push(problem);
            }
            Ok(())
        }
    }
}

fn unembedded(library: &Library) -> Result<VecDeque<u64>> {
    let mut sentences = VecDeque::new();
    for collection in library.collections() {
        sentences.extend(collection.catalog.unembedded(&collection.model.key)?);
    }
    Ok(sentences)
}

fn embed_some(library: &Library, first: u64, sentences: &mut VecDeque<u64>) -> Result<()> {
    let collection = library.collection_of(first);
    let Some(_turn) = collection.location.take_turn()? else {
        thread::sleep(STEP / 4);
        return collection.follow();
    };
    collection.embed_some(std::iter::from_fn(|| sentences.pop_front_if(|id| collection.holds(*id))))
}
