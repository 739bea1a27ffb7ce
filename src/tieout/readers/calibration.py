from math import exp


def risk_of(signals, scores):
    return 1 / (
        1 + exp(3 * scores.entailed + 1.5 - 3 * scores.contradicted - 2 * signals["new_specific"])
    )
