//! The kinds of output that a folder can hold. A folder never changes kind.

use crate::model::Edition;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    Site(Edition),
    Dataset(Edition),
}

impl OutputKind {
    pub const ALL: [Self; 4] = [
        Self::Site(Edition::Public),
        Self::Site(Edition::Member),
        Self::Dataset(Edition::Public),
        Self::Dataset(Edition::Member),
    ];

    pub fn edition(self) -> Edition {
        let (Self::Site(edition) | Self::Dataset(edition)) = self;
        edition
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Site(Edition::Public) => "public edition",
            Self::Site(Edition::Member) => "member edition",
            Self::Dataset(Edition::Public) => "public dataset",
            Self::Dataset(Edition::Member) => "member dataset",
        }
    }

    pub fn default_folder(self) -> &'static str {
        match self {
            Self::Site(Edition::Public) => "public",
            Self::Site(Edition::Member) => "members",
            Self::Dataset(Edition::Public) => "dataset",
            Self::Dataset(Edition::Member) => "dataset-members",
        }
    }
}
