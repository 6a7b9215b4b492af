import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vic3d.pipeline.where import rows_where
from vic3d.readers import from_frame
from vic3d.workspace.filters import Categories, Range, Spread, clauses_of, condition_of, joined

AWKWARD = st.text("ab \"'`,()|&=<or", min_size=1, max_size=8).map(lambda text: " ".join(text.split())).filter(bool)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(name=st.sampled_from(["a", "and", "CD4 (%)", "it's", 'a "b" or `c`', "3"]), value=AWKWARD, kept=st.booleans())
def test_any_name_and_category_make_a_filter_that_reads_back(name, value, kept):
    table = from_frame(pd.DataFrame({name: [value, "x", "y", value], "size": [1.0, 2, 3, 9]}))
    conditions = [Categories(name, (value, "x"), kept), Range("size", "1", "3")]
    where = joined([condition.text for condition in conditions])
    assert rows_where(where, table).tolist() == [kept, kept, not kept, False]
    assert [condition_of(clause, table) for clause in clauses_of(where)] == conditions


@pytest.mark.parametrize("typed", ["a < 2 or a > 3", "a < 2 | a > 3", "(a < 2 or a > 3)"])
def test_a_condition_added_to_alternatives_holds_for_them_all(typed):
    table = from_frame(pd.DataFrame({"a": [1, 2, 4, 5], "b": [0, 1, 1, 0]}))
    where = joined([*clauses_of(typed), Range("b", low="1").text])
    assert rows_where(where, table).tolist() == [False, False, True, False]
    assert len(clauses_of(where)) == 2


def test_a_spread_offers_categories_for_texts_and_codes_and_a_histogram_for_the_rest():
    sizes = np.append(np.linspace(0, 1, 5999), 1e9)
    columns = {"sex": ["F", "f ", "m", "F", None, "m"] * 1000, "code": [5, 7] * 3000, "size": sizes}
    sex, code, size = (Spread.of(from_frame(pd.DataFrame(columns)), name) for name in columns)
    assert (sex.categories, sex.missing) == ({"F": 3000, "m": 2000}, 1000)
    assert code.categories == {"5": 3000, "7": 3000}
    assert not size.categories
    assert size.counts.sum() == 6000
    assert size.edges[-1] <= 1
