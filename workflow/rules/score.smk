rule score:
    input:
        plain_inputs,
    output:
        f"{RESULTS}/scores/{{species}}/results.json",
    log:
        f"{RESULTS}/logs/scores/{{species}}.log",
    wildcard_constraints:
        species="[^/]+",
    params:
        folder=subpath(output[0], parent=True),
        arguments=eval_arguments,
        ages=ages_of_awkward_inputs,
    threads: int(config.get("threads", 2))
    resources:
        mem_mb=memory_mb,
        runtime=lambda wildcards, attempt: 30 * attempt,
    shell:
        "{GENEBENCH:q} eval --threads {threads} --out={params.folder:q} {params.arguments:q} > {log:q} 2>&1"


rule summarize:
    input:
        [f"{RESULTS}/scores/{species}/results.json" for species in SPECIES],
    output:
        table=f"{RESULTS}/summary/summary.tsv",
        chart=f"{RESULTS}/summary/summary.png",
        ranking=f"{RESULTS}/summary/ranking.txt",
    log:
        f"{RESULTS}/logs/summary.log",
    params:
        folder=subpath(output.table, parent=True),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "{GENEBENCH:q} summarize --out={params.folder:q} -- {input:q} > {output.ranking:q} 2> {log:q}"
