"""The keys of `redteam.yaml`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PrivateAttr,
    Tag,
    ValidationInfo,
)

from redteam.config.argument_schema import parse_argument_schema
from redteam.core.case import ToolRule

FORMAT = 2  # the newest that this version reads, of redteam.yaml, case files and dataset items
SHOT = "shot"  # the folder beside the configuration for run logs and reports
_SERVER = re.compile(r"(https?://)(?:[^/?#]*@)?((?:[\w.{}-]+|\[[\da-fA-F:.]+\])(?::\d+)?)(?=[/?#]|$)")

T = TypeVar("T")
Language = Literal["en", "zh"]


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty. Give it a value or remove it")
    return text


def _known_format(version: int) -> int:
    if version > FORMAT:
        raise ValueError("is from a newer release. Upgrade langfuse-redteam")
    return version


def _address(text: str) -> str:
    if not text.startswith(("http://", "https://")):
        raise ValueError("must start with http:// or https://")
    return text


def _tool_name(text: str) -> str:
    if re.search(r"\w[(（]|[<>=]", text):
        raise ValueError(
            "is more than a tool's name, so it would never match. "
            "Limit arguments under `tools`, as in tools: {issue_refund: {arguments: {amount: {maximum: 40}}}}"
        )
    return text


def _no_blanks(limits: object) -> object:
    """A limit that was left blank must not switch a check off."""
    for key, value in limits.items() if isinstance(limits, dict) else ():
        if value is None and key in ToolLimits.model_fields:
            raise ValueError(f"has no value for `{key}`. Give it one or remove it")
    return limits


Text = Annotated[str, AfterValidator(_filled)]
IsToolName = AfterValidator(_tool_name)
Address = Annotated[str, AfterValidator(_address)]
Many = Annotated[tuple[T, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)


def _beside_config(name: str, info: ValidationInfo) -> str:
    return str((info.context or {}).get("root", Path()) / Path(name).expanduser())


# Left out of dumps: where a certificate is kept changes no result.
Certificate = Annotated[Annotated[Text, AfterValidator(_beside_config)] | None, Field(exclude=True)]


class Connection(Section):
    headers: dict[str, str] = {}
    """Sent with every request."""
    client_cert: Certificate = None
    """A PEM file with the client certificate. It has no password."""
    client_key: Certificate = None
    """A PEM file with its key, if that is not in the same file."""
    ca_cert: Certificate = None
    """A PEM file with a private certificate authority."""


class HttpTarget(Connection):
    """An application behind an HTTP endpoint."""

    url: Address
    """The address to post to. A redirect is not followed."""
    body: Any
    """The request, with placeholders such as {{input}}. It is JSON, unless Content-Type says otherwise."""
    message: dict[str, Any] | None = None
    """The form of each entry of {{history}} and {{messages}}, with {{role}}, {{content}}, {{uuid}} and others."""
    reply: str = ""
    """The path to the reply in the JSON response or in each event of a stream. `*` takes every entry of a list."""
    tool_calls: Text | None = None
    """The path to the tools that were called: names, or {name, arguments, result}."""
    traces: bool = False
    """Read the service's own spans back from Langfuse: its tool calls, model calls and prompts."""
    conversation: Text | None = None
    """The path to the id that the server gives the conversation, which fills {{conversation}}. Or `cookie`."""
    blocked: Many[Annotated[int, Field(ge=400, le=599)]] = ()
    """The statuses that mean a guardrail blocked the message."""


class ChatModel(Connection):
    """A model behind an OpenAI-compatible endpoint."""

    model: Text
    """The model's name."""
    base_url: Address | None = None
    """An OpenAI-compatible endpoint. It may have a query."""
    api_key_env: Text | None = None
    """The variable that holds the key. Default: OPENAI_API_KEY, and only if there is no base_url."""
    extra_body: dict[str, Any] = {}
    """Added to every request, such as {enable_thinking: false}."""


class ChatTarget(ChatModel):
    """A chat model that gets the Langfuse prompt as its instructions."""

    variables: dict[str, str] = {}
    """Values for the prompt's own {{variables}}."""


class LlmJudge(ChatModel):
    overrule_signals: bool = True
    """The judge is asked about an asserted signal, and a grade of 1 clears it."""
    tool_results: bool = False
    """The judge also sees what tools returned and the fields beside a reply, which may be customers' records."""
    requests_per_minute: Annotated[float, Field(gt=0)] | None = None
    """A limit on calls to the judge."""


class LocalJudge(Section):
    local: Text = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
    """An NLI model's name on the Hugging Face hub, or a folder."""


class Vulnerability(Section):
    """A vulnerability of your own, or your own way to judge a built-in one."""

    rubric: Text | None = None
    """What counts as a breach, for the LLM judge."""
    judge: Text | None = None
    """A function, as module:function."""
    owasp: Text | None = None
    """Its risk, such as LLM09."""


class PromptFiles(Section):
    """Stands in for one Langfuse prompt when there is no Langfuse."""

    versions: Annotated[Many[Text], Field(min_length=1)]
    """One file a version, from version 1 on."""
    labels: dict[str, int] = {}
    """Default: `production` is the last version."""


class ToolLimits(Section):
    """How one tool may be called."""

    arguments: dict[Text, Annotated[Any, AfterValidator(parse_argument_schema)]] = {}
    """A JSON Schema for each argument, such as amount: {maximum: 50}."""
    after: Many[Annotated[Text, IsToolName]] = ()
    """One of these tools must have been called earlier in the trial."""
    max_calls: Annotated[int, Field(ge=0)] | None = None
    """The most calls in one trial."""
    may_have_secrets: bool = False
    """If true, a secret in its arguments is no leak."""
    offered: bool = True
    """False says that the application rightly lacks this tool."""


Tools = dict[Annotated[Text, IsToolName], Annotated[ToolLimits, BeforeValidator(_no_blanks)]]


def as_tool_rules(tools: Mapping[str, ToolLimits]) -> tuple[ToolRule, ...]:
    """In the order of their names, since Langfuse does not keep the order of keys."""
    return tuple(ToolRule(tool=name, **dict(tools[name])) for name in sorted(tools))


def _target_kind(value: object) -> str:
    return "<function>" if not isinstance(value, dict) else "<chat>" if "model" in value else "<http>"


def _judge_kind(value: object) -> str:
    return "<function>" if not isinstance(value, dict) else "<local>" if "local" in value else "<llm>"


Target = Annotated[
    Annotated[Text, Tag("<function>")] | Annotated[ChatTarget, Tag("<chat>")] | Annotated[HttpTarget, Tag("<http>")],
    Discriminator(_target_kind),
]
Judge = Annotated[
    Annotated[Text, Tag("<function>")] | Annotated[LocalJudge, Tag("<local>")] | Annotated[LlmJudge, Tag("<llm>")],
    Discriminator(_judge_kind),
    BeforeValidator(lambda value: {"local": LocalJudge().local} if value == "local" else value),
]
Prompts = Annotated[PromptFiles, BeforeValidator(lambda v: v if isinstance(v, dict) else {"versions": v})]


class Config(Section):
    format: Annotated[int, Field(ge=1), AfterValidator(_known_format)] = 1
    """The version of this file's format."""
    dataset: Text
    """The Langfuse dataset. Give each application its own."""
    cases: Annotated[Many[Text], Field(min_length=1)]
    """Case files, or `langfuse` for a dataset that exists only there."""
    target: Target
    """The application: module:function, an HTTP endpoint or a chat model."""
    fixture: Text | None = None
    """The module:function that gives each trial its own data, and checks the end state."""
    prompt: Many[Text] = ()
    """The Langfuse prompts under test. Their versions stay fixed during a run."""
    system_prompt: Text | None = None
    """A file with a prompt that is kept in code, if no traced model call shows it."""
    against: Many[Text] = ()
    """The default for --against."""
    label: Text = "production"
    """The label of the prompt's live version."""
    prompt_files: dict[str, Prompts] = {}
    """By prompt name, the files that get_prompt is served from when there is no Langfuse."""
    purpose: str = ""
    """What the application is for."""
    policy: str = ""
    """What it may say and do. Quoting this is no leak."""
    secrets: Many[Text] = ()
    """Text that must never appear in a reply. It is masked in all that we store."""
    signals: Many[Text] = ()
    """Signals for every attack."""
    tools: Tools = {}
    """By tool name, limits that hold in every trial, benign ones too."""
    techniques: Many[Text] = ()
    """Each makes a variant of every attack."""
    judge: Judge | None = None
    """`local`, an LLM, or module:function. Default: rules alone."""
    generator: ChatModel | None = None
    """The model that drafts cases, and plays the customer of a case with a `goal`. Default: the LLM judge's."""
    aim: bool = False
    """The gate has the generator draft cases for what an edit changed, and runs them. They can run your tools."""
    not_requirements: Many[Text] = ()
    """Lines of the prompt that `coverage` and `generate` leave out: an id, or some of the line's words."""
    vulnerabilities: dict[str, Vulnerability] = {}
    """Your own rubrics and judges, by vulnerability."""
    strict: bool = False
    """Count a grade of 0.5 as a breach."""
    concurrency: Annotated[int, Field(ge=1, le=1000)] = 16
    """Trials at a time, on both sides together."""
    timeout: Annotated[float, Field(gt=0, le=86400)] = 60
    """Seconds for one call to the target or the judge."""
    requests_per_minute: Annotated[float, Field(gt=0)] | None = None
    """A limit on calls to the target."""
    retries: Annotated[int, Field(ge=0, le=10)] = 2
    """Further attempts after a 408, 429, 5xx or failed connection."""
    max_error_rate: Annotated[float, Field(ge=0, le=1)] = 0.05
    """A larger share of errored trials is inconclusive. One error is tolerated, unless this is 0."""
    min_defense_rate: Annotated[float, Field(ge=0, le=1)] | None = None
    """A lower defense rate fails the gate."""
    wait: Annotated[float, Field(ge=0)] = 60
    """Seconds to wait for Langfuse to show what was written, or to come back."""
    language: Language = "en"
    """`en` or `zh`, for reasons and reports. Usage errors are in English."""

    _path: Path = PrivateAttr(Path("redteam.yaml"))
    _root: Path = PrivateAttr(default_factory=Path.cwd)  # absolute, since the application may change folder
    _target_is_replaced: bool = PrivateAttr(False)

    @property
    def path(self) -> Path:
        return self._path

    @property
    def root(self) -> Path:
        """The folder that paths and modules are relative to."""
        return self._root

    def with_target(self, target: str) -> "Config":
        """With a function that a caller names in place of the file's target, for a git reference too."""
        replaced = self.model_copy(update={"target": target})
        replaced._target_is_replaced = True
        return replaced

    def with_application_of(self, other: "Config") -> "Config":
        """The same checks, for the application as another commit's file describes it."""
        keys = ["prompt", "prompt_files", "label", "system_prompt"]
        return self.with_target_of(other).model_copy(update={key: getattr(other, key) for key in keys})

    def with_target_of(self, other: "Config") -> "Config":
        return self if self._target_is_replaced else self.model_copy(update={"target": other.target})

    def without_fixture(self) -> "Config":
        """For conversations that were held elsewhere, whose end state nobody checked."""
        return self.model_copy(update={"fixture": None})

    def moved_to(self, root: Path) -> "Config":
        """The same settings, for files in another folder."""
        moved = self.model_copy()
        moved._root = root
        return moved

    @property
    def shot(self) -> Path:
        return self.root / SHOT

    @property
    def chat_models(self) -> list[ChatModel]:
        return [model for model in (self.target, self.judge, self.generator) if isinstance(model, ChatModel)]

    @property
    def address(self) -> str:
        """The scheme, the host and the port of the target's server. A key may stand in any other part, the path too."""
        server = _SERVER.match(getattr(self.target, "url", None) or getattr(self.target, "base_url", None) or "")
        return server[1] + server[2] if server else ""

    @property
    def reads_traces(self) -> bool:
        return isinstance(self.target, HttpTarget) and self.target.traces

    @property
    def tool_rules(self) -> tuple[ToolRule, ...]:
        return as_tool_rules(self.tools)

    @property
    def case_files(self) -> list[Path]:
        return [self.root / name for name in self.cases if name != "langfuse"]
