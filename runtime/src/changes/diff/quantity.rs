//! Kubernetes' quantities, such as `500m`, `1.5Gi` and `1e3`.

/// The value of `text` in units of ten to the power of `-places`, rounded away from zero as the API
/// server rounds. `None` if it is no quantity, or too large to hold.
pub(super) fn parse(text: &str, places: i32) -> Option<i128> {
    let is_numeric = |c: char| c.is_ascii_digit() || "+-.".contains(c);
    let (number, suffix) = text.split_at(text.find(|c| !is_numeric(c)).unwrap_or(text.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
    let (twos, tens) = powers(suffix)?;
    let tens = tens.checked_add(places)?.checked_sub(fraction.len().try_into().ok()?)?;
    let scale = 10_u128.checked_pow(tens.unsigned_abs())?;
    let size = digits.unsigned_abs().checked_mul(1 << twos)?;
    let size = if tens < 0 { size.div_ceil(scale) } else { size.checked_mul(scale)? };
    Some(i128::try_from(size).ok()? * digits.signum())
}

/// The powers of two and of ten that a suffix stands for.
fn powers(suffix: &str) -> Option<(usize, i32)> {
    const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

    if let Some(index) = BINARY.iter().position(|it| *it == suffix) {
        Some((10 * index, 0))
    } else if let Some(index) = DECIMAL.iter().position(|it| *it == suffix) {
        Some((0, 3 * index as i32 - 9))
    } else {
        Some((0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?))
    }
}
