//! The stages of a case, and a container with a value for each.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Broken,
    Attempt,
    Fixed,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Broken, Self::Attempt, Self::Fixed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Broken => "broken",
            Self::Attempt => "attempt",
            Self::Fixed => "fixed",
        }
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::Broken => "The failure",
            Self::Attempt => "The unsuccessful fix",
            Self::Fixed => "The verified repair",
        }
    }

    /// Returns the dotted path of the stage's source, as a marker names it.
    pub fn source_path(self) -> String {
        format!("implementations.{self}.source")
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stages<T> {
    pub broken: T,
    /// The unsuccessful fix's value. `None` if the case has none.
    pub attempt: Option<T>,
    /// The repair's value. `None` if the repair is withheld, or not written yet.
    pub fixed: Option<T>,
}

impl<T> Stages<T> {
    pub fn get(&self, stage: Stage) -> Option<&T> {
        match stage {
            Stage::Broken => Some(&self.broken),
            Stage::Attempt => self.attempt.as_ref(),
            Stage::Fixed => self.fixed.as_ref(),
        }
    }

    /// Returns the values in the order broken, attempt, fixed.
    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.failing().chain(&self.fixed)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        [&mut self.broken].into_iter().chain(&mut self.attempt).chain(&mut self.fixed)
    }

    /// Returns the values of the stages that must fail, which no marker can withhold.
    pub fn failing(&self) -> impl Iterator<Item = &T> + Clone {
        [&self.broken].into_iter().chain(&self.attempt)
    }

    pub fn map<'s, U>(&'s self, change: impl FnMut(&'s T) -> U) -> Stages<U> {
        let Self { broken, attempt, fixed } = self;
        Stages { broken, attempt: attempt.as_ref(), fixed: fixed.as_ref() }.into_map(change)
    }

    pub fn into_map<U>(self, mut change: impl FnMut(T) -> U) -> Stages<U> {
        Stages {
            broken: change(self.broken),
            attempt: self.attempt.map(&mut change),
            fixed: self.fixed.map(change),
        }
    }

    pub fn zip<U, V>(self, other: Stages<U>, mut join: impl FnMut(T, U) -> V) -> Stages<V> {
        Stages {
            broken: join(self.broken, other.broken),
            attempt: self.attempt.zip(other.attempt).map(|(own, other)| join(own, other)),
            fixed: self.fixed.zip(other.fixed).map(|(own, other)| join(own, other)),
        }
    }
}

impl<T, E> Stages<Result<T, E>> {
    /// Returns every stage's value, or else every error.
    pub fn transpose(self) -> Result<Stages<T>, Vec<E>> {
        match (self.broken, self.attempt.transpose(), self.fixed.transpose()) {
            (Ok(broken), Ok(attempt), Ok(fixed)) => Ok(Stages { broken, attempt, fixed }),
            (broken, attempt, fixed) => {
                Err([broken.err(), attempt.err(), fixed.err()].into_iter().flatten().collect())
            }
        }
    }
}
