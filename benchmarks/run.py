"""Time genebench beside the peers that are on PATH: gffcompare and gene-benchmark.

Rows on real data need the folder named in GENEBENCH_CORPUS. Rows whose peer or data is missing say so.
"""

import argparse
import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from timing import Cost, median_costs, print_head, print_row, run

HERE = Path(__file__).resolve().parent
CORPUS = Path(os.environ.get("GENEBENCH_CORPUS", "no-corpus")).resolve()
GFFCOMPARE_DEFAULTS = "gffcompare -T -o peer -r"
GFFCOMPARE = "gffcompare --strict-match -e 0 -T -o peer -r"
FIRST_GENE = "GENE00000000001"
PEER_CONFIG = """\
annotation_mode: UTR_CDS_INTRON
evaluation_scope: cds
background_label: 1
cds_label: 2
intron_label: 3
five_prime_utr_label: 4
three_prime_utr_label: 5
"""


class Bench:
    def __init__(self, folder: Path, seed: int, repeats: int) -> None:
        self.folder, self.seed, self.repeats = folder / f"seed-{seed}", seed, repeats
        self.folder.mkdir(parents=True, exist_ok=True)

    def files(self, *names: str) -> str:
        """Make the inputs that are not there yet."""
        for name in names:
            if not (self.folder / name).exists():
                maker = shlex.join([sys.executable, str(HERE / "inputs.py"), name, str(self.seed)])
                run(f"gzip -k {self.files(name[:-3])}" if name.endswith(".gz") else maker, self.folder)
        return " ".join(names)

    def pair(self, workload: str, suffix: str = "") -> str:
        return self.files(f"{workload}.ref.gff3{suffix}", f"{workload}.pred.gtf{suffix}")

    def race(self, ours: dict[str, str], peers: dict[str, str], tool: str = "gffcompare") -> None:
        peers = peers if shutil.which(tool) else {}
        costs = median_costs([*ours.values(), *peers.values()], self.folder, self.repeats)
        for work, cost in zip(ours, costs, strict=False):
            for peer, theirs in zip(peers, costs[len(ours) :], strict=True):
                print_row(work, *_cells(cost), peer, *_cells(theirs), f"{theirs.seconds / cost.seconds:.2f}x")
            if not peers:
                print_row(work, *_cells(cost), f"{tool} is not on PATH", "", "", "")

    def alone(self, work: str, command: str, repeats: int | None = None) -> None:
        print_row(work, *_cells(median_costs([command], self.folder, repeats or self.repeats)[0]))


def _cells(cost: Cost) -> tuple[str, str]:
    return f"{cost.seconds:.2f}", f"{cost.megabytes:,.0f}"


def _output(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return done.stdout.strip() or done.stderr.strip()


def targets(bench: Bench) -> None:
    """The ratios that the project holds itself to. Those in which both tools score the same rows come first."""
    print_head("Work", "s", "MB", "Peer", "s", "MB", "Faster by")
    for name in ("human", "wheat"):
        pair = bench.pair(name)
        ours = {f"`{name}`, exons": f"genebench eval {pair} --scope transcript_exon"}
        bench.race(ours, {"gffcompare's defaults": f"{GFFCOMPARE_DEFAULTS} {pair}"})
    for name in ("human", "wheat"):
        pair = bench.pair(name)
        cut = "; ".join(f"grep $'\\tCDS\\t' {path} > cds.{path}" for path in pair.split())
        peers = {
            "`grep` for CDS, gffcompare": f"{cut}; {GFFCOMPARE} cds.{pair.replace(' ', ' cds.')}",
            "gffcompare, which scores exons": f"{GFFCOMPARE} {pair}",
        }
        bench.race({f"`{name}`": f"genebench eval {pair}"}, peers)
    _race_in_memory(bench)

    def unzipped(pair: str) -> dict[str, str]:
        ref, pred = shlex.split(pair)
        unzip = f"zcat {shlex.quote(ref)} > unzipped.ref; zcat {shlex.quote(pred)} > unzipped.pred"
        return {"`zcat`, gffcompare": f"{unzip}; {GFFCOMPARE} unzipped.ref unzipped.pred"}

    pair = bench.pair("human", ".gz")
    bench.race({"`human`, gzipped": f"genebench eval {pair}"}, unzipped(pair))

    def both_ways(work: str, pair: str, peer_pair: str) -> None:
        ours = {f"{work}, `--json`": f"genebench eval --json {pair}", work: f"genebench eval {pair}"}
        bench.race(ours, {"gffcompare": f"{GFFCOMPARE} {peer_pair}"})

    for name in ("fly", "draft", "small"):
        both_ways(f"`{name}`", bench.pair(name), bench.pair(name))
    flybase = CORPUS / "pairs/fly_2R/whole_genome.gtf.gz"
    if flybase.exists():
        run(f"zcat {shlex.quote(str(flybase))} > flybase.gtf", bench.folder)
        both_ways("FlyBase against itself", shlex.join([str(flybase)] * 2), "flybase.gtf flybase.gtf")

    (bench.folder / "peer.yaml").write_text(PEER_CONFIG)
    ref, pred = bench.pair("fly").split()
    groups = " ".join(f"--metrics {group}" for group in ("phase_drift", "diagnostic_depth", "indel"))
    peer = f"gene-benchmark run --gt {ref} --pred {pred} --config peer.yaml --gt-feature-role CDS:cds {groups}"
    bench.race({"`fly`, `--json`": f"genebench eval --json {ref} {pred}"}, {"gene-benchmark": peer}, "gene-benchmark")

    for name in ("augustus", "segmentnt") if (CORPUS / "arrays").exists() else ():
        _race_on_arrays(name)
    starts = {f"`{option}`": f"genebench {option}" for option in ("--version", "--help")}
    bench.race(starts, {"`import typer`": f"{shlex.quote(sys.executable)} -c 'import typer'"}, "genebench")
    if not CORPUS.exists():
        print("\nGENEBENCH_CORPUS names no folder, so the rows on real data are left out.")


def _race_in_memory(bench: Bench) -> None:
    """Each tool starts from a reference that was prepared for it."""
    ref, pred = bench.pair("human").split()
    ours = float(_output(sys.executable, HERE / "in_memory.py", bench.folder / ref, bench.folder / pred))
    cells = ["gffcompare is not on PATH", "", "", ""]
    if shutil.which("gffcompare"):
        (theirs,) = median_costs([f"{GFFCOMPARE} cds.{ref} cds.{pred}"], bench.folder, bench.repeats)
        cells = ["gffcompare on files cut to CDS", *_cells(theirs), f"{theirs.seconds / ours:.2f}x"]
    print_row("`human`, `evaluate` after `read_annotation`", f"{ours:.2f}", "", *cells)


def _race_on_arrays(name: str) -> None:
    paths = CORPUS / "arrays/ground_truth.npz", CORPUS / f"arrays/{name}.npz"
    ours = float(_output(sys.executable, HERE / "arrays.py", "genebench", *paths))
    cells = ["gene-benchmark is not on PATH", "", "", ""]
    if peer := shutil.which("gene-benchmark"):
        theirs = float(_output(Path(peer).resolve().parent / "python", HERE / "arrays.py", "peer", *paths))
        cells = ["`benchmark_from_arrays`", f"{theirs:.2f}", "", f"{theirs / ours:.2f}x"]
    print_row(f"`evaluate_predictors`, {name}", f"{ours:.3f}", "", *cells)


def dialects(bench: Bench) -> None:
    """Real producers' attributes, which are longer and more varied than the workloads'."""
    if not CORPUS.exists():
        print("\nGENEBENCH_CORPUS names no folder, so the real dialects are left out.")
        return
    print_head("Work", "s", "MB", "Peer", "s", "MB", "Faster by")
    files = {
        "GENCODE's GFF3": "gencode.repeated.gff3",
        "GENCODE's GTF": "gencode.repeated.gtf",
        "RefSeq's GFF3": "refseq.repeated.gff3",
        "Ensembl's GFF3": "ensembl.repeated.gff3",
        "BRAKER's GTF": "braker.repeated.gtf",
    }
    for work, name in files.items():
        pair = bench.files(name, name)
        ours = {f"{work}, exons": f"genebench eval {pair} --scope transcript_exon"}
        bench.race(ours, {"gffcompare's defaults": f"{GFFCOMPARE_DEFAULTS} {pair}"})


def width(bench: Bench) -> None:
    """Other shapes of input, and other options."""
    print_head("Work", "s", "MB")
    wheat, fly = bench.pair("wheat"), bench.pair("fly")
    (ref, pred), (fly_ref, fly_pred) = wheat.split(), fly.split()
    human, dense = bench.pair("human").split()[0], bench.files("a.dense.gtf", "b.dense.gtf")
    evaluations = {
        "`wheat`": wheat,
        "`wheat`, a GTF reference": f"{bench.files('wheat.ref.gtf')} {pred}",
        "`wheat`, shuffled rows": bench.files("wheat.shuffled.gff3", "wheat.shuffled.gtf"),
        "`wheat`, the reference from a pipe": f"- {pred} < <(cat {ref})",
        "`wheat`, `--pairing transcript`": f"{wheat} --pairing transcript",
        "`wheat`, `--threads 1`": f"{wheat} --threads 1",
        "`wheat`, `--region` with 100,000 intervals": f"{wheat} --region {bench.files('wheat.bed')}",
        "`wheat`, `--exclude` with 100,000 intervals": f"{wheat} --exclude wheat.bed",
        "`wheat`, a plain `--genome` of 2.7 Gb": f"{wheat} --genome {bench.files('wheat.fa')}",
        "`human` against itself": f"{human} {human}",
        "`human`, `--where tag=basic`": f"{bench.pair('human')} --where tag=basic",
        "one locus, 2,000 isoforms a side": dense,
        "the same, `--pairing transcript`": f"{dense} --pairing transcript",
        "`fly`, ten predictions": f"{fly_ref} {_copies(fly_pred, 10)}",
    }
    for work, arguments in evaluations.items():
        bench.alone(work, f"genebench eval {arguments}")
    bench.alone("`wheat` ten times over", f"genebench eval {bench.pair('wheat10')}", repeats=1)


def commands(bench: Bench) -> None:
    """The commands other than `eval`, on a small input and a large one."""
    print_head("Command", "`small`: s", "MB", "`wheat`: s", "MB")
    for name in ("small", "wheat"):
        run(f"genebench eval {bench.pair(name)} -o {name}-scores", bench.folder)
    for command in (
        "report X-scores",
        f"show X-scores {FIRST_GENE}",
        "export X-scores -o X-export.tsv",
        "export X-scores -o X-export.gff3",
        "convert X.ref.gff3 -o X-clean.gff3",
    ):
        on_both = [f"genebench {command.replace('X', name)}" for name in ("small", "wheat")]
        small, wheat = median_costs(on_both, bench.folder, bench.repeats)
        print_row(f"`{command.replace('X-', '').replace('X.', '')}`", *_cells(small), *_cells(wheat))

    print_head("Work", "s", "MB")
    draft_ref, draft_pred = bench.pair("draft").split()
    run(f"genebench eval {draft_ref} {_copies(draft_pred, 4)} -o four", bench.folder)
    bench.alone("`report`, `draft` (40,000 genes), four predictions", "genebench report four")
    small_ref, small_pred = bench.pair("small").split()
    run(f"genebench eval {small_ref} {_copies(small_pred, 200)} -o many", bench.folder)
    bench.alone("`report`, `small`, 200 predictions", "genebench report many", repeats=1)
    for i in range(1000):
        (bench.folder / f"runs/{i}").mkdir(parents=True, exist_ok=True)
        shutil.copy(bench.folder / "small-scores/results.json", bench.folder / f"runs/{i}")
    bench.alone("`summarize`, 1,000 folders", "genebench summarize runs/*")


def _copies(prediction: str, n: int) -> str:
    return " ".join(f"p{i}={prediction}" for i in range(n))


def models(bench: Bench) -> None:
    """Label files, and a validation loop."""
    print_head("Work", "s", "MB")
    fly, (ref, pred) = bench.files("fly.ref.gff3"), bench.pair("wheat").split()
    bench.alone("`labels`, `fly`", f"genebench labels {fly} -o fly.npz")
    bench.alone("`labels`, `fly`, `--genome`", f"genebench labels {fly} -o bases.npz --genome {bench.files('fly.fa')}")
    bench.alone("`fly` label file against itself", "genebench eval fly.npz fly.npz")
    bench.alone("the same, 1 base in 20 random", f"genebench eval fly.npz {bench.files('fly.noisy.npz')}")
    bench.alone("`labels --window 21384`, `wheat`", f"genebench labels {ref} --window 21384 -o windows.npz", repeats=1)
    bench.alone("`convert` of those windows", "genebench convert windows.npz -o decoded.gff3", repeats=1)
    for work, which in (("32 transcripts of 10 kb", "add"), ("the same, every base random", "add-noisy")):
        print_row(f"`Evaluator.add`, {work}", f"{float(_output(sys.executable, HERE / 'arrays.py', which)):.4f}", "")

    print_head("200 million positions of `wheat`", "CPU s", "Bare `bincount`: CPU s", "Ratio")
    for work, options in (("labels", []), ("with phase classes", ["--phases"]), ("random labels", ["--random"])):
        printed = _output(sys.executable, HERE / "windows.py", bench.folder / ref, bench.folder / pred, "2e8", *options)
        ours, bare = map(float, printed.split())
        print_row(work, f"{ours:.2f}", f"{bare:.2f}", f"{ours / bare:.2f}")


def workflow(bench: Bench) -> None:
    """The Snakemake workflow, with `small` for every species."""
    print_head("Species", "s", "s per species")
    ref, pred = bench.pair("small").split()
    for n in (10, 30, 100):
        rows = [f"s{i}\t{ref}\tfinder\t{pred}\n" for i in range(n)]
        (bench.folder / "samples.tsv").write_text("".join(["species\treference\tpredictor\tpath\n", *rows]))
        shutil.rmtree(bench.folder / "results", ignore_errors=True)
        snakefile = shlex.quote(str(HERE.parent / "workflow/Snakefile"))
        cost = run(f"snakemake -s {snakefile} --cores 2 --config samples=samples.tsv threads=1", bench.folder)
        print_row(str(n), f"{cost.seconds:.1f}", f"{cost.seconds / n:.2f}")


def main() -> None:
    suites = {suite.__name__: suite for suite in (targets, dialects, width, commands, models, workflow)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(suites)}; by default the first")
    parser.add_argument("--data", type=Path, default=HERE / "data", help="where inputs are kept")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    if unknown := set(args.suites) - suites.keys():
        parser.error(f"no such suite: {', '.join(unknown)}")
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    os.environ["GENEBENCH_CORPUS"] = str(CORPUS)  # Inputs are made in another folder, so the path must be absolute.
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for tool in filter(shutil.which, ("genebench", "gffcompare", "gene-benchmark")):
        print(_output(tool, "--version"))
    bench = Bench(args.data, args.seed, args.repeats)
    for name in args.suites or ["targets"]:
        suites[name](bench)


if __name__ == "__main__":
    main()
