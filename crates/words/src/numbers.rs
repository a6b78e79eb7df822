//! Probabilities and shares, at the precision that they deserve.

/// A probability, never rounded up to a certainty.
pub fn chance(probability: f64) -> String {
    match probability {
        0.999.. => "over 99.9%".to_owned(),
        ..0.001 => "under 0.1%".to_owned(),
        _ => format!("{:.1}%", per_mille(probability) / 10.0),
    }
}

/// The chance of the opposite, rounded up.
pub fn chance_against(probability: f64) -> String {
    match probability {
        0.999.. | ..0.001 => chance(1.0 - probability),
        _ => format!("{:.1}%", (1000.0 - per_mille(probability)) / 10.0),
    }
}

/// Rounded down, so that no answer looks surer than it is.
fn per_mille(probability: f64) -> f64 {
    (probability * 1000.0 + 1e-9).floor()
}

/// A share of runs, to the nearest whole percent.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// For a reason or the terminal, which show more of a near certainty than [`chance`] does.
/// Rounded down, so that it never claims more than is known.
pub(crate) fn fine_percent(share: f64) -> String {
    let decimals = if (0.001..=0.999).contains(&share) { 1 } else { 4 };
    let scale = 10_f64.powi(decimals);
    format!("{}%", (share * 100.0 * scale).floor() / scale)
}
