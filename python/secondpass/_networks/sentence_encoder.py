"""One vector for each text, made as the model's own sentence-transformers settings say."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from secondpass._base.errors import import_extra
from secondpass._base.types import AnyArray
from secondpass._networks.checkpoint import Checkpoint, read_settings
from secondpass._networks.network import Input, Network

# Each takes the tokens' vectors, and a mask of the same rank that is 1 at the tokens that count.
_POOLINGS: dict[str, Callable[[Any, Any], Any]] = {
    "cls": lambda states, mask: states[:, 0],
    "max": lambda states, mask: states.masked_fill(mask == 0, -np.inf).amax(1),
    "mean": lambda states, mask: (states * mask).sum(1) / mask.sum(1),
    "mean_sqrt_len_tokens": lambda states, mask: (states * mask).sum(1) / mask.sum(1).sqrt(),
    "weightedmean": lambda states, mask: _POOLINGS["mean"](states, mask * mask.cumsum(1)),
    "lasttoken": lambda states, mask: states[range(len(states)), mask.sum((1, 2)).long() - 1],
}
_ACTIVATIONS = ("Identity", "Tanh", "ReLU", "GELU", "Sigmoid")


class SentenceEncoder(Network):
    """An input is (text,). Its output has length 1, or is all zeros if the text has no tokens.

    A model without such settings gives the mean of its last layer.
    """

    task = "embedding-1"

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        super().__init__(checkpoint, device)
        self._tokenizer = self.load_tokenizer()
        auto_class = "AutoModelForTextEncoding" if "t5" in self.config.model_type else "AutoModel"
        model = self.load_model(auto_class, "a text encoder")
        self._model = model.get_encoder() if model.config.is_encoder_decoder else model
        self._poolings = ["mean"]
        self._later_steps: list[Callable[[Any], Any]] = []
        with self.loading():
            settings = self._settings("sentence_bert_config.json")
            longest = self.input_length(self._tokenizer, model)
            self._longest = min(settings.get("max_seq_length") or longest, longest)
            self._lowercase = settings.get("do_lower_case", False)
            prompts = self._settings("config_sentence_transformers.json")
            self._prompt = prompts.get("prompts", {}).get(prompts.get("default_prompt_name")) or ""
            if (modules := self.folder / "modules.json").is_file():
                for module in json.loads(modules.read_bytes()):
                    self._add_module(module["type"].rpartition(".")[2], Path(module["path"]))

    def _settings(self, file: str | Path) -> dict[str, Any]:
        path = self.folder / file
        return read_settings(self.name, path) if path.is_file() else {}

    def _add_module(self, kind: str, path: Path) -> None:
        settings = self._settings(path / "config.json")
        if kind in ("Pooling", "Dense") and not settings:
            raise ValueError(f"it lacks the file {path / 'config.json'}")
        if kind == "Pooling":
            if self._prompt and not settings.get("include_prompt", True):
                raise ValueError("it leaves its prompt out of the pooling, which secondpass cannot do")
            self._poolings = _named_poolings(settings)
        elif kind == "Dense":
            self._later_steps.append(self._dense_layer(settings, self.folder / path / "model.safetensors"))
        elif kind == "Normalize":
            self._later_steps.append(self.torch.nn.functional.normalize)
        elif kind != "Transformer":
            raise ValueError(f"secondpass does not know its sentence-transformers module {kind}")

    def _dense_layer(self, settings: dict[str, Any], file: Path) -> Callable[[Any], Any]:
        name = settings.get("activation_function", "Tanh").rpartition(".")[2]
        if name not in _ACTIVATIONS or settings.get("use_residual"):
            raise ValueError("secondpass does not know its kind of dense layer")
        stored = import_extra("safetensors.torch", "lm").load_file(file)
        weights = {key: tensor.float().to(self.device) for key, tensor in stored.items()}
        activation, linear = getattr(self.torch.nn, name)(), self.torch.nn.functional.linear
        return lambda vectors: activation(
            linear(vectors, weights["linear.weight"], weights.get("linear.bias"))
        )

    def outputs(self, inputs: Sequence[Input]) -> Sequence[AnyArray]:
        texts = [self._prompt + text for (text,) in inputs]
        if self._lowercase:
            texts = [text.lower() for text in texts]
        with self.lock:
            ids = self._tokenizer(texts, truncation=True, max_length=self._longest)["input_ids"]
        found: dict[int, AnyArray] = {}
        encoded = {"input_ids": [row or [0] for row in ids]}
        for rows, batch in self.batches(encoded, self._tokenizer.pad_token_id or 0):
            states = self._model(**batch).last_hidden_state.float()
            mask = batch["attention_mask"][:, :, None].float()
            vectors = self.torch.cat([_POOLINGS[name](states, mask) for name in self._poolings], dim=1)
            for step in (*self._later_steps, self.torch.nn.functional.normalize):
                vectors = step(vectors)
            found.update(zip(rows, vectors.cpu().numpy(), strict=True))
        return [found[row] * bool(tokens) for row, tokens in enumerate(ids)]


def _named_poolings(settings: dict[str, Any]) -> list[str]:
    """Older models have a flag for each way of pooling, and newer ones name theirs."""
    flagged = [
        name
        for name in _POOLINGS
        if any(settings.get(f"pooling_mode_{name}{ending}") for ending in ("", "_token", "_tokens"))
    ]
    named = settings.get("pooling_mode") or flagged or "mean"
    names = [named] if isinstance(named, str) else list(named)
    if unknown := set(names) - _POOLINGS.keys():
        raise ValueError(f"secondpass does not know its pooling {min(unknown)}")
    return names
