"""Each metric group, base by base, as docs/metrics.md words it. A pair is two lists of label names."""

import math
import statistics
from collections import Counter
from itertools import groupby, pairwise

import numpy as np
from scipy.stats import wasserstein_distance

EXONIC = {"exon", "cds", "utr", "five_prime_utr", "three_prime_utr"}
INTRONIC = {"intron", "donor", "acceptor"}


def runs(values):
    """(value, first, last) for each maximal run."""
    found, start = [], 0
    for value, run in groupby(values):
        found.append((value, start, start + (n := len(list(run))) - 1))
        start += n
    return found


def segments(labels):
    return [(a, b) for inside, a, b in runs(label in EXONIC for label in labels) if inside]


def positions(labels):
    return {i for i, label in enumerate(labels) if label in EXONIC}


def gaps(chain):
    return [(before[1] + 1, after[0] - 1) for before, after in pairwise(chain)]


def overlap(a, b):
    return max(0, min(a[1], b[1]) - max(a[0], b[0]) + 1)


def ratio(a, b):
    return a / b if b else None


def summary(values):
    n = len(values)
    sem = statistics.stdev(values) / math.sqrt(n) if n > 1 else None
    return {"n": n, "mean": ratio(sum(values), n), "mae": ratio(sum(map(abs, values)), n), "sem": sem}


def tally(values):
    return dict(Counter(map(str, values)))


def rates(counts):
    result = {key: sum(row[i] for row in counts) for i, key in enumerate(("tp", "fp", "fn"))}
    forms = {
        "recall": [(tp, tp + fn) for tp, _, fn in counts],
        "precision": [(tp, tp + fp) for tp, fp, _ in counts],
        "f1": [(2 * tp, 2 * tp + fp + fn) for tp, fp, fn in counts],
    }
    for name, parts in forms.items():
        parts = [(a, b) for a, b in parts if b]
        n, total = len(parts), sum(b for _, b in parts)
        result[name] = pooled = ratio(sum(a for a, _ in parts), total)
        result[f"{name}_macro"] = ratio(sum(a / b for a, b in parts), n)
        spread = sum((a - pooled * b) ** 2 for a, b in parts)
        result[f"{name}_se"] = math.sqrt(n / (n - 1) * spread) / total if n > 1 else None
    return result


def frames(ref, pred):
    """The reason to skip the pair, and the drift at each position."""
    n_ref, n_pred = ref.count("cds"), pred.count("cds")
    if not n_ref or not n_pred:
        return "no_overlap", []
    if n_pred < 3:
        return "short", []
    if n_ref % 3:
        return "non_divisible", []
    return None, [
        (pred[: i + 1].count("cds") - ref[: i + 1].count("cds")) % 3 if ref[i] == pred[i] == "cds" else math.inf
        for i in range(len(ref))
    ]


def phase_drift(pairs):
    found = [frames(*pair) for pair in pairs]
    counts = [sum(values.count(drift) for _, values in found) for drift in range(3)]
    skips = Counter(skip for skip, _ in found)
    boundary = [length for pair in pairs for _, event, length in indels(*pair) if "prime" in event]
    return {
        "shift_counts": counts,
        "shift_percent": [ratio(100 * count, sum(counts)) for count in counts],
        "n_scored": skips[None],
        "n_with_drift": sum(1 in values or 2 in values for _, values in found),
        **{f"n_skipped_{reason}": skips[reason] for reason in ("no_overlap", "short", "non_divisible")},
        "boundary_indel_total": len(boundary),
        "boundary_indel_in_frame": sum(length % 3 == 0 for length in boundary),
    }


def diagnostic_depth(pairs):
    lengths = [[[b - a + 1 for a, b in segments(side)] for side in pair] for pair in pairs]
    distances = [float(wasserstein_distance(ref, pred)) for ref, pred in lengths if ref and pred]
    fn, fp = [0] * 100, [0] * 100
    paired = {key: [0] * 100 for key in ("fn", "reference", "span")}
    for ref, pred in ((positions(ref), positions(pred)) for ref, pred in pairs):
        span = range(min(ref), max(ref) + 1) if ref else []
        for offset, i in enumerate(span):
            k = 100 * offset // len(span)
            fn[k] += i in ref and i not in pred
            fp[k] += i in pred and i not in ref
            if pred:
                paired["fn"][k] += i in ref and i not in pred
                paired["reference"][k] += i in ref
                paired["span"][k] += 1
    quantiles = {
        key: float(np.percentile(distances, q)) if distances else None for key, q in (("median", 50), ("p90", 90))
    }
    return {
        "gt_segment_lengths": [n for ref, _ in lengths for n in ref],
        "pred_segment_lengths": [n for _, pred in lengths for n in pred],
        "length_emd": summary(distances) | quantiles,
        "n_emd_undefined": len(pairs) - len(distances),
        "position_bias_histogram_fn": fn,
        "position_bias_histogram_fp": fp,
        "position_bias_paired": paired,
    }


def segment_type(labels, position):
    a, b = next(s for s in segments(labels) if s[0] <= position <= s[1])
    before, after = a > 0 and labels[a - 1] in INTRONIC, b + 1 < len(labels) and labels[b + 1] in INTRONIC
    return "internal" if before and after else "last" if before else "first" if after else "single"


def indels(ref, pred):
    shared = positions(ref) & positions(pred)
    for (in_ref, in_pred), a, b in runs((r in EXONIC, p in EXONIC) for r, p in zip(ref, pred, strict=True)):
        anchors = a - 1 in shared, b + 1 in shared
        if in_ref and not in_pred:
            names = {
                (0, 1): "5_prime_deletions",
                (1, 0): "3_prime_deletions",
                (1, 1): "split",
                (0, 0): "whole_deletions",
            }
            yield segment_type(ref, a), names[anchors], b - a + 1
        elif in_pred and not in_ref:
            if all(anchors):
                yield "internal", "joined", b - a + 1
            elif anchors[0]:
                yield segment_type(ref, a - 1), "3_prime_extensions", b - a + 1
            elif anchors[1]:
                yield segment_type(ref, b + 1), "5_prime_extensions", b - a + 1
            else:
                yield segment_type(pred, a), "whole_insertions", b - a + 1


def indel(pairs):
    found = [event for pair in pairs for event in indels(*pair)]
    types = ("first", "internal", "last", "single")
    events = [f"{end}_prime_{kind}" for end in (5, 3) for kind in ("extensions", "deletions")]
    events += ["joined", "split", "whole_insertions", "whole_deletions"]
    exons = Counter(segment_type(ref, a) for ref, _ in pairs for a, _ in segments(ref))
    return {
        "counts": {t: {e: sum(x[:2] == (t, e) for x in found) for e in events} for t in types},
        "lengths": {e: tally(length for _, event, length in found if event == e) for e in events},
        "reference_exons": {t: exons[t] for t in types},
    }


def nucleotide_classification(pairs):
    sets = [(positions(ref), positions(pred), len(ref)) for ref, pred in pairs]
    return rates([(len(r & p), len(p - r), len(r - p)) for r, p, _ in sets]) | {
        "tn": sum(n - len(r | p) for r, p, n in sets)
    }


def matches(ref, pred):
    found = []
    for _, r, p in sorted((-overlap(r, p), r, p) for r in segments(ref) for p in segments(pred) if overlap(r, p)):
        if all(r != taken_r and p != taken_p for taken_r, taken_p in found):
            found.append((r, p))
    return found


def region_discovery(pairs):
    tiers = {
        "overlap": lambda r, p: True,
        "inside": lambda r, p: r[0] <= p[0] and p[1] <= r[1],
        "covering": lambda r, p: p[0] <= r[0] and r[1] <= p[1],
        "exact": lambda r, p: r == p,
    }
    result = {}
    for tier, is_hit in tiers.items():
        hits = [(sum(is_hit(*m) for m in matches(ref, pred)), ref, pred) for ref, pred in pairs]
        result[tier] = rates([(tp, len(segments(pred)) - tp, len(segments(ref)) - tp) for tp, ref, pred in hits])
    return result


def boundary_exactness(pairs):
    found = [match for pair in pairs for match in matches(*pair)]
    offsets = [(p[0] - r[0], p[1] - r[1]) for r, p in found]
    clipped = Counter((max(-10, min(10, a)), max(-10, min(10, b))) for a, b in offsets)
    wrong = Counter((a != 0) + (b != 0) for a, b in offsets)
    n = sum(len(segments(ref)) for ref, _ in pairs)
    return {
        "iou": summary([overlap(r, p) / (max(r[1], p[1]) - min(r[0], p[0]) + 1) for r, p in found]),
        "n_exact": wrong[0],
        "n_one_sided": wrong[1],
        "n_two_sided": wrong[2],
        "offset_matrix": [[clipped[a, b] for b in range(-10, 11)] for a in range(-10, 11)],
        "recall_within": [
            [ratio(sum(abs(a) <= i and abs(b) <= j for a, b in offsets), n) for j in range(11)] for i in range(11)
        ],
    }


def match_class(ref, pred):
    aligned = len(ref) == len(pred) and all(overlap(r, p) for r, p in zip(ref, pred, strict=True))
    return {
        "missed": not pred,
        "exact": ref == pred,
        "boundary_shift_internal": aligned and (ref[0][0], ref[-1][1]) == (pred[0][0], pred[-1][1]),
        "boundary_shift_terminal": aligned,
        "missing_segments": set(pred) < set(ref),
        "extra_segments": set(pred) > set(ref),
        "partial_overlap": bool(set(ref) & set(pred)),
        "substitution": any(overlap(r, p) for r in ref for p in pred),
        "no_overlap": True,
    }


def relations(lists):
    sets = [(set(ref), set(pred)) for ref, pred in lists if ref]
    return {
        "n": len(sets),
        "exact": sum(r == p for r, p in sets),
        "subset": sum(bool(p) and p <= r for r, p in sets),
        "superset": sum(p >= r for r, p in sets),
    }


def structural_coherence(pairs):
    chains = [(segments(ref), segments(pred)) for ref, pred in pairs if segments(ref)]
    classes = dict.fromkeys(match_class([(0, 0)], []), 0)
    sites = dict.fromkeys(("both", "donor_only", "acceptor_only", "neither"), 0)
    terminal, internal = [], []
    for ref, pred in chains:
        name = next(name for name, holds in match_class(ref, pred).items() if holds)
        classes[name] += 1
        if name.startswith("boundary_shift"):
            moves = [p[i] - r[i] for r, p in zip(ref, pred, strict=True) for i in (0, 1)]
            terminal += filter(None, [moves[0], moves[-1]])
            internal += filter(None, moves[1:-1])
        for donor, acceptor in gaps(ref):
            found = any(donor == a for a, _ in gaps(pred)), any(acceptor == b for _, b in gaps(pred))
            sites[{(1, 1): "both", (1, 0): "donor_only", (0, 1): "acceptor_only", (0, 0): "neither"}[found]] += 1
    return {
        "match_classes": classes,
        "exon_chain": relations(chains),
        "intron_chain": relations((gaps(ref), gaps(pred)) for ref, pred in chains),
        "false_exons": summary([len(set(pred) - set(ref)) for ref, pred in chains]),
        "segment_count_delta": summary([len(pred) - len(ref) for ref, pred in chains]),
        "boundary_shifts": {"terminal": tally(terminal), "internal": tally(internal)},
        "splice_sites": sites,
    }


def state_transitions(pairs):
    result = {key: {} for key in ("at_reference_changes", "late_catchup", "premature", "spurious", "stable_steps")}

    def count(*path):
        table = result
        for key in path[:-1]:
            table = table.setdefault(key, {})
        table[path[-1]] = table.get(path[-1], 0) + 1

    for ref, pred in pairs:
        for label, a, b in runs(ref):
            before, after = ref[a - 1] if a else None, ref[b + 1] if b + 1 < len(ref) else None
            if before and pred[a - 1] == before:
                count("at_reference_changes", before, label, pred[a])
            elif before and pred[a - 1] != pred[a]:
                count("spurious", before, pred[a - 1], pred[a])
            changes = [i for i in range(a + 1, b + 1) if pred[i] != pred[i - 1]]
            for i in changes:
                step = pred[i - 1], pred[i]
                is_late, is_early = (
                    i == changes[0] and step == (before, label),
                    i == changes[-1] and step == (label, after),
                )
                count("late_catchup" if is_late else "premature" if is_early else "spurious", label, *step)
            for _ in range(a, b):
                count("stable_steps", label)
    return result


def all_groups(pairs, scope):
    groups = [diagnostic_depth, indel, nucleotide_classification, region_discovery, boundary_exactness]
    groups += [structural_coherence, state_transitions, *([phase_drift] if scope == "cds" else [])]
    return {group.__name__: group(pairs) for group in groups}
