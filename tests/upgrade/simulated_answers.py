"""A simulated rater's answers, as the rating API takes them. It imports nothing of Evalsite."""

from random import Random


def answer_to(item, protocol, key):
    """The key fixes the answer. Texts on one screen get different scores, so a swap shows."""
    random = Random(key)
    texts = [candidate["text"] for candidate in item["candidates"]]
    scores = random.sample(range(1, 6), len(texts))
    if item.get("whole"):
        answer = {"scores": scores}
    elif protocol == "da":
        answer = {"scores": [_percentage(texts[0], random)]}
    elif protocol == "esa":
        answer = {"scores": [_percentage(texts[0], random)], "spans": [_errors(random)]}
    elif protocol == "mqm":
        category = random.choice(["Accuracy/Mistranslation", "Fluency/Grammar"])
        answer = {"spans": [[error | {"category": category} for error in _errors(random)]]}
    elif protocol == "adequacy-fluency":
        answer = {"scores": [{"adequacy": n, "fluency": random.randint(1, 5)} for n in scores]}
    elif protocol == "postedit":
        answer = {"edited": f"{texts[0]} Größer.".strip(), "keystrokes": random.randint(8, 60)}
    else:
        answer = {"scores": scores}
    return answer | {"key": key, "seconds": random.randint(40, 400) / 10}


def _percentage(text, random):
    """The weaker systems drop words, so longer is better."""
    return min(100, len(text) + random.randint(0, 50))


def _errors(random):
    return [
        {"start": start, "end": start + 2, "severity": random.choice(["minor", "major"])}
        for start in random.sample([0, 3], random.randint(0, 2))
    ]
