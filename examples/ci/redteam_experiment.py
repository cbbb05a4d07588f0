"""The script for langfuse/experiment-action. See github/experiment-action.yml."""

from langfuse import RunnerContext
from langfuse.experiment import ExperimentResult

from redteam import action


def experiment(context: RunnerContext) -> ExperimentResult:
    return action.experiment(context, config="redteam.yaml", against="git:HEAD^1")
