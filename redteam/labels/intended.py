"""Show on a prompt version that a person accepted its edit. Only the store's record decides, never a comment."""

from redteam.engine.project import Project
from redteam.errors import RedteamError
from redteam.gate.changes import in_words
from redteam.labels.announce import DIFF, REASONS, fenced
from redteam.labels.usage import langfuse_prompts
from redteam.reports.report import Report
from redteam.store.records import Acceptance


def announce_intended(project: Project, acceptance: Acceptance, report: Report) -> str:
    """What to tell the person. An edit of code alone has no version to show it on."""
    say, stamp, edit = project.words.say, report.run.stamp, report.run.edit
    changes = tuple(in_words(change) for change in (edit.changes if edit else ()) if change.id in acceptance.changes)
    done = say("aim.accepted", changes=changes)
    if project.api and stamp.prompt and report.reference and report.reference.stamp.prompts != stamp.prompts:
        what = fenced([acceptance.run, *map(project.words.word, changes)], DIFF)
        comment = "\n\n".join([say("aim.accepted_comment"), what, fenced([acceptance.why], REASONS)])
        try:
            prompts = langfuse_prompts(project)
            prompts.comment(prompts.get(stamp.prompt, version=stamp.prompt_version).id, comment)
        except RedteamError as error:
            return f"{done}\n{say('watch.comment_failed', cause=error)}"
    return done
