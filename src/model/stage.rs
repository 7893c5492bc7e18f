//! The three stages of a case, and anything that a case has one of per stage.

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

    /// As a marker names it.
    pub fn source_path(self) -> String {
        format!("implementations.{self}.source")
    }

    /// As a page counts them.
    pub fn number(self) -> usize {
        match self {
            Self::Broken => 1,
            Self::Attempt => 2,
            Self::Fixed => 3,
        }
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
    pub attempt: T,
    /// Absent if the repair is withheld, or not written yet.
    pub fixed: Option<T>,
}

impl<T> Stages<T> {
    pub fn get(&self, stage: Stage) -> Option<&T> {
        match stage {
            Stage::Broken => Some(&self.broken),
            Stage::Attempt => Some(&self.attempt),
            Stage::Fixed => self.fixed.as_ref(),
        }
    }

    /// In the order in which a page tells them.
    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.failing().into_iter().chain(&self.fixed)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        [&mut self.broken, &mut self.attempt].into_iter().chain(&mut self.fixed)
    }

    /// The stages that have to fail, and that no marker can withhold.
    pub fn failing(&self) -> [&T; 2] {
        [&self.broken, &self.attempt]
    }

    pub fn map<'s, U>(&'s self, mut change: impl FnMut(&'s T) -> U) -> Stages<U> {
        Stages {
            broken: change(&self.broken),
            attempt: change(&self.attempt),
            fixed: self.fixed.as_ref().map(change),
        }
    }

    pub fn into_map<U>(self, mut change: impl FnMut(T) -> U) -> Stages<U> {
        Stages {
            broken: change(self.broken),
            attempt: change(self.attempt),
            fixed: self.fixed.map(change),
        }
    }

    pub fn zip<U, V>(self, other: Stages<U>, mut join: impl FnMut(T, U) -> V) -> Stages<V> {
        Stages {
            broken: join(self.broken, other.broken),
            attempt: join(self.attempt, other.attempt),
            fixed: self.fixed.zip(other.fixed).map(|(own, other)| join(own, other)),
        }
    }
}

impl<T, E> Stages<Result<T, E>> {
    /// Every stage's value, or else every error.
    pub fn transpose(self) -> Result<Stages<T>, Vec<E>> {
        match (self.broken, self.attempt, self.fixed.transpose()) {
            (Ok(broken), Ok(attempt), Ok(fixed)) => Ok(Stages { broken, attempt, fixed }),
            (broken, attempt, fixed) => {
                Err([broken.err(), attempt.err(), fixed.err()].into_iter().flatten().collect())
            }
        }
    }
}
