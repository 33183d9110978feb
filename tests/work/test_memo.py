import numpy as np

from bfa_core.work.memo import MAX_BYTES, Memo


def test_older_results_share_a_budget_of_bytes():
    memo, computed = Memo(), []

    def get(kind, key):
        return memo.get(kind, key, lambda: computed.append(key) or {"draws": np.zeros(MAX_BYTES // 20)})

    get("other", "kept")
    for key in [0, 1, 2, 3, 4, 3, 2, 0]:
        get("fit", key)
    get("other", "kept")
    assert computed == ["kept", 0, 1, 2, 3, 4, 0]
