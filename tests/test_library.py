"""Label arrays: the library, label files, and Weights & Biases."""

import io
import json
import logging
import math
import pickle
import random
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from generators import random_pair
from helpers import EXAMPLE, REFERENCE, cli, read_tsv, shell, snapshot, write
from hypothesis import given, settings
from hypothesis import strategies as st

from genebench import EvalMetrics, Evaluator, InputError, LabelConfig, evaluate, evaluate_predictors, phase_drift
from genebench.io.label_files import LabelFile
from genebench.reports.files.schema import results_schema

LABELS = LabelConfig(background=0, cds=1, intron=2, ignore=-100)
GENE = [0, 1, 1, 1, 2, 2, 1, 1, 1, 0]


def scored(ref, pred, labels=LABELS, **options):
    return evaluate_predictors(ref, {"model": pred}, labels, **options).to_dict()


@settings(max_examples=40)
@given(st.integers())
def test_any_split_into_batches_and_workers_gives_one_calls_numbers(seed):
    rng = random.Random(seed)
    pairs = [random_pair(rng, [0, 1, 2]) for _ in range(rng.randrange(12))]
    cuts = sorted(rng.choices(range(len(pairs) + 1), k=5))
    batches = [pairs[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    workers = [Evaluator(LABELS, windows=False) for _ in range(3)]
    for i, batch in enumerate(batches):
        workers[i // 2].add([ref for ref, _ in batch], [pred for _, pred in batch])
    for other in workers[1:]:
        workers[0].merge(pickle.loads(pickle.dumps(other)))
    whole = scored([ref for ref, _ in pairs], [pred for _, pred in pairs], windows=False)
    assert workers[0].result().to_dict() == whole
    jsonschema.validate(whole, results_schema())


def test_a_batch_that_raises_and_later_batches_change_nothing():
    evaluator = Evaluator(LABELS)
    evaluator.add([GENE], [GENE])
    result = evaluator.result()
    with pytest.raises(ValueError, match="array 1"):
        evaluator.add([GENE, GENE], [GENE, [7] * 10])
    assert evaluator.result().to_dict() == result.to_dict() == scored([GENE], [GENE])
    evaluator.add([GENE], [GENE])
    result.write("out", plots=False)
    assert len(read_tsv("out/pairs.tsv")) == 1
    with pytest.raises(ValueError, match="cannot be merged"):
        evaluator.merge(Evaluator(LABELS, ["indel"]))


def test_an_evaluator_does_not_keep_the_arrays():
    evaluator = Evaluator(LABELS)
    evaluator.add(*[np.repeat([GENE], 100_000, axis=1)] * 2)
    assert len(pickle.dumps(evaluator)) < 100_000


def test_arrays_come_in_any_form():
    expected = scored([GENE], [GENE])
    for form in (np.array([GENE], dtype=float), np.array([GENE], dtype=np.uint8), (tuple(GENE),), iter([GENE])):
        assert scored([GENE], form) == expected
    assert scored({"a": GENE, "b": [0]}, {"b": [0], "a": GENE}) == scored([GENE, [0]], [GENE, [0]])


def test_padding_is_left_out_whatever_it_holds():
    expected = scored([GENE], [GENE])
    assert scored([[*GENE, -100, -100]], [[*GENE, 1, 99]]) == expected
    assert scored([[*GENE, 5, 5]], [[*GENE, 1, math.nan]], masks=[[False] * 10 + [True] * 2]) == expected


@pytest.mark.parametrize(
    ("ref", "pred", "message"),
    [
        ([GENE, GENE], [GENE, GENE[1:]], "array 1 has length 9 in model, but 10"),
        ([GENE], [GENE, GENE], "model has 2 arrays"),
        ([GENE], [[*GENE[:9], 0.5]], "array 0 of model holds 0.5 at index 9"),
        ([GENE], [[-100] * 10], "holds -100"),
        ({"a": GENE}, {"b": GENE}, "'a'"),
        (GENE, GENE, "1-D arrays"),
        (np.zeros((1, 10)), np.zeros((1, 10, 3)), r"shape \(10, 3\)"),
        ([GENE], [list("aaaaaaaaaa")], "numbers"),
    ],
)
def test_bad_arrays(ref, pred, message):
    with pytest.raises(ValueError, match=message):
        scored(ref, pred)


@pytest.mark.parametrize(
    "labels",
    [
        {"background": 0, "cds": 0},
        {"background": 0},
        {"background": 0, "cds": 1, "exon": 2},
        {"background": 0, "exon": 1, "evaluation_scope": "cds"},
        {"background": 0, "cds": "1"},
    ],
)
def test_bad_labels(labels):
    with pytest.raises(ValueError, match=r"label|cds"):
        LabelConfig(**labels)


@pytest.mark.parametrize("labels", [{"exon": 1}, {"cds": 1, "evaluation_scope": "transcript_exon"}])
def test_drift_is_refused_before_any_work(labels):
    with pytest.raises(ValueError, match="scope cds"):
        scored(None, None, LabelConfig(background=0, **labels), metrics=[EvalMetrics.PHASE_DRIFT])


def test_phase_drift_of_one_pair():
    found = phase_drift([False, True, True, True, False], np.ones(5, dtype=bool))
    assert found.pop("frames").tolist() == [math.inf, 1, 1, 1, math.inf]
    assert found == {"n_skipped_no_overlap": 0, "n_skipped_short": 0, "n_skipped_non_divisible": 0}
    assert phase_drift([], [])["n_skipped_no_overlap"] == 1


def test_frames_have_a_limit_and_the_totals_do_not():
    path = write("r", "c|x|CDS|1|300000000|.|+|.|ID=a\n")
    result = evaluate(path, path)
    assert result.scalars()["phase_drift/shift_0_percent"] == 100
    with pytest.raises(ValueError, match="limit"):
        result.per_sequence()[0]


def test_one_warning_per_run(caplog):
    with caplog.at_level(logging.WARNING):
        evaluate_predictors({"x": [1] * 4, "y": [1] * 5}, {name: {"x": [1] * 4, "y": [1] * 5} for name in "ab"}, LABELS)
    (record,) = caplog.records
    assert "2 pairs of a, 2 pairs of b" in record.message
    assert "'x'" in record.message


def test_missing_stop_codons_are_noted_and_not_added():
    entry = scored([[1] * 9] * 5, [[1] * 6 + [0] * 3] * 5)["predictions"]["model"]
    assert [note["code"] for note in entry["notes"]] == ["stop_codons_differ"]
    assert entry["nucleotide_classification"]["fn"] == 15


def test_scalars_keep_their_keys_when_nothing_was_scored():
    full = evaluate_predictors([GENE, [0]], {"m": [GENE, [0]]}, LABELS).scalars()
    assert Evaluator(LABELS).result().scalars() == dict.fromkeys(full)
    assert (full["length_emd/mean"], full["length_emd/mae"], full["phase_drift/scored_share"]) == (0, 0, 0.5)


def test_logging_to_the_real_wandb_client(tmp_path):
    script = f"""
import json, wandb, genebench
labels = genebench.LabelConfig(background=0, cds=1, intron=2)
result = genebench.evaluate_predictors([{GENE}], {{"m": [{GENE}]}}, labels)
with wandb.init(mode="offline") as run:
    result.log_to_wandb(run, step=3, prefix="val/")
    run.log({{}}, commit=True)
    print(json.dumps([run.summary["_step"], run.summary["val/phase_drift/shift_0_percent"]]))
"""
    env = {f"WANDB_{name}": str(tmp_path) for name in ("DIR", "CACHE_DIR", "CONFIG_DIR", "DATA_DIR")}
    done = shell([sys.executable, "-c", script], env=env | {"WANDB_ERROR_REPORTING": "false"})
    assert json.loads(done.stdout) == [3, 100]
    assert len(list(tmp_path.glob("wandb/offline-run-*/files/media/images/**/*.png"))) == 4


MINUS_GENE = """\
c|x|exon|1|8|.|-|.|Parent=t
c|x|CDS|6|8|.|-|.|Parent=t
c|x|CDS|13|15|.|-|.|Parent=t
c|x|exon|13|16|.|-|.|Parent=t
c|x|exon|19|20|.|-|.|Parent=t
c|x|exon|1|4|.|+|.|Parent=noncoding
"""


def test_labels_run_from_5_prime_to_3_prime():
    genome = write("genome.fa", ">c\nGGTTATTTCTACCATGAACC\n")
    done = cli("labels", write("a.gff", MINUS_GENE), "-o", "a.npz", "--genome", genome)
    assert "left out 1 transcript with no CDS" in done.stderr
    with np.load("a.npz") as arrays:
        assert "".join(map(str, arrays["t"])) == "11331222333322222244"
        assert arrays["__bases__/t"].tobytes() == b"GGTTCATGGTAGAAATAACC"
    cli("labels", "a.gff", "-o", "a.npz", "--mode", "exon_intron")
    with np.load("a.npz") as arrays:
        assert {key: "".join(map(str, arrays[key])) for key in ("t", "noncoding")} == {
            "t": "11221111222211111111",
            "noncoding": "1111",
        }


def test_repeated_and_reserved_ids_get_keys_of_their_own():
    rows = [
        f"{sequence}|x|CDS|1|3|.|+|.|Parent={own}\n"
        for sequence, own in (("a", "t"), ("b", "t"), ("a", "__labels__"), ("a", "file"))
    ]
    cli("labels", write("a.gff", rows), "-o", "a.npz")
    with np.load("a.npz") as arrays:
        assert set(arrays) == {"__labels__", "a:1-3+:t", "b:1-3+:t", "a:1-3+:__labels__", "file"}
    assert "limit" in cli("labels", write("b.gff", "c|x|CDS|1|100000001|.|+|.|ID=a\n"), "-o", "b.npz", exit=1).stderr
    assert not Path("b.npz").exists()


def test_a_models_output_is_scored_without_labels():
    for name in ("gt.npz", "again.npz"):
        cli("labels", REFERENCE, "-o", name, "--genome", EXAMPLE / "genome.fa.gz")
    assert Path("gt.npz").read_bytes() == Path("again.npz").read_bytes()
    with np.load("gt.npz") as arrays:
        np.savez("model.npz", **{key: arrays[key] for key in reversed(list(arrays)) if not key.startswith("__")})
    document = json.loads(shell("cat model.npz | genebench eval gt.npz model=- --json").stdout)
    assert document["predictions"]["model"]["structural_coherence"]["exon_chain"]["exact"] == 14
    assert "accuracy" not in document["predictions"]["model"]


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["u1", ">i4", "f2"])
def test_each_npy_format_is_read_and_a_short_array_is_refused(version, dtype):
    values, content = np.array([10, 123, 0, 10], dtype=dtype), io.BytesIO()
    np.lib.format.write_array(content, values, version)
    with zipfile.ZipFile("a.npz", "w") as archive:
        archive.writestr("whole.npy", content.getvalue())
        archive.writestr("short.npy", content.getvalue()[:-1])
        archive.writestr("text.npy", "no array")
    with closing(LabelFile("a.npz")) as file:
        assert file["whole"].tolist() == values.tolist()
        for key in ("short", "text"):
            with pytest.raises(InputError, match=f"'{key}' is corrupt"):
                file[key]


def test_arrays_of_one_size_in_bytes_keep_their_own_types_and_values():
    arrays = {"a": np.uint8([1, 2, 3, 4]), "b": np.uint8([4, 3, 2, 1]), "c": np.int16([7, 300]), "d": np.int8([-1] * 4)}
    np.savez("a.npz", **arrays, large=np.arange(200_000))
    with closing(LabelFile("a.npz")) as file:
        assert {key: file[key].tolist() for key in arrays} == {key: array.tolist() for key, array in arrays.items()}
        assert file["large"].tolist() == list(range(200_000))


class _Bomb:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_bad_label_files():
    np.savez("gt.npz", a=GENE, b=GENE)
    np.savez("fewer.npz", a=GENE)
    np.savez("pickled.npz", a=np.array([_Bomb()]), b=GENE)
    write("cut.npz", Path("gt.npz").read_bytes()[:100])
    before = snapshot(".")
    for name, message in (("fewer", "'b'"), ("pickled", "pickled objects"), ("cut", "truncated")):
        assert message in cli("eval", "gt.npz", f"{name}.npz", "--labels", "background=0,cds=1,intron=2", exit=1).stderr
    assert "--labels" in cli("eval", "gt.npz", "gt.npz", exit=2).stderr
    assert "--region" in cli("eval", "gt.npz", "gt.npz", "--region", "chr1", exit=2).stderr
    assert snapshot(".") == before
