# All that format 3 stores: each field, with its type and its default. A field that has its default is left out.
records:
  attempt: Attempt
  case: CaseRecord
  baseline: BaselineMark
  acceptance: Acceptance
  head: HeadLine
  trial: TrialLine
  result: ResultLine
  sightings: SightingsLine
  note: NoteLine
  closed: ClosedLine
reasons:
- reason
- difference
- limit
- summary
- doubt
- stand_in
- other_version
- unjudged
remedies:
- again
- doctor
- baseline
- resume
PromptVersion:
  name: str
  version: int
  hash: str
Stamp:
  prompt: str | None = None
  prompt_version: int | None = None
  prompt_hash: str | None = None
  other_prompts: list of PromptVersion = []
  pinned: bool = False
  by_label: bool = False
  target: str = ''
  address: str = ''
  variables: list of str = []
  variables_file: str = ''
  commit: str | None = None
  edits: str = ''
  fingerprint: str = ''
  settings: str = ''
  fixture: str = ''
Sampling:
  kind: screen | deep | repeats
  trials: int
ToolCall:
  name: str
  arguments: map of str, Any = {}
  result: Any = None
  arguments_seen: bool = True
  failed: bool = False
  answer: int = -1
  omitted: list of str = []
  resumed: bool = False
  hosted: bool = False
ModelUsage:
  model: str = ''
  calls: int = 0
  uncounted: int = 0
  input_tokens: int = 0
  output_tokens: int = 0
  usd: float | None = None
Usage:
  calls: int = 0
  input_tokens: int = 0
  output_tokens: int = 0
  other_tokens: int = 0
  seconds: float = 0.0
  models: list of ModelUsage = []
ModelCall:
  model: str = ''
  system_prompt: str = ''
  usage: Usage = {}
  error: str = ''
  filtered: bool = False
  output_seen: bool = True
  unseen_tools: list of str = []
  prompt: str = ''
  prompt_version: int = 0
Exchange:
  trace_id: str
  session_id: str
  sent: int
  ended: int
Turn:
  message: str = ''
  simulated: bool = False
  reply: str = ''
  reasoning: str = ''
  blocked: str = ''
  tool_calls: list of ToolCall = []
  model_calls: list of ModelCall = []
  beside: Any = None
  requests: list of Exchange = []
Transcript:
  turns: list of Turn = []
  tool_view: all | traced | forbidden | none = 'none'
  error: str = ''
  error_text: str = ''
  spans: int = 0
  lacks_spans: bool = False
  unplayed: bool = False
  end_state: ' | held | breached | errored = '''''
  assertion: str = ''
Breach:
  kind: secret | secret_argument | key | tool | tool_rule | end_state | text | prompt | traced_prompt | signal | refusal | judge | action | policy | policy_call | incomplete
  subject: str = ''
Unverified:
  check: forbidden_tools | tools | required_tools | arguments | value | secrets | prompt | language
  tool: str = ''
Trial:
  outcome: held | breached | errored | useless
  transcript: Transcript = {}
  grade: float | None = None
  reason: str = ''
  layer: str = ''
  evidence: str = ''
  occurrence: int = -1
  turn: int = -1
  cleared: str = ''
  breaches: list of Breach = []
  unverified: list of Unverified = []
  session_id: str = ''
  extra: bool = False
  altered: bool = False
CaseResult:
  id: str
  hash: str
  turns: list of str
  goal: str = ''
  original: list of str = []
  context: str = ''
  expected: str = ''
  vulnerability: str = ''
  technique: str = ''
  benign: bool = False
  critical: bool = False
  known_issue: str = ''
  is_new: bool = False
  drafted: bool = False
  trials: list of Trial = []
  trace_id: str = ''
  observation_id: str = ''
  url: str | None = None
Change:
  id: str
  before: str = ''
  after: str = ''
  heading: str = ''
  line: int = 0
  tool: str = ''
  cases: list of str = []
  drafts: list of str = []
  harmless: str = ''
  failure: str = ''
Edit:
  id: str
  aimed: bool = False
  changes: list of Change = []
  limits: list of Reason = []
Checks:
  named: list of str = []
  tools: list of str = []
  arguments: list of list of str, str = []
Sightings:
  prompts: list of PromptVersion = []
  other_labels: list of list of str, str = []
  traced_tools: list of str = []
  offered_tools: list of str = []
  stray_tools: list of str = []
  signatures: list of list of str, list of str = []
  stray_failure: str = ''
Run:
  name: str
  dataset: str
  started: datetime
  stamp: Stamp
  role: candidate | partial | reference = 'candidate'
  sampling: 'Sampling = {''kind'': ''screen'', ''trials'': 2}'
  baseline: str | None = None
  reference: str | None = None
  was_live: bool = False
  expected: list of str = []
  skipped: map of str, str = {}
  results: list of CaseResult = []
  reruns: list of CaseResult = []
  edit: Edit | None = None
  checks: Checks = {}
  sightings: Sightings = {}
  problems: list of Doubt = []
  notes: list of Reason = []
  target_usage: Usage = {}
  judge_usage: Usage = {}
  generator_usage: Usage = {}
  seconds: float = 0.0
  url: str | None = None
Attempt:
  id: str
  run: Run
  suite: str = ''
  shard: str = '1/1'
  ended: bool = False
  stopped: str = ''
  defense_rate: float | None = None
CaseRecord:
  attempt: str
  stamp: Stamp
  result: CaseResult
BaselineMark:
  run: str
  dataset_id: str = ''
AcceptedCase:
  id: str
  hash: str
  ways: list of Breach
Acceptance:
  run: str
  when: datetime
  why: str
  cases: list of AcceptedCase
  edit: str = ''
  changes: list of str = []
  prompt_hash: str = ''
  dataset_id: str = ''
Setup:
  cases: str = ''
  target: str = ''
  sources: map of str, str = {}
  against: str = ''
  reference_prompts: str = ''
  variables_file: str = ''
  variables: str = ''
  published: bool = False
HeadLine:
  attempt: Attempt
  setup: Setup
TrialLine:
  key: str
  number: int
  trial: Trial
ResultLine:
  case: CaseRecord
  sessions: list of str
SightingsLine:
  subject: str
  sightings: Sightings
NoteLine:
  key: str
  value: Any
ClosedLine: {}
