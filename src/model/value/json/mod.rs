//! JSON as Python reads and writes it: bare `NaN` and `Infinity`, long integers, ordered keys and
//! lone surrogates.

mod edit;
mod read;
mod write;

pub use edit::set_field;
pub use read::{elements, parse, parse_printed, parse_without};
pub use write::{to_vec, write};
