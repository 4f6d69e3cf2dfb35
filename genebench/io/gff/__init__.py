"""GFF3, GTF and GFF2: one reader for every dialect."""
