"""From jars to model folders, on a corpus made of the example project."""

import hashlib
import shutil
import sys
import zipfile
from collections import Counter

import pytest
import torch

from testhint.flags.scoring import FixRanker
from testhint.runtime.sessions import Runtime
from testhint.suggest.proposer import Proposer
from testhint_export.baselines import NextToken
from testhint_export.corpus import MANIFEST, fetch, open_project, read_manifest
from testhint_export.evaluation.flags import papers_measures
from testhint_export.evaluation.metrics import compare
from testhint_export.gaps import all_tests, sample_cases
from testhint_export.main import main
from testhint_export.workshop import BASELINES
from tests.hook.shop import EXAMPLES, Shop

COLUMNS = "artifact\tlicence\tsplit\tsources_sha256\ttest_sources_sha256\n"


@pytest.fixture
def export(tmp_path, monkeypatch):
    (tmp_path / "jars").mkdir()
    checksums = []
    for classifier, folder in (("sources", "main"), ("test-sources", "test")):
        file, root = tmp_path / f"jars/shop-1-{classifier}.jar", EXAMPLES / f"change/src/{folder}/java"
        with zipfile.ZipFile(file, "w") as jar:
            for source in root.rglob("*.java"):
                jar.write(source, source.relative_to(root))
        checksums.append(hashlib.sha256(file.read_bytes()).hexdigest())
    rows = ("\t".join(["example:shop:1", "MIT", split, *checksums]) + "\n" for split in ("train", "tune"))
    (tmp_path / "corpus.tsv").write_text(COLUMNS + "".join(rows))

    def run(*arguments):
        monkeypatch.setattr(
            sys,
            "argv",
            ["testhint-export", *arguments, f"--work={tmp_path}", f"--manifest={tmp_path}/corpus.tsv"],
        )
        return main()

    return run


def test_both_models_are_trained_exported_and_run(export, tmp_path):
    assert export("corpus") == 0
    for model in ("flags", "t5"):
        assert export("train", model, "--minutes=0.03", "--device=cpu") == 0
        assert export("export", model, f"--output={tmp_path / model}") == 0
    members = open_project(read_manifest(tmp_path / "corpus.tsv")[0], tmp_path / "jars")
    source = members.classes.index.source("src/main/java/shop/Cart.java")
    ranker = FixRanker(Runtime("cpu"), tmp_path / "flags")
    doubts = [fix.doubt for batch in ranker.fixes(members, source, None) for fix in batch]
    assert max(doubts) < ranker.thresholds.low
    proposer = Proposer(members, Runtime("cpu"), tmp_path / "t5")
    ranked = proposer.propose(proposer.open_pool(sample_cases(list(all_tests(members)), 1)[0].draft))
    assert 0 < sum(each.chance for each in ranked) < 1


def test_the_baselines_are_trained_and_compared(export, tmp_path, monkeypatch, capsys):
    for name in BASELINES:
        assert export("train", name, "--minutes=0.02", "--device=cpu") == 0
    shop = Shop(tmp_path / "shop")
    shutil.copytree(EXAMPLES / "change", shop.root, dirs_exist_ok=True)
    shop.commit()
    options = ["--count=0", f"--baselines={tmp_path}", f"--plot={tmp_path}/recall.svg"]
    monkeypatch.setattr(sys, "argv", ["testhint-export", "evaluate", "flags", str(shop.root), *options])
    monkeypatch.setenv("JAVA_HOME", "")
    assert main() == 0
    assert "| paper-lstm-am: p < 0.1 |" in capsys.readouterr().out
    assert "plain-lstm" in (tmp_path / "recall.svg").read_text()


def test_the_papers_model_sees_nothing_of_later_tokens():
    model = NextToken(9, attends=True).eval()
    first, second = model(torch.tensor([[1, 2, 3, 4], [1, 2, 3, 5]]))
    assert torch.allclose(first[:3], second[:3]) and not torch.allclose(first[3], second[3])


def test_the_papers_measures():
    counts = {"flags": 10, "detected": 4, "repaired": 2, "faulty files flagged": 3, "sound files flagged": 1}
    assert list(papers_measures(Counter(counts), 6).values()) == [40, 20, 30, 75, 50, 60]


def test_a_jar_with_another_checksum_is_refused(export, tmp_path, capsys):
    (tmp_path / "jars/shop-1-sources.jar").write_bytes(b"other")
    assert export("corpus") == 2
    assert "which is not the manifest's" in capsys.readouterr().err


def test_the_manifests_jars_come_through_maven(tmp_path):
    (artifact,) = (each for each in read_manifest(MANIFEST) if each.name == "commons-text")
    fetch(artifact, tmp_path)
    assert open_project(artifact, tmp_path).classes.find("org.apache.commons.text.WordUtils").is_main


def test_metrics_mask_strings_and_count_tokens():
    assert set(compare('assertEquals("a", x.y());', ['assertEquals( "b",x.y() );']).values()) == {1}
    scores = compare("a.b(1);", ["a.b(2);", "a.b(1);"])
    assert (scores["Exact match"], scores["Top 10"], scores["ROUGE"]) == (0, 1, pytest.approx(6 / 7))
    assert compare("a.b(1);", [])["BLEU"] == 0
