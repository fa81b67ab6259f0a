//! From a manifest entry to a folder in the cache: room, download, pack.

use std::fs;
use std::path::Path;

use indicatif::DecimalBytes;

use crate::cache::Shelf;
use crate::error::{At, Error, one_line};
use crate::hub::{self, Hub};
use crate::manifest::{Package, RemoteFile, Source};
use crate::pack::Packer;
use crate::{progress, wheel};

/// Left free for everything else, and room for a wheel while it is unpacked.
const SPARE_BYTES: u64 = 100_000_000;

pub fn install(package: &Package, shelf: &Shelf, hub: &Hub) -> Result<(), Error> {
    shelf.install(|staging| {
        let describe = |file: &RemoteFile| match &package.source {
            Source::Hub { repo, revision } => hub.describe(&hub.url(repo, revision, file), file),
            Source::Wheel(_) => Ok(file.clone()),
        };
        let files = package.files.iter().map(describe).collect::<Result<Vec<_>, _>>()?;
        let downloads = shelf.download_dir();
        fs::create_dir_all(&downloads).at(&downloads)?;

        let total: u64 = files.iter().filter_map(|file| file.size).fold(0, u64::saturating_add);
        let present: u64 = files.iter().map(|file| hub::length(&downloads.join(file.local_name()))).sum();
        let packed = package.packer.map_or(0, |_| packed_size(total));
        ensure_room(&package.name, &downloads, total.saturating_sub(present).saturating_add(packed))?;

        let size = if total > 0 { format!(" ({})", DecimalBytes(total)) } else { String::new() };
        progress::say(format_args!("Fetching {}{size}", package.name));
        for file in &files {
            let target = downloads.join(file.local_name());
            match &package.source {
                Source::Hub { repo, revision } => hub.download(&hub.url(repo, revision, file), file, &target)?,
                Source::Wheel(requirement) => wheel::fetch(requirement, file, &target)?,
            }
        }
        match package.packer {
            Some(packer) => pack(packer, &package.name, &downloads, staging),
            None => (files.iter().map(RemoteFile::local_name))
                .try_for_each(|name| fs::rename(downloads.join(name), staging.join(name)).at(staging)),
        }
    })
}

pub fn pack(packer: Packer, name: &str, source: &Path, out: &Path) -> Result<(), Error> {
    progress::say(format_args!("Packing {name}"));
    packer.pack(source, out).map_err(|error| Error::Pack { name: name.to_owned(), cause: one_line(&*error) })
}

/// An upper estimate: 16-bit weights become 8-bit, and tokenizers are copied.
pub fn packed_size(original: u64) -> u64 {
    original / 5 * 3
}

pub fn ensure_room(name: &str, dir: &Path, bytes: u64) -> Result<(), Error> {
    let needed = bytes.saturating_add(SPARE_BYTES);
    match fs4::available_space(dir) {
        Ok(free) if free < needed => Err(Error::NoSpace { name: name.to_owned(), dir: dir.to_owned(), needed, free }),
        // Some network file systems cannot tell; a failed write will.
        _ => Ok(()),
    }
}
