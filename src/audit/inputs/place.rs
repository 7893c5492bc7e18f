//! The values that the fixtures have at each place in their inputs, such as "an item of the first
//! argument". A value is varied with the help of the others at its place.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::mem::{Discriminant, discriminant};

use super::numbers::Numbers;
use super::{Choices, sequences, texts};
use crate::model::Value;

/// The most different values that are kept for one place.
const MOST_SEEN: usize = 200;

pub struct Place {
    seen: Vec<Value>,
    numbers: Vec<Numbers>,
    inside: Inside,
}

/// The places within the containers at a place.
enum Inside {
    Nothing,
    /// A record has a place for each field, by its position or its key as Python writes it.
    Fields(BTreeMap<String, Place>),
    /// A collection has one place for all its items, and one for the keys of a dict.
    Items {
        keys: Box<Place>,
        items: Box<Place>,
    },
}

/// A container's items, each with its key or its position.
type Entries = Vec<(Value, Value)>;

type Types = HashSet<Discriminant<Value>>;

fn types<'v>(values: impl IntoIterator<Item = &'v Value>) -> Types {
    values.into_iter().filter(|value| !matches!(value, Value::None)).map(discriminant).collect()
}

impl Place {
    pub fn new(values: Vec<Value>, are_arguments: bool) -> Self {
        let containers: Vec<_> = values.iter().filter_map(sequences::entries).collect();
        let mut fields: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        for (key, item) in containers.iter().flatten() {
            fields.entry(key.to_string()).or_default().push(item.clone());
        }
        let inside = if fields.is_empty() {
            Inside::Nothing
        } else if are_arguments || are_records(&values, &fields) {
            Inside::Fields(
                fields.into_iter().map(|(key, own)| (key, Self::new(own, false))).collect(),
            )
        } else {
            let keys = values.iter().filter_map(Value::pairs).flatten().map(|(key, _)| key.clone());
            let items = containers.into_iter().flatten().map(|(_, item)| item);
            Inside::Items {
                keys: Self::new(keys.collect(), false).into(),
                items: Self::new(items.collect(), false).into(),
            }
        };
        let (mut seen, mut written) = (values, HashSet::new());
        seen.retain(|value| written.insert(value.to_string()));
        let seen = crate::audit::thinned(seen, MOST_SEEN);
        Self { numbers: Numbers::of_each_unit(&seen), seen, inside }
    }

    /// Returns the place of a container's item.
    fn at(&self, key: &Value) -> Option<&Self> {
        match &self.inside {
            Inside::Nothing => None,
            Inside::Fields(fields) => fields.get(&key.to_string()),
            Inside::Items { items, .. } => Some(items),
        }
    }

    /// Returns a value with one change. `outer` holds the places that this one lies within.
    pub fn vary(&self, value: &Value, outer: &[&Self], choices: &mut Choices) -> Option<Value> {
        if !outer.is_empty() && choices.one_in(8) {
            let like_this = outer.iter().filter(|place| self.repeats(place)).chain([&self]);
            let place = choices.pick(&Vec::from_iter(like_this))?;
            return choices.pick(&place.seen);
        }
        let Some(entries) = sequences::entries(value) else {
            return self.vary_leaf(value, choices);
        };
        let outer = [outer, &[self]].concat();
        let entries = match &self.inside {
            Inside::Items { keys, items } if entries.is_empty() || choices.one_in(2) => {
                self.rearrange(entries, [keys, items], &outer, choices)?
            }
            _ => self.vary_one_item(entries, &outer, choices)?,
        };
        Some(sequences::rebuilt(value, entries))
    }

    /// Tells whether this place looks like a deeper level of the same tree as an outer one.
    fn repeats(&self, outer: &Self) -> bool {
        match (&self.inside, &outer.inside) {
            (Inside::Fields(own), Inside::Fields(others)) => {
                own.keys().eq(others.keys()) && types(&self.seen) == types(&outer.seen)
            }
            _ => types(&outer.seen).len() > 1 && types(&self.seen).is_subset(&types(&outer.seen)),
        }
    }

    fn vary_leaf(&self, value: &Value, choices: &mut Choices) -> Option<Value> {
        match value {
            Value::Bool(flag) => Some(Value::Bool(!flag)),
            Value::Str(text) => texts::vary(text, &self.seen, choices).map(Value::from),
            Value::Bytes(bytes) => texts::vary_bytes(bytes, &self.seen, choices),
            _ => (self.numbers.iter().find_map(|numbers| numbers.vary(value, choices)))
                .or_else(|| choices.pick(&self.seen)),
        }
    }

    fn vary_one_item(
        &self,
        mut entries: Entries,
        outer: &[&Self],
        choices: &mut Choices,
    ) -> Option<Entries> {
        let at = choices.rng.choice(0..entries.len())?;
        let (key, old) = entries[at].clone();
        entries[at].1 = self.at(&key)?.vary(&old, outer, choices)?;
        Some(entries)
    }

    /// Adds, removes or moves a collection's items.
    fn rearrange(
        &self,
        entries: Entries,
        [keys, items]: [&Self; 2],
        outer: &[&Self],
        choices: &mut Choices,
    ) -> Option<Entries> {
        let was_sorted = sequences::is_sorted(&entries);
        let new_entry = |choices: &mut Choices| {
            Some((keys.draw(outer, choices).unwrap_or_default(), items.draw(outer, choices)?))
        };
        let other = choices.pick_as(&self.seen, sequences::entries).unwrap_or_default();
        let mut entries = sequences::rearranged(entries, other, new_entry, choices)?;
        // Few changes keep an order by chance, and `valid` may ask for it.
        if choices.one_in(10) || (was_sorted && !choices.one_in(3)) {
            sequences::sort(&mut entries);
        }
        Some(entries)
    }

    /// Returns a value for this place: one that a fixture has, or a variation of one.
    fn draw(&self, outer: &[&Self], choices: &mut Choices) -> Option<Value> {
        let seen = choices.pick(&self.seen)?;
        if choices.one_in(2) { Some(seen) } else { self.vary(&seen, outer, choices) }
    }

    /// Returns the values that are one step simpler than this one.
    pub fn simpler(&self, value: &Value) -> Vec<Value> {
        let Some(entries) = sequences::entries(value) else {
            let numbers = self.numbers.iter().flat_map(|numbers| numbers.simpler(value));
            let shortest = self.seen.iter().min_by_key(|seen| seen.to_string().len());
            return numbers.chain(texts::simpler(value)).chain(shortest.cloned()).collect();
        };
        let mut simpler = match self.inside {
            Inside::Items { .. } => sequences::shortened(&entries),
            Inside::Nothing | Inside::Fields(_) => Vec::new(),
        };
        for (at, (key, item)) in entries.iter().enumerate() {
            for item in self.at(key).map(|place| place.simpler(item)).unwrap_or_default() {
                let mut changed = entries.clone();
                changed[at].1 = item;
                simpler.push(changed);
            }
        }
        simpler.into_iter().map(|entries| sequences::rebuilt(value, entries)).collect()
    }

    /// Returns the ways to remove or repeat one position in all the collections of one length. That
    /// keeps a grid rectangular, and two lists equally long.
    pub fn resized_together(&self, value: &Value, grows: bool) -> Vec<Value> {
        let mut lengths = BTreeSet::new();
        self.map_collections(value, &mut |entries| _ = lengths.insert(entries.len()));
        let mut resized = Vec::new();
        for length in lengths.into_iter().filter(|length| *length > 0) {
            for at in BTreeSet::from([0, length / 2, length - 1]) {
                resized.push(self.map_collections(value, &mut |entries| match entries.len()
                    == length
                {
                    true if grows => entries.push(entries[at].clone()),
                    true => _ = entries.remove(at),
                    false => {}
                }));
            }
        }
        resized
    }

    /// Returns a value with `change` applied to every collection in it, the innermost first.
    fn map_collections(&self, value: &Value, change: &mut dyn FnMut(&mut Entries)) -> Value {
        let Some(mut entries) = sequences::entries(value) else { return value.clone() };
        for (key, item) in &mut entries {
            if let Some(place) = self.at(key) {
                *item = place.map_collections(item, change);
            }
        }
        if matches!(self.inside, Inside::Items { .. }) {
            change(&mut entries);
        }
        sequences::rebuilt(value, entries)
    }
}

/// Tells whether the place of an item in these containers says what the item is.
fn are_records(values: &[Value], fields: &BTreeMap<String, Vec<Value>>) -> bool {
    if values.iter().any(|value| matches!(value, Value::Set(_) | Value::FrozenSet(_))) {
        return false;
    }
    let containers = values.iter().filter(|value| sequences::entries(value).is_some()).count();
    let have_same_keys = containers > 1 && fields.values().all(|field| field.len() == containers);
    let have_typed_fields = types(fields.values().flatten()).len() > 1
        && fields.values().all(|field| types(field).len() <= 1);
    have_same_keys || have_typed_fields
}
