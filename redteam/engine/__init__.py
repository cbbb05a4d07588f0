"""Trials, through the SDK's run_experiment."""
