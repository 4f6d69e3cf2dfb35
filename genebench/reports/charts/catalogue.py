from genebench.options import ChartFormat
from genebench.reports.charts import headline
from genebench.reports.charts.canvas import house_style


def draw_headline_charts(document):
    with house_style():
        return {
            f"{n}.png": getattr(headline, n)(document).save(ChartFormat.PNG)
            for n in ("phase_drift", "length_emd", "position_bias")
            if n != "phase_drift" or n in document["settings"]["metrics"]
        }
