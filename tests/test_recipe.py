import pytest

from vic3d.errors import UserError
from vic3d.recipe import Recipe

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
