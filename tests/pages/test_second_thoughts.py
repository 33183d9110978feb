"""Whatever a visitor changes, undoes or returns to, the rest of their work stays as it was."""

import json
from pathlib import Path

import pytest

from bfa_core.export import saved
from bfa_core.ui.long_work import heavy_work
from bfa_core.work import desk
from tests.pages.app_driver import App
from tests.pages.reading import assert_same_numbers, said_on

FILES = Path(__file__).with_name("files")
UNUSED = "Kept, but not used just now"
TEXT = "The DAG, in dagitty's syntax"
KIND = "Treat a column as a number or a category"


def opened(name, page):
    return App(page).upload((FILES / name).read_bytes(), name)


def renamed(app, column, name):
    return app.step("Rename a column", Column=column, New_name=name)


def test_uploads_and_pastes_join_the_list_with_their_own_settings():
    app = opened("bp.csv", "regression").pick("Outcome", "after").pick("Predictors", ["sex"])
    before = app.headline
    app.upload((FILES / "bp.csv").read_bytes(), "bp.csv").pick("Credible interval", 0.5)
    app.open("data").set({"data.tab": "Paste cells"}).at.text_area[0].set_value("a\tb\n1\t2\n2\t1\n3\t5\n")
    app.click("Use these cells")
    assert app.widget("Data in use").options[:3] == ["bp.csv", "bp.csv (2)", "pasted cells"]
    assert app.widget("Credible interval").value == 0.5
    assert app.use("bp.csv").open("regression").headline == before


@pytest.mark.parametrize("limit", [{"MAX_DATA_SETS": 1}, {"MAX_BYTES": 20_000}])
def test_a_full_list_asks_before_anything_is_dropped(monkeypatch, limit):
    monkeypatch.setattr(desk, *limit.popitem())
    app = opened("bp.csv", "correlation").upload((FILES / "trial.csv").read_bytes(), "trial.csv")
    assert "no room for “trial.csv”" in app.text
    assert "before and after" in app.headline
    app.click("Yes, remove it")
    assert [one.title for one in app.desk.own.values()] == ["trial.csv"]
    assert "no room" not in app.text


def test_a_refused_file_stays_at_hand_with_its_reading_options():
    app = App().upload("věk;chuť\n22;1\n29;3\n32;2\n62;5\n".encode("cp1250"), "dotaznik.csv")
    assert "was not loaded" in app.errors
    assert "22;1" in app.open("regression").at.code[0].value
    assert "between věk and chuť" in app.pick("Encoding", "cp1250").open("correlation").headline
    assert not app.errors


def test_an_answer_about_the_file_is_listed_and_can_be_changed():
    app = App().upload("x,y\n1,2\n2,1\n3,4\n4,3\n5,6\n6,9999\n").click("issing")
    assert "n = 5" in app.headline
    answer = next(one for one in app.open("data").at.selectbox if "9999" in one.label)
    assert answer.value == "missing"
    answer.set_value("value")
    assert "n = 6" in app.run().open("correlation").headline


def test_the_question_stays_while_arrows_are_added_or_text_is_applied():
    app = opened("trial.csv", "counterfactuals").add_arrow("sown", "sprouted")
    question = app.headline.split(" changes")[0]
    assert app.add_arrow("age", "sown").add_arrow("sprouted", "days").headline.startswith(question)
    assert app.pick(TEXT, "falls -> sown -> sprouted -> age").headline.startswith(question)


def test_dag_text_gets_its_true_outcome():
    app = opened("houses.csv", "counterfactuals").pick(TEXT, "area -> price")
    assert "pricey" in app.pick(TEXT, "dag { area -> pricey }").click("Apply").errors
    assert not app.pick(TEXT, "area -> rooms").click("Apply").errors
    assert "mean rooms" in app.headline
    app.pick(TEXT, "U [latent, outcome]; area -> rooms -> U")
    assert f"{UNUSED}:** “U” under And watch" in app.text


def test_a_rename_carries_through_every_page_and_back():
    app = opened("houses.csv", "correlation").set(
        {
            "correlation.x": "age",
            "correlation.y": "price",
            "regression.y": "price",
            "regression.predictors": ["age", "area", "district"],
            "regression.interactions": [["age", "area"]],
            "categorical.y": "price",
            "categorical.covariates": ["age"],
            "counterfactuals.dag": "age [exposure]; age -> area -> price",
            "counterfactuals.to.age": 33,
            "correlation.tab": "Influential rows",
            "regression.tab": "Model and priors",
        }
    )
    app.pick("Excluded rows", [1, 3]).open("regression").set_prior("beta[age]", 0.5, 0.01)
    pages = ("correlation", "regression", "categorical", "counterfactuals")
    before = [app.open(page).headline for page in pages]
    renamed(app, "age", "years, all")
    after = [app.open(page).headline for page in pages[:3]]
    assert [one.replace("years, all", "age") for one in after] == before[:3]
    assert "Setting years, all to 33" in app.open("counterfactuals").headline
    app.open("data").click("Undo")
    assert [app.open(page).headline for page in pages] == before


def test_a_renamed_level_stays_chosen():
    app = opened("houses.csv", "categorical").pick("Outcome", "price")
    app.pick("Contrast", "pair").pick("First level", "South")
    before = app.headline
    form = {"Category": "district", "Level to rename, or levels to merge": ["South"], "New name": "Sud"}
    assert app.step("Rename or merge levels", **form).open("categorical").headline == before.replace(
        "South", "Sud"
    )


def test_an_excluded_row_belongs_to_its_sheet():
    app = opened("sheets.xlsx", "correlation").click("2023")
    app.set({"correlation.tab": "Influential rows"}).pick("Excluded rows", [5])
    assert "n = 40" in app.open("data").pick("Sheet", "2024").open("correlation").headline
    assert "in another sheet" in app.text
    assert "A05" in app.open("data").pick("Sheet", "2023").open("correlation").text
    assert "n = 39" in app.headline


def test_an_exposure_and_an_event_belong_to_their_column_on_every_page():
    app = opened("trial.csv", "regression").pick("Outcome", "falls").pick("Family", "count")
    app.pick("Per (exposure)", "days").pick("Outcome", "relapse").pick("Probability of", "no")
    assert "rate ratio is 0.5" in app.open("categorical").pick("Outcome", "falls").text
    assert "relapse = no" in app.pick("Outcome", "relapse").headline
    assert "falls per days" in app.open("counterfactuals").pick(TEXT, "arm -> falls").headline
    assert "relapse = no" in app.pick(TEXT, "arm -> relapse").headline


def test_a_covariate_and_an_interaction_wait_for_their_category():
    app = opened("bp.csv", "categorical").pick("Outcome", "after").pick("Covariates", ["before"])
    before = app.pick("Interactions", [("group", "before")]).headline
    assert f"{UNUSED}:** “before” under Covariates; “group × before”" in app.pick("Categories", []).text
    assert app.pick("Categories", ["group"]).headline == before
    assert UNUSED not in app.text
    assert app.pick("Categories", []).click("Clear").pick("Categories", ["group"]).headline != before


def test_an_interaction_survives_its_predictors_changing_places():
    app = opened("bp.csv", "regression").pick("Outcome", "after").pick("Predictors", ["before", "sex"])
    app.pick("Interactions", [("before", "sex")]).pick("Predictors", ["sex"])
    assert app.pick("Predictors", ["sex", "before"]).widget("Interactions").value == [("before", "sex")]


def test_a_test_value_belongs_to_what_it_tests():
    app = opened("bp.csv", "categorical").pick("Outcome", "before").pick("Categories", [])
    app.pick("Compare with the value", 140.0).pick("Outcome", "after").pick("Minus a paired column", "before")
    assert app.widget("Compare with the value").value == 0
    app.pick("Minus a paired column", "(none)").pick("Outcome", "before")
    assert "higher than 140" in app.headline


def with_prior_on_age(outcome, mean, sd):
    app = opened("houses.csv", "regression").pick("Outcome", outcome).pick("Predictors", ["age", "area"])
    return app.set({"regression.tab": "Model and priors"}).set_prior("beta[age]", mean, sd)


def test_a_pinned_model_keeps_its_priors():
    def pinned_score(app):
        return next(row[1] for row in app.table("ELPD ± SE").to_numpy() if row[0].endswith("age + area"))

    app = with_prior_on_age("price", 0.5, 0.01).set({"regression.tab": "Compare models"})
    before = pinned_score(app.click("Pin this model"))
    assert pinned_score(app.pick("Predictors", ["area"]).set({"regression.beta_sd": 0.1})) == before
    assert "your prior for “beta[age]”" in app.text


def slope_of_age(app):
    table = app.set({"regression.tab": "Coefficients", "regression.scale": "own"}).table("Parameter")
    return float(table.set_index("Parameter")["Mean"]["beta[age]"].replace("−", "-").replace(",", ""))


def test_a_prior_keeps_its_meaning_when_standardising_is_switched_off():
    app = with_prior_on_age("price", 0.5, 0.001).set_prior("alpha", 1, 0.001)
    before = slope_of_age(app)
    assert slope_of_age(app.pick("Standardise the columns", False)) == pytest.approx(before, rel=0.01)
    assert f"{UNUSED}:** your prior for “alpha”" in app.text


def test_a_prior_keeps_its_meaning_when_the_event_is_switched():
    app = with_prior_on_age("garden", 1, 0.001)
    before = slope_of_age(app)
    assert slope_of_age(app.pick("Probability of", "no")) == pytest.approx(-before, rel=0.01)


def numbers_of(app, column):
    data = app.workspace.data
    return dict(zip(data.table.frame[column].loc[data.frame.index], data.frame[column], strict=True))


AGREEMENT = {"Strongly disagree": 1, "Disagree": 2, "Neutral": 3, "Agree": 4, "Strongly agree": 5}


def test_a_scale_keeps_its_numbers_when_a_filter_is_undone():
    app = opened("paste.txt", "data").step(
        "Keep rows with certain levels", Column="enjoy", Levels_to_keep=["Agree", "Neutral"]
    )
    assert numbers_of(app.step(KIND, Column="enjoy").click("Undo", 0), "enjoy") == AGREEMENT


def test_a_scale_has_its_own_codes_and_they_can_be_edited():
    app = opened("paste.txt", "data").step(KIND, Column="after").step(KIND, Column="enjoy", Neutral=0.0)
    assert numbers_of(app, "after").items() < AGREEMENT.items()
    assert numbers_of(app, "enjoy") == AGREEMENT | {"Neutral": 0}
    ends = numbers_of(opened("ends.txt", "data").click("as labels").step(KIND, Column="q"), "q")
    assert "n = 40" in opened("ends.txt", "correlation").click("numbers written in them").headline
    assert ends == {"1 - Not at all": 1, "2": 2, "3": 3, "4": 4, "5 - Very much": 5}


def test_a_renamed_level_keeps_its_place_on_the_scale():
    form = {"Level to rename, or levels to merge": ["Neutral"], "New name": "Middling"}
    app = (
        opened("typo.txt", "data")
        .step("Rename or merge levels", **form)
        .step(KIND, Column="rating", Agre=4.0)
    )
    assert numbers_of(app, "rating") == AGREEMENT | {"Agre": 4}
    assert numbers_of(app.click("Undo", 0), "rating") == AGREEMENT | {"Agre": 4}


def test_redo_brings_a_step_back_until_another_is_added():
    app = renamed(renamed(opened("bp.csv", "data"), "before", "pre"), "after", "post")
    steps = app.workspace.data.steps
    assert app.click("Undo", 0).click("Undo").click("Redo").click("Redo").workspace.data.steps == steps
    assert "Redo" not in [one.label for one in renamed(app.click("Undo"), "sex", "gender").at.button]


def test_an_example_or_a_lesson_leaves_own_work_untouched():
    app = opened("bp.csv", "correlation")
    before = app.headline
    app.open("data").set({"data.tab": "Examples"}).click("m5.8")
    assert b"patient" in saved.load(app.download("Save analysis"))[1]
    app.open("lessons").click("Start").open("correlation").pick("Credible interval", 0.5).click("Leave")
    assert app.headline == before


def test_opening_an_example_keeps_the_work_done_on_it():
    app = App().pick("First column (x)", "South")
    app.open("data").set({"data.tab": "Examples"}).click("Age at marriage").open("correlation")
    assert "MedianAgeMarriage" in app.headline
    assert "South" in app.use("Divorce (WaffleDivorce)").headline


@pytest.mark.parametrize("name", ["saved_by_0.2.0", "paired_by_0.2.0"])
def test_a_file_saved_by_release_0_2_0_gives_the_answers_that_it_gave_then(name):
    expected = json.loads((FILES / "answers_of_0.2.0.json").read_text(encoding="utf-8"))[name]
    app = opened(f"{name}.bfa", None)
    for visitor in (app, App().upload(app.download("Save analysis"), "again.bfa")):
        for page, sentences in expected.items():
            # All the models in that file are robust or yes/no.
            then = " ".join(sentences)
            assert_same_numbers(
                then,
                said_on(visitor, page),
                redrawn=name == "saved_by_0.2.0",
            )
            assert not [words for words in ("Could not restore", "differed") if words in visitor.text]
    if name == "saved_by_0.2.0":
        assert "age + mood" in str(app.open("regression").table("ELPD ± SE"))
        assert "“Never” is 1, “Sometimes” is 2" in app.workspace.data.steps[2].describe()


def test_an_old_link_whose_pages_disagree_gives_all_one_exposure():
    old = {"regression.exposure.total_tools": "population", "categorical.exposure.total_tools": "mean_TU"}
    assert (
        "total_tools per population" in App(query={"example": "Kline.csv"} | old).open("categorical").headline
    )


def test_a_saved_lesson_becomes_own_data_that_no_lesson_discards():
    app = App("lessons").click("Start").open("correlation")
    app.upload(app.download("Save analysis"), "mine.bfa")
    assert "Notice:" not in app.text
    app.open("lessons").click("Start", 1).open("correlation").click("Leave")
    assert "Your data: Howell1.csv" in app.text


def test_a_column_cannot_take_the_name_of_an_unobserved_variable():
    app = opened("bp.csv", "counterfactuals").pick(TEXT, "U [latent]; U -> before -> after")
    assert "unobserved variable called “U”" in renamed(app, "sex", "U").errors


def test_a_large_upload_does_not_wait_for_other_visitors_fits():
    taken = sum(iter(lambda: heavy_work.acquire(blocking=False), False))
    try:
        assert "900,000 rows" in App("data").upload(b"a,b\n" + b"1.5,22\n" * 900_000).text
    finally:
        heavy_work.release(taken)
