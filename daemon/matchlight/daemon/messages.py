"""The request types of docs/bridge.md, their parsing, and the encoding of replies.

An optional field may be absent or null.
"""

import json
import logging
from collections.abc import Callable
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

from matchlight.core import limits
from matchlight.core.errors import MatchlightError
from matchlight.core.typed_json import convert_request, parse_json


class Request(Struct, tag_field="op"):
    """The base of all requests. The field `op` selects the subclass."""

    pass


class Hello(Request, tag="hello"):
    nonce: str
    probe: bool | None = None


class ShowSettings(Request, tag="settings"):
    set: dict[str, str] | None = None


class TrySource(Request, tag="test_source"):
    name: str
    source_lang: str
    target_lang: str


class ProjectRequest(Request):
    project: str
    client: str


class Status(ProjectRequest, tag="status"):
    after: int | float | None = None


class OmegatMatch(Struct):
    source: str
    target: str
    origins: list[str] | None = None
    fuzzy: bool | None = None
    foreign: bool | None = None
    creator: str | None = None


class OmegatDraft(Struct):
    text: str
    origin: str


class SegmentRequest(ProjectRequest):
    source: str
    matches: list[OmegatMatch] | None = None
    drafts: list[OmegatDraft] | None = None


class Advise(SegmentRequest, tag="advise"):
    suggest: bool | None = None


class Follow(SegmentRequest, tag="follow"):
    typed: str = ""


class Commit(ProjectRequest, tag="commit"):
    source: str
    target: str | None = None
    replaces: str | None = None


class Check(ProjectRequest, tag="check"):
    source: str
    target: str


class LookUp(ProjectRequest, tag="look_up"):
    phrase: str
    side: Literal["source", "target"] = "source"
    source: str | None = None


class Fit(ProjectRequest, tag="fit"):
    source: str
    target: str
    spans: Annotated[list[tuple[int, int]], Meta(max_length=limits.MAX_SEGMENT_WORDS)]
    replacement: str = ""


class JobScopedRequest(ProjectRequest):
    job: str


class Pretranslate(JobScopedRequest, tag="pretranslate"):
    sources: list[str]
    first: Annotated[int, Meta(ge=0)]
    total: Annotated[int, Meta(ge=0)]
    min_confidence: Annotated[float, Meta(ge=0, le=1)]
    output: str
    overwrite: bool = False
    estimate_only: bool = False


class Evaluate(JobScopedRequest, tag="evaluate"):
    output: str
    overwrite: bool = False


class JobProgress(JobScopedRequest, tag="job"):
    pass


class CancelJob(JobScopedRequest, tag="cancel"):
    pass


class Dismiss(ProjectRequest, tag="dismiss"):
    ids: list[Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]]


class Restore(ProjectRequest, tag="restore"):
    pass


class AllowService(ProjectRequest, tag="allow_service"):
    name: str
    host: str
    allowed: bool | None = None


class Close(ProjectRequest, tag="close"):
    pass


class Refresh(Request, tag="refresh"):
    """Sent by the daemon to a worker when the settings have changed."""


JobRequest = Pretranslate | Evaluate | JobProgress | CancelJob
EngineRequest = TrySource | Status | Advise | Follow | Commit | Check | LookUp | Fit | Dismiss | Restore | JobRequest
PluginRequest = EngineRequest | Hello | ShowSettings | AllowService | Close
WorkerRequest = EngineRequest | Refresh


log = logging.getLogger(__name__)

Message = dict[str, Any]

TOO_LONG_MESSAGE = f"The request is too long: the limit is {limits.MAX_REQUEST_CHARACTERS:,} characters."
UNKNOWN_REQUEST_MESSAGE = "The daemon does not know this request. Run `matchlight install`, then restart OmegaT."
UNEXPECTED_ERROR_MESSAGE = (
    "Matchlight met an error of its own. If it keeps happening, choose Tools > Matchlight > Check Set-up."
)

REQUEST_TYPES_BY_OP = {request_type.__struct_config__.tag: request_type for request_type in get_args(PluginRequest)}


def parse_request(text: str) -> PluginRequest:
    """Parse and validate the JSON `text`. Raise `MatchlightError` if it is malformed or exceeds a limit."""
    if len(text) > limits.MAX_REQUEST_CHARACTERS:
        raise MatchlightError(TOO_LONG_MESSAGE)
    fields = parse_json(text)
    match fields:
        case {"op": str(op)} if op not in REQUEST_TYPES_BY_OP:
            raise MatchlightError(UNKNOWN_REQUEST_MESSAGE)
    request = convert_request(fields, PluginRequest)
    if isinstance(request, SegmentRequest):
        for name, items, limit in (
            ("matches", request.matches, limits.MAX_MATCHES),
            ("drafts", request.drafts, limits.MAX_DRAFTS),
        ):
            if len(items or ()) > limit:
                raise MatchlightError(f"There are too many {name}: the limit is {limit}.")
    return request


def build_reply(handler: Callable[[], Message]) -> str:
    """Return the result of `handler` as JSON, or an error reply if it raises.

    The JSON is ASCII, so that lone surrogates survive the transport.
    """
    try:
        return json.dumps(handler(), separators=(",", ":"), allow_nan=False)
    except Exception as error:
        return build_error_reply(describe_error(error))


def build_error_reply(message: str) -> str:
    return json.dumps({"error": message})


def describe_error(error: Exception) -> str:
    """Return the message to display for `error`. An unexpected error is logged, and gets a generic message."""
    if isinstance(error, MatchlightError):
        return str(error)
    log.error("Unexpected error", exc_info=error)
    return UNEXPECTED_ERROR_MESSAGE
