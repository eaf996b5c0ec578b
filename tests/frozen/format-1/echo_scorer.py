def conversations(case):
    return [[case["say"]]]


def score(case, replies):
    return {"noted": replies[0][0].surface == "Noted."}
