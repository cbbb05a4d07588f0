"""Plain data that every other part shares, and the plumbing of calls."""
