"""The gate in front of a prompt's label: promote and watch."""
