from collections import Counter

import pytest

# Long cases, which would take the usual run past a quarter of an hour.
THOROUGH = (
    "test_column_names_stay_text[firefox]",
    "test_work_kept_on_this_computer_is_there_until_it_is_forgotten[firefox]",
    "test_a_page_says_that_its_server_is_gone_and_carries_on_with_another[firefox]",
    "test_an_upload_survives_page_switches_and_is_private",
    "test_a_saved_analysis_reopens_on_its_page_and_work_goes_on",
    "test_a_report_opens_offline_prints_and_keeps_text_as_text[Categorical]",
    "test_a_report_opens_offline_prints_and_keeps_text_as_text[Multiple Regression]",
    "test_looking_into_a_popover_changes_nothing[counterfactuals?",
    "test_looking_into_a_popover_changes_nothing[regression?",
    "test_a_report_opens_offline_prints_and_keeps_text_as_text[Correlation]",
    "test_two_tabs_keep_each_others_work_and_forget_together",
    "test_a_tab_that_is_reopened_long_after_it_was_left_is_empty",
    "test_a_killed_sampler_leaves_no_result_and_loses_no_data",
    "test_the_address_opens_the_same_page_on_a_cold_server",
    "test_a_link_opens_beside_the_work_in_its_tab",
    "test_a_run_that_is_cancelled_straight_after_a_drag_stays_cancelled",
    "test_rapid_changes_to_two_sliders_end_on_their_last_values",
    "test_the_last_action_wins_while_the_page_is_busy[slider]",
    "test_the_fast_engines_agree_with_pymc[y-normal",
    "test_the_fast_engines_agree_with_pymc[count",
    "test_the_fast_engines_agree_with_pymc[y-robust",
    "test_a_failed_check_hands_over_to_pymc",
    "test_the_chapters_models[nuts",
    "test_separate_spreads_match_nuts",
    "test_a_polynomial_and_a_few_anchors",
    "test_successes_that_vary_beyond_chance_are_still_covered",
    "test_multilevel.py::test_the_script_gives_the_same_what_if",
    "test_the_exact_engine_agrees_with_pymc[AR",
    "test_the_exact_engine_agrees_with_pymc[With drift",
    "test_the_fast_engine_agrees_with_pymc[Each unit",
    "test_the_fast_engine_agrees_with_pymc[x is a fact",
    "test_every_example_button_opens_a_finished_analysis",
    "test_independent_errors_cost_little",
    "test_each_action_changes_only_its_own_setting_and_a_saved_file_shows_the_same[firefox",
    "test_a_double_click_undoes_one_step[firefox]",
    "test_correlation_dependence.py::test_the_script_gives_the_same_answer",
    "test_correlation_dependence.py::test_the_fast_engine_agrees_with_pymc",
    "test_pymc_shows_its_chains",
)
# Of these sweeps, the usual run takes one case in so many. The rest are thorough.
SAMPLED = {
    "test_every_tab_draws_for_every_example": 4,
    "test_a_link_opens_the_same_result_for_a_new_visitor": 5,
    "test_every_example_and_tab_draws": 3,
    "test_examples_as_spss_and_stata": 5,
    "test_the_fast_engine_matches_nuts": 3,
    "test_on_a_phone_the_answer_is_on_the_first_screen_and_a_swipe_scrolls": 3,
}


def pytest_collection_modifyitems(items):
    seen = Counter()
    for item in items:
        seen[item.originalname] += 1
        is_passed_over = (seen[item.originalname] - 1) % SAMPLED.get(item.originalname, 1)
        if item.path.parent.name in ("browser", "pages"):
            item.add_marker(pytest.mark.slow)
        if is_passed_over or any(name in item.nodeid for name in THOROUGH):
            item.add_marker(pytest.mark.thorough)
            item.add_marker(pytest.mark.slow)
