def multiqc_files(document, folder):
    return {}
