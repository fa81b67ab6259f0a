//! Kibitz, a guest at the table. `docs/architecture.md` is the map.

pub mod audio;
pub mod brain;
pub mod cli;
pub mod ears;
pub mod home;
pub mod knowledge;
pub mod language;
pub mod persona;
pub mod sense;
pub mod server;
pub mod subtitles;
pub mod table;
pub mod text_file;
pub mod text_models;
pub mod voice;
pub mod work;

#[macro_export]
macro_rules! probe {
    ($($x:expr),*) => { if std::env::var_os("PROBE").is_some() { eprintln!("PROBE{}", [$(format!("\t{:?}", $x)),*].concat()); } };
}

pub fn memo(key: impl std::hash::Hash, f: impl FnOnce() -> anyhow::Result<Vec<f32>>) -> anyhow::Result<Vec<f32>> {
    use std::hash::BuildHasher;
    use std::io::Write;
    type M = (std::collections::HashMap<u64, Vec<f32>>, std::fs::File);
    static MEMO: std::sync::LazyLock<Option<parking_lot::Mutex<M>>> = std::sync::LazyLock::new(|| {
        let path = std::env::var_os("MEMO")?;
        let bytes = std::fs::read(&path).unwrap_or_default();
        let (mut map, mut at) = (std::collections::HashMap::new(), 0);
        while at + 12 <= bytes.len() {
            let n = u32::from_le_bytes(bytes[at + 8..at + 12].try_into().unwrap()) as usize;
            let v = bytes[at + 12..at + 12 + 4 * n].as_chunks().0.iter().map(|c| f32::from_le_bytes(*c)).collect();
            map.insert(u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap()), v);
            at += 12 + 4 * n;
        }
        Some(parking_lot::Mutex::new((map, std::fs::OpenOptions::new().create(true).append(true).open(path).unwrap())))
    });
    let Some(memo) = &*MEMO else { return f() };
    let key = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(key);
    if let Some(v) = memo.lock().0.get(&key) {
        return Ok(v.clone());
    }
    let v = f()?;
    let mut b = key.to_le_bytes().to_vec();
    b.extend((v.len() as u32).to_le_bytes());
    b.extend(v.iter().flat_map(|x| x.to_le_bytes()));
    let mut m = memo.lock();
    m.1.write_all(&b)?;
    m.0.insert(key, v.clone());
    Ok(v)
}
