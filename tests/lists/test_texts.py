import pytest

from secondpass._base.texts import Texts


@pytest.mark.parametrize("n_texts", [0, 8191, 8192, 8193, 16384, 20000])
def test_iterating_gives_every_text_once(n_texts):
    strings = [f"é{number}" * (number % 3) for number in range(n_texts)]
    assert list(Texts.of(strings)) == strings
