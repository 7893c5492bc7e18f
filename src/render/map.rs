//! The map on the home page: a squarified treemap of the categories, with area in proportion to cases.

use serde::Serialize;

use crate::edition::Category;
use crate::model::{Digest, Route};

/// Smaller categories share a last tile, so that the page stays bounded.
const TILE_LIMIT: usize = 400;
/// The shape that tiles are made square for. They are drawn in percentages, and stretch.
const WIDTH: f64 = 1.5;
const HEIGHT: f64 = 1.0;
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

struct Region {
    name: String,
    route: Route,
    cases: usize,
}

struct Rectangle {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
}

/// `categories` come largest first.
pub fn tiles(categories: &[&Category]) -> Vec<Tile> {
    let (large, small) = categories.split_at(categories.len().min(TILE_LIMIT));
    let region = |category: &&Category| Region {
        name: category.name.clone(),
        route: Route::category(&category.slug),
        cases: category.cases,
    };
    let mut regions: Vec<_> = large.iter().map(region).collect();
    if !small.is_empty() {
        regions.push(Region {
            name: format!("{} more", small.len()),
            route: Route::Categories { page: 0 },
            cases: small.iter().map(|category| category.cases).sum(),
        });
    }
    let weights: Vec<_> = regions.iter().map(|region| region.cases as f64).collect();
    regions.into_iter().zip(squarify(&weights)).map(|(region, at)| tile(region, &at)).collect()
}

fn tile(Region { name, route, cases }: Region, at: &Rectangle) -> Tile {
    let per_cent = |part: f64, whole: f64| format!("{:.2}", 100.0 * part / whole);
    Tile {
        // By name, so that a category keeps its colour as the archive grows.
        tint: Digest::sha256(&name).0[0] % TINTS,
        place: [
            per_cent(at.left, WIDTH),
            per_cent(at.top, HEIGHT),
            per_cent(at.width, WIDTH),
            per_cent(at.height, HEIGHT),
        ],
        name,
        path: route.path(),
        cases,
    }
}

/// Lays strips along the shorter side of what is left: a column at its left, or a row at its top.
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

/// How many of the areas a strip along `side` takes, before one more would make them less square.
fn squarest_strip(areas: &[f64], side: f64) -> usize {
    let worst_ratio = |strip: &[f64]| {
        let square = (strip.iter().sum::<f64>() / side).powi(2);
        strip.iter().map(|area| (area / square).max(square / area)).fold(0.0, f64::max)
    };
    let one_more_is_worse =
        |&taken: &usize| worst_ratio(&areas[..=taken]) > worst_ratio(&areas[..taken]);
    (1..areas.len()).find(one_more_is_worse).unwrap_or(areas.len())
}
