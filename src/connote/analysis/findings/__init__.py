"""From scores to findings: means by group and period, the words behind a difference, and targets."""
