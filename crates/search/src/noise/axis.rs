//! A metric's values on an axis where any finite numbers are safe to reckon with.

use super::estimates::median;
use super::trials::Sample;

/// Beyond this many typical distances from the median, the axis is compressed.
const LINEAR_REACH: f64 = 1000.0;
/// A level is looked for within this many scales of some value.
const LEVEL_REACH: f64 = 3.0;

pub struct Axis {
    /// The values of each sample.
    pub samples: Vec<Vec<f64>>,
    pub sorted: Vec<f64>,
}

impl Axis {
    /// Values of one sign go on a log axis, since noise tends to grow with the level.
    pub fn new(samples: &[Sample]) -> Self {
        let raw: Vec<f64> = samples.iter().flat_map(|sample| &sample.values).copied().collect();
        let centre = median(&raw).unwrap_or(0.0);
        let one_sign = raw.iter().all(|&v| v > 0.0) || raw.iter().all(|&v| v < 0.0);
        let halved = if raw.iter().any(|value| value.abs() > 1e300) { 0.5 } else { 1.0 };
        let offset = |value: f64| {
            let difference = value * halved - centre * halved;
            let relative = difference / centre / halved;
            match one_sign {
                true if relative.abs() < 0.5 => relative.ln_1p(),
                true => value.abs().ln() - centre.abs().ln(),
                false => difference,
            }
        };
        let offsets: Vec<f64> = raw.iter().map(|&value| offset(value)).collect();
        let distances: Vec<f64> = offsets.iter().map(|o| o.abs()).filter(|&o| o > 0.0).collect();
        let typical = median(&distances).unwrap_or(1.0);
        let place = |offset: &f64| (offset / typical / LINEAR_REACH).clamp(-1e100, 1e100).asinh();
        let mut sorted: Vec<f64> = offsets.iter().map(place).collect();
        let mut placed = sorted.iter().copied();
        let samples = samples.iter().map(|s| placed.by_ref().take(s.values.len()).collect());
        let samples = samples.collect();
        sorted.sort_by(f64::total_cmp);
        Self { samples, sorted }
    }

    /// The middle of the gap between values that holds `place`, or of the nearest one.
    /// A limit there leaves no doubt about the side of a tie. Not all values may be equal.
    pub fn gap_at(&self, place: f64) -> f64 {
        let (least, greatest) = (self.sorted[0], self.sorted[self.sorted.len() - 1]);
        let place = place.min(greatest.next_down()).max(least);
        let above = self.sorted.partition_point(|&value| value <= place);
        let (low, high) = (self.sorted[above - 1], self.sorted[above]);
        ((low + high) / 2.0).min(high.next_down())
    }

    /// The least gap between two values, unless all are equal.
    pub fn resolution(&self) -> Option<f64> {
        let gaps = self.sorted.windows(2).map(|pair| pair[1] - pair[0]);
        gaps.filter(|&gap| gap > 0.0).min_by(f64::total_cmp)
    }

    /// The least and the greatest scale of noise worth weighing.
    pub fn scales(&self) -> [f64; 2] {
        // Ties show that the noise is below the metric's resolution, not how far below.
        let Some(resolution) = self.resolution() else { return [1.0; 2] };
        // Whatever the step and the outliers, the tightest quarter is about one scale wide.
        let quarter = (self.sorted.len() / 4).max(1);
        let widths = self.sorted.windows(quarter + 1).map(|run| run[quarter] - run[0]);
        let tightest = widths.fold(f64::INFINITY, f64::min);
        let range = self.sorted[self.sorted.len() - 1] - self.sorted[0];
        [(resolution.max(tightest) / 4.0).max(range * 1e-12), range]
    }

    /// Levels to integrate over, each with its width in scales. They lie close where values
    /// crowd, since only there can a level be known well.
    pub fn grid(&self, scale: f64) -> Vec<(f64, f64)> {
        let below = |limit: f64| self.sorted.partition_point(|&value| value < limit);
        let mut grid = Vec::new();
        let mut edge = f64::NEG_INFINITY;
        while let Some(next) = self.sorted.get(below(edge - LEVEL_REACH * scale)) {
            edge = edge.max(next - LEVEL_REACH * scale);
            let crowd = below(edge + 1.8 * scale) - below(edge - 1.2 * scale);
            let width = (2.2 / (crowd as f64).sqrt()).min(1.0);
            grid.push((edge + width * scale / 2.0, width));
            edge += width * scale;
        }
        grid
    }
}
