import lzma
import sys

import numpy as np
import pytest

import secondpass as sp
from memory import figures_of

PEAK = """
import sys
import secondpass as sp
from memory import resident
from secondpass._formats import ReadOptions, stream

before = resident("VmHWM")
{work}
print(resident("VmHWM") - before)
"""
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")


def added_peak(work, path):
    """The bytes that `work` adds to the peak memory of a fresh process."""
    return int(figures_of(PEAK.format(work=work), path)[0])


def split_and_float(path):
    ids, texts, features, totals = [], [], [], []
    with path.open(encoding="utf-8") as file:
        for line in file:
            key, text, values, total = line.split("|||")
            ids.append(int(key))
            texts.append(text.strip())
            features.append([float(value) for value in values.split() if value[-1] != "="])
            totals.append(float(total))
    return ids, texts, features, totals


@pytest.mark.parametrize(("name", "goal"), [("mt/en-sw/train.tuned", 8), ("asr/train", None)])
def test_moses(data, tmp_path, race, name, goal):
    path = tmp_path / "train.nbest"
    path.write_bytes(lzma.decompress((data / f"{name}.nbest.xz").read_bytes()))

    def agree(lists, plain):
        ids, texts, features, totals = plain
        return (
            np.repeat(np.arange(len(lists)), np.diff(lists.offsets)).tolist() == ids
            and list(lists.texts) == texts
            and np.array_equal(np.column_stack(list(lists.features.values())), features)
            and lists.score.tolist() == totals
        )

    race(
        f"read Moses, {name}, against a split and float loop",
        lambda: sp.read(path),
        lambda: split_and_float(path),
        agree=agree,
        at_least=goal,
        peer_rounds=3,
    )


@needs_proc
def test_memory_of_reading_parses(data, figure):
    path = data / "parsing/train.nbest.xz"
    with lzma.open(path) as file:
        size = file.seek(0, 2)
    figure(
        "read BLLIP, peak memory over text", added_peak("sp.read(sys.argv[1])", path) / size, "x", at_most=2.1
    )


@needs_proc
@pytest.mark.parametrize("layout", ["moses", "jsonl"])
def test_streaming_memory_does_not_grow(layout, tmp_path, figure):
    template = {
        "moses": "".join(f"@ ||| the boat left {i} ||| LM0= -{i}.5 ||| -{i}\n" for i in range(10)),
        "jsonl": '{"id": @, "candidates": ['
        + ", ".join(f'{{"text": "the boat left {i}", "score": -{i}}}' for i in range(10))
        + "]}\n",
    }[layout]
    peaks = []
    for n_lists in (120_000, 1_000_000 if layout == "moses" else 360_000):
        path = tmp_path / "lists"
        with path.open("w") as file:
            file.writelines(template.replace("@", str(number)) for number in range(n_lists))
        peaks.append(added_peak("for lists in stream(sys.argv[1], ReadOptions()): pass", path))
    name = f"stream {layout}, peak at {n_lists * 10:,} candidates over {peaks[0] >> 20} MB at 1,200,000"
    figure(name, peaks[1] / peaks[0], "x", at_most=1.3)
