"""The optional tiers that read what the rules leave open."""
