import pytest

from vic3d.errors import UserError
from vic3d.recipe import CutSettings, Recipe

ADDRESS = "postgresql://ann:hunter2@host/data"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"root": {"cut": {"threshold": -1}}}, "root.cut.threshold cannot be -1: it should be 'auto', or"),
        ({"root": {"children": [{"field": {"kernel": "x"}}]}}, "root.children.field.kernel cannot be 'x'"),
        ({"root": {"cut": {"treshold": 1}}}, "There is no setting root.cut.treshold."),
        ({"source": {"locaton": ADDRESS}}, "There is no setting source.locaton."),
        ({"source": {"table": ADDRESS}}, "source.location must be given."),
        ({"source": ADDRESS}, "source cannot be 'postgresql://...: it should"),
    ],
)
def test_a_mistake_is_named_in_full_and_shows_no_password(content, message):
    with pytest.raises(UserError) as mistake:
        Recipe.of(**content)
    assert str(mistake.value).startswith(message)
    assert "hunter2" not in str(mistake.value)


def test_either_way_to_cut_takes_the_place_of_the_other():
    assert CutSettings(enclose=0.5).replace(threshold=2.0) == CutSettings(threshold=2.0)
    assert CutSettings(threshold=2.0).replace(enclose=0.5) == CutSettings(enclose=0.5)
    assert CutSettings(enclose=0.5).replace(assign="all").enclose == 0.5
