import pytest

from lanes.scoring.reading.matching import mentions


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
