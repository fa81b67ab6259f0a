//! A small line chart as SVG. It has no background, and its colours stand out on both white and near-black.

const WIDTH: f64 = 560.0;
const LEFT: f64 = 56.0;
const RIGHT: f64 = 400.0;
const TOP: f64 = 16.0;
const BOTTOM: f64 = 256.0;
const HEIGHT: f64 = 304.0;
const GREY: &str = "#7b838d";
const COLOURS: [&str; 5] = ["#2f81f7", "#d4690f", "#1f9d6b", "#b565d9", "#e0526c"];
const MOST_STEPS: f64 = 6.0;

pub struct Line {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

/// From 0 to `steps` times `step`.
#[derive(Debug, PartialEq)]
struct Axis {
    step: f64,
    steps: u32,
}

impl Axis {
    /// Steps are whole, round numbers, because the axes show counts.
    fn covering(values: impl Iterator<Item = f64>) -> Self {
        let largest = values.fold(1.0, f64::max);
        let magnitude = 10_f64.powf((largest / MOST_STEPS).log10().floor().max(0.0));
        let mut round_steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * magnitude);
        let step = round_steps.find(|step| largest / step <= MOST_STEPS).unwrap_or(10.0 * magnitude);
        Self { step, steps: (largest / step).ceil() as u32 }
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        (0..=self.steps).map(|tick| f64::from(tick) * self.step)
    }

    fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        (from + (to - from) * value / (self.step * f64::from(self.steps))).round()
    }
}

pub fn draw(x_title: &str, y_title: &str, lines: &[Line]) -> String {
    let points = || lines.iter().flat_map(|line| &line.points);
    let (x_axis, y_axis) =
        (Axis::covering(points().map(|point| point.0)), Axis::covering(points().map(|point| point.1)));
    let (x, y) = (|value| x_axis.place(value, LEFT, RIGHT), |value| y_axis.place(value, BOTTOM, TOP));
    let grid = |path: String| format!(r#"<path d="{path}" stroke="{GREY}" stroke-opacity=".3"/>"#);

    let mut svg = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}" "#
        ) + &format!(r#"role="img" font-family="sans-serif" font-size="13" fill="{GREY}">"#),
        format!("<title>{y_title} against {}</title>", x_title.to_lowercase()),
    ];
    for tick in x_axis.ticks() {
        svg.push(
            grid(format!("M{} {TOP}V{BOTTOM}", x(tick))) + &text(x(tick), BOTTOM + 18.0, "middle", &tick.to_string()),
        );
    }
    for tick in y_axis.ticks() {
        svg.push(
            grid(format!("M{LEFT} {}H{RIGHT}", y(tick))) + &text(LEFT - 8.0, y(tick) + 4.0, "end", &tick.to_string()),
        );
    }
    svg.push(text((LEFT + RIGHT) / 2.0, HEIGHT - 8.0, "middle", x_title));
    svg.push(format!(r#"<g transform="rotate(-90)">{}</g>"#, text(-(TOP + BOTTOM) / 2.0, 16.0, "middle", y_title)));

    for (index, (line, colour)) in lines.iter().zip(COLOURS.iter().cycle()).enumerate() {
        let corners: Vec<_> = corners(&line.points).into_iter().map(|point| (x(point.0), y(point.1))).collect();
        let path = corners.iter().map(|(x, y)| format!("{x},{y}")).collect::<Vec<_>>().join(" ");
        let legend = TOP + 8.0 + 22.0 * index as f64;
        svg.push(format!(r#"<g fill="{colour}">"#));
        svg.push(format!(r#"<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>"#));
        let dots = corners.into_iter().chain([(RIGHT + 20.0, legend)]);
        svg.extend(dots.map(|(x, y)| format!(r#"<circle cx="{x}" cy="{y}" r="3.5"/>"#)));
        svg.push(text(RIGHT + 30.0, legend + 4.0, "start", &line.name) + "</g>");
    }
    svg.join("\n") + "\n</svg>\n"
}

/// Without the points inside a vertical run, whose dots would only thicken the line.
fn corners(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let mut corners = Vec::new();
    for run in points.chunk_by(|a, b| a.0 == b.0) {
        corners.extend(run.first().into_iter().chain(run.last()));
    }
    corners.dedup();
    corners
}

fn text(x: f64, y: f64, anchor: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}">{content}</text>"#)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn axes_end_on_a_round_step_at_or_above_the_largest_value() {
        let axis = |largest| Axis::covering([largest].into_iter());
        assert_eq!(axis(0.0), Axis { step: 1.0, steps: 1 });
        assert_eq!(axis(7.3), Axis { step: 2.0, steps: 4 });
        assert_eq!(axis(47.0), Axis { step: 10.0, steps: 5 });
        assert_eq!(axis(100.0), Axis { step: 20.0, steps: 5 });
    }

    #[test]
    fn a_line_spans_the_chart_and_its_name_is_escaped() {
        let points = vec![(0.0, 0.0), (0.0, 1.0), (0.0, 2.0), (100.0, 4.0)];
        let svg = draw("x", "y", &[Line { name: "Q&A".into(), points }]);
        assert!(svg.contains(r#"points="56,256 56,136 400,16""#));
        assert!(svg.contains(">Q&amp;A<"));
    }
}
