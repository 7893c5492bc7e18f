//! The audience of an output.

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Edition {
    /// Without withheld repairs or private cases
    #[default]
    Public,
    /// Everything, withheld repairs and private cases included
    Member,
}

impl Edition {
    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Member => "member",
        }
    }
}
