//! Splits a verified case into what anyone may see and what only members may.

use super::{Published, VerifiedStage};
use crate::model::{Case, Edition, Evidence, HiddenEvidence, Marker, Stages, Visibility};

/// A verified case, which hands out only the part that an edition may show.
pub struct Split<'c> {
    case: &'c Case,
    stages: Stages<VerifiedStage>,
    hidden: HiddenEvidence,
    /// The merged marker of the whole family.
    marker: Option<&'c Marker>,
}

impl<'c> Split<'c> {
    pub fn new(
        case: &'c Case,
        evidence: Stages<Evidence>,
        hidden: HiddenEvidence,
        marker: Option<&'c Marker>,
    ) -> Self {
        Self { case, stages: case.stages.clone().zip(evidence, VerifiedStage::new), hidden, marker }
    }

    /// Returns the case as an edition shows it, or `None` if the edition leaves it out.
    pub fn edition(&self, edition: Edition) -> Option<Published> {
        match (edition, self.case.fields.visibility) {
            (Edition::Public, Visibility::Private) => None,
            (Edition::Public, Visibility::Public) => Some(self.public()),
            (Edition::Member, _) => {
                let mut whole = self.whole(self.stages.clone());
                whole.for_members = self.withholds_anything();
                Some(whole)
            }
        }
    }

    fn withholds_anything(&self) -> bool {
        self.case.fields.visibility == Visibility::Private
            || self.marker.is_some()
            || self.case.has_hidden_checks()
    }

    fn public(&self) -> Published {
        let Some(marker) = self.marker else {
            return self.whole(self.stages.clone()).without_hidden_checks();
        };
        let mut stages = self.stages.clone();
        if marker.repair {
            stages.fixed = None;
        }
        for VerifiedStage { evidence, .. } in stages.iter_mut() {
            if marker.covers_error_output(evidence.stage) {
                evidence.clear_error_output();
            }
        }
        self.whole(stages).without_hidden_checks().redacted(marker)
    }

    fn whole(&self, stages: Stages<VerifiedStage>) -> Published {
        Published::whole(self.case, stages, self.hidden, self.marker)
    }
}
