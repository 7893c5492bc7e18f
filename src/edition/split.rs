//! A verified case, cut into what anyone may see and what only members may.

use super::{Published, VerifiedStage};
use crate::model::{Case, Edition, Evidence, HiddenEvidence, Marker, Stages, Visibility};

pub enum Split {
    Open(Published),
    Gated { public: Published, secret: Secret },
    Private(Secret),
}

/// The case with nothing taken out. Only the member edition and the seal can open it.
pub struct Secret(Box<Published>);

/// A public case, with the whole of it if that is something else.
pub struct Sealable {
    pub public: Published,
    pub secret: Option<Published>,
}

impl Split {
    /// A private case is never sealed into the public site.
    pub fn into_sealable(self) -> Option<Sealable> {
        match self {
            Self::Open(public) => Some(Sealable { public, secret: None }),
            Self::Gated { public, secret } => Some(Sealable { public, secret: Some(*secret.0) }),
            Self::Private(_) => None,
        }
    }

    /// `marker` is that of the whole family.
    pub fn new(
        case: &Case,
        evidence: Stages<Evidence>,
        hidden: HiddenEvidence,
        marker: Option<&Marker>,
    ) -> Self {
        let stages = case.stages.clone().zip(evidence, VerifiedStage::new);
        let whole = |stages| Published::whole(case, stages, hidden, marker);
        let secret = |stages| Secret(Box::new(whole(stages).for_members()));
        match (case.fields.visibility, marker) {
            (Visibility::Private, _) => Self::Private(secret(stages)),
            (Visibility::Public, None) if !case.has_hidden_checks() => Self::Open(whole(stages)),
            (Visibility::Public, None) => Self::Gated {
                public: whole(stages.clone()).without_hidden_checks(),
                secret: secret(stages),
            },
            (Visibility::Public, Some(marker)) => Self::Gated {
                public: whole(public_stages(stages.clone(), marker))
                    .without_hidden_checks()
                    .redacted(marker),
                secret: secret(stages),
            },
        }
    }

    /// Nothing, if the edition may not show the case at all.
    pub fn into_edition(self, edition: Edition) -> Option<Published> {
        match (self, edition) {
            (Self::Open(case), _) | (Self::Gated { public: case, .. }, Edition::Public) => {
                Some(case)
            }
            (Self::Gated { secret, .. } | Self::Private(secret), Edition::Member) => {
                Some(*secret.0)
            }
            (Self::Private(_), Edition::Public) => None,
        }
    }
}

fn public_stages(mut stages: Stages<VerifiedStage>, marker: &Marker) -> Stages<VerifiedStage> {
    if marker.repair {
        stages.fixed = None;
    }
    for VerifiedStage { evidence, .. } in stages.iter_mut() {
        if marker.covers_error_output(evidence.stage) {
            evidence.clear_error_output();
        }
    }
    stages
}
