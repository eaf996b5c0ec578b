"""What follows from a set of facts, according to clingo. It shares no code with the reference runtime."""

import json

import clingo

SHARED = """
holds(W,R,A,B) :- fact(W,R,A,B).
holds(W,R,A,C) :- holds(W,R,A,B), holds(W,R,B,C), transitive(R).
holds(W,R,A,C) :- holds(W,"is",A,B), holds(W,R,B,C), R != "same_as", not uninherited(R).
holds(W,R,A,C) :- holds(W,R,A,B), holds(W,"is",B,C), R != "same_as", not ungeneralised(R).
holds(W,"same_as",B,A) :- holds(W,"same_as",A,B).
holds(W,R,A,C) :- holds(W,"same_as",A,B), holds(W,R,B,C).
holds(W,R,A,C) :- holds(W,R,A,B), holds(W,"same_as",B,C).
inverse("precedes","follows"; "follows","precedes"; "contrasts_with","contrasts_with").
answer(W,R,A,B) :- holds(W,R,A,B).
#defined uninherited/1. #defined ungeneralised/1.
"""
PUBLISHED = """
transitive("is"; "causes"; "precedes"; "follows"; "grounds"; "belongs_to").
uninherited("means"). ungeneralised("means"; "contrasts_with").
answer(W,S,B,A) :- fact(W,R,A,B), inverse(R,S).
"""
GENEROUS = """
transitive(R) :- fact(_,R,_,_).
transitive(S) :- transitive(R), inverse(R,S).
holds(W,S,B,A) :- holds(W,R,A,B), inverse(R,S).
"""


def closures(worlds, rules):
    """For each list of (relation, subject, object), the set of all such triples that follow from it."""
    program = [SHARED, rules]
    for number, facts in enumerate(worlds):
        program += [f"fact({number},{','.join(map(json.dumps, fact))})." for fact in facts]
    control = clingo.Control()
    control.add("base", [], "\n".join(program))
    control.ground([("base", [])])
    found = [set() for _ in worlds]
    for atom in control.symbolic_atoms.by_signature("answer", 4):
        assert atom.is_fact
        number, *triple = str(atom.symbol)[len("answer(") : -1].replace('"', "").split(",")
        found[int(number)].add(tuple(triple))
    return found
