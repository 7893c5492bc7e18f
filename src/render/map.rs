//! The map on the home page: a squarified treemap of the categories, with area in proportion to cases.

use serde::Serialize;

use super::paths;
use crate::digest::Digest;
use crate::edition::Category;

/// Smaller categories share a last tile, so that the page stays bounded.
const TILE_LIMIT: usize = 400;
/// The shape that tiles are made square for. They are drawn in percentages, and stretch.
const SIZE: [f64; 2] = [1.5, 1.0];
const TINTS: u8 = 6;

#[derive(Serialize)]
pub struct Tile {
    name: String,
    path: String,
    cases: usize,
    tint: u8,
    /// Left, top, width and height, in per cent.
    place: [String; 4],
}

/// `categories` come largest first.
pub fn tiles(categories: &[&Category]) -> Vec<Tile> {
    let (own, rest) = categories.split_at(categories.len().min(TILE_LIMIT));
    let mut tiles: Vec<_> = own
        .iter()
        .map(|category| (category.name.clone(), paths::category(&category.slug, 0), category.cases))
        .collect();
    if !rest.is_empty() {
        tiles.push((
            format!("{} more", rest.len()),
            paths::categories(0),
            rest.iter().map(|category| category.cases).sum(),
        ));
    }
    let places = squarify(&tiles.iter().map(|(.., cases)| *cases as f64).collect::<Vec<_>>());
    let tile = |((name, path, cases), place): ((String, String, usize), [f64; 4])| Tile {
        // By name, so that a category keeps its colour as the archive grows.
        tint: Digest::of(&name).0[0] % TINTS,
        place: [0, 1, 2, 3].map(|at| format!("{:.2}", 100.0 * place[at] / SIZE[at % 2])),
        name,
        path,
        cases,
    };
    tiles.into_iter().zip(places).map(tile).collect()
}

/// Lays strips along the shorter side of what is left, each as long as keeps its tiles squarest.
fn squarify(weights: &[f64]) -> Vec<[f64; 4]> {
    let scale = SIZE[0] * SIZE[1] / weights.iter().sum::<f64>();
    let areas: Vec<_> = weights.iter().map(|weight| weight * scale).collect();
    let (mut corner, mut places, mut rest) = ([0.0; 2], Vec::new(), &areas[..]);
    while !rest.is_empty() {
        let along = usize::from(SIZE[1] - corner[1] < SIZE[0] - corner[0]);
        let thickness = |strip: &[f64]| strip.iter().sum::<f64>() / (SIZE[along] - corner[along]);
        let worst_ratio = |strip: &[f64]| {
            let square = thickness(strip).powi(2);
            strip.iter().map(|area| (area / square).max(square / area)).fold(0.0, f64::max)
        };
        let length = (1..rest.len())
            .find(|&n| worst_ratio(&rest[..=n]) > worst_ratio(&rest[..n]))
            .unwrap_or(rest.len());
        let (across, mut at) = (thickness(&rest[..length]), corner);
        for area in &rest[..length] {
            let mut size = [across; 2];
            size[along] = area / across;
            places.push([at[0], at[1], size[0], size[1]]);
            at[along] += size[along];
        }
        corner[1 - along] += across;
        rest = &rest[length..];
    }
    places
}
