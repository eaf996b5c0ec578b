"""The names of people: a common first name, and one more word with a capital. The lists are model-written."""

from lanes.text.patterns import pattern, word_set

FIRST_NAMES = word_set(
    """Aaron Adam Ahmed Aisha Alan Alex Alice Alicia Amanda Amir Amy Ana Andrea Andrew Angela Anil Anita Anna Anne
    Anthony Antonio Arjun Barbara Ben Benjamin Beth Brian Bruno Carla Carlos Carmen Carol Caroline Catherine Charles
    Chloe Chris Christine Claire Clara Dana Daniel David Deborah Deepa Denise Diana Diego Dmitri Donna Edward Elena
    Elias Elizabeth Ellen Emily Emma Eric Erik Erin Eva Farah Fatima Felix Fiona Gabriel Gary George Greg Hana Hannah
    Hans Hassan Helen Henry Hiroshi Hugo Ian Ines Ingrid Irene Isabel Ivan Jacob James Jamal Jane Janet Jason Javier
    Jennifer Jessica Joanna John Jonas Jonathan Jorge Jose Joseph Joshua Juan Julia Julie Karen Kate Katherine Kenji
    Kevin Kwame Lars Laura Lauren Leila Lena Leo Linda Lisa Lucas Lucy Luis Marco Marcus Margaret Maria Marie Marta
    Martin Mary Matthew Maya Megan Mei Melissa Michael Michelle Miguel Mohammed Monica Nadia Nancy Naomi Natalie Nicole
    Nina Noah Nora Olga Oliver Olivia Omar Oscar Pablo Patricia Patrick Paul Paula Pedro Peter Philip Priya Rachel Rahul
    Raj Ravi Rebecca Richard Robert Rosa Ruth Ryan Sam Samuel Sandra Sara Sarah Scott Sean Simon Sofia Sophie Stephen
    Steven Susan Tara Teresa Thomas Tim Tom Tomas Vera Victor Wei William Yuki Yusuf Zoe"""
)
FULL_NAME = pattern(r"(?<![\w'-])(?=([A-Z][a-z]+ [A-Z][^\W\d_A-Z]{2,})(?![\w-]| [A-Z]))")
"""Its first group may be one. Of three words with capitals, only the last two can."""
_NO_SURNAMES = word_set("Street Road Avenue Lane Square Hall House Building Room Park Center Centre Day Act Award Fund")


def is_a_person(words: str) -> bool:
    first, last = words.split()
    return first in FIRST_NAMES and last not in _NO_SURNAMES
