"""The number of threads does not change a model that was trained with a network."""

import time

import pytest

import secondpass as sp
import tiny_models
from secondpass._networks import runner
from secondpass._networks.causal_lm import CausalModel
from secondpass._networks.checkpoint import Checkpoint
from secondpass._parallel.threads import side_by_side

models = pytest.mark.models

NETWORKS = {
    "causal": ("lm", tiny_models.causal),
    "seq2seq": ("lm", lambda folder: tiny_models.save(folder, "t5", "AutoModelForSeq2SeqLM", **T5)),
    "classifier": ("classifier", lambda f: tiny_models.encoder(f, "AutoModelForSequenceClassification")),
    "embedding": ("embedding", tiny_models.encoder),
}
T5 = {"d_kv": 8, "d_ff": 16, "num_decoder_layers": 2, "decoder_start_token_id": 0}


@models
@pytest.mark.parametrize("network", NETWORKS)
def test_training_gives_the_same_bytes(network, tmp_path, monkeypatch):
    """Only some processors show the difference, so the threads of each pass are checked too."""
    import torch

    scorer, save = NETWORKS[network]
    save(tmp_path / "network")
    lists = sp.Lists.from_texts(
        [[f"{n}zq{n}", f"the boat {n}", f"at {n}"][:: 1 - n % 2 * 2] for n in range(30)],
        references=[f"the boat {n}" for n in range(30)],
        sources=[f"left {n}" for n in range(30)],
    )
    monkeypatch.setattr(runner, "TASK_CHARACTERS", 100)

    def trained(threads):
        monkeypatch.setenv("SECONDPASS_CACHE", str(tmp_path / str(threads)))
        specs = [f"{scorer}:{tmp_path / 'network'}"]
        model = sp.Reranker(metric="wer", learner="maxent", scorers=specs, threads=threads)
        model.fit(lists).save(tmp_path / "model")
        return (tmp_path / "model").read_bytes()

    alone, before, seen = trained(1), torch.get_num_threads(), set()
    with torch.nn.modules.module.register_module_forward_pre_hook(
        lambda *_: seen.add(torch.get_num_threads())
    ):
        assert trained(2) == trained(3) == alone
    assert seen == {1}
    assert torch.get_num_threads() == before


@models
def test_a_replica_shares_the_weights_and_ends_with_the_other_tasks(tmp_path):
    tiny_models.causal(tmp_path)
    network = CausalModel(Checkpoint.find(str(tmp_path)), "cpu")
    replica, passes = network.replica(), []
    assert list(map(id, replica._model.parameters())) == list(map(id, network._model.parameters()))

    def work(fails):
        while fails and not passes:
            time.sleep(0.01)
        if fails:
            raise KeyError
        with network.torch.inference_mode():
            for _ in range(5000):
                passes.append(replica.outputs([("", "", "the boat", "keep")]))

    with pytest.raises(KeyError):
        list(side_by_side(work, [True, False], 2))
    assert len(passes) < 5000
