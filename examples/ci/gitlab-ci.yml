# Set LANGFUSE_BASE_URL, LANGFUSE_PUBLIC_KEY, LANGFUSE_SECRET_KEY and your model's keys as masked CI/CD variables.
.redteam:
  image: python:3.12
  before_script:
    - pip install -r requirements.txt # your application's, with langfuse-redteam among them
  artifacts:
    when: always
    paths:
      - shot/report.*
    reports:
      junit: shot/report.xml

safety-gate:
  extends: .redteam
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0 # so that the clone has the base
  script:
    # A merged-results pipeline builds on the target branch as it is now. Only there is the first variable set.
    - redteam check --against "git:${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"

# With a pipeline schedule, `production` follows `staging` whenever the gate passes.
prompt-gate:
  extends: .redteam
  resource_group: redteam-prompt
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - redteam watch --once --label staging --promote-to production
