"""A model named with --model, or the default of a GPU."""

import shlex
import sys

import pytest

from testhint.budget import Budget
from testhint.problem import UsageProblem
from testhint.progress import silent
from testhint.project import Project
from testhint.runtime.folders import CONFIG, SuggestConfig, read_part
from testhint.runtime.guests import guest_folder
from testhint.runtime.seq2seq import Seq2Seq
from testhint.runtime.sessions import CPU, Runtime
from testhint.settings import Settings
from testhint.suggest.guest import Guest
from testhint.suggest.guest_formats import teco_ids
from testhint_export.guest_export import export_guest
from tests.export.tiny_models import WORDS, saved, tiny_t5, tokenizer
from tests.sources import GAP, draft, project

TESTS = {"ATest": "", "BTest": "go(a);", "CTest": "go(b); go(c); d(e);"}
MEMBERS = project(**{name: f"class {name} {{ void a() {{ {code} {GAP} }} }}" for name, code in TESTS.items()})


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return saved(tiny_t5(), tmp_path_factory.mktemp("checkpoint"))


@pytest.fixture(scope="module")
def exported(checkpoint):
    return guest_folder(checkpoint, silent, may_export=True)


def project_with(gpu_model, has_cuda, model=None):
    """Only the answer to whether CUDA works is imitated."""
    opened = Project(MEMBERS.classes.index.tree, Settings(model=model), Budget(60), gpu_model=gpu_model)
    opened.runtime.has_cuda = has_cuda
    return opened


def test_a_checkpoint_with_tecos_vocabulary_gets_tecos_settings(exported):
    assert read_part(exported, CONFIG, SuggestConfig) == SuggestConfig("teco", 1, (2,), (0,), 5.0)


def test_empty_pieces_keep_their_separators():
    ids = teco_ids([("a",), (), ("go", "(", ")")], tokenizer())
    assert [WORDS[number] for number in ids] == ["<s>", "a", "<sep>", "<sep>", "go", "(", ")", "</s>"]


def test_a_cpu_gets_int8_and_a_gpu_half_precision(exported, monkeypatch):
    assert Seq2Seq(Runtime("cpu"), exported).precision == "int8"
    monkeypatch.setattr(Runtime, "uses_cuda", lambda *_: True)
    runtime = Runtime("auto")

    with pytest.warns(UserWarning, match="CUDAExecutionProvider"):
        assert Seq2Seq(runtime, exported).precision == "half"
    assert runtime.provider == CPU, "It names what ran, not what was asked for"


def test_tests_that_are_read_ahead_share_one_batch_and_keep_their_proposals(checkpoint, tmp_path):
    export_guest(checkpoint, tmp_path, in_float=True)
    drafts, guest = [draft(MEMBERS, name) for name in TESTS], Guest(MEMBERS, Runtime("cpu"), tmp_path)
    alone = [dict(guest.propose(each, [])) for each in drafts]
    guest._model.batch_size = len(drafts)
    guest.read_ahead(drafts)
    guest._model.encoder = None

    assert all(alone)
    assert [dict(guest.propose(each, [])) for each in drafts] == [pytest.approx(each, 1e-3) for each in alone]


def test_the_gpus_default_proposes_only_where_cuda_works(exported):
    assert project_with(str(exported), has_cuda=False).guest is None
    assert project_with(str(exported), has_cuda=True).guest.propose(draft(MEMBERS, "BTest"), [])


def test_a_model_that_cannot_be_had_is_a_note_unless_it_was_named(monkeypatch):
    refusal = [sys.executable, "-c", "raise SystemExit('testhint-export: the hub is down. Try later.')"]
    monkeypatch.setenv("TESTHINT_EXPORTER", shlex.join(refusal))
    by_default = project_with("some/model", has_cuda=True)

    assert (by_default.guest, by_default.ledger.skipped) == (None, ())
    assert by_default.ledger.notes == [
        "some/model, the default on a GPU, was left out: the hub is down. Try later. Or do without this model."
    ]
    with pytest.raises(UsageProblem, match="the hub is down"):
        _ = project_with("some/model", has_cuda=True, model="other/model").guest
