//! The map on the home page: a squarified treemap of the categories, with area in proportion to cases.

use serde::Serialize;

use crate::edition::{Category, Repair};
use crate::model::{Digest, Route};

/// The smallest share of the map's area that gets a tile.
const SMALLEST_SHARE: f64 = 0.012;
/// The map's shape for making tiles square. They are placed in percentages, and stretch.
const WIDTH: f64 = 1.5;
const HEIGHT: f64 = 1.0;
const TINTS: u8 = 6;

#[derive(Serialize)]
pub struct Tile {
    name: String,
    path: String,
    cases: usize,
    shares: Vec<Share>,
    /// A colour number derived from the name, for themes that want one.
    tint: u8,
    /// Left, top, width and height, in per cent.
    place: [String; 4],
}

/// One segment of a category's bar: its cases that have one kind of repair.
#[derive(Hash, Serialize)]
pub struct Share {
    repair: Repair,
    cases: usize,
    /// The number of cases in the segments before this one.
    start: usize,
}

struct Rectangle {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
}

pub fn shares(category: &Category) -> Vec<Share> {
    let (mut shares, mut start) = (Vec::new(), 0);
    for repair in Repair::ALL {
        let cases = category.cases_with(repair);
        shares.extend((cases > 0).then_some(Share { repair, cases, start }));
        start += cases;
    }
    shares
}

/// Lays out `categories`, which come largest first. Those too small for their names are left out.
pub fn tiles(categories: &[&Category]) -> Vec<Tile> {
    let (mut weights, mut total) = (Vec::new(), 0.0);
    for weight in categories.iter().map(|category| category.cases as f64) {
        total += weight;
        if weight < SMALLEST_SHARE * total {
            break;
        }
        weights.push(weight);
    }
    categories.iter().zip(squarify(&weights)).map(|(category, at)| tile(category, &at)).collect()
}

fn tile(category: &Category, at: &Rectangle) -> Tile {
    let per_cent = |part: f64, whole: f64| format!("{:.2}", 100.0 * part / whole);
    Tile {
        name: category.name.clone(),
        path: Route::category(&category.slug).path(),
        cases: category.cases,
        shares: shares(category),
        tint: Digest::sha256(&category.name).0[0] % TINTS,
        place: [
            per_cent(at.left, WIDTH),
            per_cent(at.top, HEIGHT),
            per_cent(at.width, WIDTH),
            per_cent(at.height, HEIGHT),
        ],
    }
}

/// Returns a rectangle for each weight. They are laid in strips along the shorter side of the free
/// space: a column at its left, or a row at its top.
fn squarify(weights: &[f64]) -> Vec<Rectangle> {
    let scale = WIDTH * HEIGHT / weights.iter().sum::<f64>();
    let areas: Vec<_> = weights.iter().map(|weight| weight * scale).collect();
    let mut rectangles = Vec::new();
    let mut unplaced = &areas[..];
    let (mut free_left, mut free_top) = (0.0, 0.0);
    while !unplaced.is_empty() {
        let (free_width, free_height) = (WIDTH - free_left, HEIGHT - free_top);
        let is_column = free_height < free_width;
        let side = free_width.min(free_height);
        let (strip, rest) = unplaced.split_at(squarest_strip(unplaced, side));
        let thickness = strip.iter().sum::<f64>() / side;

        let (mut left, mut top) = (free_left, free_top);
        for length in strip.iter().map(|area| area / thickness) {
            if is_column {
                rectangles.push(Rectangle { left, top, width: thickness, height: length });
                top += length;
            } else {
                rectangles.push(Rectangle { left, top, width: length, height: thickness });
                left += length;
            }
        }
        if is_column {
            free_left += thickness;
        } else {
            free_top += thickness;
        }
        unplaced = rest;
    }
    rectangles
}

/// Returns how many areas a strip along `side` takes before one more would make them less square.
fn squarest_strip(areas: &[f64], side: f64) -> usize {
    let worst_ratio = |strip: &[f64]| {
        let square = (strip.iter().sum::<f64>() / side).powi(2);
        strip.iter().map(|area| (area / square).max(square / area)).fold(0.0, f64::max)
    };
    let one_more_is_worse =
        |&taken: &usize| worst_ratio(&areas[..=taken]) > worst_ratio(&areas[..taken]);
    (1..areas.len()).find(one_more_is_worse).unwrap_or(areas.len())
}
