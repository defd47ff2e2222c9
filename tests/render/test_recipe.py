import pytest

from timt_data import LineRenderer, TimtError, load_recipe
from timt_data.config import as_toml, parse_override
from timt_data.render.recipe import recipe_names


@pytest.mark.parametrize("name", recipe_names())
def test_a_printed_recipe_loads_as_itself(name, tmp_path):
    (tmp_path / "mine.toml").write_text(as_toml(load_recipe(name)), "utf-8-sig")
    assert load_recipe(tmp_path / "mine.toml") == load_recipe(name)


def test_a_file_holds_only_what_differs(tmp_path):
    (tmp_path / "mine.toml").write_text("[font]\nsize = 40\n")
    recipe = load_recipe(tmp_path / "mine.toml", kind="pages")
    assert (recipe.font.size, recipe.page) == ((40, 40), load_recipe("pages").page)


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("a=24", 24),
        ("a = 24, 40", [24, 40]),
        ("a=[-1.5,2]", [-1.5, 2]),
        ("a=Arimo Bold", "Arimo Bold"),
        ("a=[paper, plain]", ["paper", "plain"]),
    ],
)
def test_values_as_people_type_them(setting, value):
    assert parse_override(setting) == ("a", value)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"font.sise": 20}, "Did you mean 'font.size'"),
        ({"skew": 2}, "Did you mean 'warp.skew'"),
        ({"font.size": [30, 20]}, "low end comes first"),
        ({"font.size": True}, "font.size"),
        ({"warp.wave_share": 50}, "less than or equal to 1"),
        ({"warp.skew": float("nan")}, "warp.skew"),
        ({"background.procedural": "papr"}, "Did you mean 'paper'"),
        ({"font.names": "Arim"}, "Did you mean 'Arimo'"),
    ],
)
def test_mistakes_are_named(overrides, message):
    with pytest.raises(TimtError, match=message):
        LineRenderer(load_recipe("lines", overrides))


def test_a_recipe_of_the_other_kind_is_refused():
    with pytest.raises(TimtError, match="for pages, not for lines"):
        LineRenderer("mtit-multi30k")
