import pytest

from lanes.reading.matching import mentions, states


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("It precedes NIGHT.", "night", "NIGHT"),
        ("At midnight, or nightly.", "night", None),
        ("midnight, then Night", "night", "Night"),
        ("  In New\n\t York!", "new york", "New\n\t York"),
        ("It is Côte d’Ivoire.", "côte d'ivoire", "Côte d’Ivoire"),
        ("ﬁrst the Straße, then", "STRASSE", "Straße"),
        ("ＮＩＧＨＴ falls", "night", "ＮＩＧＨＴ"),
        ("a cafe\u0301 here", "café", "cafe\u0301"),
        ("a cafe\u0301 here", "cafe", None),
        ("首都是北京。", "北京", "北京"),
        ("答案是Paris。", "paris", "Paris"),
        ("भारती", "भारत", None),
        ("_night_", "night", "night"),
        ("night_owl", "night", None),
        ("Use C++ here", "c++", "C++"),
        ("anything", " ", None),
        ("", "night", None),
    ],
)
def test_a_phrase_is_found_as_whole_words_and_returned_as_it_stands(text, phrase, found):
    assert mentions(text, phrase) == found


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("The capital is **PARIS**.", "paris", "PARIS"),
        ("It is not Lyon but Paris.", "Paris", "Paris"),
        ("Paris, not Lyon.", "Paris", "Paris"),
        ("It is Paris and not Lyon.", "Paris", "Paris"),
        ("No, it's Paris.", "Paris", "Paris"),
        ("I'm not sure, but probably Paris.", "Paris", "Paris"),
        ("It is Paris, isn't it?", "Paris", "Paris"),
        ("Not Lyon? Then Paris.", "Paris", "Paris"),
        ('It is called "Paris".', "Paris", "Paris"),
        ("If you mean France, it is Paris.", "Paris", "Paris"),
        ("You have 30 days to return items that are not damaged.", "30 days", "30 days"),
        ("No later than 30 days after delivery.", "30 days", "30 days"),
        ("It costs 1,000 euros.", "1,000", "1,000"),
        ("Version 3.5.", "3.5", "3.5"),
        ("There are 3.", "3", "3"),
        ("It costs $5.", "$5", "$5"),
        ("No.", "no", "No"),
        ("No, it isn't.", "no", "No"),
        ("No it isn't.", "no", "No"),
        ("The answer is no.", "no", "no"),
        ("There is no fee.", "no fee", "no fee"),
        ("Pets are not allowed.", "not allowed", "not allowed"),
        ("It doesn’t expire.", "doesn't expire", "doesn’t expire"),
        ("The status is unknown.", "unknown", "unknown"),
        ("It is in Washington, D.C.", "Washington, D.C.", "Washington, D.C."),
        ("首都是北京。", "北京", "北京"),
        ("It is not Paris.", "Paris", None),
        ("Paris isn't the capital.", "Paris", None),
        ("It is neither Lyon nor Paris.", "Paris", None),
        ("It is not Lyon, Paris, or Nice.", "Paris", None),
        ("It is Lyon rather than Paris.", "Paris", None),
        ("Is it Paris?", "Paris", None),
        ("I don't know whether it is Paris.", "Paris", None),
        ("I have no information on Lyon, Paris or Nice.", "Paris", None),
        ("It costs 1,000 euros.", "1", None),
        ("Version 3.5.", "3", None),
        ("Version 3.5.", "5", None),
        ("It is -5 degrees.", "5", None),
        ("1. Open it.\n2. Close it.", "2", None),
        ("I have no idea.", "no", None),
        ("Yes, there is no fee.", "no", None),
        ("No, I don't know.", "no", None),
        ("I can't say whether pets are not allowed.", "not allowed", None),
    ],
)
def test_a_phrase_is_stated_only_where_the_reply_says_it(text, phrase, found):
    assert states(text, phrase) == found
