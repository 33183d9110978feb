"""The settings of the pages' main controls. docs/sharing.md lists them for links and saved files."""

from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo

from bfa_core.causal import Dag
from bfa_core.models.families import FAMILIES
from bfa_core.work.setting import (
    LARGEST,
    Column,
    Flag,
    Level,
    Number,
    Parameter,
    declare,
    declare_choice,
    declare_number,
)

PAGES = ("start", "data", "correlation", "regression", "counterfactuals", "categorical", "report", "lessons")
MODEL_PAGES = ("regression", "categorical", "counterfactuals")
Interaction = Annotated[tuple[Column, ...], Field(min_length=2, max_length=3)]

# Every page

TAB = {page: declare(f"{page}.tab", str, quiet=True) for page in PAGES}
STEP_FORM = declare("data.action", str, label="What would you like to do?", quiet=True)
LESSON = declare("lesson", tuple[str, int])
INTERVAL_MASS = declare_choice(
    "interval.prob",
    {mass: f"{mass:.0%}" for mass in (0.5, 0.8, 0.89, 0.9, 0.95, 0.99)},
    default=0.95,
    label="Credible interval",
    help="The range that holds the true value with this probability, given the data and the model.",
)
INTERVAL_KIND = declare_choice(
    "interval.kind",
    {"hdi": "Highest density (HDI)", "eti": "Equal-tailed (ETI)"},
    label="Kind of interval",
    help="The HDI is the narrowest such range. The ETI leaves as much out on each side.",
)

# What describes a column, on every page

FAMILY = declare_choice(
    "column.family",
    {name: family.label for name, family in FAMILIES.items()},
    per=Column,
    label="Family",
    help=" ".join(family.help for family in FAMILIES.values()),
)
TRIALS = declare("column.trials", Column | None, per=Column, label="Out of (trials)")
FAILURES = declare(
    "column.failures",
    Column | None,
    per=Column,
    label="Or beside (failures)",
    help="If the outcome counts successes and another column counts failures, the trials are their sum.",
)
EXPOSURE = declare(
    "column.exposure",
    Column | None,
    per=Column,
    label="Per (exposure)",
    help="The time, area or population that each count arose from. Results are then per unit of it.",
)
EVENT = declare("column.event", Level, per=Column, label="Probability of", sticky=True)
ZEROS = declare_choice(
    "column.zeros",
    {"auto": "If the data call for them", "plain": "None", "inflated": "Allow them"},
    per=Column,
    label="Extra zeros",
    help="For rows that could only ever give 0, such as people who never fish. Rates include those zeros.",
)
# Set when a file from before these defaults is opened. Each column's own choice comes before it.
EARLIER_FAMILIES = declare("families.earlier", Flag, default=False)
FAMILY_DEFAULTS = declare_choice(
    "column.defaults",
    {"current": "Current", "earlier": "As in version 0.3"},
    per=Column,
    label="Family's defaults",
    help="The current ones let counts have extra zeros and a dispersion for each group, narrow the priors of "
    "log odds where predictors are many, and give a DAG's variable of several labels an equation.",
)
MISSING = declare_choice(
    "data.missing",
    {"drop": "Use complete rows only", "impute": "Impute them"},
    label="Missing values",
    help="Imputation fills each gap many times over with what the row's other columns make plausible, and "
    "pools the results. It keeps every row, and removes any bias from gaps that those columns explain.",
)
IMPUTING_PAGES = ("regression", "counterfactuals")

# Correlation

X = declare("correlation.x", Column, label="First column (x)", sticky=True)
Y = declare("correlation.y", Column, label="Second column (y)", sticky=True)
GROUP = declare("correlation.group", Column | None, label="Group by")
GROUP_SHOWN = declare("correlation.show", Level, per=Column, label="Show group", sticky=True)
GROUP_AGAINST = declare("correlation.against", Level, per=Column, label="Against", sticky=True)
RHO_MODEL = declare_choice(
    "correlation.model",
    {
        "auto": "Automatic",
        "robust": "Robust",
        "normal": "Normal",
        "rank": "Rank",
        "polychoric": "Polychoric",
        "unranked": "As saved",
    },
    label="Model",
    help="Robust (a bivariate Student t) gives stray points little weight. Normal is Pearson's. Rank uses "
    "only the order of the values, like Spearman's. Polychoric estimates the correlation of what lies behind "
    "two ratings. Automatic is robust unless ties, skew or worded scales call for another.",
)
RHO_ENGINE = declare_choice(
    "correlation.engine",
    {"auto": "Fast", "nuts": "PyMC (NUTS)"},
    label="Engine",
    help="Both give the same posterior. PyMC takes seconds, and has the usual chains to inspect.",
)
RHO_A = declare_number("correlation.a", (0.5, 50), default=1.0, step=0.5, label="Expect positive")
RHO_B = declare_number("correlation.b", (0.5, 50), default=1.0, step=0.5, label="Expect negative")
# For a pair of columns, and for the rows of one reading of the file.
EXCLUDED = declare(
    "correlation.without", list[int], per=tuple[Column, Column, str], default=(), label="Excluded rows"
)

# Pages with a regression

OUTCOME = {page: declare(f"{page}.y", Column, label="Outcome", sticky=True) for page in MODEL_PAGES[:2]}
INTERACTIONS = {
    page: declare(
        f"{page}.interactions",
        list[Interaction],
        default=(),
        label="Interactions",
        help="An interaction lets the effect of one predictor depend on another. Categories "
        "interact unless you remove them here.",
    )
    for page in MODEL_PAGES[:2]
}
CODES = {
    page: declare(
        f"{page}.categorical", list[Column], default=(), label="Numbers that are codes for categories"
    )
    for page in ("regression", "counterfactuals")
}
ENGINE = {
    page: declare_choice(
        f"{page}.engine",
        {"auto": "Fast", "nuts": "PyMC (NUTS)", "quadratic": "Quadratic approximation"},
        label="Engine",
        help="Fast and PyMC give the same full posterior. The approximation reproduces the textbook's "
        "tables.",
    )
    for page in MODEL_PAGES
}
SPREAD = {
    page: declare_choice(
        f"{page}.spread",
        {"auto": "Automatic", "groups": "Each group has its own", "shared": "One for all groups"},
        label="Spread of groups",
        help="Automatic gives each group its own sigma, unless the groups are tiny, the engine is quadratic, "
        "or you use the textbook's priors or set one for sigma.",
    )
    for page in MODEL_PAGES
}
STANDARDIZE = {
    page: declare(
        f"{page}.standardize",
        Flag,
        default=True,
        label="Standardise the columns",
        help="Fit z-scores of the rows used. Results are given in the columns' own units either way.",
    )
    for page in MODEL_PAGES
}

# Multiple Regression

PREDICTORS = declare("regression.predictors", list[Column], label="Predictors", sticky=True)
PLOTTED = declare("regression.plotted", Column | None, label="Plot against", quiet=True)
SPLIT = declare("regression.split", Column, label="Split by", quiet=True)

# Categorical

CATEGORIES = declare(
    "categorical.categories",
    list[Column],
    label="Categories",
    help="Choose none to compare one sample with a value, or two paired columns.",
    sticky=True,
)
COVARIATES = declare(
    "categorical.covariates",
    list[Column],
    label="Covariates",
    help="Numbers to hold fixed, so that groups are compared like with like.",
)
SHOW_AS = declare_choice(
    "categorical.show",
    {"table": "Table", "model": "Model"},
    per=Column,
    label="Show as",
    help="A table counts one category against another. A model compares groups, and can take more columns.",
)
FOCUS = declare("categorical.focus", Column, label="Compare levels of", quiet=True)
CONTRAST = declare_choice(
    "categorical.kind",
    {"pair": "One pair", "all": "All pairs", "reference": "Each against one", "sets": "Two sets of levels"},
    label="Contrast",
)
FIRST = declare("categorical.first", Level, per=Column, label="First level", sticky=True)
SECOND = declare("categorical.second", Level, per=Column, label="Compared with", sticky=True)
REFERENCE = declare("categorical.reference", Level, per=Column, label="Reference level", sticky=True)
FIRSTS = declare("categorical.firsts", list[Level], per=Column, label="First levels", sticky=True)
SECONDS = declare("categorical.seconds", list[Level], per=Column, label="Compared with the levels")
AT = declare("categorical.at", Number, per=Column, sticky=True)
WITHIN = declare("categorical.in", Level | None, per=Column)
WEIGHTS = declare_choice(
    "categorical.weights",
    {"equal": "Equally", "size": "By their size"},
    label="Average other levels",
    help="Equal weights are usual for experiments. They give a tiny level as much say as a large one.",
)
MARGIN = declare(
    "categorical.margin",
    Number | None,
    per=Column,
    limits=(0, LARGEST),
    label="Negligible if within ±",
    help="A region of practical equivalence: differences this small, in the outcome's units, do not matter "
    "to you. For a probability, 0.05 is 5 percentage points.",
)
REPEATED = declare(
    "categorical.repeated",
    list[Column],
    label="Also measured as",
    help="Other columns with the same measurement of the same individuals, such as before and after. They "
    "are compared within each individual.",
)
PAIRED = declare(
    "categorical.paired",
    Column | None,
    label="Minus a paired column",
    help="For two measurements of the same individuals, such as after and before.",
)
# For an outcome, its paired column and its scale: 140 suits a blood pressure, but not a change in one.
TEST_VALUE = declare(
    "categorical.against", Number, per=tuple[Column, Column | None, str], label="Compare with the value"
)

# Counterfactuals


def _dag_text(text: str, info: ValidationInfo) -> str:
    if not text:
        return text
    dag = Dag.parse(text)
    if not info.context:
        return text
    renamed = dag.renamed({name: info.context["swap"].column(name) for name in dag.nodes})
    return text if renamed is dag else renamed.to_text()


DagText = Annotated[str, AfterValidator(_dag_text)]

DAG = declare("counterfactuals.dag", DagText, default="", label="The DAG, in dagitty's syntax")
RIVAL = declare("counterfactuals.rival", DagText, default="", label="The rival, in dagitty's syntax")
# Text that was refused stays in its box, to be corrected.
DRAFT = {one: declare(f"{one.key}.draft", str) for one in (DAG, RIVAL)}
HELD = declare("counterfactuals.held", list[Column], label="Hold other variables fixed")
ANSWER_FOR = declare_choice(
    "counterfactuals.answer_for",
    {"overlapping": "Comparable rows", "all": "All rows", "treated": "The treated"},
    label="Answer for",
    help="Comparable rows are those that overlap or lie near a threshold: all rows, unless overlap is poor. "
    "The treated are those that had the value under To.",
)
# The values that a what-if sets: a number, or a level.
AMOUNT = {
    role: declare(f"counterfactuals.{role}", Number, per=Column, sticky=role != "row")
    for role in ("from", "to", "hold", "row")
}
LEVEL = {
    role: declare(f"counterfactuals.{role}.level", Level, per=Column, sticky=role != "row") for role in AMOUNT
}


# The editor of one prior

PARAMETER = {
    page: declare(f"{page}.parameter", Parameter, label="Change the prior of", quiet=True)
    for page in MODEL_PAGES
}
IN_OWN_UNITS = {
    page: declare(f"{page}.own_units", Flag, default=False, label="In the columns' own units", quiet=True)
    for page in MODEL_PAGES
}
SIGMA_FORM = {
    page: declare_choice(
        f"{page}.sigma_form",
        {kind: kind for kind in ("Exponential", "Uniform")},
        label="Distribution",
        quiet=True,
    )
    for page in MODEL_PAGES
}
