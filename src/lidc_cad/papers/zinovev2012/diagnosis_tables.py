"""Tables 3, 5, 6 and 7."""

import pandas as pd

from lidc_cad.datasets.lidc.diagnoses import CLASS_OF_CODE, CODE_NAMES
from lidc_cad.papers.zinovev2012.classes import CLASS_OF_RATING, CLASSES, DIAGNOSED
from lidc_cad.papers.zinovev2012.confusion import SOURCES_BY_TABLE, confusion_matrix
from lidc_cad.reporting.table import Table

_TIES = "A tie goes to the lower class, so evenly split readers can count as benign."
_FILTERS = {"radiologists": "readers", "model": "call", "diagnosis": "diagnosis"}  # the report's


def classes_table(diagnosed: pd.DataFrame) -> Table:
    rows = [
        {
            "class": name,
            "ratings": " or ".join(str(r) for r, of in CLASS_OF_RATING.items() if of == name),
            "diagnosis_codes": " or ".join(
                f"{code} ({CODE_NAMES[code]})" for code, of in CLASS_OF_CODE.items() if of == name
            ),
            **{
                f"by_{source}": int((diagnosed[source] == name).sum())
                for source in ("diagnosis", "radiologists", "model")
            },
        }
        for name in CLASSES
    ]
    data = pd.DataFrame(rows)
    shown = data.rename(columns=lambda name: name.replace("_", " ").capitalize())
    note = (
        f"The last three columns count the {len(diagnosed)} nodules with a diagnosis, from the "
        "whole collection and not just this experiment's cohort. The "
        f"radiologists' and the model's class is the one with the largest summed share. {_TIES}"
    )
    return Table("Table 3. Ratings and diagnoses as three classes", data, shown, note)


def agreeing_pair_table(diagnosed: pd.DataFrame, number: int, model: str) -> Table:
    first, second, third = SOURCES_BY_TABLE[number]
    agreement = confusion_matrix(diagnosed, number)
    counts = pd.DataFrame(agreement.counts, columns=CLASSES)
    data = pd.DataFrame({f"{first}_and_{second}": CLASSES}).join(counts.add_prefix(f"{third}_"))
    shown = pd.DataFrame({f"{first.capitalize()} and {second}": CLASSES})
    shown = shown.join(counts.add_prefix(f"{third.capitalize()}: "))
    note = (
        f"Agreement {agreement.agree} of {agreement.total}, false negatives "
        f"{agreement.false_negatives}, false positives {agreement.false_positives}. Indeterminate "
        f"is neither. The model is {model}, fitted without the nodule's patient. {_TIES}"
    )
    caption = f"Table {number}. Where the {first} and the {second} agree, against the {third}"
    links = [
        [
            None,
            *(
                {"model": DIAGNOSED, _FILTERS[first]: a, _FILTERS[second]: a, _FILTERS[third]: b}
                for b in CLASSES
            ),
        ]
        for a in CLASSES
    ]
    return Table(caption, data.assign(**agreement.summary()), shown, note, links)
