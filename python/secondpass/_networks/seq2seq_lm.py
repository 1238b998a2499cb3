"""Log-probabilities of texts given their source, under an encoder-decoder model."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from secondpass._base.errors import InputError
from secondpass._base.types import AnyArray
from secondpass._networks.checkpoint import Checkpoint
from secondpass._networks.language_model import LanguageModel, Prompted
from secondpass._networks.network import Input

_LONGEST = 4096
_IGNORED = -100  # how transformers marks the padding of labels


class Seq2SeqModel(LanguageModel):
    """Each source goes through the encoder once. Earlier texts are not shown, as the decoder expects none."""

    task = "seq2seq-1"

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        super().__init__(checkpoint, device)
        self._model = self.load_model("AutoModelForSeq2SeqLM", "an encoder-decoder model of text")
        self._longest = self.context_length(_LONGEST)

    def outputs(self, inputs: Sequence[Input]) -> Sequence[AnyArray]:
        results: list[AnyArray] = []
        for source, items in groupby(map(Prompted._make, inputs), lambda item: item.source):
            with self.lock:
                texts = [self.in_case(item.text, item.case) for item in items]
                encoded = self.tokenizer(text_target=texts, split_special_tokens=True, verbose=False)
                tokens = self.tokenizer(source, truncation=True, max_length=self._longest)["input_ids"]
            targets = encoded["input_ids"]
            if (length := max(map(len, targets))) > self._longest:
                raise InputError(
                    f"a candidate has {length} tokens; {self.name} takes at most {self._longest}"
                )
            results.extend(self._scores(tokens, targets))
        return results

    def _scores(self, source: list[int], targets: list[list[int]]) -> AnyArray:
        memory = self._model.get_encoder()(input_ids=self.padded([source or [0]])).last_hidden_state
        totals = np.zeros((len(targets), 1))
        for rows, batch in self.batches({"input_ids": [row or [0] for row in targets]}, 0):
            totals[rows, 0] = self._decode(memory, batch["input_ids"], batch["attention_mask"] == 0)
        return totals

    def _decode(self, memory: Any, targets: Any, is_padding: Any) -> Any:
        outputs = self.transformers.modeling_outputs.BaseModelOutput(memory.expand(len(targets), -1, -1))
        labels = targets.masked_fill(is_padding, _IGNORED)
        # Given labels, each model shifts them and adds its own start token, as it did in training.
        logits = self._model(encoder_outputs=outputs, labels=labels).logits.float()
        values = logits.gather(-1, targets[:, :, None])[:, :, 0] - logits.logsumexp(-1)
        return values.masked_fill(is_padding, 0).cpu().double().sum(1).numpy()
