"""Every setting. The upper-case name is the environment variable and the key in config.toml."""

from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, SecretStr, field_validator
from pydantic_settings import SettingsConfigDict

from seizu_core.settings.external_fields import ExternalFields
from seizu_core.settings.folders import Folders
from seizu_core.settings.kinds import Line, Names, Url
from seizu_core.settings.mcp_fields import McpFields
from seizu_core.settings.sandbox_fields import SandboxFields
from seizu_core.settings.server_fields import ServerFields
from seizu_core.settings.stated_facts import LARGEST_NUMBER, parse_stated_facts

Source: TypeAlias = Literal["flag", "environment", "env file", "config.toml", "default"]
SECRET_FIELDS = (
    "neo4j_password",
    "chat_llm_api_key",
    "seizu_token",
    "seizu_database_url",
    "seizu_webhooks",
    "seizu_embedding_api_key",
    "telemetry_otlp_headers",
    "mcp_external_proxies",
)


def _model_facts(text: str) -> str:
    parse_stated_facts(text)
    return text


_ANY_CASE = BeforeValidator(lambda value: str(value).strip().lower())
Provider: TypeAlias = Annotated[
    Literal["auto", "litellm", "mock", "openai", "anthropic", "gemini", "deepseek"], _ANY_CASE
]
Effort: TypeAlias = Literal["default", "none", "minimal", "low", "medium", "high", "xhigh"]
StageEffort: TypeAlias = Annotated[Literal[Effort, "inherit"], _ANY_CASE]


class Settings(SandboxFields, ExternalFields, McpFields, ServerFields):
    model_config = SettingsConfigDict(
        frozen=True, env_ignore_empty=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )
    _sources: dict[str, Source] = PrivateAttr(default_factory=dict)

    seizu_home: Path | None = Field(
        None, description="One folder for config.toml and all data, instead of the usual ones."
    )

    seizu_graph: Line = Field("", description="The embedded graph to use when none is named.")
    neo4j_uri: Line = Field("", description="The Neo4j to use when no graph is named.")
    neo4j_user: Line = Field("neo4j", description="Neo4j user. NEO4J_USERNAME works too.")
    neo4j_password: SecretStr | None = Field(
        None, description="Neo4j password. Unset: the keyring's `neo4j` entry, else no login."
    )
    neo4j_database: Line = Field("", description="Neo4j database. Unset: the user's home database.")
    seizu_query_timeout_seconds: float = Field(
        30, gt=0, le=86_400, description="How long one query may run."
    )
    seizu_embedded_heap_mb: int = Field(
        2048, ge=64, description="The most memory that the embedded engine may use for its heap."
    )
    seizu_stale_after_days: float = Field(
        7, ge=0, description="Data whose last sync is older gets a warning. 0 turns it off."
    )
    seizu_masked_properties: Names = Field(
        "", description="More properties to hide from models and transcripts: names or `*_suffix`."
    )
    query_validator_allowed_procedures: Names = Field(
        "", description="More procedures for the guard to allow: names or `prefix.*`, with commas."
    )
    query_validator_allowed_functions: Names = Field(
        "", description="The same for functions that have a namespace."
    )

    seizu_user: Line = Field("", description="Act as this user, instead of the local one.")
    seizu_role: Line = Field("", description="Act with no more than this role's permissions.")
    action_confirmation_ttl_seconds: float = Field(
        1800, gt=0, le=31_536_000, description="How long a request, approval or denial lasts."
    )
    action_confirmation_denial_retries: int = Field(
        1, ge=0, description="How often the agent may ask again for an action that was denied."
    )
    action_confirmation_session_denial_limit: int = Field(
        5, ge=1, description="Live denials in a session after which the agent may not ask at all."
    )

    seizu_org: Line = Field("", description="The organisation to act in. Unset: the default one.")
    seizu_monthly_turns: int = Field(
        0, ge=0, description="Turns with a model that an organisation gets in a month. 0: no limit."
    )
    seizu_embedding_model: Line = Field(
        "onnx/Xenova/all-MiniLM-L6-v2",
        description="`onnx/` and a Hugging Face name or a folder, a LiteLLM model, or `none`.",
    )
    seizu_embedding_base_url: Url = Field("", description="A gateway or local server for it.")
    seizu_embedding_api_key: SecretStr | None = Field(
        None, description="Its key. Unset: the provider's variable, else the keyring."
    )

    chat_llm_provider: Provider = Field(
        "auto",
        description="`auto`: the configured model, else saved queries alone. `litellm` needs a "
        "model. `mock` echoes. `openai`, `anthropic`, `gemini`, `deepseek` prefix a bare name.",
    )
    chat_llm_model: Line = Field("", description="The model, such as anthropic/claude-sonnet-4-6.")
    chat_llm_api_key: SecretStr | None = Field(
        None, description="The model's key. Unset: the provider's variable, else the keyring."
    )
    chat_llm_base_url: Url = Field(
        "", description="A gateway or local server, such as http://localhost:11434/v1."
    )
    chat_llm_temperature: float = Field(
        0.2, ge=0, le=2, description="Sampling temperature. Left out for models that refuse it."
    )
    chat_llm_max_tokens: int = Field(
        0, ge=0, description="Output tokens per call. 0 takes the model's own ceiling."
    )
    chat_llm_max_output_tokens_cap: int = Field(
        32_768, gt=0, description="The most output tokens to take from a model's own ceiling."
    )
    chat_llm_timeout_seconds: float = Field(
        60, gt=0, le=86_400, description="How long the provider may stay silent."
    )
    chat_llm_max_retries: int = Field(
        2, ge=0, description="Retries after a rate limit, a timeout or a server error."
    )
    chat_llm_system_prompt: str = Field("", description="Replaces the built-in system prompt.")
    chat_llm_progressive_disclosure: bool = Field(
        True, description="Show the model most tools only once a skill calls for them."
    )
    chat_llm_max_auto_actions: int = Field(
        12, ge=1, description="Tool calls in a turn that has no plan."
    )
    chat_llm_max_parallel_tool_calls: int = Field(4, ge=1, description="Tool calls run at once.")
    chat_llm_max_continuations: int = Field(
        2, ge=0, description="How often a reply that hit the output limit is continued."
    )
    chat_llm_max_response_chars: int = Field(
        60_000, ge=0, description="The longest reply, continuations included. 0: no limit."
    )
    chat_turn_timeout_seconds: float = Field(
        900, gt=0, le=86_400, description="How long one turn may run."
    )
    seizu_model_facts: Annotated[str, AfterValidator(_model_facts)] = Field(
        "", description="Prices and limits, as in `my-model input=0.5 output=1.5 window=128000`."
    )

    chat_llm_reasoning_effort: Annotated[Effort, _ANY_CASE] = Field(
        "default", description="How hard a reasoning model thinks. `default` leaves it to itself."
    )
    chat_llm_economy_model: Line = Field("", description="The model to use past the soft limit.")
    chat_llm_router_model: Line = Field("", description="Unset: the planner's model.")
    chat_llm_planner_model: Line = Field("", description="Unset: CHAT_LLM_MODEL.")
    chat_llm_worker_model: Line = Field("", description="Unset: CHAT_LLM_MODEL.")
    chat_llm_worker_summary_model: Line = Field("", description="Unset: the worker's model.")
    chat_llm_verifier_model: Line = Field("", description="Unset: CHAT_LLM_MODEL.")
    chat_llm_synthesizer_model: Line = Field("", description="Unset: CHAT_LLM_MODEL.")
    chat_llm_router_reasoning_effort: StageEffort = Field("none", description="For the router.")
    chat_llm_planner_reasoning_effort: StageEffort = Field("low", description="For the planner.")
    chat_llm_worker_reasoning_effort: StageEffort = Field("inherit", description="For workers.")
    chat_llm_worker_summary_reasoning_effort: StageEffort = Field(
        "inherit", description="For a worker's summary. It inherits the worker's."
    )
    chat_llm_verifier_reasoning_effort: StageEffort = Field(
        "inherit", description="For the verifier."
    )
    chat_llm_synthesizer_reasoning_effort: StageEffort = Field(
        "low", description="For the synthesizer."
    )

    chat_orchestrator_enabled: bool = Field(True, description="Plan complex questions in steps.")
    chat_orchestrator_max_steps: int = Field(
        8, ge=1, le=100, description="Steps that the planner may write."
    )
    chat_orchestrator_max_expansion: int = Field(
        8, ge=0, le=100, description="Steps that one step may fan out into. 0: it runs once."
    )
    chat_orchestrator_max_parallel: int = Field(8, ge=1, description="Steps that run at once.")
    chat_orchestrator_max_iterations: int = Field(
        3, ge=0, description="How often a step that fails its verification is tried again."
    )
    chat_orchestrator_planner_max_tokens: int = Field(
        0, ge=0, description="The planner's output tokens. 0 takes the model's own ceiling."
    )
    chat_orchestrator_worker_max_actions: int = Field(
        24, ge=1, description="Tool calls in one step, when no budget bounds the turn."
    )
    chat_orchestrator_step_budget_overrun: float = Field(
        12.0, ge=0, description="A step's share of tokens is at least this times its estimate."
    )
    chat_orchestrator_step_share_hard_multiple: float = Field(
        3.0,
        ge=1,
        description="A step is told to finish at its share, and stopped at this times it.",
    )
    chat_orchestrator_stuck_call_window: int = Field(
        8, ge=0, description="Tool calls in a row with nothing new that end a step. 0: no limit."
    )
    chat_orchestrator_dependency_context_max_chars: int = Field(
        16_000, ge=200, description="How much of its dependencies' results a step is given."
    )
    chat_orchestrator_synthesis_step_max_chars: int = Field(
        12_000, ge=200, description="How much of each step's result the final answer is made from."
    )
    chat_orchestrator_synthesis_evidence_max_chars: int = Field(
        12_000, ge=0, description="How much of the steps' rows it is given besides."
    )
    chat_llm_disclose_skill_tools: bool = Field(
        True, description="Show a step the tools of its skills from its start."
    )
    chat_llm_disclose_skill_tools_max_tokens: int = Field(
        6000, ge=0, description="Unless their schemas are larger than this."
    )

    chat_run_cost_budget_usd: float = Field(
        2.0, ge=0, description="The most that one turn may cost. 0: no limit in dollars."
    )
    chat_run_token_budget: int = Field(
        0, ge=0, description="The most tokens in one turn. 0: none, if dollars bound the turn."
    )
    chat_run_unpriced_token_budget: int = Field(
        2_000_000, ge=0, description="The token budget when dollars cannot bound a turn. 0: none."
    )
    chat_run_max_llm_calls: int = Field(
        0, ge=0, description="The most model calls in one turn. 0: 8 more than the calls per step."
    )
    chat_run_llm_calls_per_step: int = Field(
        96, ge=0, description="Calls per step when dollars bound the turn. 0: no ceiling at all."
    )
    chat_run_unpriced_llm_calls_per_step: int = Field(
        24, ge=1, description="Calls per step when they cannot."
    )
    chat_run_reserve_percent: float = Field(
        20, ge=0, le=90, description="The part of the budget that is kept for a final answer."
    )
    chat_run_soft_limit_percent: float = Field(
        75, ge=0, le=100, description="The part of the budget after which the economy model works."
    )
    chat_budget_output_estimate_tokens: int = Field(
        4096, ge=1, description="The output reserved for the first call of a phase."
    )
    chat_budget_output_estimate_safety: float = Field(
        1.5, ge=1, le=1000, description="Later calls reserve this many times the phase's average."
    )
    chat_budget_contention_wait_seconds: float = Field(
        30, ge=0, le=86_400, description="How long a call waits for budget that others hold."
    )

    chat_llm_context_window_tokens: int = Field(
        0, ge=0, description="The model's input window. 0 looks it up."
    )
    chat_llm_context_window_fallback_tokens: int = Field(
        32_768, gt=0, description="The window assumed for a model that is not known."
    )
    chat_llm_context_safety_margin: float = Field(
        0.05, ge=0, le=0.5, description="The share of the window that is left unused."
    )
    chat_llm_context_window_share: float = Field(
        0.5, gt=0, le=1, description="The share of the window that earlier turns may take."
    )
    chat_llm_context_max_tokens: int = Field(
        40_000, ge=0, description="Tokens of earlier turns to send. 0: all that the share allows."
    )
    chat_llm_context_max_messages: int = Field(
        80, ge=0, description="Messages of earlier turns to send. 0: all that are kept."
    )
    chat_max_persisted_messages: int = Field(
        200, ge=0, description="Messages in the model's working state. 0: no limit."
    )
    chat_llm_history_compaction: bool = Field(
        True, description="Condense the turns that no longer fit, instead of dropping them."
    )
    chat_llm_history_compaction_target: float = Field(
        0.5,
        gt=0,
        le=1,
        description="The share of the history's room that a compaction leaves full.",
    )
    chat_llm_history_summary_max_tokens: int = Field(
        1500, ge=0, description="The size of the condensed turns, up to a quarter of the history."
    )
    chat_llm_prompt_cache_enabled: bool = Field(
        True, description="Mark requests for Claude's cache, which keeps nothing unmarked."
    )
    chat_llm_prompt_cache_min_tokens: int = Field(
        1024, ge=0, description="The shortest system prompt, tools included, that gets a mark."
    )
    chat_llm_cache_diagnostics: bool = Field(
        False, description="Say which part of a request changed since the one before."
    )
    seizu_input_ttl_seconds: float = Field(
        3600, gt=0, description="How long an external server's request for input can be answered."
    )
    chat_tool_result_max_rows: int = Field(100, ge=1, description="Rows from one tool call.")
    chat_tool_result_max_bytes: int = Field(
        200_000, ge=1000, description="Bytes of rows from one tool call."
    )
    seizu_inline_result_bytes: int = Field(
        12_000, ge=500, description="A larger result reaches the model as a table with totals."
    )

    @field_validator("*")
    @classmethod
    def _within_reason(cls, value: object) -> object:
        if isinstance(value, int | float) and value > LARGEST_NUMBER:
            raise ValueError(f"it must be at most {LARGEST_NUMBER:,}")
        return value

    @property
    def folders(self) -> Folders:
        return Folders.locate(self.seizu_home)

    @property
    def asked_budget_usd(self) -> float | None:
        """The cost cap, if it was given with this command and is not a standing one."""
        is_asked = self.source("chat_run_cost_budget_usd") == "flag"
        return (self.chat_run_cost_budget_usd or None) if is_asked else None

    def source(self, field: str) -> Source:
        return self._sources.get(field, "default")
