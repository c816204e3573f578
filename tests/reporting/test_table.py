import pandas as pd

from lidc_cad.papers.zinovev2012.leaf_example import leaf_predictions
from lidc_cad.papers.zinovev2012.score_tables import leaf_example_table
from lidc_cad.reporting.table import Table, number


def test_table_2_is_the_papers():
    predictions = leaf_example_table(leaf_predictions()).data.set_index("row").round(2)
    assert predictions.loc["tdt predicts"].tolist() == [0.67, 0.33, 0, 0, 0]
    assert predictions.loc["bdt predicts"].tolist() == [0.58, 0.33, 0.08, 0, 0]


def test_text_stays_text():
    frame = pd.DataFrame({"name": ["<b>a|b</b>\n\\input{x} 5% _x_ a_b"]})
    table = Table("Caption", frame, frame)
    assert r"\<b>a\|b\</b> \\input{x} 5% \_x\_ a_b" in table.markdown()
    assert r"\textbackslash{}input\{x\} 5\% \_x\_ a\_b" in table.latex()


def test_numbers():
    assert number(62.94, "aucdt") == "62.9"
    assert number(-0.0001, "rps", signed=True) == "+0.000"
    assert number(float("nan"), "rps") == "-"
