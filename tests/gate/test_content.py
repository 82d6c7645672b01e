import json

import pytest

from assistant_service.core.envelope import Outcome
from assistant_service.gate import log
from assistant_service.gate.content import RESULT_LIMIT, for_model


@pytest.mark.parametrize(
    "bulk", [[{"name": "ñ" * 50}] * 5000, "x" * 100_000, [{"text": "x" * 100_000}], ["x" * 50_000] * 2]
)
def test_a_large_result_is_cut_to_valid_json_that_says_what_went(bulk):
    text = for_model("c", Outcome("", result={"findings": ["first"], "bulk": bulk}))
    content = json.loads(text)
    assert len(text.encode()) <= RESULT_LIMIT
    assert content["result"]["findings"] == ["first"]
    assert content["cut"][0].startswith("result.bulk")


def test_a_result_that_cannot_be_cut_is_withheld():
    content = json.loads(for_model("c", Outcome("", result={str(number): number for number in range(9000)})))
    assert "too large" in content["cut"]


def test_a_log_row_cannot_be_forged_and_the_log_stays_bounded(tmp_path):
    path = tmp_path / "log"
    for _ in range(1500):
        log.append(path, "tool", "r", "a\tb\n" + "x" * 300, "ok")
    assert path.stat().st_size <= 256 * 1024
    assert {(entry.detail[:4], entry.status) for entry in log.read(path)} == {("a b ", "ok")}
