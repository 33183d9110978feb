"""The pages, in the order of the sidebar. Each has its script in pages/."""

from typing import NamedTuple


class Page(NamedTuple):
    title: str
    icon: str
    subtitle: str = ""


PAGES = {
    "start": Page("Start", "home"),
    "data": Page("Data", "table", "Describe and prepare"),
    "correlation": Page("Correlation", "scatter_plot", "Do two things go together?"),
    "regression": Page("Multiple Regression", "stacked_line_chart", "What predicts an outcome?"),
    "counterfactuals": Page("Counterfactuals", "account_tree", "What if I changed something?"),
    "categorical": Page("Categorical", "bar_chart", "Do groups differ?"),
    "report": Page("Report", "description"),
    "lessons": Page("Lessons", "school"),
}


def subtitles_style() -> str:
    """Streamlit's navigation has no place for a second line. A link's spoken name stays its title."""
    return "".join(
        f'[data-testid="stSidebarNavLink"][href$="/{name}"] p::after {{ content: "{page.subtitle}" / ""; }}'
        for name, page in PAGES.items()
        if page.subtitle
    )
