"""Each evaluation, on the example project."""

import shutil
import sys

import pytest

from testhint_export.main import main
from tests.hook.shop import CART, EXAMPLES, Shop


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("evaluation") / "shop")
    shutil.copytree(EXAMPLES / "shop", shop.root, dirs_exist_ok=True)
    shop.commit()
    shop.stage_example_change()
    shop.replace(CART, "total + freeFrom", "total + shipping")
    shop.commit()
    return shop.root


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["statements", "--count=4"], "| testhint | 4 |"),
        (["endings", "--count=1"], "| all | 1 | 1 |"),
        (["released-tests"], "| all | 4 | 1 | 1 |"),
        (["flags", "--count=1"], "1 planted wrong variables"),
        (["tracing", "--count=1"], "| all | 1 | 1 | 0 |"),
        (["history"], "| Their main code, with the old tests | 1 | 1 | 0 | 0 |"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_it_prints_its_table(folder, monkeypatch, capsys, arguments, expected):
    monkeypatch.setattr(sys, "argv", ["testhint-export", "evaluate", *arguments, str(folder)])
    monkeypatch.setenv("JAVA_HOME", "")
    assert main() == 0
    assert expected in capsys.readouterr().out
