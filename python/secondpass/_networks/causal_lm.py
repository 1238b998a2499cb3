"""Log-probabilities of texts under a causal language model.

Candidates share long prefixes. Where the model allows it, several texts therefore go through it as one
prefix tree, in which a token attends to its ancestors only and has its depth as its position.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from secondpass._base.types import AnyArray, Floats
from secondpass._networks.checkpoint import Checkpoint, cannot_load
from secondpass._networks.language_model import LanguageModel, Prompted
from secondpass._networks.network import Input
from secondpass._networks.prefix_trees import Tree, Window, plant, tree_batches

_LONGEST_WINDOW = 4096  # a window's logits take its length times the vocabulary
_TREE_SIZES = (256, 1024, 2048)  # attention costs the square, so the larger are for long prompts
_PLACEHOLDER = "0123456789"  # stands for the reply in a chat template
_FINAL_MARK = re.compile(r"""[.?!,;:…。？！，、؟।]["'”’»)\]」]* *$""")


def _lacks_stop(text: str) -> bool:
    return not _FINAL_MARK.search(text)


class CausalModel(LanguageModel):
    task = "causal-2"

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        super().__init__(checkpoint, device)
        if getattr(self.config, "activation_function", None) == "gelu_new":
            self.config.activation_function = "gelu_pytorch_tanh"  # the same formula, in one pass
        self._model = self.load_model("AutoModelForCausalLM", "a causal language model, as GPT-2 is")
        self._context = self.context_length(_LONGEST_WINDOW)
        self._end = self.tokenizer.eos_token_id
        self._start = self._start_tokens()
        self._reads_trees = functools.cache(self._probe_trees)
        self._prompt = functools.lru_cache(maxsize=16)(self._make_prompt)
        if self._end is None or self._looks_ahead():
            raise cannot_load(
                self.name, "it is not a causal language model with an end token, as GPT-2 and Llama are"
            )

    def _start_tokens(self) -> list[int]:
        """What the tokenizer itself puts before a text, which is not always its `bos_token`."""
        whole, first = self.tokenizer("a")["input_ids"], self.tokens("a")[:1]
        added: list[int] = whole[: whole.index(first[0])] if first and first[0] in whole else []
        start = self.tokenizer.bos_token_id
        return added or [self._end if start is None else start]

    def outputs(self, inputs: Sequence[Input]) -> Sequence[AnyArray]:
        with self.lock:
            items = enumerate(map(Prompted._make, inputs))
            windows = [window for owner, item in items for window in self._windows(item, owner)]
            tree_size = self._tree_size(windows)
        totals = np.zeros(len(inputs))
        for batch in tree_batches(plant(windows, tree_size), self.batch_tokens):
            self._add_scores(batch, totals)
        return list(totals[:, None])

    def _make_prompt(self, source: str, earlier: str, case: str) -> tuple[list[int], int, bool]:
        """The tokens before a text, the token that ends it, and whether it needs a space before it."""
        texts = [self.in_case(text, case) for text in earlier.splitlines() if text.strip()]
        earlier = " ".join(f"{text}." if case == "restore" and _lacks_stop(text) else text for text in texts)
        if source and self.tokenizer.chat_template:
            with self.loading():  # a template may refuse the turns
                opening, end = self._chat(source)
            return opening + self.tokens(earlier), end, bool(earlier)
        before = " ".join(filter(None, [source, earlier]))
        return self._start + self.tokens(before), self._end, bool(before[-1:].strip())

    def _chat(self, source: str) -> tuple[list[int], int]:
        """The tokens up to the assistant's reply, and the first special token after it."""
        turns = [{"role": "user", "content": source}, {"role": "assistant", "content": _PLACEHOLDER}]
        opening = self.tokenizer.apply_chat_template(turns[:1], tokenize=False, add_generation_prompt=True)
        closing = self.tokenizer.apply_chat_template(turns, tokenize=False).rpartition(_PLACEHOLDER)[2]
        before, after = self.tokenizer([opening, closing], add_special_tokens=False, verbose=False)[
            "input_ids"
        ]
        special = self.tokenizer.added_tokens_decoder
        return before or self._start, next((token for token in after if token in special), self._end)

    def _windows(self, item: Prompted, owner: int) -> Iterator[Window]:
        """Past the model's context, windows overlap, so that each token sees at least half a context."""
        prompt, end, needs_space = self._prompt(item.source, item.earlier, item.case)
        text = self.in_case(item.text, item.case)
        tokens = self.tokens(f" {text}" if needs_space and text[:1].strip() else text)
        ending = [end]
        if item.case == "restore":
            ending = self.tokens("a.")[-1:] if _lacks_stop(text) else []
        whole, first = [*prompt, *tokens, *ending], len(prompt)
        if first <= self._context:
            yield Window(whole[: self._context + 1], first, owner)
            first = self._context + 1
        stride = max(self._context // 2, 1)
        for first_scored in range(first, len(whole), stride):
            last = min(first_scored + stride, len(whole))
            start = last - self._context - 1
            yield Window(whole[start:last], first_scored - start, owner)

    def _tree_size(self, windows: Sequence[Window]) -> int:
        """Enough for a typical window and as much again, if the model reads such trees. 0 means no trees."""
        wanted = 2 * np.median([len(window.tokens) for window in windows])
        chosen = 0
        for size in (min(size, self._context) for size in _TREE_SIZES):
            if chosen < wanted and self._reads_trees(size):
                chosen = size
            else:
                break
        return chosen

    def _logits(self, batch: Sequence[Tree], places: Sequence[int]) -> Any:
        """At `places`, which count along the rows. Those are padded on the right, where no token looks."""
        torch = self.torch
        inputs = {"input_ids": self.padded([tree.tokens for tree in batch])}
        if any(tree.branches() for tree in batch):
            depths = inputs["position_ids"] = self.padded([tree.depths for tree in batch])
            # Nodes are in preorder, so j is above i if no node after j, up to i, is as shallow as j.
            after = torch.ones(2 * depths.shape[1:], dtype=torch.bool, device=self.device).tril(-1)
            leaves_subtree = after & (depths[:, :, None] <= depths[:, None, :])
            hidden = (leaves_subtree.cumsum(1) > 0) | after.T
            dtype = self._model.dtype
            inputs["attention_mask"] = hidden[:, None].to(dtype) * torch.finfo(dtype).min

        def only_at_places(_: Any, arguments: tuple[Any, ...]) -> Any:
            return arguments[0].flatten(0, 1)[None, list(places)]

        # The last layer is the costliest, and is wasted on prompts and padding.
        with ExitStack() as hooks:
            if (last_layer := self._model.get_output_embeddings()) is not None:
                hooks.enter_context(last_layer.register_forward_pre_hook(only_at_places))
            logits = self._model(**inputs, use_cache=False).logits.flatten(0, 1)
        return logits if len(logits) == len(places) else logits[list(places)]

    def _add_scores(self, batch: Sequence[Tree], totals: Floats) -> None:
        width = max(len(tree.tokens) for tree in batch)
        nodes, targets, owners = [], [], []
        for row, tree in enumerate(batch):
            for path, (tokens, first_scored, owner) in tree.paths:
                nodes += [row * width + node for node in path[first_scored - 1 :]]
                targets += tokens[first_scored:]
                owners += [owner] * (len(tokens) - first_scored)
        places, numbers = (array.tolist() for array in np.unique(nodes, return_inverse=True))
        logits = self._logits(batch, places)
        # A few rows at a time, which stay in the processor's cache.
        norms = self.torch.cat([part.float().logsumexp(-1) for part in logits.split(4)])
        np.add.at(totals, owners, (logits[numbers, targets].float() - norms[numbers]).cpu().numpy())

    def _looks_ahead(self) -> bool:
        """transformers also loads masked models as causal ones, and they see the word to be predicted."""
        windows = [Window([self._start[0], token, self._end], 1, 0) for token in (5, 9)]
        one, other = self._logits(plant(windows, 0), [0, 2]).detach()
        rounding = max(1e-5, 8 * self.torch.finfo(self._model.dtype).eps)
        return bool((one - other).abs().max() > rounding * one.abs().max())

    def _probe_trees(self, size: int) -> bool:
        """Whether a tree of this size scores as its paths do. Nothing in a model's settings tells.

        It does not with recurrent layers, a short sliding window, or positions taken from the mask.
        """
        long = [self._start[0], *(5 + i * i % 23 for i in range(size - 5)), self._end]
        short = [*long[:2], 30, 31, 32, 33, self._end]
        windows = [Window(long, max(len(long) - 8, 1), 0), Window(short, 1, 1)]
        apart, together = np.zeros(2), np.zeros(2)
        for tree in plant(windows, 0):
            self._add_scores([tree], apart)
        try:
            self._add_scores(plant(windows, size), together)
        except (TypeError, ValueError, RuntimeError, IndexError, AssertionError):  # the mask is refused
            return False
        return bool(np.allclose(apart, together, rtol=1e-5, atol=1e-3))
