# Scores each prediction into a folder of its own, then summarizes. Try: make -j3
GENEBENCH ?= genebench
GATE ?= exon.f1=0.8

PREDICTIONS := $(wildcard chr16/*.gff)
RESULTS := $(PREDICTIONS:chr16/%.gff=scores/%/results.json)

# A run under the gate still writes its files. This makes make remove results.json, and try again.
.DELETE_ON_ERROR:

scores/summary.tsv: $(RESULTS)
	$(GENEBENCH) summarize $^ -o $(@D) --quiet

scores/%/results.json: chr16/refseq.gtf chr16/%.gff
	$(GENEBENCH) eval $^ -o $(@D) --fail-under $(GATE) --threads 1 --quiet
