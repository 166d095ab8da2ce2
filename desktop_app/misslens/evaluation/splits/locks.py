"""How a project has looked at its held-out data."""

from dataclasses import dataclass

from misslens.evaluation.thresholds.policy import Policy


@dataclass(frozen=True)
class Locks:
    """The held-out result is shown only for the locked policy, and every policy that was tried is remembered."""

    locked: Policy | None = None
    tried: tuple[Policy, ...] = ()
    unlocks: int = 0
    first_current: Policy | None = None
    """The first current policy that was locked. It is the yardstick, and no try; any later one is among `tried`."""

    def have_shown(self, policy: Policy) -> bool:
        """Whether its held-out result has been seen, so that showing it again tells nothing new."""
        return policy == self.first_current or policy in self.tried

    @property
    def are_bare(self) -> bool:
        """Whether every try was a bare threshold."""
        return all(policy.parts.is_bare for policy in self.tried)
