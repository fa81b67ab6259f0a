//! Set-up output, all on stderr. Bars are drawn only on a terminal.

use std::fmt::Arguments;
use std::io::Write;
use std::sync::LazyLock;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

/// Shared, because models may be installed from several threads at once.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub fn say(line: Arguments) {
    // A closed stderr is no reason to stop an install.
    let _ = BARS.suspend(|| writeln!(std::io::stderr(), "{line}"));
}

pub fn bar(label: &str, done: u64, total: u64) -> ProgressBar {
    let template = "  {msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left";
    let style = ProgressStyle::with_template(template).expect("the template is well-formed");
    let bar = ProgressBar::new(total).with_style(style).with_message(label.to_owned()).with_position(done);
    BARS.add(bar.with_finish(ProgressFinish::AndClear))
}
