# Lets `production` follow `staging` when Langfuse's GitHub automation reports a change to a prompt.
# The event is only a hint: nothing reads its payload, and `watch --once` asks Langfuse where the label is.
# The live version is run beside the staged one and no baseline is needed.
# In Langfuse, point a prompt automation at your repository's `dispatches` address, with the event type below.
# With no new move, a job ends with the last verdict's code. So it stays red while `staging` is on a version that failed.
name: Prompt gate

on:
  repository_dispatch:
    types: [prompt-changed] # the automation's event type
  schedule:
    - cron: "17 * * * *" # for lost events, and to try an undecided move again
  workflow_dispatch:

permissions:
  contents: read

# One label move sends several events. The jobs take turns, and the later ones find the move handled.
concurrency:
  group: redteam-prompt
  cancel-in-progress: false

jobs:
  watch:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt # your application's, with langfuse-redteam among them
      - run: redteam watch --once --label staging --promote-to production
        env:
          LANGFUSE_BASE_URL: ${{ vars.LANGFUSE_BASE_URL }}
          LANGFUSE_PUBLIC_KEY: ${{ secrets.LANGFUSE_PUBLIC_KEY }}
          LANGFUSE_SECRET_KEY: ${{ secrets.LANGFUSE_SECRET_KEY }}
          REDTEAM_NOTIFY_WEBHOOK_URL: ${{ secrets.REDTEAM_NOTIFY_WEBHOOK_URL }} # optional
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # and whatever else your target and judge need
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: redteam-report
          path: shot/report.*
          if-no-files-found: ignore
