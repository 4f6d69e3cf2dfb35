"""Files in: annotations, genomes, regions, label arrays and result folders."""
