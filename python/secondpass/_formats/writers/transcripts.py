"""Writing one output for each list: as lines, with each word's details, or as SCTK's trn and CTM."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any, NamedTuple

from secondpass._base.errors import InputError, excerpt
from secondpass._formats.writers.lists import output_lines
from secondpass._lists.lists import Lists
from secondpass._lists.timing import channels_of


class Word(NamedTuple):
    text: str
    share: float  # of the vote
    confidence: float | None  # a calibrated probability of being right
    systems: Sequence[str | int]  # those that have it: by name, or else by position from 0
    span: tuple[float, float] | None  # its start and its duration, in seconds


class Transcript(NamedTuple):
    text: str
    words: Sequence[Word] = ()  # needed only by the formats in WORD_FORMATS


def as_fields(transcript: Transcript) -> dict[str, Any]:
    """As JSON holds it."""
    words = []
    for word in transcript.words:
        fields: dict[str, Any] = {"word": word.text}
        if word.confidence is not None:
            fields["confidence"] = round(word.confidence, 4)
        fields |= {"share": round(word.share, 4), "systems": word.systems}
        if word.span is not None:
            fields |= {"start": round(word.span[0], 3), "duration": round(word.span[1], 3)}
        words.append(fields)
    return {"text": transcript.text, "words": words}


def write_transcripts(file: IO[bytes], lists: Lists, transcripts: Sequence[Transcript], format: str) -> None:
    file.writelines(f"{line}\n".encode() for line in TRANSCRIPT_FORMATS[format](lists, transcripts))


def _text(lists: Lists, transcripts: Sequence[Transcript]) -> Iterable[str]:
    return output_lines(lists, (transcript.text for transcript in transcripts))


def _jsonl(lists: Lists, transcripts: Sequence[Transcript]) -> Iterable[str]:
    for key, transcript in zip(lists.ids, transcripts, strict=True):
        yield json.dumps({"id": key, **as_fields(transcript)}, ensure_ascii=False)


def _trn(lists: Lists, transcripts: Sequence[Transcript]) -> Iterable[str]:
    for key, transcript in zip(lists.ids, transcripts, strict=True):
        if key.split() != [key] or "(" in key or ")" in key:
            raise InputError(f"trn cannot hold the id {excerpt(key)}, which has a space or a bracket")
        yield " ".join([*transcript.text.split(), f"({key})"])


def _ctm(lists: Lists, transcripts: Sequence[Transcript]) -> Iterable[str]:
    for (recording, channel), transcript in zip(channels_of(lists), transcripts, strict=True):
        if len(f"{recording} {channel}".split()) != 2:
            raise InputError(f"CTM cannot hold the recording {excerpt(recording)}, which has a space")
        for word in transcript.words:
            if word.span is None:
                raise InputError(
                    "CTM needs the time of each word, and these lists have none. Give the systems as CTM "
                    "files, or write --to trn"
                )
            confidence = word.share if word.confidence is None else word.confidence
            yield f"{recording} {channel} {word.span[0]:.3f} {word.span[1]:.3f} {word.text} {confidence:.4f}"


TRANSCRIPT_FORMATS: dict[str, Callable[[Lists, Sequence[Transcript]], Iterable[str]]] = {
    "text": _text,
    "jsonl": _jsonl,
    "trn": _trn,
    "ctm": _ctm,
}
WORD_FORMATS = ("jsonl", "ctm")
