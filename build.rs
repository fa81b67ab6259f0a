//! `include_dir!` embeds these folders, but cargo does not know that it has to watch them.

fn main() {
    for folder in ["dashboard", "languages", "personas"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
