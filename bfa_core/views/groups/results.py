"""Groups have the regression's results table too."""

from bfa_core.views.groups.subject import Groups
from bfa_core.views.regression.results import results_table
from bfa_core.views.view import view

view("Results table", Groups, place=14, tab="Results", has_results=True)(results_table)
