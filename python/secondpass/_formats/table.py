"""The formats, and telling which one a file has."""

from __future__ import annotations

from collections.abc import Sequence

from secondpass._base.errors import InputError, excerpt, look_up
from secondpass._formats.base import Format
from secondpass._formats.options import ReadOptions
from secondpass._formats.readers import binary_tables, delimited, espnet, flat, jsonl
from secondpass._formats.readers.berkeley import BERKELEY
from secondpass._formats.readers.bllip import BLLIP
from secondpass._formats.readers.ctm import CTM
from secondpass._formats.readers.fairseq import FAIRSEQ
from secondpass._formats.readers.kaldi import KALDI
from secondpass._formats.readers.mlm_scoring import MLM_SCORING
from secondpass._formats.readers.moses import MOSES
from secondpass._formats.readers.svmlight import SVMLIGHT
from secondpass._formats.readers.systems import KEYED_SYSTEMS, SYSTEMS, have_keys
from secondpass._formats.readers.trec import TREC
from secondpass._formats.readers.trn import TRN
from secondpass._formats.records.producers import PRODUCERS
from secondpass._formats.text.files import InputFile, first_line, split_key
from secondpass._formats.text.timed import is_ctm, is_stm
from secondpass._formats.text.trn import is_trn

# A file has the first format that recognises it, so a special case stands before the general one.
FORMATS = {
    "mlm-scoring": MLM_SCORING,
    "espnet1": espnet.ESPNET1,
    "jsonl": jsonl.JSONL,
    "keyed-json": jsonl.KEYED_JSON,
    **{name: jsonl.of_producer(producer) for name, producer in PRODUCERS.items()},
    "openai-batch": jsonl.of_producer(PRODUCERS["openai"]),
    "fairseq": FAIRSEQ,
    "ctranslate2": flat.CTRANSLATE2,
    **dict.fromkeys(("moses", "marian", "joshua", "cdec", "nematus", "moses-factored"), MOSES),
    "svmlight": SVMLIGHT,
    "trec": TREC,
    "bllip": BLLIP,
    "berkeley": BERKELEY,
    "ctm": CTM,
    "kaldi": KALDI,
    "trn": TRN,
    "nemo": flat.NEMO,
    "espnet": espnet.ESPNET,
    "csv": delimited.CSV,
    "tsv": delimited.TSV,
    "parquet": binary_tables.PARQUET,
    "excel": binary_tables.EXCEL,
    "flat": flat.FLAT,
    "systems": SYSTEMS,
}


def format_by_suffix(path: str) -> Format | None:
    return next((format for format in FORMATS.values() if path.lower().endswith(format.suffixes)), None)


def name_of_format(format: Format) -> str | None:
    format = SYSTEMS if format is KEYED_SYSTEMS else format
    return next((name for name, known in FORMATS.items() if known is format), None)


def choose_format(files: Sequence[InputFile], options: ReadOptions) -> Format:
    if options.format == "systems" and have_keys(files, options):
        return KEYED_SYSTEMS
    if options.format is not None:
        return look_up(FORMATS, options.format, "format")
    if len(files) > 1 and any(espnet.rank_of(file) for file in files):
        return espnet.ESPNET
    if binary := format_by_suffix(files[0].path):
        return binary
    if is_ctm(files[0]):
        return CTM
    if is_stm(files[0], set()):
        raise InputError(f"{files[0].name} is STM, which holds references. Give it as --refs")
    head = files[0].head()
    for format in FORMATS.values():
        if format.recognise and format.recognise(head):
            return format
    if is_trn(files[0]):
        return TRN
    if delimited.find_header(head, options.fields) or files[0].bare_name.lower().endswith(".csv"):
        return delimited.CSV
    is_keyed = options.list_size is None and have_keys(files, options)
    if is_keyed and _are_plain([split_key(line)[1] for line in head]):
        if len(files) > 1:
            return KEYED_SYSTEMS
        if options.keyed is None:
            raise InputError(
                f"cannot tell the format of {files[0].name}, which seems to have a key and one text on each "
                "line. If it is one system's outputs, give the other systems' files too, or --format systems"
            )
    if _are_plain(head):
        if options.list_size is not None:
            return flat.FLAT
        if len(files) > 1:
            return SYSTEMS
    if not first_line(head):
        raise InputError(f"{files[0].name}: there are no lists in the file")
    line = next(number for number, text in enumerate(head, 1) if text.strip())
    raise files[0].error(
        line,
        f"cannot tell the format from {excerpt(first_line(head))}. For plain text with N lines for each "
        f"input, give --format flat --list-size N. The formats are {', '.join(FORMATS)}",
    )


def _are_plain(lines: Sequence[str]) -> bool:
    """Lines that mostly have fields are some other format gone wrong, and must not pass as plain text."""
    return 2 * sum("\t" in line.strip() or "|||" in line for line in lines) <= len(lines)
