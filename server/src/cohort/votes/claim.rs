//! What a tally yields.

use std::cmp::Ordering;

/// From this many networks that agree, a claim is `confirmed`.
pub(crate) const CONFIRMING_NETWORKS: usize = 3;
/// From this many that dissent, and a tenth of the votes, it is `mixed`.
pub(crate) const DISSENTING_NETWORKS: usize = 2;
/// Figures this many times apart are different findings. One CPU's slowdown moves by up to 2x.
pub(crate) const FIGURES_DIFFER_FROM: f32 = 2.5;

/// Something that machines can say.
pub(crate) trait Vote: Clone + Ord {
    /// False for a value that dissents from no other, and so wins only where it is the commonest.
    fn takes_sides(&self) -> bool {
        true
    }
}

/// Who is behind something. More networks rank higher.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Support {
    pub(crate) networks: usize,
    pub(crate) machines: usize,
}

/// What a cohort says.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Claim<V> {
    /// Every machine that counts is in one of these. Unless the claim is mixed, the first leads.
    pub(crate) shares: Vec<Share<V>>,
    pub(in crate::cohort) is_mixed: bool,
    /// All who gave any value.
    pub(crate) counted: Support,
    pub(crate) confidence: Confidence,
}

/// A value, and those who gave that very value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Share<V> {
    pub(crate) value: V,
    pub(crate) support: Support,
    /// The networks in which it is the commonest.
    pub(crate) votes: usize,
    /// Over those networks. Where there is none, over the ones in which it was outvoted.
    pub(crate) figure: Option<Figure>,
}

/// Over one figure from each of some networks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Figure {
    pub(crate) median: f32,
    /// The 10th percentile.
    pub(crate) low: f32,
    /// The 90th percentile.
    pub(crate) high: f32,
    pub(crate) networks: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Confidence {
    Confirmed,
    #[default]
    Provisional,
}

impl<V: Vote> Claim<V> {
    pub(super) fn of(counted: Support, mut shares: Vec<Share<V>>) -> Self {
        let leader = winner(shares.iter().map(|share| (&share.value, share.votes))).cloned();
        let is_mixed = leader.as_ref().is_none_or(|leader| is_disputed(leader, &shares));
        let most_votes = shares.iter().map(|share| share.votes).max().unwrap_or(0);
        shares.sort_by_key(|share| Some(&share.value) != leader.as_ref());
        let confidence = Confidence::of(most_votes);
        Self { shares, is_mixed, counted, confidence }
    }

    /// Those who gave another value than the leader's. In a mixed claim, that is everyone.
    pub(crate) fn dissent(&self) -> &[Share<V>] {
        &self.shares[usize::from(!self.is_mixed)..]
    }

    /// Those who gave this value.
    pub(crate) fn share(&self, value: &V) -> Option<&Share<V>> {
        self.shares.iter().find(|share| share.value == *value)
    }

    /// `None` for a mixed claim.
    pub(crate) fn leader(&self) -> Option<&Share<V>> {
        self.shares.first().filter(|_| !self.is_mixed)
    }

    /// Whether it has a value, and that is confirmed.
    pub(in crate::cohort) fn is_settled(&self) -> bool {
        !self.is_mixed && self.confidence == Confidence::Confirmed
    }
}

/// The commonest value, or `None` on a tie. It decides a network's vote, and a cohort's.
pub(super) fn winner<'a, V: Vote>(counts: impl Iterator<Item = (&'a V, usize)>) -> Option<&'a V> {
    let (mut winner, mut best) = (None, (0, true));
    for (value, count) in counts {
        let rank = (count, value.takes_sides());
        match rank.cmp(&best) {
            Ordering::Greater => (winner, best) = (Some(value), rank),
            Ordering::Equal => winner = None,
            Ordering::Less => {}
        }
    }
    winner
}

fn is_disputed<V: Vote>(leader: &V, shares: &[Share<V>]) -> bool {
    let dissents = |share: &&Share<V>| share.value != *leader && share.value.takes_sides();
    let dissent: usize = shares.iter().filter(dissents).map(|share| share.votes).sum();
    let votes: usize = shares.iter().map(|share| share.votes).sum();
    leader.takes_sides() && dissent >= DISSENTING_NETWORKS && 10 * dissent >= votes
}

impl Figure {
    /// Whether its networks lie so far apart that the median alone would hide some of them.
    pub(crate) fn is_wide(self) -> bool {
        self.high >= FIGURES_DIFFER_FROM * self.low
    }
}

impl Confidence {
    pub(in crate::cohort) fn of(agreeing_networks: usize) -> Self {
        if agreeing_networks >= CONFIRMING_NETWORKS { Self::Confirmed } else { Self::Provisional }
    }

    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Provisional => "provisional",
        }
    }
}
