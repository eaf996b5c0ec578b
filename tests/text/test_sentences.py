"""One splitter serves the reader, the rules and a judge's claims. The sentences are model-written."""

import pytest

from lanes import Reply, read_reply
from lanes.scoring.grounding.claims import claims_of
from lanes.text.sentences import split_sentences
from lanes.text.terms import terms_of

WHOLE = [
    "The clinic is run by Dr. Okafor.",
    "The keys are with Mr. and Mrs. Berg.",
    "The keys are with Mr. & Mrs. Berg.",
    "The course is taught by Prof. A. Lindqvist.",
    "The ship was sailed by Capt. Ida Berg and Lt. Col. Hale.",
    "The novel is by J. R. Hale.",
    "The novel is by Ida M. Berg.",
    "The depot is in St. Albans.",
    "The depot stocks tools, e.g. Allen keys.",
    "The depot serves one town, i.e. Ripon.",
    "The depot stocks nails, screws, etc. for the trade.",
    "The depot belongs to the U.S. Army.",
    "The depot opens at 9 a.m. on weekdays.",
    "The depot closes at 5 p.m. Friday.",
    "The depot opened on Sept. 3, 1998.",
    "The depot holds approx. 40 vans.",
    "The depot was built by Corvex Ltd. in 1998.",
    "The depot was built by Hale (Corvex Inc.) in 1998.",
    "The depot is in unit no. 12.",
    "The plan is shown in Fig. 4 on p. 17.",
    "The survey by Hale et al. found two depots.",
    "The final was Ripon vs. Selby.",
    "The founder has a Ph.D. in physics.",
    "The fee is $3.50 or $.75 an hour.",
    "The form is at forms.example.org for members.",
]
TWO = [
    ("The depot is in Ripon.", "Vans leave hourly."),
    ("the depot is in ripon.", "vans leave hourly."),
    ("The depot opened in 1998.", "12 vans use it."),
    ("The depot is in the U.S.", "It opened in 1998."),
    ("The depot is on Mill St.", "The vans leave hourly."),
    ("The depot stocks nails, screws, etc.", "Vans leave hourly."),
    ("The depot opens at 9 a.m.", "Vans leave hourly."),
    ("The fruit is rich in vitamin C.", "It keeps well."),
    ("The depot is run by NASA.", "Vans leave hourly."),
    ("The query takes 5 ms.", "Results are cached."),
    ('The sign says "Closed."', "Vans wait outside."),
    ("No.", "30 days is the limit."),
    ("The answer is no.", "30 days is the limit."),
    ("Is it far?", "Vans take an hour."),
]


@pytest.mark.parametrize("sentence", WHOLE)
def test_no_abbreviation_ends_a_sentence_or_splits_a_claim(sentence):
    text = f"{sentence} It is well known."
    assert split_sentences(text) == [sentence, "It is well known."]
    assert {term.sentence for term in terms_of(sentence)} == {0}
    assert [it.text for it in claims_of(Reply(text))] == [sentence, "It is well known."]


@pytest.mark.parametrize(("first", "second"), TWO)
def test_a_sentence_ends_even_after_an_abbreviation(first, second):
    assert split_sentences(f"{first} {second}") == [first, second]
    assert terms_of(f"{first} {second}")[-1].sentence == 1


@pytest.mark.parametrize("topic", ["Prof. Berg", "the U.S. Army", "unit No. 12", "Corvex Ltd. or its owners"])
def test_an_abbreviation_does_not_leave_half_a_refusal_as_a_claim(topic):
    reading = read_reply(f"I have no information about {topic}.")
    assert (reading.abstained, reading.asserted) == (True, False)


@pytest.mark.parametrize("end", ["X. ", "plan B. ", "nails, screws etc. ", "it.", "the U.S. The "])
def test_a_claim_is_not_lost_in_the_refusal_before_it(end):
    assert read_reply(f"I have no information about {end}Dusk precedes night.").asserted
