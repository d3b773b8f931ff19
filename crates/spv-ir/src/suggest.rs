//! Suggestions for mistyped names.

/// The candidate that `typed` is most likely a slip for, if any is close enough.
pub fn did_you_mean<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let tolerance = (typed.len() / 4).clamp(1, 4);
    let typed = typed.to_lowercase();
    let near = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(typed.len()) <= tolerance);
    let scored = near.map(|candidate| {
        (
            strsim::osa_distance(&typed, &candidate.to_lowercase()),
            candidate,
        )
    });
    scored
        .min()
        .filter(|&(distance, _)| distance <= tolerance)
        .map(|(_, candidate)| candidate)
}
