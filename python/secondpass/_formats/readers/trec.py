"""TREC runs, `query Q0 document rank score tag`, and their judgements. Several files are a pool of runs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from secondpass._base.errors import InputError, warn
from secondpass._core import formats as core
from secondpass._formats.assemble.grouping import group_by_key
from secondpass._formats.base import Format, Ids
from secondpass._formats.options import ReadOptions
from secondpass._formats.text import native
from secondpass._formats.text.files import NUMBER, InputFile
from secondpass._lists.lists import Lists
from secondpass._lists.run_pool import pool
from secondpass._lists.runs import ONLY_RUN, as_documents

if TYPE_CHECKING:
    from secondpass._core.formats import ListParser

_ENOUGH_ROWS = 5  # fewer scores may rise by chance
_WORD = re.compile(r"([^\W_]+)")


def read_qrels(file: InputFile) -> Lists:
    """A list for each query, of documents labelled with their grades."""
    if "".join(file.head()[:5]).lstrip().startswith("{"):
        raise InputError(
            f'{file.name} is JSON, but judgements must be lines of "query iteration document grade", which '
            'ranx writes with qrels.save(path, kind="trec"). In Python, use Lists.from_runs'
        )
    return _parse(file, core.qrels_parser, "judgements")


def _read(files: Sequence[InputFile], options: ReadOptions) -> Iterator[Lists]:
    if options.score_kind is not None:
        reason = "is a TREC run, where the highest score always comes first"
        raise InputError(f"--score-kind does not apply to {files[0].name}, which {reason}. Leave it out")
    names = _run_names(files)
    for file in files:
        _warn_of_distances(file)
    runs = [_parse(file, core.run_parser, "documents") for file in files]
    yield pool(dict(zip(names, runs, strict=True)))


def _warn_of_distances(file: InputFile) -> None:
    rows = [row for row in _rows(file.head()) if _has_numbers(row)]
    ranked = sorted((float(row[3]), float(row[4])) for row in rows if row[0] == rows[0][0])
    scores = [score for _, score in ranked]
    if (
        len(dict(ranked)) == len(ranked) >= _ENOUGH_ROWS
        and scores == sorted(scores)
        and scores[0] < scores[-1]
    ):
        warn(
            f"the scores in {file.name} rise with the rank. As in trec_eval, the ranks are ignored and the "
            "highest score comes first. If the scores are distances, negate them"
        )


def _parse(file: InputFile, parser: Callable[[int], ListParser], what: str) -> Lists:
    for parsed in native.parse(file, parser, in_batches=False):
        return as_documents(group_by_key(native.to_lists(parsed, file, {}), file.name))
    raise InputError(f"{file.name}: there are no {what} in the file")


def _run_names(files: Sequence[InputFile]) -> list[str]:
    """What sets each file apart from the others, so that a run has one name in training and in testing."""
    if len(files) == 1:
        return [ONLY_RUN]
    # A pipe's name tells only its place on the command line.
    names = _without_shared_words([file.bare_name if file.size() else _tag(file) for file in files])
    if len(set(names)) < len(names):
        paths = [str(Path(file.path).absolute().with_name(file.bare_name)) for file in files]
        names = _without_shared_words(paths) if all(file.size() for file in files) else names
    for number, name in enumerate(names):
        if name in names[:number]:
            raise InputError(
                f"{files[names.index(name)].name} and {files[number].name} would be runs of the same name. "
                "Give each run once, in a file with a name of its own"
            )
    return names


def _without_shared_words(names: Sequence[str]) -> list[str]:
    """A word is dropped as often as all the names have it, each time with the mark before it."""
    split = [_WORD.split(name)[:-1] for name in names]
    pairs = [list(zip(parts[::2], parts[1::2], strict=True)) for parts in split]
    for word in split[0][1::2]:
        places = [next((i for i, (_, own) in enumerate(name) if own == word), -1) for name in pairs]
        if min(places) >= 0:
            for name, place in zip(pairs, places, strict=True):
                del name[place]
    kept = ["".join(mark + word for mark, word in name) for name in pairs]
    return [re.sub(r"^[\W_]+", "", re.sub(r"\s", "_", name)) or ONLY_RUN for name in kept]


def _tag(file: InputFile) -> str:
    return "".join(next(_rows(file.head()), [])[5:6])


def _rows(head: Sequence[str]) -> Iterator[list[str]]:
    return (line.split() for line in head if line.strip() and not line.lstrip().startswith("#"))


def _has_numbers(row: Sequence[str]) -> bool:
    return len(row) >= 6 and all(re.fullmatch(NUMBER, field) for field in row[3:5])


def _recognise(head: Sequence[str]) -> bool:
    """Some tools write 0 for Q0. A line of words may look like that, so then every line must."""
    rows = list(_rows(head))
    if any(_has_numbers(row) and row[1].upper() == "Q0" for row in rows[:3]):
        return True
    return bool(rows) and all(len(row) == 6 and row[1] == "0" and _has_numbers(row) for row in rows)


TREC = Format(_read, Ids.KEYS, _recognise)
