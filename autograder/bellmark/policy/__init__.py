"""Course rules that change a grade: lateness and a daily limit. All are off by default."""

from bellmark.policy.apply import apply_policy, over_limit
from bellmark.policy.late import with_penalty
from bellmark.policy.metadata import Metadata, MetadataError, read_metadata
from bellmark.policy.settings import Late, Policy, Visibility

__all__ = [
    "Late",
    "Metadata",
    "MetadataError",
    "Policy",
    "Visibility",
    "apply_policy",
    "over_limit",
    "read_metadata",
    "with_penalty",
]
