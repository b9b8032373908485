//! Lays out a line plot over time, which the page draws as SVG.

use serde::Serialize;

use crate::summary::Snapshot;

const WIDTH: f64 = 500.0;
const HEIGHT: f64 = 140.0;
/// Batches end in bursts, so a rate is taken over at least this part of the campaign.
const RATE_PARTS: f64 = 30.0;

#[derive(Serialize)]
pub(super) struct Plot {
    width: f64,
    height: f64,
    /// The corners of the line, from the left end of the time axis.
    points: String,
    /// Where it ends along that axis.
    end: f64,
    times: Vec<Tick>,
    values: Vec<Tick>,
}

#[derive(Serialize)]
struct Tick {
    at: f64,
    label: String,
}

impl Plot {
    /// The distinct findings so far.
    pub fn of_findings(timeline: &[Snapshot]) -> Self {
        let mut corners = vec![(0.0, 0.0)];
        for &Snapshot { seconds, findings, .. } in timeline {
            let before = corners[corners.len() - 1].1;
            corners.extend([(seconds, before), (seconds, findings as f64)]);
        }
        Self::new(&corners)
    }

    /// The builds checked per second.
    pub fn of_throughput(timeline: &[Snapshot]) -> Self {
        let end = timeline.last().map_or(0.0, |it| it.seconds);
        let (mut corners, mut since, mut counted) = (Vec::new(), 0.0, 0);
        for &Snapshot { seconds, checked, .. } in timeline {
            let is_enough = seconds - since >= end / RATE_PARTS && checked > counted;
            if seconds > since && (is_enough || seconds >= end) {
                let rate = checked.saturating_sub(counted) as f64 / (seconds - since);
                corners.extend([(since, rate), (seconds, rate)]);
                (since, counted) = (seconds, checked);
            }
        }
        Self::new(&corners)
    }

    fn new(corners: &[(f64, f64)]) -> Self {
        let seconds = corners.iter().map(|it| it.0).fold(1.0, f64::max);
        let highest = corners.iter().map(|it| it.1).fold(1.0, f64::max);
        let units = [(3600.0, "h"), (60.0, "min")];
        let (unit, name) = units.into_iter().find(|it| seconds >= 3.0 * it.0).unwrap_or((1.0, "s"));
        let (time_step, value_step) = (step(seconds / unit), step(highest));
        let top = (highest / value_step).ceil() * value_step;
        let round = |it: f64| (it * 10.0).round() / 10.0;
        let (x, y) = (|it| round(it / seconds * WIDTH), |it| round(HEIGHT - it / top * HEIGHT));
        let marks =
            |step, last| (0..6).map(move |it| f64::from(it) * step).filter(move |it| *it <= last);
        let points = corners.iter().map(|&(time, value)| format!("{},{}", x(time), y(value)));
        let time_tick = |it: f64| Tick { at: x(it * unit), label: format!("{it} {name}") };
        let value_tick = |it: f64| Tick { at: y(it), label: it.to_string() };
        Self {
            width: WIDTH,
            height: HEIGHT,
            points: points.collect::<Vec<_>>().join(" "),
            end: x(corners.last().map_or(0.0, |it| it.0)),
            times: marks(time_step, seconds / unit).map(time_tick).collect(),
            values: marks(value_step, top).map(value_tick).collect(),
        }
    }
}

/// The least whole step of 1, 2 or 5 times a power of ten, of which five reach `span`.
fn step(span: f64) -> f64 {
    let steps = (0..18).flat_map(|power| [1.0, 2.0, 5.0].map(|it| it * 10f64.powi(power)));
    steps.into_iter().find(|step| 5.0 * step >= span).unwrap_or(span)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lines_follow_the_timeline() {
        let timeline = [(300.0, 3000, 1), (600.0, 9000, 4)]
            .map(|(seconds, checked, findings)| Snapshot { seconds, checked, findings });
        assert_eq!(Plot::of_findings(&timeline).points, "0,140 250,140 250,105 500,105 500,0");
        let rate = Plot::of_throughput(&timeline);
        assert_eq!(rate.points, "0,70 250,70 250,0 500,0");
        assert_eq!(rate.times.last().unwrap().label, "10 min");
        assert_eq!(rate.values.last().unwrap().label, "20");
        assert_eq!(Plot::of_throughput(&[]).points, "");
    }
}
