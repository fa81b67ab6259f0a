//! Tells when the files of a library folder have changed.

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::folder;

/// A file that is being copied changes many times, and is read only when that has stopped for so long.
const REST: Duration = Duration::from_millis(300);
/// In a folder that never rests, changes are still reported this often.
const MAX_DELAY: Duration = Duration::from_secs(5);

/// See [`Library::watch`](super::Library::watch).
pub struct Watch {
    _watcher: RecommendedWatcher,
}

impl Watch {
    pub(super) fn start(folder: &Path, index: &Path, changed: impl FnMut() + Send + 'static) -> Result<Self> {
        let (sender, events) = mpsc::sync_channel(1);
        let (watched, index) = (folder.to_owned(), index.to_owned());
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // After an error, changes may have been missed.
            if event.map_or(true, |event| matters(&event, &watched, &index)) {
                // If the channel is full, a report is due anyway.
                sender.try_send(()).ok();
            }
        });
        let watcher = watcher
            .and_then(|mut watcher| watcher.watch(folder, RecursiveMode::Recursive).map(|()| watcher))
            .with_context(|| format!("cannot watch {} for changes; restart after changing it", folder.display()))?;
        thread::Builder::new().name("library watch".into()).spawn(move || report(&events, changed))?;
        Ok(Self { _watcher: watcher })
    }
}

/// Indexing reads the files and writes the index, which may lie inside the folder: neither must set it off again.
fn matters(event: &Event, folder: &Path, index: &Path) -> bool {
    let is_hidden = |path: &Path| path.strip_prefix(folder).is_ok_and(|inside| inside.iter().any(folder::is_hidden));
    let is_index = |path: &Path| path.starts_with(index) && !folder.starts_with(index);
    event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(|path| !is_hidden(path) && !is_index(path))
}

fn report(events: &Receiver<()>, mut changed: impl FnMut()) {
    while events.recv().is_ok() {
        let first = Instant::now();
        while first.elapsed() < MAX_DELAY && events.recv_timeout(REST).is_ok() {}
        changed();
    }
}

#[cfg(test)]
mod tests {
    use notify::EventKind;
    use notify::event::{AccessKind, ModifyKind};

    use super::*;

    #[test]
    fn reading_hidden_files_and_the_index_itself_are_no_change() {
        let matters = |kind, path: &str| {
            matters(&Event::new(kind).add_path(path.into()), Path::new("/.notes"), Path::new("/.notes/index"))
        };
        let written = EventKind::Modify(ModifyKind::Any);
        assert!(matters(written, "/.notes/trips/rome.md") && matters(written, "/.notes/trips"));
        assert!(!matters(EventKind::Access(AccessKind::Any), "/.notes/trips/rome.md"));
        for path in ["/.notes/.git/HEAD", "/.notes/~$plan.docx", "/.notes/index/catalog.sqlite"] {
            assert!(!matters(written, path), "{path}");
        }
    }
}
