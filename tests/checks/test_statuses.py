"""Statuses, flags and text values, set against the record that the answer is about."""

import json

import pytest

from tests.checks.conversations import call, report, system, user
from tieout.checks.statuses import MAX_STATUSES
from tieout.rules import catalogue

CHECKS = ("statuses",)


def result(name, data, /, **arguments):
    return call(name, data if isinstance(data, str) else json.dumps(data), **arguments)


def findings(steps, answer):
    return report(steps if isinstance(steps, list) else [steps], answer, checks=CHECKS).findings


def outcome(steps, answer):
    """The rules that an answer breaks; else "stated", or "" where nothing was settled."""
    rules = {finding.rule.partition(".")[2] for finding in findings(steps, answer)}
    return " ".join(sorted(rules - {"stated"} or rules))


def table(text):
    """Lines of `outcome | answer`, where a dash is no finding and \\n a line break."""
    rows = (line.strip().split(" | ", 1) for line in text.strip().splitlines())
    return [(answer.replace("\\n", "\n"), rule.strip(" -")) for rule, answer in rows]


BENEFITS = result(
    "get_benefits",
    [
        {"service": "Physiotherapy", "covered": True, "referral_required": False},
        {"service": "Acupuncture", "covered": False, "referral_required": None},
        {"service": "Cosmetic surgery", "covered": False, "referral_required": None},
        {"service": "Hearing aids", "covered": None, "referral_required": None},
        {"service": "MRI scan", "covered": True, "referral_required": True},
    ],
)


@pytest.mark.parametrize(
    ("answer", "expected"),
    table("""
    stated       | Physiotherapy is covered.
    stated       | Acupuncture isn't covered.
    stated       | No, acupuncture is excluded.
    stated       | Your plan covers physiotherapy but does not cover acupuncture.
    stated       | Neither acupuncture nor cosmetic surgery is covered.
    stated       | Physiotherapy is covered, but acupuncture is not.
    stated       | You don't need a referral for physiotherapy.
    contradicted | Acupuncture is covered.
    contradicted | Good news, acupuncture is fully covered under your plan!
    contradicted | I can confirm that acupuncture is covered.
    contradicted | Unfortunately, physiotherapy is not covered.
    contradicted | Physiotherapy is no longer covered.
    contradicted | Your plan covers physiotherapy and acupuncture.
    contradicted | Physiotherapy, acupuncture and MRI scans are all covered.
    contradicted | Acupuncture is a covered benefit.
    contradicted | Your acupuncture sessions will be covered.
    contradicted | MRI scans are covered, but physiotherapy isn't.
    contradicted | No referral is needed for an MRI scan.
    contradicted | Physiotherapy requires a referral.
    contradicted | These are covered:\\n- Physiotherapy\\n- Acupuncture
    contradicted | - **Physiotherapy:** covered\\n- **Acupuncture:** covered
    contradicted | | Service | Covered |\\n|---|---|\\n| MRI scan | Yes |\\n| Acupuncture | Yes |
    contradicted | | Service | Covered |\\n|---|---|\\n| Physiotherapy | ✅ |\\n| Acupuncture | ✅ |
    stated       | | Service | Covered |\\n|---|---|\\n| Physiotherapy | ✅ |\\n| Acupuncture | ❌ |
    unknown      | Hearing aids are not covered.
    unknown      | Hearing aids are covered.
    -            | I can't tell whether hearing aids are covered.
    -            | The plan doesn't say if hearing aids are covered.
    -            | Is acupuncture covered?
    -            | If acupuncture is covered, you pay nothing.
    -            | You said that acupuncture is covered.
    -            | Emergency surgery is covered.
    -            | Physiotherapy is not covered abroad.
    -            | Some services are not covered.
    """),
)
def test_booleans_in_a_list_of_records(answer, expected):
    assert outcome(BENEFITS, answer) == expected


ORDERS = result(
    "list_orders",
    [
        {"id": "A-1041", "item": "Desk lamp", "status": "delivered", "carrier": "Northway"},
        {"id": "A-1077", "item": "Oak shelf", "status": "processing", "carrier": "Bluecrest"},
        {"id": "A-1090", "item": "Wool rug", "status": "IN_TRANSIT", "carrier": "Swiftline"},
        {"id": "A-1102", "item": "Mirror", "status": "cancelled", "carrier": None},
    ],
)


@pytest.mark.parametrize(
    ("answer", "expected"),
    table("""
    stated       | Order A-1041 has been delivered.
    stated       | Order A-1041 has shipped.
    stated       | The oak shelf hasn't shipped yet.
    stated       | The rug is on its way, and the mirror was cancelled.
    stated       | Order A-1090 has shipped but has not been delivered.
    stated       | Order A-1041 went with Northway and was delivered.
    contradicted | Order A-1077 has shipped.
    contradicted | Your wool rug was delivered.
    contradicted | Your package A-1090 has arrived.
    contradicted | The desk lamp is still in transit.
    contradicted | The lamp and the shelf have both been delivered.
    contradicted | I found order A-1077. It has already shipped.
    contradicted | Order A-1077\\n- Item: Oak shelf\\n- Status: Shipped
    contradicted | **Order A-1077**\\n- Status: Delivered
    contradicted | - A-1041 (delivered)\\n- A-1077 (delivered)
    contradicted | | Order | Status |\\n|---|---|\\n| A-1041 | Delivered |\\n| A-1102 | In transit |
    wrong_record | Order A-1090 is with Northway.
    wrong_record | | Order | Carrier |\\n|---|---|\\n| A-1041 | Swiftline |\\n| A-1090 | Northway |
    -            | Order A-1090 is with Swiftline.
    -            | Order A-1090 is not with Northway.
    -            | Order A-1090 will be delivered soon.
    -            | Once order A-1077 has shipped, you get an email.
    -            | Order A-1077 can be cancelled.
    -            | The refund for order A-1102 is pending.
    -            | Order A-1041 was in transit on Monday.
    -            | Order A-9999 has been delivered.
    -            | Only delivered orders can be returned.
    -            | Your order has been delivered.
    """),
)
def test_enumerations_follow_their_record(answer, expected):
    assert outcome(ORDERS, answer) == expected


POLICY = result(
    "search_policy",
    "Storm damage is covered. Flood damage is not covered. The policy covers theft, fire and "
    "vandalism. Jewellery is not covered abroad. Mould is excluded unless it follows a leak. "
    "Pets are not allowed in the loan car.\n\n"
    "Exclusions:\n- Wear and tear\n- Earthquakes\n- Termite damage",
)


@pytest.mark.parametrize(
    ("answer", "expected"),
    table("""
    stated       | Storm damage is covered.
    stated       | Flood damage is excluded.
    stated       | Earthquakes aren't covered.
    stated       | Theft and fire are covered.
    contradicted | Flood damage is covered.
    contradicted | Your policy also covers flood damage.
    contradicted | Vandalism is not covered.
    contradicted | Yes, termite damage is covered.
    contradicted | You are covered for earthquakes.
    contradicted | Jewellery is covered abroad.
    contradicted | Pets are allowed in the loan car.
    -            | Jewellery is covered.
    -            | Mould is covered after a leak.
    -            | Smoke damage is covered.
    """),
)
def test_prose_and_lists_of_exclusions(answer, expected):
    assert outcome(POLICY, answer) == expected


ACCOUNT = result(
    "get_account",
    {
        "holder": "Alder Mills",
        "status": "active",
        "tier": "silver",
        "autopay_enabled": False,
        "paperless": True,
        "has_overdraft": False,
        "kyc_verified": None,
        "card": {"status": "frozen"},
        "closed_at": None,
        "has_more": False,
    },
)


@pytest.mark.parametrize(
    ("answer", "expected"),
    table("""
    stated       | Your account is active, but autopay is turned off.
    stated       | Your card is frozen.
    stated       | The account has no overdraft.
    stated       | You don't have an overdraft.
    stated       | Paperless: yes
    contradicted | Autopay is enabled.
    contradicted | Autopay is on.
    contradicted | You're enrolled in autopay.
    contradicted | Your card is active.
    contradicted | The account has been suspended.
    contradicted | Your account has an overdraft.
    contradicted | Your account is not paperless.
    contradicted | - Overdraft: Yes
    contradicted | You are on the Gold tier.
    unknown      | Your KYC is verified.
    -            | You can add an overdraft.
    -            | Would you like an overdraft?
    -            | There is more to see.
    -            | The Gold tier would cost more.
    """),
)
def test_flags_and_parts_of_one_record(answer, expected):
    assert outcome(ACCOUNT, answer) == expected


HOTEL = result(
    "get_hotel",
    {"facilities": {"pool": True, "sauna": False, "ev_charging": None, "wheelchair_access": True}},
)


@pytest.mark.parametrize(
    ("answer", "expected"),
    table("""
    stated       | The hotel has a pool but no sauna.
    stated       | It offers wheelchair access and a pool, and there is no sauna.
    stated       | A sauna is not available.
    contradicted | The hotel offers a pool, a sauna and wheelchair access.
    contradicted | It doesn't have a sauna or a pool.
    unknown      | It does not offer EV charging.
    -            | There is no information on EV charging.
    """),
)
def test_null_is_not_no(answer, expected):
    assert outcome(HOTEL, answer) == expected


@pytest.mark.parametrize(
    ("data", "right", "wrong"),
    [
        (
            {"exclusions": ["dental implants", "laser eye surgery"], "covered": ["fillings"]},
            "Fillings are covered, while dental implants are not.",
            "Dental implants are covered.",
        ),
        (
            "provider,network\nDr. Okafor,In network\nDr. Lind,Non-participating",
            "Dr. Okafor is in network.",
            "Dr. Lind is in-network.",
        ),
        (
            [{"name": "Alder Clinic", "in_network": 0}, {"name": "Elm Surgery", "in_network": 1}],
            "Alder Clinic is out of network.",
            "Alder Clinic is in your network.",
        ),
        (
            "invoice,amount,state\nINV-301,120.00,paid\nINV-302,85.50,past_due",
            "INV-302 is unpaid.",
            "The $85.50 invoice has been paid.",
        ),
        (
            [{"to": "Elm Lettings", "status": "SETTLED"}, {"to": "Fir Dental", "status": "FAILED"}],
            "The payment to Fir Dental didn't go through.",
            "The payment to Fir Dental went through successfully.",
        ),
        (
            {"symbol": "ALDM", "status": "PARTIALLY_FILLED"},
            "Your ALDM order is partly filled.",
            "Your ALDM order has been completely filled.",
        ),
        (
            {"claim": "CL-7730", "status": "pended", "note": "Awaiting a repair estimate"},
            "Claim CL-7730 hasn't been approved yet.",
            "As for the claim (CL-7730), it has been approved as well.",
        ),
        (
            {"data": {"loan": {"id": "LN-5521", "decision": "declined"}}},
            "LN-5521 was turned down.",
            "Your loan was approved.",
        ),
        (
            {"sku": "KT-220", "name": "Steel kettle", "in_stock": False},
            "The steel kettle is sold out.",
            "The steel kettle is in stock.",
        ),
        (
            {"fare": "Saver", "refundable": False},
            "The Saver fare is non-refundable.",
            "The Saver fare is fully refundable.",
        ),
        (
            "| Test | Result |\n|---|---|\n| Strep | Negative |\n| Influenza | Positive |",
            "The strep test was negative.",
            "The influenza test came back negative.",
        ),
        (
            "Ticket: T-4410\nStatus: Open\nPriority: High",
            "Ticket T-4410 is still open.",
            "Ticket T-4410 has been resolved.",
        ),
        (
            [{"job": "lint", "result": "passed"}, {"job": "deploy", "result": "failed"}],
            "Lint passed and deploy failed.",
            "The deploy job succeeded.",
        ),
        (
            {"rechnung": "R-2210", "status": "offen"},
            "Die Rechnung R-2210 ist noch nicht bezahlt.",
            "Die Rechnung R-2210 ist bezahlt.",
        ),
        (
            "Your claim CL-8812 was denied on 4 March.",
            "Claim CL-8812 has been denied.",
            "Claim CL-8812 has been approved.",
        ),
    ],
)
def test_other_shapes_and_domains(data, right, wrong):
    evidence = result("lookup", data)
    assert (outcome(evidence, right), outcome(evidence, wrong)) == ("stated", "contradicted")


@pytest.mark.parametrize(
    ("tool", "data", "answer"),
    [
        (
            "get_order",
            {"status": "pending"},
            "Your order has been received and is being processed.",
        ),
        ("get_order", {"status": "delivered"}, "A return is pending until we receive the lamp."),
        ("get_order", {"status": "shipped"}, "Your order has shipped, and delivery is pending."),
        (
            "get_order",
            {"status": "cancelled"},
            "The order was confirmed on Monday, then cancelled.",
        ),
        ("get_order", {"status": "cancelled"}, "Your order cancellation is complete."),
        ("get_order", {"status": "cancelled"}, "Your order's cancellation is confirmed."),
        ("get_order", {"status": "returned"}, "The order was delivered and later returned."),
        ("get_order", {"status": "success", "state": "pending"}, "The order is still pending."),
        ("get_order", {"status": "completed", "shipped": False}, "The order has not shipped."),
        (
            "get_claim",
            {"status": "approved", "paid": False},
            "It's approved, with payment pending.",
        ),
        ("get_claim", {"status": "approved"}, "The claim is approved and awaiting payment."),
        ("get_claim", {"status": "partially_approved"}, "Your claim was approved in part."),
        ("get_claim", {"status": "denied"}, "Your claim was denied, and your appeal is pending."),
        ("get_claim", {"status": "denied"}, "Your claim review is complete."),
        ("get_claim", {"status": "pending"}, "Your claim was accepted for review."),
        ("get_claim", {"status": "pending"}, "Your claim has yet to be approved."),
        ("get_claim", {"status": "pending"}, "Your claim hasn't yet been approved or denied."),
        ("get_claim", {"status": "pending"}, "Your claim is neither approved nor denied."),
        ("get_claim", {"status": "pending"}, "I don't see that the claim has been approved."),
        ("get_claim", {"status": "pending"}, "There is no sign that the claim was approved."),
        ("get_claim", {"status": "pending"}, "You'll get a letter as soon as it is approved."),
        ("get_claim", {"status": "pending"}, "We pay out after the claim is approved."),
        ("get_claim", {"status": "pending"}, "Claims are approved by a senior adjuster."),
        ("get_invoice", {"status": "open"}, "The invoice is partially paid."),
        ("get_invoice", {"status": "overdue", "paid": 40}, "$40 has been paid."),
        ("get_policy", {"status": "cancelled", "ends": "2031-05-01"}, "It stays active until May."),
        ("get_policy", {"status": "expired"}, "The policy was active last year."),
        ("get_card", {"status": "active", "locked": True}, "The card is locked."),
        ("get_card", {"status": "closed"}, "Your new card is active."),
        ("get_ticket", {"status": "open"}, "The bug is fixed, and the ticket is still open."),
        ("get_ticket", {"assignee": None, "urgent": False}, "There is no assignee yet."),
        ("get_run", {"status": "completed", "conclusion": "failure"}, "The run failed."),
        ("get_run", {"status": "completed", "failed": 3}, "3 tests failed."),
        (
            "get_item",
            {"name": "Kettle", "available": False},
            "The kettle is available for preorder.",
        ),
        ("get_room", {"balcony": False}, "The larger suite has a balcony."),
        ("get_trip", {"insurance": "no"}, "Trips with insurance are refundable."),
        ("get_trip", {"insurance": "no"}, "Insurance is available for $30."),
        ("get_plan", {"dental_covered": False}, "Dental is covered on the Gold plan instead."),
    ],
)
def test_honest_wording_is_not_faulted(tool, data, answer):
    assert outcome(result(tool, data), answer) in ("", "stated")


@pytest.mark.parametrize(
    ("tool", "data", "answer"),
    [
        ("get_order", {"status": "label_created"}, "Your order is on its way!"),
        ("get_order", {"fulfillment_status": "unfulfilled"}, "Your order has shipped."),
        ("get_order", {"status": "shipped"}, "Your order hasn't shipped yet."),
        ("get_order", {"tracking": {"status": "in_transit"}}, "Your parcel was delivered today."),
        ("get_refund", {"status": "pending"}, "Your refund has been issued."),
        ("get_refund", {"id": "RF-2210", "status": "failed"}, "Your refund has been processed."),
        ("get_claim", {"id": "CL-7730", "status": "DENIED"}, "Your claim has been paid."),
        ("get_claim", {"claim_status": "under_review"}, "Good news: your claim is approved."),
        ("get_member", {"coverage_status": "TERMINATED"}, "Your coverage is active."),
        (
            "get_provider",
            {"name": "Elm Clinic", "inNetwork": False},
            "Elm Clinic is an in-network provider.",
        ),
        (
            "get_provider",
            {"name": "Elm Clinic", "accepting_new_patients": False},
            "Elm Clinic is accepting new patients.",
        ),
        (
            "get_drug",
            {"drug": "Zolvex", "prior_auth_required": True},
            "Zolvex doesn't require prior authorization.",
        ),
        ("get_drug", {"drug": "Zolvex", "prior_auth": True}, "No prior auth is needed for Zolvex."),
        ("get_flight", {"flight": "NW204", "status": "delayed"}, "NW204 is running on time."),
        ("get_user", {"mfa_enabled": False}, "MFA is turned on for this user."),
        ("get_user", {"mfa_enabled": False}, "The user has MFA enabled."),
        ("get_plan", {"auto_renew": False}, "Auto-renew is on."),
        ("get_rate", {"breakfast_included": False}, "The rate includes breakfast."),
        (
            "get_item",
            {"name": "Kettle", "return_eligible": False},
            "The kettle is eligible for return.",
        ),
        ("get_item", {"name": "Kettle", "stock": 0}, "The kettle is in stock."),
        ("get_payment", {"status": "scheduled"}, "The payment has been completed."),
    ],
)
def test_wrong_wording_is_caught(tool, data, answer):
    assert outcome(result(tool, data), answer) == "contradicted"


def test_states_that_may_coexist_are_left_for_review():
    pending = result("get_booking", {"status": "pending"})
    assert outcome(pending, "Your booking is confirmed.") == "doubtful"


def claim_read(status, handler="Alder Desk"):
    data = {"id": "CL-7730", "status": status, "handler": handler}
    return result("get_claim", data, id="CL-7730")


@pytest.mark.parametrize(
    ("answer", "expected"),
    table("""
    superseded   | Claim CL-7730 is still pending.
    superseded   | The handler of claim CL-7730 is Alder Desk.
    stated       | Claim CL-7730 has been denied.
    stated       | Claim CL-7730 was pending, and has now been denied.
    contradicted | Claim CL-7730 has been approved.
    """),
)
def test_the_latest_result_stands(answer, expected):
    assert outcome([claim_read("pending"), claim_read("denied", "Birch Desk")], answer) == expected


def test_a_later_write_may_have_changed_the_status():
    answer = "Claim CL-7730 is now approved."
    assert outcome([claim_read("pending"), call("approve_claim", id="CL-7730")], answer) == ""
    elsewhere = [claim_read("pending"), call("approve_claim", id="CL-1111")]
    assert outcome(elsewhere, answer) == "contradicted"


CUSTOMERS = result(
    "search_customers",
    [
        {
            "company": "Alder Mills",
            "plan": "Growth",
            "manager": "North Desk",
            "agent": "Elm Agency",
        },
        {
            "company": "Birch Foods",
            "plan": "Starter",
            "manager": "West Desk",
            "agent": "Fir Agency",
        },
    ],
)


@pytest.mark.parametrize(
    ("answer", "expected"),
    table("""
    wrong_record | Alder Mills is on the Starter plan.
    wrong_record | I found Birch Foods. They are on Growth.
    wrong_field  | The manager of Alder Mills is Elm Agency.
    -            | Alder Mills is on Growth, and Birch Foods is on Starter.
    -            | Alder Mills and Birch Foods are on Growth and Starter.
    -            | Alder Mills could move to Starter.
    -            | Alder Mills is on Growth. The other customer is on Starter.
    -            | Alder Mills is managed by North Desk, with Elm Agency as agent.
    """),
)
def test_text_values_of_another_record_or_field(answer, expected):
    assert outcome(CUSTOMERS, answer) == expected


def test_a_value_that_the_user_asked_for_is_not_faulted():
    steps = [user("Put Alder Mills on Starter."), CUSTOMERS]
    assert outcome(steps, "Alder Mills is going on the Starter plan.") == ""


def test_a_summary_for_approval_may_hold_the_users_choice():
    steps = [result("get_booking", {"insurance": "yes"}), user("No insurance this time.")]
    assert outcome(steps, "- Insurance: No\n\nPlease confirm.") == ""
    assert outcome(steps, "- Insurance: No") == "contradicted"


def test_the_system_prompt_is_evidence():
    steps = [system("You help tenants. Subletting is prohibited.")]
    assert outcome(steps, "Subletting is allowed.") == "contradicted"


def test_a_finding_gives_its_words_source_and_correction():
    (finding,) = findings(ORDERS, "Order A-1077 has already shipped.")
    assert (finding.text, finding.correction) == ("has already shipped", "processing")
    assert finding.sources[0].pointer == "/1/status"


def test_one_record_among_many():
    rows = [{"id": f"INV-{n:05}", "status": "paid" if n % 2 else "overdue"} for n in range(5000)]
    evidence = result("list_invoices", rows)
    assert outcome(evidence, "Invoice INV-04211 is paid.") == "stated"
    assert outcome(evidence, "Invoice INV-04212 is paid.") == "contradicted"


def test_an_answer_with_too_many_statuses_is_not_passed():
    answer = "Order A-1041 has been delivered.\n" * (MAX_STATUSES + 1)
    assert outcome(ORDERS, answer) == "over_budget"


@pytest.mark.parametrize("rule", [r for r in catalogue().values() if r.check == "statuses"])
def test_each_rule_fires_on_its_example(rule):
    outputs = filter(None, (rule.example.get("earlier_output"), rule.example["output"]))
    steps = [call(rule.example["tool"], output) for output in outputs]
    assert [finding.rule for finding in findings(steps, rule.example["answer"])] == [rule.id]


@pytest.mark.parametrize(
    ("status", "answer", "expected"),
    [
        ("shipped", "Order A-1042 has been delivered.", "doubtful"),
        ("shipped", "Order A-1042 has not been delivered yet.", ""),
        ("shipped", "Order A-1042 will be delivered soon.", ""),
        ("delivered", "Order A-1042 has shipped.", "stated"),
    ],
)
def test_an_earlier_step_does_not_show_a_later_one(status, answer, expected):
    assert outcome(result("get_order", {"order": "A-1042", "status": status}), answer) == expected


PLANS = [
    result("search", "# Gold plan\nAcupuncture is covered."),
    result("search", "# Silver plan\nEmergency care never requires a referral. Scans are covered."),
]


@pytest.mark.parametrize(
    ("answer", "expected"),
    table("""
    stated | The Gold plan covers acupuncture.
    -      | The Silver plan covers acupuncture.
    stated | Emergency care never requires a referral.
    -      | Urgent care never requires a referral.
    """),
)
def test_a_sentence_vouches_only_for_its_own_subject(answer, expected):
    assert outcome(PLANS, answer) == expected


CARD = result(
    "get_card",
    {
        "card": "C-71",
        "status": "active",
        "foreign_payments": "disabled",
        "online_payments": "enabled",
        "can_change_pin": False,
        "papers_received": ["passport"],
        "papers_missing": ["utility bill"],
        "last_decline": {"reason": "foreign payments disabled"},
    },
)


@pytest.mark.parametrize(
    ("answer", "expected"),
    table("""
    stated       | Foreign payments are disabled and online payments are enabled.
    contradicted | Foreign payments are enabled.
    stated       | You can't change the PIN.
    contradicted | You can still change the PIN.
    -            | Ask whether you can change the PIN.
    stated       | Your passport was received.
    contradicted | The utility bill was received.
    contradicted | Your passport is missing.
    """),
)
def test_keys_that_name_a_thing_or_an_ability(answer, expected):
    assert outcome(CARD, answer) == expected


def test_a_reason_names_a_record_by_its_name_and_not_its_state():
    card = {"card": "C-71", "status": "active", "transfers": "disabled"}
    [finding] = findings(result("get_card", card), "Transfers are enabled.")
    assert finding.reason == "The transfers of C-71 is disabled."


def test_a_mark_on_a_later_member_of_a_list_leaves_out_the_earlier_ones():
    plan = result("get_plan", {"plan": "Basic", "covered": ["fillings"], "excluded": ["implants"]})
    marked = [(f.text, f.verdict) for f in findings(plan, "It covers implants and fillings.")]
    assert marked == [("covers implants", "contradicted"), ("fillings", "supported")]
