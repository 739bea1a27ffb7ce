import pytest

import tieout

BY_KEY = {
    "hours": {
        **dict.fromkeys(["monday", "tuesday", "wednesday", "thursday"], "09:00-17:00"),
        "friday": "09:00-20:00",
        "saturday": "10:00-14:00",
        "sunday": "closed",
    }
}
BY_ROW = [
    {"day": day.capitalize(), "opens": hours[:5], "closes": hours[6:]}
    for day, hours in BY_KEY["hours"].items()
    if hours != "closed"
]


def report_on(answer, output):
    call = tieout.ToolCall(name="get_hours", output=output)
    return tieout.check(tieout.Run(steps=(call,), answer=answer))


@pytest.mark.parametrize("output", [BY_KEY, BY_ROW], ids=["keys", "rows"])
class TestTimetable:
    @pytest.mark.parametrize(
        "answer",
        [
            "We are open Monday to Thursday from 9am to 5pm.",
            "We are open from 9am to 5pm Mon-Thu, and from 10am to 2pm on Saturdays.",
            "We are open on weekdays from 9am to 5pm. On Fridays we close at 8pm.",
            "We open at 9am on weekdays.",
            "We are usually open from 9am to 5pm on weekdays.",
            "We are open six days a week.",
        ],
    )
    def test_right_hours_pass(self, answer, output):
        assert report_on(answer, output).faults == []

    @pytest.mark.parametrize(
        ("answer", "reason"),
        [
            ("We are open Monday to Friday from 9am to 5pm.", "For Friday the source gives"),
            ("We are open from 9am to 8pm on weekdays.", "For Monday the source gives"),
            ("We are open at weekends from 10am to 2pm.", "For Sunday the source gives no hours"),
            ("We open daily at 9am.", "For Saturday the source gives"),
            ("We are open seven days a week.", "No source gives seven days"),
        ],
    )
    def test_hours_that_fail_on_one_day_name_it(self, answer, reason, output):
        assert any(reason in fault.reason for fault in report_on(answer, output).faults)


def test_one_of_several_timetables_will_do():
    late = dict.fromkeys(BY_KEY["hours"], "09:00-20:00")
    branches = [{"branch": "Harbour", **BY_KEY}, {"branch": "Airport", "hours": late}]
    assert report_on("Airport is open daily from 9am to 8pm.", branches).faults == []
