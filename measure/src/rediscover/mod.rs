//! The rediscovery benchmark: how much CPU time ordinary campaigns take to find known bugs again.
//!
//! A [`KnownCase`] says which compilers have a bug. Its kernel is never read: a finding counts as the
//! case when the known list labels it with the case's name. [`plan`] chooses the campaigns, and a
//! [`Score`] is made from their summaries alone.

mod case;
mod plan;
mod score;

pub use case::{Gpu, KnownCase};
pub use plan::{Candidate, PlannedCampaign, plan};
pub use score::{Appearance, CampaignScore, CaseScore, CaseStatus, FinishedCampaign, Score};
