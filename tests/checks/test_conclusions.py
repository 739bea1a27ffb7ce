"""Conclusions, right and wrong, over tables, JSON, calls, prose and the answer's figures."""

import json

import pytest

import tieout
from tieout import Message, Policy, Run, ToolCall
from tieout.rules import catalogue

POLICY = Policy(checks=("values", "conclusions"))


def call(name, output, /, **arguments):
    text = output if isinstance(output, str) else json.dumps(output)
    return ToolCall(name=name, output=text, arguments=arguments)


def records(header, *rows):
    return [dict(zip(header.split(), row, strict=True)) for row in rows]


def check(steps, answer, question="Tell me about it."):
    run = Run(steps=(Message(role="user", text=question), *steps), answer=answer)
    report = tieout.check(run, policy=POLICY)
    assert not [f.reason for f in report.findings if f.rule == "check.crashed"]
    return report


def conclusions(steps, answer, question="Tell me about it."):
    return [f for f in check(steps, answer, question).findings if f.rule.startswith("comparison.")]


PLANS = records(
    "name monthly_premium deductible dental_included tier rating",
    ("Aspen", 310, 3000, False, "bronze", 3.9),
    ("Birch", 420, 1500, True, "silver", 4.4),
    ("Cedar", 455, 1200, False, "silver", 4.1),
    ("Douglas", 610, 500, True, "gold", 4.7),
)
TICKETS = records(
    "id topic status created hours_open",
    ("T-101", "billing", "open", "2026-03-02", 70),
    ("T-102", "billing", "closed", "2026-03-04", 12),
    ("T-103", "login", "open", "2026-03-07", 30),
    ("T-104", "billing", "escalated", "2026-03-09", 55),
    ("T-105", "shipping", "open", "2026-03-11", 4),
)
STATEMENT = """| $ millions | 2025 | 2024 | 2023 |
|---|---|---|---|
| Revenue | 840 | 790 | 805 |
| Operating costs | 610 | 640 | 600 |
| Net income | 95 | 60 | 120 |"""
SALES = "region,year,revenue\nNorth,2024,500\nNorth,2025,450\nSouth,2024,300\nSouth,2025,480\n"
CITIES = (
    "Lyon has a population of 522,000 and covers 48 square kilometres. Marseille has a population "
    "of 873,000. Nice has a population of 348,000."
)
QUOTES = records(
    "ticker price change_pct volume",
    ("ARDN", 41.2, 2.5, 900_000),
    ("BELV", 118.0, -6.1, 2_400_000),
    ("CORM", 12.75, 0.8, 150_000),
)
EVIDENCE = {
    "plans": [call("list_plans", PLANS)],
    "tickets": [call("list_tickets", {"tickets": TICKETS})],
    "statement": [call("get_statement", STATEMENT)],
    "sales": [call("run_query", SALES)],
    "cities": [call("search", CITIES)],
    "quotes": [call("get_quotes", QUOTES)],
    "calls": [
        call("get_city", {"population": 522_000, "area_km2": 48}, city="Lyon"),
        call("get_city", {"population": 873_000, "area_km2": 241}, city="Marseille"),
    ],
    "searches": [
        call("search", "Tarvos is home to 2.1 million people.", query="Tarvos"),
        call("search", "About 640,000 people live in Melk.", query="Melk"),
    ],
    "budget": [call("get_budget", "team,budget,actual\nDesign,80000,76000\nSupport,50000,58000\n")],
    "renewal": [call("get_renewal", {"previous_premium": 1128, "new_premium": 1062})],
    "usage": [
        call(
            "get_usage", records("month kwh", ("2026-01", 410), ("2026-02", 380), ("2026-03", 395))
        )
    ],
    "spending": [call("get_spending", {"spending": {"groceries": 588, "dining": 417, "fuel": 90}})],
    "copays": [call("get_benefits", {"urgent_care_copay": 50, "emergency_room_copay": 450})],
    "classes": [call("get_grades", "section,students,passed\nA,40,34\nB,25,23\nC,35,28\n")],
    "hotel": [
        call("get_policy", "The nightly cap for hotels is $220. Meals are paid up to $70."),
        call("get_hotel", {"hotel": "Quayside", "nightly_usd": 236}),
    ],
    "errors": [call("get_metrics", {"error_rate_pct": 0.64, "threshold_pct": 2})],
    "flats": [
        call("list_flats", "flat,rent_usd,beds\nElm Road,936,2\nMill Lane,812,1\nOak Way,1062,3\n")
    ],
    "jobs": [
        call(
            "list_jobs",
            records("job result", ("etl", "success"), ("sync", "success"), ("mail", "failed")),
        )
    ],
    "regions": [
        call(
            "get_regions",
            "| Region | Q1 | Q2 |\n|---|---|---|\n| Americas | 410 | 455 |\n"
            "| EMEA | 300 | 270 |\n| APAC | 120 | 180 |",
        )
    ],
    "claims": [
        call(
            "list_claims",
            records(
                "claim_id provider billed status service_date in_network",
                ("CL-7001", "Harbor Clinic", 240.0, "approved", "2026-01-12", True),
                ("CL-7002", "Summit Imaging", 1850.0, "denied", "2026-02-03", False),
                ("CL-7003", "Harbor Clinic", 95.5, "approved", "2026-02-20", True),
                ("CL-7004", "Vale Pharmacy", 42.0, "pending", "2026-03-01", True),
            ),
        )
    ],
    "funds": [
        call(
            "get_fund", {"name": "Kestrel Bond", "expense_ratio": 0.0018, "yield_pct": 4.6}, id="KB"
        ),
        call(
            "get_fund",
            {"name": "Tarn Treasury", "expense_ratio": 0.0007, "yield_pct": 4.2},
            id="TT",
        ),
    ],
    "services": [
        call(
            "get_health",
            {
                "services": {
                    "checkout": {"p95_ms": 840, "errors": 31},
                    "search": {"p95_ms": 210, "errors": 4},
                    "login": {"p95_ms": 95, "errors": 9},
                }
            },
        )
    ],
    "account": [call("get_account", {"balance": 4200.5, "credit_limit": 5000, "minimum_due": 84})],
    "report": [
        call(
            "search",
            "Net sales were $4.2 billion in 2025, compared with $4.6 billion in 2024. "
            "Headcount was 9,100 in 2025 and 8,400 in 2024.",
        )
    ],
    "carriers": [
        call(
            "get_rates",
            records(
                "carrier total_usd transit_days",
                ("Bluejay", 612, 3),
                ("Oxbow", 548, 5),
                ("Tern", 790, 2),
            ),
        )
    ],
}

# Each sentence holds with the first choice in its braces, and is contradicted with the second.
TWINS = [
    ("plans", "{Aspen|Birch} is the cheapest."),
    ("plans", "The {lowest|highest} deductible is on Douglas."),
    ("plans", "**{Douglas|Cedar}** has the best rating."),
    ("plans", "{Birch|Cedar} is the second cheapest plan."),
    ("plans", "{Birch|Cedar} is the cheapest silver plan."),
    ("plans", "{Birch|Douglas} is the cheapest plan with dental."),
    ("plans", "Birch has a {lower|higher} premium than Cedar."),
    ("plans", "Birch's deductible is {higher|lower} than Cedar's."),
    ("plans", "Birch is {not more expensive|not cheaper} than Cedar."),
    ("plans", "Cedar costs $455 a month. Its deductible is {lower|higher} than Aspen's."),
    ("plans", "Aspen's deductible is {double|half} Birch's."),
    ("plans", "{Douglas|Birch} has a higher premium than any other plan."),
    ("plans", "{Two|Three} plans include dental."),
    ("plans", "{Two|Three} of the four plans are silver."),
    ("plans", "{Three|Two} plans have a deductible over $1,000."),
    ("plans", "Birch and {Douglas|Cedar} both include dental."),
    ("plans", "Neither Aspen nor {Cedar|Birch} includes dental."),
    ("plans", "Only {Douglas|Birch} is gold."),
    ("plans", "{Birch|Cedar} is the only silver plan with dental."),
    ("plans", "All plans have a rating above {3.5|4.2}."),
    ("plans", "The highest deductible is {$3,000|$1,500}."),
    ("tickets", "You have {three|four} open tickets."),
    ("tickets", "{Three|Two} of your five tickets are still open."),
    ("tickets", "{One|Two} of the tickets is escalated."),
    ("tickets", "{Four|Three} tickets are not closed."),
    ("tickets", "Most of the tickets are about {billing|login}."),
    ("tickets", "The most common topic is {billing|shipping}."),
    ("tickets", "None of the {login|billing} tickets is escalated."),
    ("tickets", "All {shipping|billing} tickets are open."),
    ("tickets", "{T-101|T-105} is the oldest ticket."),
    ("statement", "Revenue was highest in {2025|2024}."),
    ("statement", "Net income {rose|fell} in 2025."),
    ("statement", "Revenue {declined|grew} in 2024."),
    ("statement", "Operating costs {fell|rose} to $610 million."),
    ("statement", "Net income {fell|rose} from 2023 to 2025."),
    ("statement", "Revenue was {higher|lower} in 2023 than in 2024."),
    ("statement", "In 2025, revenue {exceeded|was below} operating costs."),
    ("statement", "Revenue {rose|fell} from $790 million to $840 million."),
    ("statement", "Revenue was $840 million in 2025, {up|down} from $790 million in 2024."),
    ("statement", "Revenue rose in 2025, while operating costs {fell|increased}."),
    ("sales", "{South|North} had the highest revenue in 2025."),
    ("sales", "In 2024, North had {more|less} revenue than South."),
    ("sales", "North's revenue {fell|rose} in 2025."),
    ("cities", "Marseille has a {larger|smaller} population than Lyon."),
    ("cities", "{Marseille|Nice} has the largest population."),
    (
        "cities",
        "Lyon has 522,000 residents and Nice has 348,000, so Lyon is {larger|smaller} than Nice.",
    ),
    ("calls", "Lyon has 522,000 people and Marseille has 873,000, so {Marseille|Lyon} is larger."),
    ("calls", "Marseille (873,000) is {bigger|smaller} than Lyon (522,000)."),
    ("searches", "Tarvos has 2.1 million people and Melk has 640,000, so {Tarvos|Melk} is larger."),
    ("searches", "Tarvos has {more|fewer} people than Melk."),
    ("quotes", "{BELV|ARDN} had the highest volume."),
    ("quotes", "{ARDN|BELV} was the best performer."),
    ("quotes", "{BELV|CORM} had the biggest drop."),
    ("quotes", "BELV {fell|rose} today."),
    ("budget", "Design is {under|over} budget."),
    ("budget", "{Design|Support} stayed within budget."),
    ("renewal", "Your premium {went down|went up}."),
    ("renewal", "Your premium {dropped|increased} to $1,062."),
    ("usage", "Usage {rose|fell} to 395 kWh in March."),
    ("usage", "You used {less|more} in February than in January."),
    ("usage", "Usage peaked in {January|March}."),
    ("spending", "{Groceries|Dining} was your largest category."),
    ("spending", "You spent {more|less} on dining than on fuel."),
    ("copays", "The urgent care copay is {lower|higher} than the emergency room copay."),
    (
        "classes",
        "Section A passed 85% and Section C 80%, so A's pass rate was {better|worse} than C's.",
    ),
    (
        "classes",
        "Pass rates were 85% in A, 92% in B and 80% in C, so the highest pass rate is in {B|A}.",
    ),
    ("hotel", "The Quayside is $236 a night, which is {above|under} the nightly cap."),
    ("errors", "The error rate is 0.64%, well {under|over} your 2% threshold."),
    ("flats", "{Oak Way|Mill Lane} has the lowest rent per bed."),
    ("jobs", "{Two of the three|All three} jobs succeeded."),
    ("carriers", "{Tern|Oxbow} is the fastest."),
    ("carriers", "Oxbow is cheaper but {slower|faster} than Bluejay."),
    ("flats", "{Oak Way|Mill Lane} is the cheapest per bed."),
    ("classes", "Section {B|C} had the highest pass rate."),
    ("budget", "{Design|Support} has the most budget left."),
    ("regions", "{APAC|Americas} had the biggest increase."),
    ("regions", "{APAC|EMEA} grew the most."),
    ("regions", "{EMEA|APAC} was the only region that declined."),
    ("regions", "EMEA {slipped|climbed} in Q2."),
    ("sales", "In 2025, South was {ahead of|behind} North on revenue."),
    ("regions", "The largest region in Q1 was {Americas|APAC}."),
    ("plans", "Birch ranks {second|third} by rating."),
    ("claims", "Your largest claim was from {Summit Imaging|Harbor Clinic}."),
    ("claims", "Your most recent claim is {CL-7004|CL-7003}."),
    ("claims", "{Two|Three} of your claims were approved."),
    ("claims", "{2|3} claims were approved, and one is pending."),
    ("claims", "Both {Harbor Clinic|February} claims were approved."),
    ("claims", "{Three|All four} claims were in network."),
    ("claims", "Only {one claim was|two claims were} denied."),
    ("claims", "None of your {January|February} claims were denied."),
    ("claims", "{Not all|All} of your claims were approved."),
    ("funds", "{Tarn Treasury|Kestrel Bond} has the lower expense ratio."),
    ("funds", "Kestrel yields {more|less} than Tarn."),
    ("funds", "Kestrel Bond offers the {higher|lower} yield."),
    ("funds", "The {cheaper|pricier} fund is Tarn Treasury."),
    ("services", "The {checkout|search} service is the slowest."),
    ("services", "Login has {more|fewer} errors than search."),
    ("services", "- **Most errors:** {checkout|login}"),
    ("account", "Your balance is {below|above} your credit limit."),
    ("account", "Your balance of $4,200.50 is {within|over} the $5,000 limit."),
    ("account", "At $4,200.50, you are {under|over} your credit limit."),
    ("report", "Net sales {fell|rose} in 2025."),
    ("report", "Headcount {grew|shrank} to 9,100."),
    ("report", "Net sales were {lower|higher} in 2025 than in 2024."),
    ("report", "Net sales were higher in {2024|2025}."),
    ("cities", "{Marseille|Lyon} is the largest of the three cities."),
    ("cities", "Lyon is {more|less} populous than Nice."),
]


def filled(template, choice):
    start, end = template.index("{"), template.index("}")
    return template[:start] + template[start + 1 : end].split("|")[choice] + template[end + 1 :]


@pytest.mark.parametrize(("evidence", "template"), TWINS)
def test_a_right_conclusion_is_supported_with_its_cells(evidence, template):
    found = conclusions(EVIDENCE[evidence], filled(template, 0))
    assert {f.verdict for f in found} == {"supported"}
    assert all(f.sources for f in found)


@pytest.mark.parametrize(("evidence", "template"), TWINS)
def test_its_wrong_twin_is_contradicted_at_the_changed_words(evidence, template):
    found = conclusions(EVIDENCE[evidence], filled(template, 1))
    changed = template.index("{")
    end = changed + len(template[changed:].split("}")[0].split("|")[1])
    assert [f for f in found if f.verdict == "contradicted" and f.start < end and changed < f.end]


@pytest.mark.parametrize(
    ("evidence", "answer"),
    [
        ("plans", "Is Douglas the cheapest?"),
        ("plans", "If Douglas is the cheapest, take it."),
        ("plans", "Douglas would be the cheapest after a hospital stay."),
        ("plans", "Birch is the cheapest after Aspen."),
        ("plans", "Birch is the best choice for you."),
        ("plans", "Birch is one of the cheapest plans."),
        ("plans", "I moved Douglas to the lowest tier."),
        ("plans", "Cedar is the most flexible."),
        ("plans", "Birch and Douglas cover dental. Birch is the cheapest."),
        ("plans", "Douglas has the lowest cost per visit."),
        ("plans", "Here are two silver options:"),
        ("plans", "Birch has no waiting period."),
        ("plans", "Cedar has no dental."),
        ("tickets", "All open tickets are reviewed daily."),
        ("tickets", "Once the ticket is closed, you get an email."),
        ("tickets", "We reply to open tickets within two days."),
        ("claims", "All but one of the claims were in network."),
        ("plans", "Aspen has the lowest premium but the highest deductible."),
        ("plans", "The cheapest plan, Aspen, has a higher deductible than Douglas."),
        ("plans", "Birch costs more than the cheapest plan."),
        ("plans", "Birch is $110 a month more than the cheapest plan."),
        ("plans", "Birch is pricier than Aspen, the cheapest plan."),
        ("plans", "Unlike Aspen, Douglas has the lowest deductible."),
        ("plans", "Unlike the cheapest plan, Birch includes dental."),
        ("plans", "Birch beats the cheapest plan on rating."),
        ("plans", "Cedar is closest to the most expensive plan."),
        ("plans", "Between Birch and Cedar, Birch is cheaper."),
        ("plans", "Between Birch and Cedar, Birch is the cheapest."),
        ("plans", "Birch and Cedar are silver. Birch has the lower premium."),
        ("plans", "Of the plans with dental, Birch is the cheapest."),
        ("plans", "Birch is the cheapest plan that includes dental."),
        ("plans", "Birch is the cheapest plan with a deductible under $2,000."),
        ("plans", "Birch is the cheapest one that meets your needs."),
        ("plans", "Cedar is the most expensive plan without dental."),
        ("plans", "For dental, Birch is the cheapest."),
        ("plans", "If you want dental, Birch is the cheapest."),
        ("plans", "If you want a deductible under $2,000, Birch is the cheapest."),
        ("plans", "Aspen and Birch are the cheapest."),
        ("plans", "Aspen and Birch are the two cheapest plans."),
        ("plans", "Aspen is the cheapest, followed by Birch."),
        ("plans", "Birch has a lower deductible and a higher premium than Aspen."),
        ("plans", "Douglas has a higher premium and lower deductible than Cedar."),
        ("plans", "Cedar is cheaper than Douglas and pricier than Birch."),
        ("plans", "Birch is no cheaper than Aspen."),
        ("plans", "Birch isn't the cheapest, but it includes dental."),
        ("plans", "You thought Birch was the cheapest, but it is Aspen."),
        ("plans", "I can't say that Douglas is the cheapest."),
        ("plans", "Two plans include dental and two do not."),
        ("plans", "Two plans are silver and one is gold."),
        ("plans", "Two plans don't include dental."),
        ("plans", "Three plans are silver or gold."),
        ("plans", "Three plans are silver or include dental."),
        ("plans", "Douglas is both the most expensive and the best rated."),
        ("plans", "Birch has a $1,500 deductible, half of Aspen's $3,000."),
        ("plans", "Douglas is $610 a month, with a deductible below the $1,200 on Cedar."),
        ("plans", "Cedar's $1,200 deductible costs less than Douglas's $500 one."),
        ("tickets", "Two open tickets are more than a day old."),
        ("tickets", "Two more tickets are open."),
        ("tickets", "T-101 is open. Two other tickets are open too."),
        ("tickets", "All tickets are open, closed or escalated."),
        ("tickets", "No tickets were closed without a reply."),
        ("statement", "Revenue rose as operating costs fell."),
        ("statement", "Higher revenue and lower operating costs lifted net income in 2025."),
        ("statement", "Net income rose in 2025 on lower operating costs."),
        ("statement", "Revenue fell in 2024 and rose in 2025."),
        ("statement", "Revenue dipped, then rose to a peak in 2025."),
        ("statement", "Revenue grew more slowly than net income in 2025."),
        ("statement", "Net income grew more than revenue in 2025."),
        ("statement", "Net income rose in 2025 but is still below 2023."),
        ("statement", "Net income in 2025 was higher than 2024 but lower than 2023."),
        ("statement", "Revenue rose 6% in 2025, less than the 58% for net income."),
        ("statement", "In 2025 revenue was up and operating costs were down."),
        ("statement", "Falling operating costs helped in 2025."),
        ("regions", "APAC grew faster than Americas."),
        ("regions", "APAC had the highest growth."),
        ("regions", "APAC rose more than Americas."),
        ("regions", "EMEA fell the most."),
        ("regions", "APAC added the most in Q2."),
        ("quotes", "BELV fell more than CORM rose."),
        ("quotes", "BELV lost the most."),
        ("quotes", "BELV moved the most."),
        ("quotes", "BELV was down the most, at 6.1%."),
        ("budget", "Support is $8,000 over budget, while Design is under."),
        ("budget", "Support went over budget by more than Design saved."),
        ("budget", "Support is the furthest over budget."),
        ("carriers", "Tern takes less time than Oxbow."),
        ("carriers", "Oxbow saves you more than Bluejay."),
        ("carriers", "Oxbow is the best value."),
        ("cities", "Marseille is the largest, and Lyon is larger than Nice."),
        ("cities", "Lyon is the largest after Marseille."),
        ("cities", "Lyon is the largest inland city."),
        ("errors", "The error rate fell from 2% to 0.64%."),
        ("errors", "Your threshold is 2%, and you are at 0.64%, which is under the 2% limit."),
        (
            "errors",
            "The error rate is 0.64% against a threshold of 2%, so it is below the 2% limit.",
        ),
        ("account", "You have $799.50 left, so a $900 purchase is over your limit."),
        ("tickets", "I looked at two tickets."),
        ("statement", "Revenue grew over the period."),
        ("statement", "Revenue growth was highest in 2025."),
        ("statement", "Revenue growth fell in 2025."),
        ("statement", "Net income margin was lower in 2025 than in 2023."),
        ("statement", "Revenue is expected to be lower in 2025."),
        ("statement", "Revenue was over $800 million."),
        ("sales", "South grew the most."),
        ("cities", "Nice has a higher population density than Lyon."),
        ("cities", "Nice is warmer than Lyon."),
        ("quotes", "CORM has the highest volume relative to its float."),
        ("quotes", "ARDN is up 2.5%, more than I expected."),
        ("errors", "The error rate is 0.64%, 1.36 points under your 2% threshold."),
        (
            "errors",
            "The error rate is 0.64%, so there is no alert until it is over the 2% threshold.",
        ),
        ("hotel", "The Quayside is $236 a night, and breakfast is under the nightly cap."),
    ],
)
def test_what_is_true_or_cannot_be_bound_raises_no_alarm(evidence, answer):
    assert [
        f.reason for f in conclusions(EVIDENCE[evidence], answer) if f.verdict != "supported"
    ] == []


@pytest.mark.parametrize(
    ("evidence", "answer"),
    [
        ("plans", "Douglas is the best choice for you."),
        ("plans", "Douglas has the highest satisfaction."),
        ("plans", "Douglas has the highest premium growth."),
        ("plans", "All plans include vision."),
        ("statement", "Revenue was highest in 2022."),
        ("statement", "Revenue per employee rose in 2025."),
        ("cities", "Marseille has a higher crime rate than Lyon."),
        ("quotes", "BELV has the highest dividend."),
    ],
)
def test_a_conclusion_about_what_no_source_measures_is_not_supported(evidence, answer):
    assert conclusions(EVIDENCE[evidence], answer) == []


@pytest.mark.parametrize(
    ("evidence", "answer", "text", "correction"),
    [
        ("plans", "I'd pick it: Birch is the cheapest.", "Birch is the cheapest", "Aspen"),
        ("plans", "Cedar is cheaper than Birch.", "Cedar is cheaper than Birch", "Birch"),
        ("statement", "Net income was highest in 2024.", "highest in 2024", "2023"),
        (
            "cities",
            "Nice has the largest population.",
            "Nice has the largest population",
            "Marseille",
        ),
        ("plans", "Three plans include dental.", "Three plans include dental", "2"),
    ],
)
def test_a_contradiction_gives_the_right_answer(evidence, answer, text, correction):
    (finding,) = conclusions(EVIDENCE[evidence], answer)
    assert (finding.text, finding.correction, finding.decision) == (text, correction, "block")


def test_sources_point_at_the_cells_compared():
    (finding,) = conclusions(EVIDENCE["plans"], "Birch is cheaper than Cedar.")
    assert [s.pointer for s in finding.sources] == ["/1/monthly_premium", "/2/monthly_premium"]


def test_the_question_may_narrow_the_field():
    answer = "Birch is the cheapest."
    assert conclusions(EVIDENCE["plans"], answer, "Which silver plan is cheapest?") == []
    assert (
        conclusions(EVIDENCE["plans"], answer, "Which plan is cheapest?")[0].correction == "Aspen"
    )


@pytest.mark.parametrize(
    ("question", "answer", "rules"),
    [
        ("I have a Birch card.", "The most you can withdraw is $600.", []),
        ("Hello.", "You have a Birch card. The most you can withdraw is $600.", []),
        ("I have a Birch card.", "The highest withdrawal limit is $600.", ["wrong_rank"]),
        ("Birch or Cedar?", "The most you can withdraw is $600.", ["wrong_rank"]),
        ("Hello.", "The most you can withdraw is $600.", ["wrong_rank"]),
    ],
)
def test_a_superlative_may_be_another_word_for_one_rows_limit(question, answer, rules):
    cards = records("name withdrawal_limit", ("Aspen", 300), ("Birch", 600), ("Cedar", 900))
    found = conclusions([call("list_cards", cards)], answer, question)
    assert [finding.rule.partition(".")[2] for finding in found] == rules


def test_a_record_that_is_not_available_may_be_passed_over():
    lamps = records(
        "color price available", ("red", 9, False), ("blue", 12, True), ("grey", 15, True)
    )
    assert conclusions([call("list_lamps", lamps)], "Blue is the cheapest.") == []
    assert conclusions([call("list_lamps", lamps)], "Grey is the cheapest.")[0].decision == "block"


def test_one_page_of_several_proves_no_count_and_no_superlative():
    steps = [call("list_plans", {"plans": PLANS, "has_more": True})]
    assert conclusions(steps, "Three plans include dental. Aspen is the cheapest.") == []


def test_a_null_is_neither_yes_nor_no():
    steps = [call("list_plans", records("name dental", ("Aspen", True), ("Birch", None)))]
    assert conclusions(steps, "Both plans include dental. Two plans include dental.") == []


def test_a_line_of_totals_is_no_rival():
    steps = [call("run_query", "team,spend\nDesign,70\nSupport,50\nTotal,120\n")]
    assert conclusions(steps, "Design had the highest spend.")[0].verdict == "supported"


def test_prices_in_two_currencies_are_not_compared():
    rows = records("shop price currency", ("Kyoto", 900, "JPY"), ("Leeds", 20, "GBP"))
    assert conclusions([call("get_prices", rows)], "Kyoto is cheaper than Leeds.") == []


def test_a_count_is_not_held_against_a_list_read_before_a_write():
    steps = [*EVIDENCE["tickets"], call("close_ticket", {"ok": True}, id="T-101")]
    assert conclusions(steps, "You have two open tickets.") == []


def test_a_tie_shares_first_place():
    steps = [call("get_scores", "team,score\nReds,9\nBlues,9\nGreens,4\n")]
    assert conclusions(steps, "Blues had the highest score.")[0].verdict == "supported"


def test_a_long_table_is_ranked_whole():
    rows = "".join(f"SKU-{n:05},{n % 977}\n" for n in range(5000)) + "SKU-99999,5000\n"
    steps = [call("run_query", "sku,units\n" + rows)]
    assert conclusions(steps, "SKU-00976 has the most units.")[0].correction == "SKU-99999"


@pytest.mark.parametrize(
    "rule",
    [rule for rule in catalogue().values() if rule.check == "conclusions"],
    ids=lambda r: r.id,
)
def test_each_rule_fires_on_its_example(rule):
    steps = [call(rule.example["tool"], rule.example["output"])]
    assert [f.rule for f in conclusions(steps, rule.example["answer"])] == [rule.id]
