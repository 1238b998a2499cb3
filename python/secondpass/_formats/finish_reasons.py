"""Why a language model stopped writing, as the APIs and servers report it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from secondpass._base.types import Mask

_FIELDS = ("finish_reason", "stop_reason", "done_reason")
_UNFINISHED = {
    *("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"),
    *("content_filter", "abort", "incomplete"),
}


def cut_short(candidate_fields: Sequence[Mapping[str, Any]]) -> Mask | None:
    """The candidates that were stopped before their end, or None if none was."""
    found = [bool(fields) and _is_cut_short(fields) for fields in candidate_fields]
    return np.array(found) if any(found) else None


def _is_cut_short(fields: Mapping[str, Any]) -> bool:
    # vLLM's "stop_reason" is the stop string itself, so only the first of the fields counts.
    reason = next((fields[name] for name in _FIELDS if name in fields), None)
    if isinstance(reason, Mapping):  # as in SGLang
        reason = reason.get("type")
    return isinstance(reason, str) and reason.lower() in _UNFINISHED
