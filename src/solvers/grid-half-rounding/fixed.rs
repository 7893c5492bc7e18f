fn nearest_line(cells: f64) -> f64 {
    (cells + 0.5).floor()
}
